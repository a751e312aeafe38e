/** From a model's outputs to an answer. */

/**
 * The position of the largest value; the first, on a tie.
 * @param {number[]} values
 */
export function argmax(values) {
  return values.indexOf(Math.max(...values));
}

/** @param {number[]} logits */
export function softmax(logits) {
  const largest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - largest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

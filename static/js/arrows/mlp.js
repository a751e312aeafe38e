/** The trained MLP: 1,024 pixels, one hidden layer with ReLU, four logits. */

/**
 * @typedef {object} MlpWeights
 * @property {number[][]} hidden_weight (hidden, 1024); the study keeps `hidden` a multiple of four.
 * @property {number[]} hidden_bias (hidden)
 * @property {number[][]} output_weight (4, hidden)
 * @property {number[]} output_bias (4)
 */

/**
 * @param {MlpWeights} weights
 * @returns {(card: Uint8Array) => number[]} From a card's grey levels to its logits.
 */
export function createMlp(weights) {
  // weight × (1 − grey/255) = weight − weight/255 × grey, so the grey levels go in as they are.
  // The rows stay plain arrays, which V8 reads faster than typed ones.
  const rows = weights.hidden_weight.map((row) => row.map((weight) => -weight / 255));
  const biases = weights.hidden_weight.map((row, unit) =>
    row.reduce((sum, weight) => sum + weight, weights.hidden_bias[unit]),
  );
  const inputs = new Float64Array(rows[0].length);
  const hidden = new Float64Array(rows.length);

  return (card) => {
    inputs.set(card);
    for (let unit = 0; unit < rows.length; unit += 4) sumFourUnits(rows, unit, inputs, hidden);
    for (let unit = 0; unit < rows.length; unit++) {
      hidden[unit] = Math.max(hidden[unit] + biases[unit], 0);
    }
    return weights.output_weight.map((row, action) => {
      let logit = weights.output_bias[action];
      for (let unit = 0; unit < row.length; unit++) logit += row[unit] * hidden[unit];
      return logit;
    });
  };
}

/**
 * A lone sum waits for each of its additions. Four keep the processor busy; eight ran slower.
 * @param {number[][]} rows
 * @param {number} first
 * @param {Float64Array} inputs
 * @param {Float64Array} sums
 */
function sumFourUnits(rows, first, inputs, sums) {
  const rowA = rows[first];
  const rowB = rows[first + 1];
  const rowC = rows[first + 2];
  const rowD = rows[first + 3];
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  for (let pixel = 0, count = inputs.length; pixel < count; pixel++) {
    const input = inputs[pixel];
    a += rowA[pixel] * input;
    b += rowB[pixel] * input;
    c += rowC[pixel] * input;
    d += rowD[pixel] * input;
  }
  sums[first] = a;
  sums[first + 1] = b;
  sums[first + 2] = c;
  sums[first + 3] = d;
}

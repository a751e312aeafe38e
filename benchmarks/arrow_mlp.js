/**
 * Runs in Chromium: the page's MLP against other ways to run the same weights.
 * Each way starts from a card's grey levels, and takes one card at a time.
 */

import * as ort from "../node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";
import { PIXELS } from "../static/js/arrows/cards.js";
import { createMlp } from "../static/js/arrows/mlp.js";

/**
 * @typedef {import("../static/js/arrows/mlp.js").MlpWeights} MlpWeights
 * @typedef {(cards: Uint8Array[]) => Promise<ArrayLike<number>[]> | ArrayLike<number>[]} Pass
 */

/**
 * @param {{ warmUps: number, rounds: number }} plan
 * @returns {Promise<Record<string, { milliseconds: number[], logits: number[][] }>>}
 */
export async function measure({ warmUps, rounds }) {
  const weights = await (await fetch("/weights.json")).json();
  const bytes = new Uint8Array(await (await fetch("/cards.bin")).arrayBuffer());
  const cards = Array.from({ length: bytes.length / PIXELS }, (_, card) =>
    bytes.slice(card * PIXELS, (card + 1) * PIXELS),
  );
  const shipped = createMlp(weights);
  /** @type {Record<string, Pass>} */
  const passes = {
    "this project": (cards) => cards.map(shipped),
    "nested arrays, for": (cards) => cards.map((card) => logitsByFor(weights, card)),
    "nested arrays, reduce": (cards) => cards.map((card) => logitsByReduce(weights, card)),
    "onnxruntime-web": await onnxPass(),
  };

  const results = Object.fromEntries(
    Object.keys(passes).map((name) => [name, { milliseconds: [], logits: [] }]),
  );
  for (let round = -warmUps; round < rounds; round++) {
    for (const [name, pass] of Object.entries(passes)) {
      const start = performance.now();
      const logits = await pass(cards);
      if (round >= 0) results[name].milliseconds.push(performance.now() - start);
      results[name].logits = logits.map((row) => Array.from(row));
    }
  }
  return results;
}

/**
 * @param {MlpWeights} weights
 * @param {Uint8Array} card
 */
function logitsByFor(weights, card) {
  const inputs = [];
  for (let pixel = 0; pixel < PIXELS; pixel++) inputs.push(1 - card[pixel] / 255);
  const hidden = dense(weights.hidden_weight, weights.hidden_bias, inputs);
  const active = hidden.map((sum) => Math.max(sum, 0));
  return dense(weights.output_weight, weights.output_bias, active);
}

/**
 * @param {number[][]} rows
 * @param {number[]} biases
 * @param {number[]} inputs
 */
function dense(rows, biases, inputs) {
  const outputs = [];
  for (let unit = 0; unit < rows.length; unit++) {
    let sum = biases[unit];
    for (let at = 0; at < inputs.length; at++) sum += rows[unit][at] * inputs[at];
    outputs.push(sum);
  }
  return outputs;
}

/**
 * @param {MlpWeights} weights
 * @param {Uint8Array} card
 */
function logitsByReduce(weights, card) {
  const inputs = Array.from(card, (grey) => 1 - grey / 255);
  const hidden = weights.hidden_weight.map((row, unit) =>
    Math.max(
      row.reduce((sum, weight, at) => sum + weight * inputs[at], weights.hidden_bias[unit]),
      0,
    ),
  );
  return weights.output_weight.map((row, action) =>
    row.reduce((sum, weight, at) => sum + weight * hidden[at], weights.output_bias[action]),
  );
}

/** @returns {Promise<Pass>} */
async function onnxPass() {
  // More threads need cross-origin isolation, which a page opened from disk cannot have.
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create("/model.onnx");
  const inputs = new Float32Array(PIXELS);
  const feeds = { inputs: new ort.Tensor("float32", inputs, [1, PIXELS]) };
  const fill = (/** @type {Uint8Array} */ card) => {
    for (let pixel = 0; pixel < PIXELS; pixel++) inputs[pixel] = 1 - card[pixel] / 255;
  };
  return async (cards) => {
    const logits = [];
    for (const card of cards) {
      fill(card);
      logits.push((await session.run(feeds)).logits.data);
    }
    return logits;
  };
}

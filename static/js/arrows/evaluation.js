/** The study's evaluation, done again: every card rendered afresh and read by both methods. */

import { ACTIONS } from "./cards.js";
import { argmax } from "./scores.js";

/**
 * @typedef {"model" | "control"} Method
 *
 * @typedef {object} Outcome Labels and answers are positions in ACTIONS.
 * @property {string} split
 * @property {number} label
 * @property {Uint8Array} pixels
 * @property {number[]} logits
 * @property {number} model
 * @property {number} control
 * @property {boolean} agreesWithTorch
 * @property {number} logitDifference
 *
 * @typedef {{ outcomes: Outcome[], milliseconds: Record<Method, number[]> }} Evaluation
 */

/** @type {Method[]} */
export const METHODS = ["model", "control"];

const CARDS_PER_SLICE = 40;

/**
 * @param {import("./reference.js").StudyData} study
 * @param {import("./reference.js").Reference} reference
 * @param {(cardsDone: number) => Promise<void>} pause Awaited between slices of a few milliseconds.
 * @returns {Promise<Evaluation>}
 */
export async function evaluate(study, reference, pause) {
  /** @type {Outcome[]} */
  const outcomes = [];
  for (const split of study.splits) {
    for (const [index, saved] of split.logits.entries()) {
      if (index % CARDS_PER_SLICE === 0) await pause(outcomes.length);
      const label = index % ACTIONS.length;
      const pixels = reference.render(split.firstSeed + index, label, split.style);
      const logits = reference.logits(pixels);
      outcomes.push({
        split: split.name,
        label,
        pixels,
        logits,
        model: argmax(logits),
        control: reference.control(pixels),
        agreesWithTorch: argmax(logits) === argmax(saved),
        logitDifference: Math.max(...logits.map((logit, at) => Math.abs(logit - saved[at]))),
      });
    }
  }

  const testCards = outcomes.filter(({ split }) => split === "test");
  const answer = { model: reference.logits, control: reference.control };
  /** @type {Evaluation["milliseconds"]} */
  const milliseconds = { model: [], control: [] };
  for (let pass = 0; pass < study.timingPasses; pass++) {
    for (const method of METHODS) {
      await pause(outcomes.length);
      const start = performance.now();
      for (const { pixels } of testCards) answer[method](pixels);
      milliseconds[method].push(performance.now() - start);
    }
  }
  return { outcomes, milliseconds };
}

/**
 * Counts by label, then by answer.
 * @param {Outcome[]} outcomes
 * @param {Method} method
 */
export function confusion(outcomes, method) {
  const counts = ACTIONS.map(() => ACTIONS.map(() => 0));
  for (const outcome of outcomes) counts[outcome.label][outcome[method]]++;
  return counts;
}

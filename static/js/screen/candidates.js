/** A pointer's ranked candidates and the verifier's verdicts, for a reader. */

import { html } from "../dom.js";

/** @import { Point, Size } from "./view.js" */
/**
 * @typedef {object} Candidate
 * @property {Point} point
 * @property {number} probability
 * @property {number | null} verifier_score Null where the verifier was not asked.
 * @property {string} [scoreText] That score as its report prints it.
 */
/** @typedef {{ rank: number, point: Point, verdict: string }} ShownCandidate */

const MOST_SHOWN = 5;

/**
 * The first few that lie apart, and the chosen one. A region's own patches are candidates too,
 * and would only crowd the picture.
 * @param {Candidate[]} candidates
 * @param {Size} size
 * @param {Size | null} grid
 * @returns {ShownCandidate[]}
 */
export function shownCandidates(candidates, size, grid) {
  const reach = grid ? (1.2 * size[0]) / grid[0] : 0;
  const scores = candidates.map(({ verifier_score }) => verifier_score ?? -1);
  const chosen = scores.indexOf(Math.max(0, ...scores));
  /** @type {ShownCandidate[]} */
  const shown = [];
  candidates.forEach(({ point, probability, verifier_score: score, scoreText }, index) => {
    const apart = shown.every(
      (other) => Math.hypot(other.point[0] - point[0], other.point[1] - point[1]) > reach,
    );
    if (index !== chosen && !(apart && shown.length < MOST_SHOWN)) return;
    const unasked =
      chosen < 0
        ? `Mean attention ${probability.toPrecision(2)}`
        : `Not asked: the verifier stopped at candidate ${chosen + 1}`;
    // A live score is rounded down, as saved ones are, so that none below 1 reads as 1.
    const printed = scoreText ?? Math.floor((score ?? 0) * 1e4) / 1e4;
    const verdict =
      score === null
        ? unasked
        : `Verifier ${printed}: ${index === chosen ? "best" : "passed over"}`;
    shown.push({ rank: index + 1, point, verdict });
  });
  return shown;
}

/** @param {ShownCandidate[]} candidates */
export function candidateItems(candidates) {
  return candidates.map(({ rank, verdict }) =>
    html("li", {}, html("span", { class: "rank" }, `${rank}`), verdict),
  );
}

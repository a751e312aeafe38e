/** From a screen's elements and an instruction to an answer: as in `models/small/backbone.py`. */

import { featureCandidates, paint, select } from "../readouts.js";
import { centresOf, gridOf, instructionInputs, placesOf } from "./elements.js";

/** @import { Point } from "../../screen/view.js" */
/** @import { Elements } from "./elements.js" */
/** @import { Graph, Tensor } from "./graph.js" */
/** @typedef {{ elements: Elements, inputs: Record<string, Tensor> }} Screen */
/**
 * @typedef {object} Models
 * @property {Record<string, Graph>} graphs
 * @property {(text: string) => Promise<Float32Array>} embed
 */

/**
 * Points are fractions of the screenshot.
 * @param {Models} models
 * @param {Screen} screen
 * @param {string} instruction
 * @param {number} threshold The first candidate to reach it is taken.
 */
export async function answer({ graphs, embed }, { elements, inputs }, instruction, threshold) {
  const asked = await instructionInputs(instruction, embed);
  const outputs = await graphs.features({ ...inputs, ...asked });
  const [matches, word_matches, layout, kinds, cues, word_cues, aims] = outputs;
  const features = { matches, word_matches, layout, kinds, cues, word_cues };
  const [patches, query] = await graphs.matcher(features);
  const [logShares] = await graphs.head({ patches, query });
  const shares = { data: logShares.data.map(Math.exp), dims: logShares.dims };

  /** @param {Point} point */
  async function verify(point) {
    const data = Float32Array.from(point, (fraction, axis) => fraction * elements.size[axis]);
    const points = { data, dims: [1, 1, 2] };
    const [logit] = await graphs.verifier({ ...features, aims, shares, points });
    return 1 / (1 + Math.exp(-logit.data[0]));
  }

  const grid = gridOf(elements);
  const centres = centresOf(aims.data);
  const attention = paint(shares.data, placesOf(centres, grid), grid);
  const [width, height] = elements.size;
  const candidates = featureCandidates(
    shares.data,
    centres.map(([x, y]) => [x / width, y / height]),
  );
  return { grid, attention, candidates, ...(await select(candidates, verify, threshold)) };
}

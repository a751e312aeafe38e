/** The study's renderer and its two methods, set up from what the builder exported. */

import { renderCard } from "./cards.js";
import { nearestTemplate, renderTemplates, templateDistances } from "./control.js";
import { createMlp } from "./mlp.js";

/**
 * @typedef {object} SavedSplit An evaluated split, with torch's logits for each of its cards.
 * @property {string} name
 * @property {string} title
 * @property {number} firstSeed
 * @property {import("./cards.js").Style} style
 * @property {number[][]} logits
 *
 * @typedef {object} StudyData
 * @property {import("./cards.js").CardDesign} design
 * @property {import("./control.js").ControlDesign} control
 * @property {import("./mlp.js").MlpWeights} weights
 * @property {SavedSplit[]} splits The test split comes first.
 * @property {number} firstUnusedSeed
 * @property {number} logitTolerance
 * @property {number} timingPasses
 *
 * @typedef {ReturnType<typeof createReference>} Reference
 */

/** @param {StudyData} study */
export function createReference(study) {
  const templates = renderTemplates(study.control);
  return {
    templates,
    render: renderCard.bind(null, study.design),
    logits: createMlp(study.weights),
    control: nearestTemplate.bind(null, templates),
    distances: templateDistances.bind(null, templates),
  };
}

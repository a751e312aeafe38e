/** The control, which learns nothing: the nearest of four fixed arrows, pixel for pixel. */

import { ACTIONS, coverage, depthInside, PIXELS, SIDE, toGrey } from "./cards.js";

/** @typedef {{ length: number, shaft_share: number, head_share: number }} ControlDesign */

/**
 * One centred black-on-white arrow for each action.
 * @param {ControlDesign} design
 */
export function renderTemplates({ length, shaft_share: shaftShare, head_share: headShare }) {
  return ACTIONS.map((_, action) => {
    const arrow = { action, x: SIDE / 2, y: SIDE / 2, length, shaftShare, headShare, tilt: 0 };
    return Uint8Array.from(depthInside(arrow), (depth) => toGrey(255 - 255 * coverage(depth)));
  });
}

/**
 * @param {Uint8Array[]} templates
 * @param {Uint8Array} card
 * @returns {number} A position in ACTIONS.
 */
export function nearestTemplate(templates, card) {
  const distances = templateDistances(templates, card);
  return distances.indexOf(Math.min(...distances));
}

/**
 * The sum of squared differences from each template.
 * @param {Uint8Array[]} templates
 * @param {Uint8Array} card
 */
export function templateDistances(templates, card) {
  return templates.map((template) => {
    let distance = 0;
    for (let pixel = 0; pixel < PIXELS; pixel++) {
      const difference = template[pixel] - card[pixel];
      distance += difference * difference;
    }
    return distance;
  });
}

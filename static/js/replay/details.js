/** The bulky part of each case, loaded a chunk at a time. */

import { loadData } from "../data.js";

/** @import { Box, Point, Size } from "../screen/view.js" */
/** @import { Index } from "./state.js" */
/**
 * @typedef {object} Answer
 * @property {Point | null} point
 * @property {string} story
 * @property {Size | null} grid
 * @property {[string, string][]} facts
 */
/**
 * @typedef {object} Details
 * @property {string | null} image
 * @property {string | null} problem
 * @property {Size} size
 * @property {Box | null} target
 * @property {Answer[]} answers One for each series.
 */

/** @type {Map<string, Promise<Details[]>>} */
const chunks = new Map();

/**
 * @param {Index} index
 * @param {number} position
 */
export async function loadDetails(index, position) {
  const address = index.chunks[Math.floor(position / index.chunkSize)];
  const chunk = chunks.get(address) ?? loadData(address);
  chunks.set(address, chunk);
  try {
    return (await chunk)[position % index.chunkSize];
  } catch (error) {
    chunks.delete(address); // The next look at this case tries again.
    throw error;
  }
}

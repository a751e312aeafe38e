/** From a picture of any size to the 32×32 grey levels that the MLP takes. */

import { PIXELS, SIDE, toGrey } from "./cards.js";

/**
 * Fit the whole picture on a white square, keeping its aspect, and average over each pixel's area.
 * @param {import("./reader/resample.js").Picture} premultiplied
 */
export function shrinkToCard({ data, width, height }) {
  const scale = SIDE / Math.max(width, height);
  const columns = overlaps(width, scale);
  const rows = overlaps(height, scale);
  const darkness = new Float64Array(PIXELS);
  for (const row of rows) {
    for (const column of columns) {
      const at = (row.source * width + column.source) * 4;
      const grey = (299 * data[at] + 587 * data[at + 1] + 114 * data[at + 2]) / 1000;
      const overWhite = data[at + 3] - grey;
      darkness[row.target * SIDE + column.target] += overWhite * row.share * column.share;
    }
  }
  return Uint8Array.from(darkness, (level) => toGrey(255 - level));
}

/**
 * Along one axis: how much of which card pixel each of the picture's pixels covers.
 * @param {number} length
 * @param {number} scale
 */
function overlaps(length, scale) {
  const margin = (SIDE - length * scale) / 2;
  const found = [];
  for (let source = 0; source < length; source++) {
    const start = Math.max(margin + source * scale, 0);
    const end = Math.min(margin + (source + 1) * scale, SIDE);
    for (let target = Math.floor(start); target < end; target++) {
      found.push({ source, target, share: Math.min(end, target + 1) - Math.max(start, target) });
    }
  }
  return found;
}

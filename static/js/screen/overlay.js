/**
 * Marks over a screenshot. They are placed in percent of the picture, so they stay true at any
 * size without being redrawn, while their lines keep their width.
 */

import { svg } from "../dom.js";

/** @import { Box, Point, Size } from "./view.js" */
/**
 * @typedef {object} Pin
 * @property {Point} point
 * @property {string} shape Names a `#pin-…` symbol of the page.
 * @property {string} key
 * @property {number} [turn] In degrees.
 * @property {boolean} [faint] Another readout's click, beside the chosen one.
 */
/**
 * @typedef {object} Marks
 * @property {Box | null} target
 * @property {Pin[]} pins
 * @property {Size | null} [grid] Columns and rows.
 */

/**
 * @param {Size} size
 * @param {Marks} marks
 */
export function drawOverlay([width, height], { target, pins, grid }) {
  /** @param {Point} point */
  const at = ([x, y]) => ({ x: `${(100 * x) / width}%`, y: `${(100 * y) / height}%` });
  const overlay = svg("svg", { class: "overlay", "aria-hidden": "true" });
  if (grid) overlay.append(drawGrid(grid));
  if (target) {
    const [left, top, right, bottom] = target;
    const extent = at([right - left, bottom - top]);
    const box = { ...at([left, top]), width: extent.x, height: extent.y };
    overlay.append(svg("rect", { class: "target-halo", ...box }));
    overlay.append(svg("rect", { class: "target", ...box }));
  }
  for (const { point, shape, key, faint, turn = 0 } of pins) {
    const attributes = { class: faint ? "pin faint" : "pin", "data-key": key, ...at(point) };
    overlay.append(
      svg("svg", attributes, svg("use", { href: `#pin-${shape}`, transform: `rotate(${turn})` })),
    );
  }
  return overlay;
}

/** @param {Size} grid */
function drawGrid([columns, rows]) {
  const lines = [
    ...Array.from({ length: columns - 1 }, (_, index) => `M${index + 1} 0V${rows}`),
    ...Array.from({ length: rows - 1 }, (_, index) => `M0 ${index + 1}H${columns}`),
  ];
  const box = { viewBox: `0 0 ${columns} ${rows}`, preserveAspectRatio: "none" };
  return svg("svg", box, svg("path", { class: "patch-grid", d: lines.join("") }));
}

/** The paper under a hard shadow: the twin of `site_builder/models/arrows/reader/shadows.py`. */

import { blankPicture } from "./resample.js";
import shared from "./shadows.json" with { type: "json" };

/**
 * @typedef {import("./resample.js").Picture} Picture
 * @typedef {{ levels: Uint8Array, width: number, height: number }} Plane One channel of a picture.
 */

const {
  STROKE_DIVISOR,
  EVEN_PAPER,
  SWEEPS,
  LEAST_DARKENING,
  DARKENING_DIVISOR,
  LEAST_INK_DIVISOR,
} = shared;

/**
 * Each pixel as a share of the bare paper under it: a shadow dims ink and paper alike.
 * @param {Picture} picture
 */
export function evenlyLit(picture) {
  const even = blankPicture(picture.width, picture.height);
  even.data.fill(255);
  planes(picture).forEach((plane, channel) => {
    const paper = withoutIslands(withoutStrokes(plane));
    for (let at = 0; at < paper.length; at++) {
      even.data[at * 4 + channel] = Math.floor((plane.levels[at] * EVEN_PAPER) / (paper[at] || 1));
    }
  });
  return even;
}

/**
 * Whether anything is darker than what comes in from the edge.
 * @param {Picture} picture
 */
export function hasInnerInk(picture) {
  const { data, width, height } = picture;
  const [red, green, blue] = planes(picture).map(withoutIslands);
  let inked = 0;
  for (let at = 0; at < red.length; at++) {
    const paper = red[at] + green[at] + blue[at];
    const darkening = paper - data[at * 4] - data[at * 4 + 1] - data[at * 4 + 2];
    if (darkening >= Math.max(LEAST_DARKENING, paper / DARKENING_DIVISOR)) inked++;
  }
  return inked >= Math.max(width, height) / LEAST_INK_DIVISOR;
}

/**
 * @param {Picture} picture
 * @returns {Plane[]}
 */
function planes({ data, width, height }) {
  return [0, 1, 2].map((channel) => {
    const levels = new Uint8Array(width * height).map((_, at) => data[at * 4 + channel]);
    return { levels, width, height };
  });
}

/**
 * A morphological closing: what is dark and thin goes, and a broad area keeps its outline.
 * @param {Plane} plane
 */
function withoutStrokes(plane) {
  const reach = Math.floor(Math.max(plane.width, plane.height) / STROKE_DIVISOR);
  // Grown by `reach` and shrunk again, so that a shadow which only grazes the picture is broad too.
  const grow = (/** @type {Plane} */ each) => filterRowsIntoColumns(each, reach, 1);
  const trim = (/** @type {Plane} */ each) => filterRowsIntoColumns(each, reach, -1);
  return trim(trim(grow(grow(plane))));
}

/**
 * @param {Plane} plane
 * @param {number} reach
 * @param {1 | -1} sign 1 takes the lightest level within reach, and makes a row longer by `reach`
 *   at each end. -1 takes the darkest, and makes it shorter.
 * @returns {Plane}
 */
function filterRowsIntoColumns({ levels, width, height }, reach, sign) {
  const length = width + 2 * sign * reach;
  const filtered = new Uint8Array(length * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < length; x++) {
      const centre = x - sign * reach;
      const last = y * width + Math.min(centre + reach, width - 1);
      let best = sign * levels[last];
      for (let at = y * width + Math.max(centre - reach, 0); at < last; at++) {
        best = Math.max(best, sign * levels[at]);
      }
      filtered[x * height + y] = sign * best;
    }
  }
  return { levels: filtered, width: height, height: length };
}

/**
 * Let darkness in from each edge in turn. What it does not reach is ink, however broad.
 * @param {Plane} plane
 */
function withoutIslands({ levels, width, height }) {
  const paper = levels.slice();
  for (let y = 1; y < height - 1; y++) paper.fill(255, y * width + 1, (y + 1) * width - 1);
  const fromEachEdge = [
    { start: 0, onward: width, aside: 1, lines: height, length: width },
    { start: width - 1, onward: -1, aside: width, lines: width, length: height },
    { start: (height - 1) * width, onward: -width, aside: 1, lines: height, length: width },
    { start: 0, onward: 1, aside: width, lines: width, length: height },
  ];
  for (let turn = 0; turn < 4 * SWEEPS; turn++) {
    const { start, onward, aside, lines, length } = fromEachEdge[turn % 4];
    for (let line = 1; line < lines; line++) {
      for (let place = 1; place < length - 1; place++) {
        const at = start + line * onward + place * aside;
        const behind = at - onward;
        const arriving = Math.min(paper[behind - aside], paper[behind], paper[behind + aside]);
        paper[at] = Math.max(Math.min(paper[at], arriving), levels[at]);
      }
    }
  }
  return paper;
}

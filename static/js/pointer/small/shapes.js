/** What may be icons and input fields: the twin of `models/small/shapes.py`. */

import { cropped, extents, pieceBoxes, resized, screenfuls } from "./pictures.js";
import shared from "./shapes.json" with { type: "json" };

/** @import { Box } from "../../screen/view.js" */
/** @import { Picture, Plane } from "./pictures.js" */
/** @import { Line } from "./text.js" */
/**
 * @typedef {object} Shapes
 * @property {Box[]} proposals
 * @property {Box[]} frames
 * @property {Box[]} underlines
 * @property {number[][]} colours The paper and ink of each line, and then of each proposal.
 * @property {number} unseen How many proposals were over the limit.
 */

const {
  CELL,
  PASSES,
  LARGEST_PART,
  MOST_PROPOSALS,
  CROP_MARGIN,
  FRAME_CONTRAST,
  THICKEST_UNDERLINE,
  SHORTEST_UNDERLINE,
  LEAST_FRAME_HEIGHT,
  MOST_FRAME_HEIGHT,
  LEAST_FRAME_WIDTH,
  LEAST_FRAME_ASPECT,
  STRAIGHT_SHARE,
  SMALLEST_ICON,
  LARGEST_ICON,
  MOST_ICON_ASPECT,
  LONGEST_THIN_ICON,
  THINNEST_ICON,
  FULL_BULK,
} = shared;
export const CROP_SIDE = shared.CROP_SIDE;

/** @type {(working: Picture, lines: Line[]) => Shapes} */
export function findShapes(working, lines) {
  const contrast = edgeContrast(working);
  const hollows = findHollows(contrast);
  // One character may well be an icon that was read as text.
  for (const { box } of lines.filter(({ text }) => [...text].length > 1)) erase(contrast, box);
  const underlines = pieceBoxes(edgesOf(contrast, FRAME_CONTRAST))
    .boxes.map(inPixels)
    .filter(
      (box) => extents(box)[0] >= SHORTEST_UNDERLINE && extents(box)[1] <= THICKEST_UNDERLINE,
    );
  let parts = contrast;
  const found = PASSES.map(([least, reach]) => {
    if (reach > 1) return pieceBoxes(parts, reach).boxes.map(inPixels);
    const edges = edgesOf(contrast, least);
    const { boxes, labels } = pieceBoxes(edges);
    // Rules and panels would join every icon near them.
    const small = [0, ...boxes.map((box) => +(Math.max(...extents(box)) * CELL <= LARGEST_PART))];
    parts = { ...edges, data: edges.data.map((_, at) => small[labels[at]]) };
    return boxes.map(inPixels);
  });
  /** @param {Box} box */
  const bulk = (box) => Math.min(...extents(box), FULL_BULK);
  const proposals = found
    .flat()
    .filter(fitsAnIcon)
    .sort((one, other) => bulk(other) - bulk(one) || byEdges(one, other))
    .filter((box, index, sorted) => index === 0 || byEdges(box, sorted[index - 1]) !== 0);
  const most = MOST_PROPOSALS * screenfuls([working.width, working.height]);
  const unseen = proposals.splice(most).length;
  const outlines = found[0]
    .filter(fitsAFrame)
    .filter((outline) => !hollows.some((hollow) => holdsCentre(outline, hollow)));
  const colours = [...lines.map(({ box }) => box), ...proposals].map((box) =>
    coloursOf(withMargin(working, /** @type {Box} */ (box.map(Math.trunc)))),
  );
  return { proposals, frames: [...hollows, ...outlines], underlines, colours, unseen };
}

/** @type {(contrast: Plane, least: number) => Plane} */
function edgesOf(contrast, least) {
  return { ...contrast, data: contrast.data.map((step) => +(step >= least)) };
}

/**
 * The colour of the rim, and of the pixel that differs most from that.
 * @param {Picture} crop
 */
function coloursOf(crop) {
  const [{ data }, [red, green, blue]] = [crop, rimColour(crop)];
  let [ink, most] = [0, 0];
  for (let at = 0; at < data.length; at += 3) {
    const distance =
      Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue);
    if (distance > most) [ink, most] = [at, distance];
  }
  return [red, green, blue, ...data.subarray(ink, ink + 3)];
}

/** @type {(working: Picture, box: Box) => Picture} */
function withMargin(working, [left, top, right, bottom]) {
  return cropped(working, [
    Math.max(0, left - CROP_MARGIN),
    Math.max(0, top - CROP_MARGIN),
    Math.min(working.width, right + CROP_MARGIN),
    Math.min(working.height, bottom + CROP_MARGIN),
  ]);
}

/**
 * Frames, by their insides: the outlines of controls that touch are one piece.
 * @type {(contrast: Plane) => Box[]}
 */
function findHollows({ data, width, height }) {
  const flat = data.map((step) => +(step < FRAME_CONTRAST));
  const { boxes, labels } = pieceBoxes({ data: flat, width, height });
  return boxes.flatMap(([left, top, right, bottom], index) => {
    const box = inPixels([left - 1, top - 1, right + 1, bottom + 1]);
    /** @param {number} y */
    const isStraight = (y) =>
      labels.subarray(y * width + left, y * width + right).filter((label) => label === index + 1)
        .length >=
      STRAIGHT_SHARE * (right - left);
    const enclosed = left > 0 && top > 0 && right < width && bottom < height;
    return enclosed && fitsAFrame(box) && [top + 1, bottom - 2].every(isStraight) ? [box] : [];
  });
}

/** @type {(outer: Box, inner: Box) => boolean} */
function holdsCentre(outer, inner) {
  return [0, 1].every((axis) => {
    const centre = (inner[axis] + inner[axis + 2]) / 2;
    return outer[axis] < centre && centre < outer[axis + 2];
  });
}

/**
 * The box's ink, whatever its colour: each pixel's distance from the colour of the rim.
 * @type {(working: Picture, box: Box) => Uint8Array}
 */
export function iconCrop(working, box) {
  const crop = withMargin(working, box);
  const long = Math.max(crop.width, crop.height);
  const [width, height] = [crop.width, crop.height].map((side) =>
    Math.max(2, Math.floor((side * CROP_SIDE + (long >> 1)) / long)),
  );
  const small = resized(crop, [width, height]);
  const [red, green, blue] = rimColour(small);
  const ink = new Uint8Array(width * height).map((_, at) =>
    Math.max(
      Math.abs(small.data[3 * at] - red),
      Math.abs(small.data[3 * at + 1] - green),
      Math.abs(small.data[3 * at + 2] - blue),
    ),
  );
  const strongest = ink.reduce((most, level) => Math.max(most, level), 1);
  const square = new Uint8Array(CROP_SIDE * CROP_SIDE);
  const corner = ((CROP_SIDE - height) >> 1) * CROP_SIDE + ((CROP_SIDE - width) >> 1);
  ink.forEach((level, at) => {
    square[corner + Math.floor(at / width) * CROP_SIDE + (at % width)] = (level * 255) / strongest;
  });
  return square;
}

/**
 * The median of each channel. Corners count twice.
 * @param {Picture} picture
 */
function rimColour({ data, width, height }) {
  /** @type {number[]} */
  const rim = [];
  for (let x = 0; x < width; x++) rim.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) rim.push(y * width, y * width + width - 1);
  return [0, 1, 2].map(
    (channel) => new Uint8Array(rim.map((at) => data[3 * at + channel])).sort()[rim.length >> 1],
  );
}

/**
 * For each cell, the largest step in any channel from one of its pixels to the one before.
 * @type {(working: Picture) => Plane}
 */
function edgeContrast({ data, width, height }) {
  const columns = width / CELL;
  const cells = new Uint8Array((columns * height) / CELL);
  for (let y = 0; y < height; y++) {
    const above = y > 0 ? 3 * width : 0;
    for (let x = 0; x < width; x++) {
      const before = x > 0 ? 3 : 0;
      const cell = Math.floor(y / CELL) * columns + Math.floor(x / CELL);
      for (let at = 3 * (y * width + x), end = at + 3; at < end; at++) {
        const across = Math.abs(data[at] - data[at - before]);
        cells[cell] = Math.max(cells[cell], across, Math.abs(data[at] - data[at - above]));
      }
    }
  }
  return { data: cells, width: columns, height: height / CELL };
}

/** @type {(contrast: Plane, box: Box) => void} */
function erase({ data, width }, box) {
  const [left, top, right, bottom] = box.map((edge) => Math.max(0, Math.trunc(edge / CELL + 0.5)));
  for (let y = top; y < bottom; y++) data.fill(0, y * width + left, y * width + right);
}

/** @type {(box: Box) => Box} */
function inPixels([left, top, right, bottom]) {
  return [left * CELL, top * CELL, right * CELL, bottom * CELL];
}

/** @param {Box} box */
function fitsAnIcon(box) {
  const [long, short] = [Math.max(...extents(box)), Math.min(...extents(box))];
  return (
    long >= SMALLEST_ICON &&
    long <= LARGEST_ICON &&
    (long <= MOST_ICON_ASPECT * short || (long <= LONGEST_THIN_ICON && short >= THINNEST_ICON))
  );
}

/** @param {Box} box */
function fitsAFrame(box) {
  const [wide, tall] = extents(box);
  return (
    tall >= LEAST_FRAME_HEIGHT &&
    tall <= MOST_FRAME_HEIGHT &&
    wide >= LEAST_FRAME_ASPECT * tall &&
    wide >= LEAST_FRAME_WIDTH
  );
}

/** @type {(one: Box, other: Box) => number} */
function byEdges(one, other) {
  return one[0] - other[0] || one[1] - other[1] || one[2] - other[2] || one[3] - other[3];
}

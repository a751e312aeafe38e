/** From any picture to the reader's view: the twin of `site_builder/models/arrows/reader/normalise.py`. */

import shared from "./normalise.json" with { type: "json" };
import { findInk, flatten } from "./paper.js";
import { findSubject } from "./pieces.js";
import sharedByPieces from "./pieces.json" with { type: "json" };
import { areaWeights, blankPicture, shrink, shrinkFactor } from "./resample.js";
import { evenlyLit, hasInnerInk } from "./shadows.js";

/**
 * @typedef {import("./resample.js").Picture} Picture
 * @typedef {import("./pieces.js").Piece} Piece
 *
 * @typedef {object} Detection
 * @property {Picture} picture
 * @property {number} factor How many times smaller than `picture` the ink and the subject are.
 * @property {import("./paper.js").Ink} ink
 * @property {Piece} subject
 * @property {boolean} relit Whether shadows were taken out of the picture first.
 */

const {
  MARGIN,
  SEARCH_SIDE,
  LONGEST_ASPECT,
  FAINT,
  SMALL_SUBJECT,
  CLOSER_MARGIN,
  PLATE_SOLIDITY,
  PLATE_INSET_DIVISOR,
  ON_PLATE_DIVISOR,
  LEAST_PHOTO_SIDE,
  SAME_SUBJECT_DIVISOR,
} = shared;
const { INKED } = sharedByPieces;
export const VIEW_SIDE = shared.SIDE;

/**
 * @param {Picture} premultiplied
 * @returns {Uint8Array} VIEW_SIDE × VIEW_SIDE levels of ink. A picture without ink gives zeros.
 */
export function normalise(premultiplied) {
  let detection = search(flatten(premultiplied));
  if (detection && mayHaveShadow(detection)) {
    const relit = search(detection.picture, true);
    if (relit && wasHidden(relit.subject, detection.subject)) detection = relit;
  }
  if (detection && detection.factor > 1 && detection.subject.size < SMALL_SUBJECT) {
    const reach = detection.subject.size + CLOSER_MARGIN;
    detection = searchNear(detection, reach, reach);
  }
  if (detection && isPlate(detection.subject)) {
    const { width, height } = detection.subject;
    const inside = searchNear(
      detection,
      -Math.floor(width / PLATE_INSET_DIVISOR),
      -Math.floor(height / PLATE_INSET_DIVISOR),
    );
    if (inside && standsClear(inside)) detection = inside;
  }
  return detection ? view(detection) : new Uint8Array(VIEW_SIDE * VIEW_SIDE);
}

/**
 * @param {Picture} picture
 * @returns {Detection | null}
 */
function search(picture, relit = false) {
  const factor = shrinkFactor(picture.width, picture.height, SEARCH_SIDE);
  const small = shrink(picture, factor);
  const ink = findInk(relit ? evenlyLit(small) : small);
  const subject = findSubject(ink);
  return subject && { picture, factor, ink, subject, relit };
}

/**
 * Search only the subject's box, grown by so much on each side.
 * @param {Detection} detection
 * @param {number} across
 * @param {number} down
 */
function searchNear({ picture, factor, subject, relit }, across, down) {
  const left = Math.max(0, subject.left - across) * factor;
  const top = Math.max(0, subject.top - down) * factor;
  const right = Math.min((subject.right + across) * factor, picture.width);
  const bottom = Math.min((subject.bottom + down) * factor, picture.height);
  const crop = blankPicture(right - left, bottom - top);
  for (let y = top; y < bottom; y++) {
    const start = (y * picture.width + left) * 4;
    crop.data.set(picture.data.subarray(start, start + crop.width * 4), (y - top) * crop.width * 4);
  }
  return search(crop, relit);
}

/**
 * Whether something that passed for ink comes in from the edge of a photograph.
 * @param {Detection} detection
 */
function mayHaveShadow({ picture, factor, ink: { levels, width } }) {
  /** @param {number} at */
  const onRim = (at) => at < width || at >= levels.length - width || (at + 1) % width < 2;
  return (
    Math.min(picture.width, picture.height) >= LEAST_PHOTO_SIDE &&
    levels.some((level, at) => level >= INKED && onRim(at)) &&
    hasInnerInk(shrink(picture, factor))
  );
}

/**
 * Whether even light shows a whole drawing that was missed, cut short or joined to a shadow.
 * @param {Piece} relit
 * @param {Piece} plain
 */
function wasHidden(relit, plain) {
  const edges = /** @type {const} */ (["left", "top", "right", "bottom"]);
  const moved = Math.max(...edges.map((edge) => Math.abs(relit[edge] - plain[edge])));
  return relit.rim === 0 && !isSolid(relit) && moved > relit.size / SAME_SUBJECT_DIVISOR;
}

/** @param {Piece} piece */
function isSolid({ mass, width, height }) {
  return mass >= PLATE_SOLIDITY * 255 * width * height;
}

/** @param {Piece} piece */
function isPlate(piece) {
  return isSolid(piece) && Math.min(piece.width, piece.height) >= VIEW_SIDE;
}

/** @param {Detection} detection */
function standsClear({ subject, ink }) {
  return subject.rim === 0 && subject.size > Math.max(ink.width, ink.height) / ON_PLATE_DIVISOR;
}

/** @param {Detection} detection */
function view({ ink, subject }) {
  const { left, top, width, height, size } = subject;
  const span = Math.min(size, LONGEST_ASPECT * Math.min(width, height));
  const [rows, columns] = [height, width].map((side) => areaWeights(cellEdges(side, span), side));
  const cells = new Float64Array(VIEW_SIDE * VIEW_SIDE).map((_, cell) => {
    const row = rows[Math.floor(cell / VIEW_SIDE)];
    const column = columns[cell % VIEW_SIDE];
    let sum = 0;
    for (let y = 0; y < row.shares.length; y++) {
      const start = (top + row.first + y) * ink.width + left + column.first;
      for (let x = 0; x < column.shares.length; x++) {
        sum += Math.max(ink.levels[start + x] - FAINT, 0) * row.shares[y] * column.shares[x];
      }
    }
    return sum;
  });
  const darkest = Math.max(...cells);
  return new Uint8Array(cells.map((level) => Math.floor((level * 255) / darkest + 0.499)));
}

/**
 * Where the view's cells begin and end along one side of the crop, of which `span` fits.
 * @param {number} length
 * @param {number} span
 */
function cellEdges(length, span) {
  return Array.from({ length: VIEW_SIDE + 1 }, (_, step) => {
    const edge = ((step - VIEW_SIDE / 2) * span) / (VIEW_SIDE - 2 * MARGIN);
    const squeezed = Math.max(0, length - span) * Math.min(Math.max((edge * 3) / span, -0.5), 0.5);
    return length / 2 + edge + squeezed;
  });
}

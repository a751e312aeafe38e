/** A screenshot as text, icons and empty fields: the twin of `models/small/elements.py`. */

import shared from "./elements.json" with { type: "json" };
import { extents, screenfuls } from "./pictures.js";
import { BUCKETS, bags, EMBEDDING, tripleBuckets, WORD, wordBucket, wordsOf } from "./words.js";

/** @import { Box, Point, Size } from "../../screen/view.js" */
/** @import { Tensor } from "./graph.js" */
/** @import { Shapes } from "./shapes.js" */
/** @import { Line } from "./text.js" */
/**
 * @typedef {object} Elements
 * @property {Size} size Of the working picture, in whose pixels the boxes are.
 * @property {Box[]} boxes
 * @property {Box[]} frames The smallest around each, or else its own box.
 * @property {string[]} texts Of the first elements; icons and fields follow.
 * @property {number[][]} traits
 * @property {number[][]} colours Of the texts and icons.
 * @property {Float32Array[]} concepts Of the icons.
 * @property {number} surplusIcons How many were over the limit.
 * @property {number[][]} words Of the texts: each word's left, right and buckets, in a row.
 */

const { PATCH, LEAST_ICON_SCORE, MOST_ICONS, SAME_ICON, SAME_ICON_AREA_RATIO, FRAMED_SHARE } =
  shared;
const { UNDERLINED_ROOM, LEAST_FIELD_WIDTH, LEAST_FIELD_ASPECT } = shared;
const { MOST_WORDS, MOST_ASKED_WORDS, WORD_TRIPLES } = shared;

/**
 * `classes` is the icon network's view of each proposal. Its last column means "no icon".
 * Where Python makes up a field for a picture with nothing on it, this finds no elements.
 * @type {(size: Size, lines: Line[], shapes: Shapes, classes: Float32Array[]) => Elements}
 */
export function gatherElements(size, lines, shapes, classes) {
  const { proposals, colours } = shapes;
  const scores = classes.map((row) => Math.fround(1 - row[row.length - 1]));
  const icons = distinctIcons(proposals, scores);
  const surplusIcons = icons.splice(MOST_ICONS * screenfuls(size)).length;
  const textBoxes = lines.map(({ box }) => /** @type {Box} */ (box.map(Math.fround)));
  const frames = [...shapes.frames, ...underlined(shapes.underlines, textBoxes)];
  // One character may well be an icon in a field, such as the eye beside a password.
  const worded = textBoxes.filter((_, at) => [...lines[at].text].length > 1);
  const held = frames.map((frame) => worded.filter((box) => isInside(box, frame)).length);
  const fields = frames.filter((frame, at) => held[at] === 0 && fitsAField(frame));
  const boxes = [...textBoxes, ...icons.map((icon) => proposals[icon]), ...fields];
  const own = boxes.map((box) => smallestAround(box, frames));
  const kinds = [
    ...lines.map(() => [1, 0, 0, 0]),
    ...icons.map((icon) => [0, 1, 0, scores[icon]]),
    ...fields.map(() => [0, 0, 1, 0]),
  ];
  /** @param {number} at */
  const frameTraits = (at) => {
    const isUnderline = at >= shapes.frames.length;
    return at < 0 ? [0, 0, 0] : [+!isUnderline, +isUnderline, held[at]];
  };
  return {
    size,
    boxes,
    frames: own.map((at, row) => frames[at] ?? boxes[row]),
    texts: lines.map(({ text }) => text),
    traits: kinds.map((kind, row) => [
      ...kind,
      ...frameTraits(own[row]),
      ...(row < lines.length ? textTraits(lines[row].text) : [0, 0, 0, 0, 0]),
    ]),
    colours: [...colours.slice(0, lines.length), ...icons.map((at) => colours[lines.length + at])],
    concepts: icons.map((icon) => classes[icon].subarray(0, -1)),
    surplusIcons,
    words: lines.map((line) => placedWords(line).slice(0, MOST_WORDS).flat()),
  };
}

/** @param {Box} frame */
function fitsAField(frame) {
  const [wide, tall] = extents(frame);
  return wide >= LEAST_FIELD_WIDTH && wide >= LEAST_FIELD_ASPECT * tall;
}

/**
 * The room above each underline.
 * @type {(underlines: Box[], lines: Box[]) => Box[]}
 */
function underlined(underlines, lines) {
  const heights = Float32Array.from(lines, (box) => extents(box)[1]).sort();
  const room = UNDERLINED_ROOM * Math.trunc(heights[heights.length >> 1] ?? 2 * PATCH);
  return underlines.map(([left, top, ...end]) => [left, Math.max(0, top - room), ...end]);
}

/** @type {(box: Box, frame: Box) => boolean} */
function isInside(box, frame) {
  return commonArea(box, frame) >= FRAMED_SHARE * area(box);
}

/**
 * The index of the smallest frame that holds the box, or -1.
 * @type {(box: Box, frames: Box[]) => number}
 */
function smallestAround(box, frames) {
  return frames.reduce((least, frame, at) => {
    const isSmaller = least < 0 || area(frame) < area(frames[least]);
    return isSmaller && isInside(box, frame) ? at : least;
  }, -1);
}

/** @param {string} text */
function textTraits(text) {
  const characters = [...text].length;
  const shares = [/[^0-9]/g, /[^A-Z]/g].map((rest) => text.replace(rest, "").length / characters);
  return [characters, text.split(" ").length, ...shares, +text.endsWith(":")];
}

/**
 * The bucket of a word, and those of some evenly spread triples of its letters.
 * @param {string} word
 */
function bucketsOf(word) {
  const triples = tripleBuckets(word);
  const spread = Array.from(
    { length: WORD_TRIPLES },
    (_, at) => triples[Math.floor((at * triples.length) / WORD_TRIPLES)],
  );
  return [wordBucket(word), ...spread];
}

/**
 * Words that no space parts, as in "Home/Shop", share their edges by their letters.
 * @param {Line} line
 */
function placedWords({ text, words }) {
  const parts = text.toLowerCase().split(" ").filter(Boolean);
  return words.flatMap(([left, right], index) => {
    const part = parts[index];
    /** @param {number} at */
    const edge = (at) => left + ((right - left) * [...part.slice(0, at)].length) / [...part].length;
    return [...part.matchAll(WORD)].map(({ 0: word, index: start }) => {
      return [edge(start), edge(start + word.length), ...bucketsOf(word)];
    });
  });
}

/**
 * @param {ArrayLike<number>} boxes Their edges, in a row.
 * @returns {Point[]}
 */
export function centresOf(boxes) {
  /** @param {number} at */
  const middle = (at) => Math.fround(boxes[at] + boxes[at + 2]) / 2;
  return Array.from({ length: boxes.length / 4 }, (_, row) => [
    middle(4 * row),
    middle(4 * row + 1),
  ]);
}

/** @type {(elements: Elements) => Size} */
export function gridOf({ size }) {
  return [size[0] / PATCH, size[1] / PATCH];
}

/**
 * The four patches around each centre.
 * @type {(centres: Point[], grid: Size) => number[][]}
 */
export function placesOf(centres, grid) {
  return centres.map((centre) => {
    const [column, row] = grid.map((count, axis) => {
      return Math.min(Math.max(Math.floor(centre[axis] / PATCH + 0.5), 1), count - 1);
    });
    return [grid[0] + 1, grid[0], 1, 0].map((back) => row * grid[0] + column - back);
  });
}

/**
 * The screen's part of what the feature extractor takes.
 * @param {Elements} elements
 * @param {Float32Array[]} embeddings Of its texts.
 * @param {number} conceptCount
 * @returns {Record<string, Tensor>}
 */
export function screenInputs(elements, embeddings, conceptCount) {
  const { size, boxes, frames, texts, traits, colours, concepts, words } = elements;
  const count = boxes.length;
  /** @type {(rows: ArrayLike<number>[], width: number, first?: number) => Tensor} */
  const table = (rows, width, first = 0) => {
    const data = new Float32Array(count * width);
    for (const [index, row] of rows.entries()) data.set(row, (first + index) * width);
    return { data, dims: [count, width] };
  };
  return {
    size: { data: Float32Array.from(size), dims: [2] },
    boxes: table(boxes, 4),
    frames: table(frames, 4),
    traits: table(traits, traits[0].length),
    colours: table(colours, 6),
    concepts: table(concepts, conceptCount, texts.length),
    embeddings: table(embeddings, EMBEDDING),
    bags: { data: bags(texts, count), dims: [count, 2, BUCKETS] },
    words: {
      data: table(words, MOST_WORDS * (3 + WORD_TRIPLES)).data,
      dims: [count, MOST_WORDS, 3 + WORD_TRIPLES],
    },
  };
}

/**
 * The instruction's part of what the feature extractor takes.
 * @param {string} instruction
 * @param {(text: string) => Promise<Float32Array>} embed
 * @returns {Promise<Record<string, Tensor>>}
 */
export async function instructionInputs(instruction, embed) {
  const words = wordsOf(instruction).slice(0, MOST_ASKED_WORDS);
  const meanings = new Float32Array((1 + MOST_ASKED_WORDS) * EMBEDDING);
  for (const [row, text] of [instruction, ...words].entries()) {
    meanings.set(await embed(text), row * EMBEDDING);
  }
  const buckets = new Float32Array(MOST_ASKED_WORDS * (1 + WORD_TRIPLES)).fill(-1);
  buckets.set(words.flatMap(bucketsOf));
  return {
    meanings: { data: meanings, dims: [1, 1 + MOST_ASKED_WORDS, EMBEDDING] },
    asked_bags: { data: bags([instruction]), dims: [1, 2, BUCKETS] },
    asked_words: { data: buckets, dims: [1, MOST_ASKED_WORDS, 1 + WORD_TRIPLES] },
  };
}

/**
 * Of overlapping proposals the likelier stays, and a whole has an edge over its part.
 * @type {(boxes: Box[], scores: number[]) => number[]}
 */
function distinctIcons(boxes, scores) {
  const areas = boxes.map(area);
  const merits = scores.map((score, index) => score * Math.sqrt(Math.sqrt(areas[index])));
  /** @type {(one: number, other: number) => boolean} */
  const same = (one, other) => {
    const smaller = Math.min(areas[one], areas[other]);
    // A button in the corner of a picture is no part of it.
    const alike = Math.max(areas[one], areas[other]) < SAME_ICON_AREA_RATIO * smaller;
    return alike && commonArea(boxes[one], boxes[other]) > Math.fround(SAME_ICON * smaller);
  };
  /** @type {number[]} */
  const kept = [];
  for (const index of [...boxes.keys()].sort((one, other) => merits[other] - merits[one])) {
    const likely = scores[index] >= LEAST_ICON_SCORE;
    if (likely && !kept.some((other) => same(index, other))) kept.push(index);
  }
  return kept;
}

/** @param {Box} box */
function area(box) {
  const [wide, tall] = extents(box);
  return wide * tall;
}

/** @type {(one: Box, other: Box) => number} */
function commonArea(one, other) {
  const wide = Math.min(one[2], other[2]) - Math.max(one[0], other[0]);
  const tall = Math.min(one[3], other[3]) - Math.max(one[1], other[1]);
  return Math.max(wide, 0) * Math.max(tall, 0);
}

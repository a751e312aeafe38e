/** Finding and reading lines of text: the twin of `models/small/text.py`. */

import { release } from "../release.js";
import {
  cropped,
  DETECTOR_STRIDE,
  extents,
  inStrides,
  pieceBoxes,
  resized,
  screenfuls,
} from "./pictures.js";
import shared from "./text.json" with { type: "json" };

/** @import { Box, Size } from "../../screen/view.js" */
/** @import { Graph, Tensor } from "./graph.js" */
/** @import { Picture } from "./pictures.js" */
/** @typedef {{ box: Box, text: string, words: [number, number][] }} Line With each word's left and right. */
/** @typedef {{ own: Box, left: number, top: number, stride: number }} Place A tile overlaps the others, outside `own`. */
/** @typedef {Place & { picture: Picture }} Tile */
/** @typedef {{ text: string, x: number, probability: number }} Character */

const {
  TEXT_PROBABILITY,
  LINE_PROBABILITY,
  DETECTOR_SCALE,
  WIDEST_TILE,
  TILE_PIXELS,
  GROWTH,
  STRETCH,
  MOST_LINES,
  LINE_HEIGHT,
  WIDEST_LINE,
  LONGEST_LINE,
  LEAST_CONFIDENCE,
  WIDE_GAP,
  THINNEST_CORE,
  NARROWEST_LINE,
  WIDTH_STEP,
  SIDE_BEARING,
  WORD_BEARING,
  LINE_MARGIN,
} = shared;
const MISREAD_ICON = new RegExp(`^${shared.MISREAD_ICON}$`, "u");
const STRAY_SIGN = new RegExp(`^${shared.STRAY_SIGN}`, "u");
const LEVELS = Float32Array.from({ length: 256 }, (_, byte) => Math.fround(byte / 127.5) - 1);

/** @type {(screenshot: Picture, working: Size) => Tile[]} */
export function detectorTiles(screenshot, working) {
  const [width, height] = inStrides(working, DETECTOR_SCALE);
  const whole = resized(screenshot, [width, height]);
  const columns = Math.ceil(width / WIDEST_TILE);
  const rows = Math.ceil((width * height) / columns / TILE_PIXELS);
  const tiles = spans(height, rows).flatMap(([y, bottom]) =>
    spans(width, columns).map(([x, right]) => {
      const [left, top] = [Math.max(0, x - DETECTOR_STRIDE), Math.max(0, y - DETECTOR_STRIDE)];
      const picture = cropped(whole, [
        left,
        top,
        Math.min(width, right + DETECTOR_STRIDE),
        Math.min(height, bottom + DETECTOR_STRIDE),
      ]);
      return {
        picture,
        own: /** @type {Box} */ ([x, y, right, bottom]),
        left,
        top,
        stride: picture.width,
      };
    }),
  );
  release(whole);
  return tiles;
}

/** @type {(detector: Graph, picture: Picture) => Promise<Float32Array>} */
export async function detectText(detector, picture) {
  const x = networkInput(picture);
  const [probabilities] = await detector({ x });
  release(x);
  return probabilities.data;
}

/**
 * Tiles are joined before lines are sought, so a line may cross their seams.
 * @type {(tiles: Place[], detected: Float32Array[], working: Size) => { boxes: Box[], unread: number }}
 */
export function findLines(tiles, detected, working) {
  const [width, height] = inStrides(working, DETECTOR_SCALE);
  const probabilities = new Float32Array(width * height);
  for (const [index, { own, left, top, stride }] of tiles.entries()) {
    for (let y = own[1]; y < own[3]; y++) {
      const start = (y - top) * stride - left;
      const row = detected[index].subarray(start + own[0], start + own[2]);
      probabilities.set(row, y * width + own[0]);
    }
  }
  const boxes = lineBoxes(probabilities, [width, height], working);
  release(probabilities);
  const unread = boxes.splice(MOST_LINES * screenfuls(working)).length;
  return { boxes, unread };
}

/**
 * A line of the working picture, cut from the sharper screenshot.
 * @type {(screenshot: Picture, working: Size, box: Box) => Picture}
 */
export function lineCrop(screenshot, working, [left, top, right, bottom]) {
  const [across, down] = [screenshot.width / working[0], screenshot.height / working[1]];
  return cropped(screenshot, [
    Math.floor(left * across),
    Math.floor(top * down),
    Math.min(screenshot.width, Math.ceil(right * across)),
    Math.min(screenshot.height, Math.ceil(bottom * down)),
  ]);
}

/** @type {(recogniser: Graph, alphabet: string[], crop: Picture, box: Box) => Promise<Line[]>} */
export async function readLine(recogniser, alphabet, crop, box) {
  const stretched = (STRETCH * LINE_HEIGHT * crop.width) / crop.height;
  const width = Math.max(NARROWEST_LINE, WIDTH_STEP * Math.ceil(stretched / WIDTH_STEP));
  const picture = resized(crop, [Math.min(width, WIDEST_LINE), LINE_HEIGHT]);
  const [steps] = await recogniser({ x: networkInput(picture) });
  const lines = splitLine(box, charactersOf(steps.data, alphabet, box));
  release(steps);
  return lines.filter(({ text }) => !MISREAD_ICON.test(text));
}

/**
 * Near-equal parts, in whole strides.
 * @type {(length: number, count: number) => number[][]}
 */
function spans(length, count) {
  /** @param {number} part */
  const edge = (part) => Math.floor(((length / DETECTOR_STRIDE) * part) / count) * DETECTOR_STRIDE;
  return Array.from({ length: count }, (_, part) => [edge(part), edge(part + 1)]);
}

/** @type {(probabilities: Float32Array, size: Size, working: Size) => Box[]} */
function lineBoxes(probabilities, [width, height], working) {
  const [across, down] = [working[0] / width, working[1] / height];
  const data = new Uint8Array(probabilities.length);
  const least = Math.fround(TEXT_PROBABILITY);
  for (let at = 0; at < data.length; at++) data[at] = +(probabilities[at] > least);
  /** @type {Box[]} */
  const boxes = [];
  for (const [left, top, right, bottom] of pieceBoxes({ data, width, height }).boxes) {
    const [wide, tall] = [right - left, bottom - top];
    let sum = 0;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) sum += probabilities[y * width + x];
    }
    if (Math.min(wide, tall) < THINNEST_CORE || sum / (wide * tall) < LINE_PROBABILITY) continue;
    const grow = (GROWTH * wide * tall) / (2 * (wide + tall));
    const parts = readableParts([
      Math.max(0, left - grow) * across,
      Math.max(0, top - grow) * down,
      Math.min(width, right + grow) * across,
      Math.min(height, bottom + grow) * down,
    ]);
    boxes.push(...parts);
  }
  return boxes;
}

/** @type {(line: Box) => Box[]} */
function readableParts([left, top, right, bottom]) {
  const count = Math.ceil((right - left) / (bottom - top) / LONGEST_LINE);
  /** @param {number} part */
  const cut = (part) => (part < count ? left + ((right - left) * part) / count : right);
  return Array.from({ length: count }, (_, part) => [cut(part), top, cut(part + 1), bottom]);
}

/**
 * Cut a line at wide gaps, and cut off a lone sign at either end, which is mostly an icon.
 * @type {(box: Box, characters: Character[]) => Line[]}
 */
function splitLine(box, characters) {
  const inked = characters.flatMap(({ text }, index) => (text === " " ? [] : [index]));
  if (inked.length === 0) return [];
  const [, height] = extents(box);
  /** @param {number} index */
  const isLoneSign = (index) => {
    const [sign, atAnEnd] = [characters[index].text, index === inked[0] || index === inked.at(-1)];
    const isSign = atAnEnd ? STRAY_SIGN.test(sign) : shared.SEPARATORS.includes(sign);
    return isSign && !inked.includes(index - 1) && !inked.includes(index + 1);
  };
  const cuts = inked.slice(1).filter((after, place) => {
    const before = inked[place];
    const wide = characters[after].x - characters[before].x > WIDE_GAP * height;
    const endsQuestion = after > before + 1 && characters[before].text === "?";
    return wide || isLoneSign(before) || isLoneSign(after) || endsQuestion;
  });
  return [0, ...cuts].flatMap((start, place) => {
    const spaced = characters.slice(start, cuts[place]);
    const part = spaced.filter(({ text }) => text !== " ");
    const confidence = part.reduce((sum, { probability }) => sum + probability, 0);
    if (confidence < LEAST_CONFIDENCE * part.length) return [];
    const [side, margin] = [SIDE_BEARING * height, LINE_MARGIN * height];
    const left = Math.max(box[0], part[0].x - side);
    const right = Math.min(box[2], part[part.length - 1].x + side);
    const text = spaced.map((character) => character.text).join("");
    return {
      box: [left, box[1] + margin, right, box[3] - margin],
      text: text.replace(/^ +| +$/g, ""),
      words: wordEdges(spaced, box),
    };
  });
}

/** @type {(characters: Character[], box: Box) => [number, number][]} */
function wordEdges(characters, box) {
  const side = WORD_BEARING * extents(box)[1];
  /** @type {[number, number][]} */
  const words = [];
  for (const [index, { text, x }] of characters.entries()) {
    if (text === " ") continue;
    if ((characters[index - 1]?.text ?? " ") === " ") words.push([Math.max(box[0], x - side), x]);
    words[words.length - 1][1] = Math.min(box[2], x + side);
  }
  return words;
}

/**
 * Blue, green and red planes, from -1 to 1.
 * @type {(picture: Picture) => Tensor}
 */
function networkInput({ data, width, height }) {
  const pixels = width * height;
  const planes = new Float32Array(3 * pixels);
  for (let plane = 0; plane < 3; plane++) {
    for (let at = 0; at < pixels; at++) {
      planes[plane * pixels + at] = LEVELS[data[3 * at + 2 - plane]];
    }
  }
  return { data: planes, dims: [1, 3, height, width] };
}

/**
 * Greedy CTC: the best symbol at each step, without blanks and repeats.
 * @type {(steps: Float32Array, alphabet: string[], box: Box) => Character[]}
 */
function charactersOf(steps, alphabet, box) {
  const count = steps.length / alphabet.length;
  const characters = [];
  let previous = 0;
  for (let step = 0; step < count; step++) {
    const row = steps.subarray(step * alphabet.length, (step + 1) * alphabet.length);
    let best = 0;
    // No other symbol can beat one with more than half, and common ones come first.
    for (let symbol = 1; symbol < row.length && row[best] <= 0.5; symbol++) {
      if (row[symbol] > row[best]) best = symbol;
    }
    if (best !== 0 && best !== previous) {
      const x = box[0] + ((step + 0.5) / count) * (box[2] - box[0]);
      characters.push({ text: alphabet[best], x, probability: row[best] });
    }
    previous = best;
  }
  return characters;
}

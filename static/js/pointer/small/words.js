/** Text by meaning, by words and by letters: the twin of `models/small/words.py`. */

import shared from "./words.json" with { type: "json" };

/** @import { Graph } from "./graph.js" */

const { WEAK_WEIGHT, NUMBER_WEIGHT, STEM_LETTERS } = shared;
const [NUMBER, ENDING] = [new RegExp(shared.NUMBER), new RegExp(shared.ENDING)];
const QUOTED = new RegExp(shared.QUOTED, "g");
export const WORD = /[\p{L}\p{N}]+/gu;
export const EMBEDDING = shared.EMBEDDING;
export const MOST_TOKENS = shared.MOST_TOKENS;
export const BUCKETS = shared.BUCKETS;
const WEAK_WORDS = new Set(shared.WEAK_WORDS);
const CRC_POLYNOMIAL = 0xedb88320;
const utf8 = new TextEncoder();

/**
 * MiniLM's sentence vector, of one text at a time: its int8 results vary with their batch.
 * @type {(model: Graph, tokenIds: number[]) => Promise<Float32Array>}
 */
export async function sentenceVector(model, tokenIds) {
  const [ids, dims] = [BigInt64Array.from(tokenIds, BigInt), [1, tokenIds.length]];
  const [states] = await model({
    input_ids: { data: ids, dims },
    attention_mask: { data: ids.map(() => 1n), dims },
    token_type_ids: { data: ids.map(() => 0n), dims },
  });
  const sum = new Float32Array(EMBEDDING);
  for (let at = 0; at < states.data.length; at++) sum[at % EMBEDDING] += states.data[at];
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}

/**
 * (rows, 2, BUCKETS): the weight of each text's words, and of its letter triples.
 * @param {string[]} texts
 */
export function bags(texts, rows = texts.length) {
  const result = new Float32Array(rows * 2 * BUCKETS);
  texts.forEach((text, row) => {
    const exact = quoted(text);
    for (const word of wordsOf(text)) {
      const strongWeight = NUMBER.test(word) ? NUMBER_WEIGHT : 1;
      const weight = WEAK_WORDS.has(word) && !exact.includes(word) ? WEAK_WEIGHT : strongWeight;
      const triples = tripleBuckets(word).map((triple) => BUCKETS + triple);
      for (const place of [wordBucket(word), ...triples]) {
        const at = row * 2 * BUCKETS + place;
        result[at] = Math.max(result[at], weight);
      }
    }
  });
  return result;
}

/** @type {(text: string) => string[]} */
export function wordsOf(text) {
  return text.toLowerCase().match(WORD) ?? [];
}

/** @param {string} text */
function quoted(text) {
  return [...text.matchAll(QUOTED)].flatMap((match) => wordsOf(match[1]));
}

/** @param {string} word */
export function wordBucket(word) {
  return bucket([...word.replace(ENDING, "")].slice(0, STEM_LETTERS));
}

/** @param {string} word */
export function tripleBuckets(word) {
  const padded = [...` ${word} `];
  return [...word].map((_, at) => bucket(padded.slice(at, at + 3)));
}

/**
 * By CRC-32.
 * @param {string[]} letters
 */
function bucket(letters) {
  let remainder = ~0;
  for (const byte of utf8.encode(letters.join(""))) {
    remainder ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      remainder = (remainder >>> 1) ^ (remainder & 1 ? CRC_POLYNOMIAL : 0);
    }
  }
  return (~remainder >>> 0) % BUCKETS;
}

/** Searching cases. A series' replies, with its actions and reasoning, load on first use. */

import { loadData } from "../data.js";

/** @import { Series } from "./state.js" */

/** @type {Map<Series, Promise<void>>} */
const requests = new Map();
/** @type {Map<Series, string[]>} In lower case. */
const replies = new Map();

/** @param {string} query */
export const wordsOf = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * A number must stand whole in an id, or 12 would find 120 and 312.
 * @type {(id: string, word: string) => boolean}
 */
export const idHolds = (id, word) =>
  /\D/.test(word) ? id.toLowerCase().includes(word) : id.split(/\D+/).includes(word);

/** @param {Series} series */
export const lacksReplies = (series) => Boolean(series.replies) && !replies.has(series);

/** @type {(series: Series, position: number, word: string) => boolean} */
export const replyHolds = (series, position, word) =>
  Boolean(replies.get(series)?.[position].includes(word));

/** @param {Series} series */
export function loadReplies(series) {
  const request = requests.get(series) ?? fetchReplies(series);
  requests.set(series, request);
  return request;
}

/** @param {Series} series */
async function fetchReplies(series) {
  try {
    /** @type {string[]} */
    const texts = await loadData(series.replies ?? "");
    const lowered = texts.map((text) => text.toLowerCase());
    replies.set(series, lowered);
  } finally {
    requests.delete(series);
  }
}

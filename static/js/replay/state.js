/** The replay's state, which lives in the address, and the cases that it selects. */

import { episodesByStep } from "./episodes.js";
import { idHolds, replyHolds, wordsOf } from "./search.js";

/**
 * @typedef {object} Facet A property of the cases to filter by.
 * @property {string} key Its name in the address.
 * @property {string[]} names
 * @property {number[]} codes For each case, an index into `names`, or -1.
 */
/**
 * @typedef {object} HeldOut A filter on what a held-out study decided.
 * @property {string} key
 * @property {string[]} names Of a click, and of a review.
 * @property {string} series Whose scores decide.
 * @property {string} groups The key of a facet.
 * @property {(number | null)[]} cutoffs For each of that facet's names; null rejects all.
 */
/**
 * @typedef {object} Series The answers of one run or readout.
 * @property {string} key
 * @property {string} name
 * @property {string | null} replies The address of its replies, if it has any.
 * @property {number[]} outcomes For each case, an index into `Index.outcomes`; -1 if it lacks it.
 * @property {(number | null)[]} scores Each click's confidence; empty if the run has none.
 * @property {import("./episodes.js").Episode[]} [episodes]
 * @property {string | null} [actedInstead] The readout that played its episodes, if it did not.
 */
/**
 * @typedef {object} Index
 * @property {string[]} ids
 * @property {string[]} instructions Empty where no log gives one.
 * @property {Facet[]} facets
 * @property {HeldOut[]} heldOut
 * @property {string} flagNames The address of what a flag calls each case.
 * @property {string[]} describedBy The facets that head a case's details.
 * @property {{ name: string, word: string, right: boolean | null, pin: string }[]} outcomes The
 *   address has the `name` and the page the `word`. `right` is null where nothing is scored.
 * @property {Series[]} series The main one comes first.
 * @property {number} chunkSize
 * @property {string[]} chunks
 */
/** @typedef {Record<string, string>} State Each control's value by its name; "" is the default. */

/**
 * @param {Index} index
 * @param {string} hash
 * @returns {State}
 */
export function readState(index, hash) {
  const given = new URLSearchParams(hash.slice(1));
  /** @type {(key: string, allowed: string[]) => string} */
  const oneOf = (key, allowed) => allowed.find((name) => name === given.get(key)) ?? "";
  /** @type {(key: string) => string} */
  const number = (key) => (Number.isNaN(Number(given.get(key))) ? "" : (given.get(key) ?? ""));
  const readouts = index.series.map(({ key }) => key);
  const outcomes = index.outcomes.map(({ name }) => name);
  const episodes = index.series.flatMap((series) => series.episodes ?? []);
  const tasks = episodes.map(({ task }) => task);
  return {
    case: given.get("case") ?? "",
    readout: oneOf("readout", readouts) || readouts[0],
    ...Object.fromEntries(
      [...index.facets, ...index.heldOut].map(({ key, names }) => [key, oneOf(key, names)]),
    ),
    outcome: oneOf("outcome", outcomes),
    task: oneOf("task", tasks),
    episode: oneOf(
      "episode",
      episodes.map(({ result }) => result),
    ),
    min: number("min"),
    below: number("below"),
    q: given.get("q") ?? "",
    grid: oneOf("grid", ["on"]),
    attention: oneOf("attention", ["off"]),
    view: oneOf("view", ["sheet"]),
  };
}

/**
 * The pairs of an address that this report has no meaning for.
 * @param {Index} index
 * @param {string} hash
 */
export function unknownPairs(index, hash) {
  const known = new Map(Object.entries(readState(index, hash)));
  const given = [...new URLSearchParams(hash.slice(1))];
  return given.filter(([key, value]) => value && known.get(key) !== value);
}

/**
 * @param {Index} index
 * @param {State} state
 */
export function writeState(index, state) {
  const changed = Object.entries(state).filter(
    ([key, value]) => value !== (key === "readout" ? index.series[0].key : ""),
  );
  return `#${new URLSearchParams(changed)}`;
}

/**
 * A case's instruction, in quotation marks if asked, or else its id.
 * @type {(index: Index, position: number, quoted?: boolean) => string}
 */
export function caseName({ ids, instructions }, position, quoted = false) {
  const instruction = instructions[position];
  if (!instruction) return `Case ${ids[position]}`;
  return quoted ? `“${instruction}”` : instruction;
}

/**
 * @param {Index} index
 * @param {State} state
 */
export function chosenSeries(index, state) {
  return index.series.findIndex(({ key }) => key === state.readout);
}

/**
 * @param {Index} index
 * @param {State} state
 * @returns {number[]} The positions of the chosen series' cases that pass every filter.
 */
export function matchingCases(index, state) {
  const series = index.series[chosenSeries(index, state)];
  const { outcomes, scores } = series;
  const outcome = {
    key: "outcome",
    names: index.outcomes.map(({ name }) => name),
    codes: outcomes,
  };
  /** @type {((position: number) => boolean)[]} */
  const tests = [(position) => outcomes[position] >= 0];
  const decisions = index.heldOut.flatMap((study) =>
    state[study.key] ? decided(index, study) : [],
  );
  for (const { key, names, codes } of [...index.facets, ...decisions, outcome]) {
    if (state[key]) tests.push((position) => names[codes[position]] === state[key]);
  }
  const episodes = episodesByStep(series);
  if (state.task) tests.push((position) => episodes.get(position)?.task === state.task);
  if (state.episode) tests.push((position) => episodes.get(position)?.result === state.episode);
  if (state.min) tests.push((position) => (scores[position] ?? -Infinity) >= Number(state.min));
  if (state.below) tests.push((position) => (scores[position] ?? -Infinity) < Number(state.below));
  for (const word of wordsOf(state.q)) {
    tests.push((position) => {
      const { goal = "", task = "" } = episodes.get(position) ?? {};
      return (
        `${index.instructions[position]} ${goal}`.toLowerCase().includes(word) ||
        [index.ids[position], task].some((id) => idHolds(id, word)) ||
        replyHolds(series, position, word)
      );
    });
  }
  return inOrder(index, series).filter((position) => tests.every((test) => test(position)));
}

/**
 * Every position, in the order in which a series is stepped through.
 * @type {(index: Index, series: Series) => number[]}
 */
export function inOrder(index, series) {
  const episodes = episodesByStep(series);
  // A later run's steps lie scattered among the cases that it shares with the first.
  const others = [...index.ids.keys()].filter((position) => !episodes.has(position));
  return [...episodes.keys(), ...others];
}

/** @type {(index: Index, study: HeldOut) => Facet} */
function decided(index, { key, names, series, groups, cutoffs }) {
  const { outcomes, scores } = index.series[chosenSeries(index, { readout: series })];
  const facet = /** @type {Facet} */ (index.facets.find((each) => each.key === groups));
  const codes = facet.codes.map((group, position) => {
    if (outcomes[position] < 0) return -1;
    return (scores[position] ?? -Infinity) >= (cutoffs[group] ?? Infinity) ? 0 : 1;
  });
  return { key, names, codes };
}

/** The replay's state, which lives in the address, and the cases that it selects. */

/**
 * @typedef {object} Facet A property of the cases to filter by.
 * @property {string} key Its name in the address.
 * @property {string[]} names
 * @property {number[]} codes For each case, an index into `names`.
 */
/**
 * @typedef {object} Series One readout's answers to all cases.
 * @property {string} key
 * @property {string} label
 * @property {number[]} outcomes For each case, an index into `Index.outcomes`.
 */
/**
 * @typedef {object} Index
 * @property {string[]} ids
 * @property {string[]} instructions
 * @property {Facet[]} facets
 * @property {{ name: string, right: boolean }[]} outcomes
 * @property {Series[]} series
 * @property {string} mainSeries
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
  return {
    case: given.get("case") ?? "",
    readout:
      oneOf(
        "readout",
        index.series.map(({ key }) => key),
      ) || index.mainSeries,
    ...Object.fromEntries(index.facets.map(({ key, names }) => [key, oneOf(key, names)])),
    outcome: oneOf(
      "outcome",
      index.outcomes.map(({ name }) => name),
    ),
    q: given.get("q") ?? "",
    grid: oneOf("grid", ["on"]),
  };
}

/**
 * @param {Index} index
 * @param {State} state
 */
export function writeState(index, state) {
  const changed = Object.entries(state).filter(
    ([key, value]) => value !== (key === "readout" ? index.mainSeries : ""),
  );
  return `#${new URLSearchParams(changed)}`;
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
 * @returns {number[]} The positions of the cases that pass every filter.
 */
export function matchingCases(index, state) {
  const outcome = {
    key: "outcome",
    names: index.outcomes.map(({ name }) => name),
    codes: index.series[chosenSeries(index, state)].outcomes,
  };
  let matches = index.ids.map((_, position) => position);
  for (const { key, names, codes } of [...index.facets, outcome]) {
    if (state[key]) matches = matches.filter((position) => names[codes[position]] === state[key]);
  }
  for (const word of state.q.toLowerCase().split(/\s+/).filter(Boolean)) {
    matches = matches.filter((position) =>
      index.instructions[position].toLowerCase().includes(word),
    );
  }
  return matches;
}

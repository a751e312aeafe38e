/** How an outcome looks: by shape and word as well as by colour. */

import { html, svg } from "../dom.js";

/** @import { Index } from "./state.js" */
/** @typedef {Index["outcomes"][number]} Outcome */

/** @type {(index: Index, series: number, position: number) => Outcome} */
export function outcomeOf(index, series, position) {
  return index.outcomes[index.series[series].outcomes[position]];
}

/** @param {Outcome} outcome */
export function pinShape({ name }) {
  if (name === "hit") return "hit";
  return name === "miss" || name === "false click" ? "miss" : "declined";
}

/** @param {Outcome} outcome */
export function outcomeLabel(outcome) {
  const symbol = svg("use", { href: `#pin-${pinShape(outcome)}` });
  const icon = svg("svg", { viewBox: "-14 -14 28 28", "aria-hidden": "true" }, symbol);
  return html("span", { class: `outcome ${outcome.right ? "good" : "bad"}` }, icon, outcome.name);
}

/** Saying in words which cases are on show, and which of a link's wishes cannot be met. */

import { find, html } from "../dom.js";
import { episodesByStep } from "./episodes.js";
import { caseName, chosenSeries, writeState } from "./state.js";

/** @import { Index, State } from "./state.js" */

/** A task's goal may be a paragraph, and the line must leave the picture its room. */
const LONGEST_VALUE = 48;

/**
 * Write the line beside the stepper. The form's controls must already show the state.
 * @param {Index} index
 * @param {State} state
 * @param {number[]} matches
 * @param {boolean} isOutside The case on show is not among the matches.
 */
export function showSelection(index, state, matches, isOutside) {
  const series = index.series[chosenSeries(index, state)];
  const filters = filterPhrases(state).map((phrase) => phrase.replace(`${series.name}: `, ""));
  const byStep = episodesByStep(series);
  const episodes = new Set(matches.flatMap((position) => byStep.get(position) ?? [])).size;
  const counts =
    episodes || state.episode
      ? `${counted(episodes, `${state.episode} episode`.trim())}, ${counted(matches.length, "step")}`
      : counted(matches.length, "case");
  const said = [...(index.series.length > 1 ? [series.name] : []), ...filters];
  if (isOutside) said.push("this one is outside the filters");
  find("#selection b", HTMLElement).textContent = counts;
  find("#selection span", HTMLElement).textContent = said.map((each) => ` · ${each}`).join("");
  find("#selection button", HTMLElement).hidden = filters.length === 0 && !state.episode;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
function clipped(text) {
  const letters = [...text];
  return letters.length > LONGEST_VALUE ? `${letters.slice(0, LONGEST_VALUE).join("")}…` : text;
}

/** @param {State} state */
function filterPhrases({ min, below, q }) {
  // The count of episodes already says how they ended.
  const chosen = [...find("#replay", HTMLElement).querySelectorAll("select")]
    .filter(({ name, value }) => value && name !== "episode")
    .map(({ dataset, selectedOptions: [option] }) => {
      return option.dataset.phrase ?? `${dataset.label}: ${clipped(option.text)}`;
    });
  const typed = [
    min && `confidence at least ${min}`,
    below && `confidence below ${below}`,
    q.trim() && `with “${clipped(q.trim())}”`,
  ];
  return [...chosen, ...typed.filter(Boolean)];
}

/**
 * What to say of a link that names what this report lacks.
 * @type {(index: Index, state: State, pairs: [string, string][]) => (Node | string)[]}
 */
export function unknownInLink(index, state, pairs) {
  const lacking = pairs.map(([key, value]) =>
    key === "readout" ? `no run or readout “${value}”` : `no filter “${key}=${value}”`,
  );
  return [
    `This link does not fit this report, which has ${lacking.join(" and ")}. `,
    html("a", { href: writeState(index, state) }, "Open the rest of the link"),
  ];
}

/**
 * Another case never takes the place of the one asked for without a word.
 * @type {(index: Index, state: State, isReplaced: boolean) => (Node | string)[]}
 */
export function whyNotShown(index, state, isReplaced) {
  if (!state.case) return [];
  const asked = index.ids.indexOf(state.case);
  if (asked < 0) return [`There is no case “${state.case}” here.`];
  const chosen = index.series[chosenSeries(index, state)];
  const holder = [chosen, ...index.series].find(({ outcomes }) => outcomes[asked] >= 0) ?? chosen;
  if (holder === chosen) return [];
  const instead = isReplaced ? ", so this is another" : "";
  const href = writeState(index, { ...state, readout: holder.key, view: "" });
  return [
    `${caseName(index, asked, true)} is not a case of ${chosen.name}${instead}. `,
    html("a", { href }, `Show case ${state.case}`),
  ];
}

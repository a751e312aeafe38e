/** The list of matching cases: one page of them, the one that holds the selected case. */

import { find, html } from "../dom.js";
import { episodesByStep } from "./episodes.js";
import { outcomeLabel, outcomeOf } from "./outcomes.js";
import { caseName, chosenSeries, writeState } from "./state.js";

/** @import { Index, State } from "./state.js" */

const PAGE_SIZE = 50;

/**
 * @param {Index} index
 * @param {State} state
 * @param {number[]} matches
 * @param {number} rank The selected case's place among the matches, or the nearest place.
 * @param {number} selected Its position.
 */
export function showCaseList(index, state, matches, rank, selected) {
  const list = find("#case-list", HTMLOListElement);
  const series = chosenSeries(index, state);
  const flagged = index.facets.find(({ key }) => key === "flagged")?.codes;
  const first = rank - (rank % PAGE_SIZE);
  /** @type {(place: number, ...content: (Node | string)[]) => HTMLElement} */
  const entry = (place, ...content) => {
    const href = writeState(index, { ...state, case: index.ids[matches[place]] });
    // One tab stop for the whole list; the arrow keys move within it.
    const role =
      place === rank ? { "aria-current": `${matches[rank] === selected}` } : { tabindex: -1 };
    return html("li", {}, html("a", { href, .../** @type {{}} */ (role) }, ...content));
  };
  const episodes = episodesByStep(index.series[series]);
  const listed = matches.slice(first, first + PAGE_SIZE);
  const entries = listed.flatMap((position, offset) => {
    const outcome = outcomeLabel(outcomeOf(index, series, position));
    const flag = flagged?.[position] ? [html("b", { class: "badge" }, "Flagged"), " "] : [];
    const own = entry(
      first + offset,
      html("span", {}, ...flag, caseName(index, position)),
      outcome,
    );
    const episode = episodes.get(position);
    if (!episode || episode === episodes.get(listed[offset - 1])) return [own];
    return [html("li", { class: "goal" }, episode.goal || episode.name), own];
  });
  if (first > 0) entries.unshift(entry(first - 1, "Earlier cases…"));
  if (first + PAGE_SIZE < matches.length) entries.push(entry(first + PAGE_SIZE, "Later cases…"));

  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...entries);
  if (matches.length === 0) return;
  const current = find("[aria-current]", HTMLElement, list);
  if (hadFocus) current.focus({ preventScroll: true });
  // `scrollIntoView` would move the page too.
  const top = current.offsetTop;
  const least = top + current.offsetHeight - list.clientHeight;
  const heading = current.parentElement?.previousElementSibling;
  const most = heading instanceof HTMLElement && heading.matches(".goal") ? heading.offsetTop : top;
  // The list's foot may lie below the window's.
  const hidden = Math.max(0, list.getBoundingClientRect().bottom - innerHeight);
  const lift = hidden < list.clientHeight - 2 * current.offsetHeight ? hidden : 0;
  list.scrollTop = Math.max(least + lift, Math.min(list.scrollTop, most));
}

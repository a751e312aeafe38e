/** The replay page. Controls write the address, and the page follows the address. */

import { pageData } from "./data.js";
import { find } from "./dom.js";
import { showCaseList } from "./replay/case-list.js";
import { CasePanel } from "./replay/case-panel.js";
import { loadDetails } from "./replay/details.js";
import { chosenSeries, matchingCases, readState, writeState } from "./replay/state.js";

/** @import { Index, State } from "./replay/state.js" */

/** @type {Record<string, number>} */
const PAGE_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
/** @type {Record<string, number>} */
const LIST_KEYS = { ...PAGE_KEYS, ArrowUp: -1, ArrowDown: 1 };

/** @type {Index} */
const index = pageData();
const panel = new CasePanel(index);
const form = find("#replay", HTMLFormElement);
const alert = find("#replay-alert", HTMLElement);
const previous = find("#previous", HTMLButtonElement);
const next = find("#next", HTMLButtonElement);

let state = readState(index, location.hash);
/** @type {number[]} */
let matches = [];
let rank = 0;

async function render() {
  const shown = state;
  matches = matchingCases(index, state);
  const asked = index.ids.indexOf(state.case);
  rank = Math.max(0, matches.indexOf(asked));
  showControls();
  alert.textContent = state.case && asked < 0 ? `There is no case “${state.case}” here.` : "";
  find("#no-match", HTMLElement).hidden = matches.length > 0;
  find("#case", HTMLElement).hidden = matches.length === 0;
  if (matches.length === 0) return;

  showCaseList(index, state, matches, rank);
  try {
    const details = await loadDetails(index, matches[rank]);
    if (shown === state)
      panel.show(matches[rank], details, chosenSeries(index, state), !!state.grid);
  } catch (error) {
    if (shown !== state) return;
    find("#case", HTMLElement).hidden = true;
    alert.textContent = `This case cannot be shown. ${/** @type {Error} */ (error).message}`;
  }
}

function showControls() {
  for (const control of form.elements) {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const value = state[control.name];
    if (control instanceof HTMLInputElement && control.type !== "search") {
      control.checked = control.value === value;
    } else if (control.value !== value) control.value = value;
  }
  const count = matches.length.toLocaleString("en");
  find("#position", HTMLElement).textContent = `${(rank + 1).toLocaleString("en")} of ${count}`;
  // Not `disabled`, which would drop the keyboard's focus at either end.
  previous.ariaDisabled = `${rank === 0}`;
  next.ariaDisabled = `${rank >= matches.length - 1}`;
}

/** @type {(changes: State, replace?: boolean) => void} */
function go(changes, replace = false) {
  state = { ...state, case: index.ids[matches[rank]] ?? "", ...changes };
  const remaining = matchingCases(index, state);
  if (!remaining.includes(index.ids.indexOf(state.case)))
    state.case = index.ids[remaining[0]] ?? "";
  history[replace ? "replaceState" : "pushState"](null, "", writeState(index, state));
  render();
}

/** @param {number} by */
function step(by) {
  if (rank + by in matches) go({ case: index.ids[matches[rank + by]] });
}

previous.onclick = () => step(-1);
next.onclick = () => step(1);
form.onsubmit = (event) => event.preventDefault();
form.oninput = (event) => {
  const { name, value, type, checked } = /** @type {HTMLInputElement} */ (event.target);
  // A search makes one step in the history, however many letters it takes.
  go({ [name]: type === "checkbox" && !checked ? "" : value }, name === "q" && state.q !== "");
};

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)
    return;
  if (target.closest("input:not([type=checkbox]), select, .scroller")) return;
  const by = (target.closest("#case-list") ? LIST_KEYS : PAGE_KEYS)[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
});

document.addEventListener("click", ({ target }) => {
  const link = /** @type {Element} */ (target).closest('a[href^="#"][href*="="]');
  if (!link) return;
  if (!form.contains(link)) form.scrollIntoView();
  else find("#case-view", HTMLElement).scrollIntoView({ block: "nearest" });
});

addEventListener("hashchange", () => {
  // An anchor such as #main is a place on the page, and leaves the state as it is.
  if (document.getElementById(location.hash.slice(1))) return;
  state = readState(index, location.hash);
  render();
});

render();

/** The replay page. Controls write the address, and the page follows the address. */

import { enableCopyButtons } from "./copy.js";
import { pageData } from "./data.js";
import { find } from "./dom.js";
import { showCaseList } from "./replay/case-list.js";
import { CasePanel } from "./replay/case-panel.js";
import { showControls, showStepper } from "./replay/controls.js";
import { loadDetails } from "./replay/details.js";
import { sheetTile } from "./replay/sheet.js";
import { matchingCases, readState, writeState } from "./replay/state.js";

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
const caseView = find("#case", HTMLElement);
const sheetView = find("#sheet", HTMLElement);

let state = readState(index, location.hash);
/** @type {number[]} */
let matches = [];
let rank = 0;

const screenshots = index.facets.find(({ key }) => key === "screenshot");
/** @param {number} position */
const hasScreenshot = (position) => screenshots?.names[screenshots.codes[position]] === "shown";
const pageSize = () => (state.view === "sheet" ? index.chunkSize : 1);

async function render() {
  const shown = state;
  matches = matchingCases(index, state);
  const asked = index.ids.indexOf(state.case);
  rank = matches.indexOf(asked);
  // Where only some screenshots are at hand, a case opens on one of them.
  if (rank < 0) rank = state.view === "sheet" ? 0 : Math.max(0, matches.findIndex(hasScreenshot));
  showControls(form, state);
  alert.textContent = state.case && asked < 0 ? `There is no case “${state.case}” here.` : "";
  const view = state.view === "sheet" ? sheetView : caseView;
  for (const each of [sheetView, caseView]) each.hidden = each !== view || matches.length === 0;
  find("#no-match", HTMLElement).hidden = matches.length > 0;
  if (view.hidden) return;

  const first = rank - (rank % pageSize());
  const positions = matches.slice(first, first + pageSize());
  showStepper(view, first, positions.length, matches.length);
  if (view === caseView) showCaseList(index, state, matches, rank);
  else offerToHideBlanks();
  try {
    const details = await Promise.all(positions.map((position) => loadDetails(index, position)));
    if (shown !== state) return;
    if (view === caseView) return panel.show(positions[0], details[0], state);
    const tiles = positions.map((position, at) => sheetTile(index, state, position, details[at]));
    find(".tiles", HTMLElement).replaceChildren(...tiles);
  } catch (error) {
    if (shown !== state) return;
    view.hidden = true;
    alert.textContent = `This cannot be shown. ${/** @type {Error} */ (error).message}`;
  }
}

function offerToHideBlanks() {
  const link = find("#only-pictured", HTMLAnchorElement);
  const pictured = matches.filter(hasScreenshot).length;
  link.hidden = pictured === 0 || pictured === matches.length;
  link.textContent = `Show only the ${pictured.toLocaleString("en")} with a screenshot`;
  link.href = writeState(index, { ...state, case: "", screenshot: "shown" });
}

/** @type {(changes: State, replace?: boolean) => void} */
function go(changes, replace = false) {
  state = { ...state, case: index.ids[matches[rank]] ?? "", ...changes };
  if (!matchingCases(index, state).includes(index.ids.indexOf(state.case))) state.case = "";
  history[replace ? "replaceState" : "pushState"](null, "", writeState(index, state));
  render();
}

/** @param {number} by */
function step(by) {
  const to = rank - (rank % pageSize()) + by * pageSize();
  if (to in matches) go({ case: index.ids[matches[to]] });
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = (event) => {
  const { name, value, type, checked } = /** @type {HTMLInputElement} */ (event.target);
  // Typing makes one step in the history, however many letters it takes.
  const stillTyping = /search|number/.test(type) && state[name] !== "";
  go({ [name]: type === "checkbox" && !checked ? "" : value }, stillTyping);
};

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.defaultPrevented || modified) return;
  if (target.closest("input:not([type=checkbox]), select, .scroller")) return;
  const by = (target.closest("#case-list") ? LIST_KEYS : PAGE_KEYS)[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const stepper = target.closest("[data-step]");
  if (stepper) step(Number(stepper.getAttribute("data-step")));
  if (target.closest(".clear-filters")) {
    const { case: id, readout, view } = state;
    go({ ...readState(index, ""), case: id, readout, view });
  }
  const link = target.closest('a[href*="#"][href*="="]');
  if (link?.closest("#case")) find("#case-view", HTMLElement).scrollIntoView({ block: "nearest" });
  else if (link) form.scrollIntoView();
});

addEventListener("hashchange", () => {
  // An anchor such as #main is a place on the page, and leaves the state as it is.
  if (document.getElementById(location.hash.slice(1))) return;
  state = readState(index, location.hash);
  render();
});

enableCopyButtons();
render();

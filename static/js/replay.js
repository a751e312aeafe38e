/** The replay page. Controls write the address, and the page follows the address. */

import { followAddress, writeAddress } from "./address.js";
import { enableCopyButtons } from "./copy.js";
import { pageData } from "./data.js";
import { find } from "./dom.js";
import { keepFocus, measureHead, scrollToView } from "./replay/arrival.js";
import { showCaseList } from "./replay/case-list.js";
import { CasePanel } from "./replay/case-panel.js";
import { enableFolding, moveSharedParts, showControls, showStepper } from "./replay/controls.js";
import { loadDetails } from "./replay/details.js";
import { EpisodePanel } from "./replay/episode-panel.js";
import { twinStep } from "./replay/episodes.js";
import { Flags } from "./replay/flags.js";
import { lacksReplies, loadReplies } from "./replay/search.js";
import { showSelection, unknownInLink, whyNotShown } from "./replay/selection.js";
import { sheetTile } from "./replay/sheet.js";
import {
  chosenSeries,
  inOrder,
  matchingCases,
  readState,
  unknownPairs,
  writeState,
} from "./replay/state.js";
import { enableDownloadsFromDisk } from "./save.js";
import { keepUnfolded } from "./unfolded.js";

/** @import { Index, State } from "./replay/state.js" */

/** @type {Record<string, number>} */
const PAGE_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
/** @type {Record<string, number>} */
const LIST_KEYS = { ...PAGE_KEYS, ArrowUp: -1, ArrowDown: 1 };
/** The keys of the state that change how a case is shown, whereas a filter asks for other cases. */
const SAME_CASE_KEYS = ["case", "readout", "grid", "attention"];

/** @type {Index} */
const index = pageData();
const panel = new CasePanel(index);
const episodePanel = index.series.some(({ episodes }) => episodes)
  ? new EpisodePanel(index, openStep)
  : null;
const flags = new Flags(index, () => {
  // The case on show stays, even if it no longer passes the filter.
  if (!caseView.hidden) listCases();
});
index.facets.push(flags.facet);
const form = find("#replay", HTMLFormElement);
const alert = find("#replay-alert", HTMLElement);
const caseView = find("#case", HTMLElement);
const sheetView = find("#sheet", HTMLElement);

let state = readState(index, location.hash);
/** @type {[string, string][]} What the link that led here names in vain. */
let unknown = [];
/** @type {number[]} */
let matches = [];
/** The position of the case on show, or -1. It need not be among the matches. */
let selected = -1;
/** How many of the matches come before it. */
let rank = 0;
/** After a choice by mouse, the keys are still meant for the cases. */
let choseByPointer = false;

const screenshots = index.facets.find(({ key }) => key === "screenshot");
/** @param {number} position */
const hasScreenshot = (position) => screenshots?.names[screenshots.codes[position]] === "shown";
const pageSize = () => (state.view === "sheet" ? index.chunkSize : 1);
const isOutside = () => selected >= 0 && matches[rank] !== selected;
const listCases = () =>
  showCaseList(index, state, matches, Math.min(rank, matches.length - 1), selected);

/**
 * @param {object} [how]
 * @param {boolean} [how.linked] A link led here, so the focus follows.
 * @param {boolean} [how.reveal] What is on show must come into sight.
 */
async function update({ linked = false, reveal = linked } = {}) {
  const [shown, holder] = [state, document.activeElement];
  const wasInside = form.contains(holder);
  await render();
  if (shown !== state) return;
  measureHead();
  if (reveal) scrollToView();
  if (linked || wasInside) keepFocus(holder);
}

function select() {
  const series = index.series[chosenSeries(index, state)];
  const asked = unknown.length > 0 ? -1 : index.ids.indexOf(state.case);
  matches = unknown.length > 0 ? [] : matchingCases(index, state);
  rank = matches.indexOf(asked);
  if (rank < 0 && series.outcomes[asked] >= 0 && state.view !== "sheet") {
    // An episode is seen whole, and a case with each readout, whatever the filters say.
    const order = inOrder(index, series);
    const earlier = new Set(order.slice(0, order.indexOf(asked)));
    rank = matches.filter((position) => earlier.has(position)).length;
    selected = asked;
    return;
  }
  // Where only some screenshots are at hand, a case opens on one of them.
  if (rank < 0) rank = state.view === "sheet" ? 0 : Math.max(0, matches.findIndex(hasScreenshot));
  selected = matches[rank] ?? -1;
}

async function render() {
  const shown = state;
  const series = index.series[chosenSeries(index, state)];
  if (flags.needsLoading) await flags.load();
  if (state.q && lacksReplies(series)) {
    alert.textContent = "Loading the replies…";
    await loadReplies(series).catch(() => {});
  }
  if (shown !== state) return;
  select();
  showControls(form, state);
  const view = state.view === "sheet" ? sheetView : caseView;
  alert.replaceChildren(
    ...(unknown.length > 0
      ? unknownInLink(index, state, unknown)
      : whyNotShown(index, state, selected >= 0 && view === caseView)),
  );
  if (state.q && lacksReplies(series)) {
    alert.append(" The replies could not be loaded, so only instructions and ids are searched.");
  }
  for (const each of [sheetView, caseView]) each.hidden = each !== view || selected < 0;
  find(".case-list", HTMLElement).hidden = caseView.hidden;
  find("#no-match", HTMLElement).hidden = selected >= 0 || unknown.length > 0;
  moveSharedParts(view);
  showSelection(index, state, matches, isOutside());
  if (view.hidden) return;

  const first = rank - (rank % pageSize());
  const positions = view === caseView ? [selected] : matches.slice(first, first + pageSize());
  showStepper(view, first, isOutside() ? 0 : positions.length, matches.length);
  if (view === caseView) listCases();
  else offerToHideBlanks();
  try {
    const details = await Promise.all(positions.map((position) => loadDetails(index, position)));
    if (shown !== state) return;
    if (view === caseView) {
      flags.offer(Boolean(details[0].file));
      flags.show(positions[0]);
      episodePanel?.show(state, positions[0], details[0], matches, rank);
      return panel.show(positions[0], details[0], state);
    }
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
  const current = index.ids[selected] ?? "";
  const sameCase = SAME_CASE_KEYS.some((key) => key in changes) && state.view !== "sheet";
  unknown = [];
  state = { ...state, case: (sameCase && state.case) || current, ...changes };
  const passes = matchingCases(index, state).includes(index.ids.indexOf(state.case));
  if (!passes && !sameCase) state.case = "";
  writeAddress(writeState(index, state), replace);
  update({ reveal: "case" in changes && !("readout" in changes) });
}

/** @type {(position: number, replace?: boolean) => void} */
function openStep(position, replace) {
  go({ case: index.ids[position] }, replace);
}

/** @param {number} by */
function step(by) {
  episodePanel?.pause();
  const to = isOutside() && by > 0 ? rank : rank - (rank % pageSize()) + by * pageSize();
  if (to in matches) openStep(matches[to]);
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = (event) => {
  if (event.target instanceof HTMLTextAreaElement) return;
  const { name, value, type, checked } = /** @type {HTMLInputElement} */ (event.target);
  // Typing makes one step in the history, however many letters it takes.
  const stillTyping = /search|number/.test(type) && state[name] !== "";
  episodePanel?.pause();
  if (name === "readout" && episodePanel && !caseView.hidden) {
    const [from, to] = [state, { readout: value }].map((each) => chosenSeries(index, each));
    const position = twinStep(index.series, from, to, selected);
    return go({ readout: value, case: index.ids[position] });
  }
  go({ [name]: type === "checkbox" && !checked ? "" : value }, stillTyping);
};

document.addEventListener("pointerdown", () => {
  choseByPointer = true;
});

document.addEventListener("keydown", (event) => {
  if (["Tab", "ArrowUp", "ArrowDown"].includes(event.key)) choseByPointer = false;
  const target = /** @type {Element} */ (event.target);
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.defaultPrevented || modified) return;
  if (target.closest("[type=search], [type=number], .scroller")) return;
  if (target.closest("[type=radio], select") && !choseByPointer) return;
  // An empty note lets the arrow keys step on.
  const note = target instanceof HTMLTextAreaElement ? target : null;
  if (note?.value) return;
  if (event.key.toLowerCase() === "f" && !note && !caseView.hidden) {
    event.preventDefault();
    episodePanel?.pause();
    flags.flag();
  }
  if (event.key.toLowerCase() === "p" && !note && !caseView.hidden && episodePanel) {
    event.preventDefault();
    episodePanel.toggle();
  }
  const by = (target.closest("#case-list") ? LIST_KEYS : PAGE_KEYS)[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const stepper = target.closest("[data-step]");
  if (stepper) step(Number(stepper.getAttribute("data-step")));
  if (target.closest(".flagging, .clear-filters")) episodePanel?.pause();
  if (target.closest(".clear-filters")) {
    const { case: id, readout, view, grid, attention } = state;
    go({
      ...readState(index, ""),
      case: id || (index.ids[selected] ?? ""),
      readout,
      view,
      grid,
      attention,
    });
  }
  // A link to what is already on show changes no address.
  if (location.hash.includes("=") && target.closest("a")?.href === location.href)
    update({ linked: true });
});

addEventListener("resize", measureHead);
enableFolding();
keepUnfolded();
enableCopyButtons();
enableDownloadsFromDisk();
followAddress((isNew) => {
  episodePanel?.pause();
  state = readState(index, location.hash);
  unknown = unknownPairs(index, location.hash);
  const linked = isNew && (location.hash.includes("=") || selected >= 0);
  // After Back or a reload, the browser returns to where the reader was.
  update({ linked, reveal: linked || scrollY === 0 });
});

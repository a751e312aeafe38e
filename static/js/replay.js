/** The replay page. Controls write the address, and the page follows the address. */

import { followAddress, writeAddress } from "./address.js";
import { enableCopyButtons } from "./copy.js";
import { pageData } from "./data.js";
import { find, html } from "./dom.js";
import { keepFocus, scrollToView } from "./replay/arrival.js";
import { showCaseList } from "./replay/case-list.js";
import { CasePanel } from "./replay/case-panel.js";
import { showControls, showStepper } from "./replay/controls.js";
import { loadDetails } from "./replay/details.js";
import { EpisodePanel } from "./replay/episode-panel.js";
import { twinStep } from "./replay/episodes.js";
import { Flags } from "./replay/flags.js";
import { lacksReplies, loadReplies } from "./replay/search.js";
import { sheetTile } from "./replay/sheet.js";
import { caseName, chosenSeries, matchingCases, readState, writeState } from "./replay/state.js";
import { enableDownloadsFromDisk } from "./save.js";

/** @import { Index, State } from "./replay/state.js" */

/** @type {Record<string, number>} */
const PAGE_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
/** @type {Record<string, number>} */
const LIST_KEYS = { ...PAGE_KEYS, ArrowUp: -1, ArrowDown: 1 };

/** @type {Index} */
const index = pageData();
const panel = new CasePanel(index);
const episodePanel = index.series.some(({ episodes }) => episodes)
  ? new EpisodePanel(index, openStep)
  : null;
const flags = new Flags(index, () => {
  // The case on show stays, even if it no longer passes the filter.
  if (!caseView.hidden && matches.length > 0) showCaseList(index, state, matches, rank);
});
index.facets.push(flags.facet);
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

/** @param {boolean} [linked] A link led here, so what it names must come into sight. */
async function update(linked = false) {
  const [shown, holder] = [state, document.activeElement];
  const wasInside = form.contains(holder);
  await render();
  if (shown !== state) return;
  if (linked) scrollToView();
  if (linked || wasInside) keepFocus(holder);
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
  matches = matchingCases(index, state);
  const asked = index.ids.indexOf(state.case);
  rank = matches.indexOf(asked);
  // Where only some screenshots are at hand, a case opens on one of them.
  if (rank < 0) rank = state.view === "sheet" ? 0 : Math.max(0, matches.findIndex(hasScreenshot));
  showControls(form, state);
  alert.replaceChildren(...whyNotShown(asked));
  if (state.q && lacksReplies(series)) {
    alert.append(" The replies could not be loaded, so only instructions are searched.");
  }
  const view = state.view === "sheet" ? sheetView : caseView;
  for (const each of [sheetView, caseView]) each.hidden = each !== view || matches.length === 0;
  find("#no-match", HTMLElement).hidden = matches.length > 0;
  if (episodePanel && caseView.hidden) find("#episode", HTMLElement).hidden = true;
  episodePanel?.count(series, matches);
  if (view.hidden) return;

  const first = rank - (rank % pageSize());
  const positions = matches.slice(first, first + pageSize());
  showStepper(view, first, positions.length, matches.length);
  if (view === caseView) showCaseList(index, state, matches, rank);
  else offerToHideBlanks();
  try {
    const details = await Promise.all(positions.map((position) => loadDetails(index, position)));
    if (shown !== state) return;
    if (view === caseView) {
      flags.offer(Boolean(details[0].file));
      flags.show(positions[0]);
      episodePanel?.show(chosenSeries(index, state), positions[0], details[0], matches);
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

/**
 * Another case never takes the place of the one asked for without a word.
 * @param {number} asked
 */
function whyNotShown(asked) {
  if (!state.case || matches[rank] === asked) return [];
  if (asked < 0) return [`There is no case “${state.case}” here.`];
  const chosen = index.series[chosenSeries(index, state)];
  const holder = [chosen, ...index.series].find(({ outcomes }) => outcomes[asked] >= 0) ?? chosen;
  const reason = holder === chosen ? "does not pass these filters with" : "is not a case of";
  const instead = matches.length > 0 && state.view !== "sheet" ? ", so this is another" : "";
  const href = writeState(index, { case: state.case, readout: holder.key });
  return [
    `${caseName(index, asked, true)} ${reason} ${chosen.name}${instead}. `,
    html("a", { href }, `Show case ${state.case}`),
  ];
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
  const current = index.ids[matches[rank]] ?? "";
  // A filter asks for other cases, whereas a readout asks for another answer to the same one.
  const sameCase = "readout" in changes && state.view !== "sheet";
  state = { ...state, case: (sameCase && state.case) || current, ...changes };
  const passes = matchingCases(index, state).includes(index.ids.indexOf(state.case));
  if (!passes && !sameCase) state.case = "";
  writeAddress(writeState(index, state), replace);
  update();
}

/**
 * An episode is seen whole, so filters that would hide this step are cleared.
 * @type {(position: number, replace?: boolean) => void}
 */
function openStep(position, replace) {
  const filters = matches.includes(position) ? {} : readState(index, "");
  const { readout, grid, attention } = state;
  go({ ...filters, readout, grid, attention, case: index.ids[position] }, replace);
}

/** @param {number} by */
function step(by) {
  episodePanel?.pause();
  const to = rank - (rank % pageSize()) + by * pageSize();
  if (to in matches) go({ case: index.ids[matches[to]] });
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
    const position = twinStep(index.series, from, to, matches[rank]);
    return go({ readout: value, case: index.ids[position] });
  }
  go({ [name]: type === "checkbox" && !checked ? "" : value }, stillTyping);
};

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.defaultPrevented || modified) return;
  if (target.closest("input:not([type=checkbox]), select, .scroller")) return;
  // An empty note lets the arrow keys step on.
  const note = target instanceof HTMLTextAreaElement ? target : null;
  if (note?.value) return;
  if (event.key.toLowerCase() === "f" && !note && !caseView.hidden) {
    event.preventDefault();
    episodePanel?.pause();
    flags.flag();
  }
  if (event.key.toLowerCase() === "p" && !note && !caseView.hidden) episodePanel?.toggle();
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
    const { case: id, readout, view } = state;
    go({ ...readState(index, ""), case: id, readout, view });
  }
  // A link to what is already on show changes no address.
  if (location.hash.includes("=") && target.closest("a")?.href === location.href) update(true);
});

enableCopyButtons();
enableDownloadsFromDisk();
followAddress((isNew) => {
  episodePanel?.pause();
  state = readState(index, location.hash);
  update(isNew && (location.hash.includes("=") || matches.length > 0));
});

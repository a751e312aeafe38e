/** The selected case: its screenshot, the two magnified views, and its caption. */

import { find, html } from "../dom.js";
import { extentOf } from "../screen/actions.js";
import { candidateItems, shownCandidates } from "../screen/candidates.js";
import { enableZoom } from "../screen/gestures.js";
import { MarkNames } from "../screen/names.js";
import { boundingBox } from "../screen/view.js";
import { Viewer } from "../screen/viewer.js";
import { outcomeLabel, outcomeOf, pinsOf } from "./outcomes.js";
import { wordsOf } from "./search.js";
import { caseName, chosenSeries, writeState } from "./state.js";
import { plainText, stepFacts, stepLines } from "./step.js";

/** @import { Box } from "../screen/view.js" */
/** @import { Answer, Details } from "./details.js" */
/** @import { Index, State } from "./state.js" */

export class CasePanel {
  #main = new Viewer(find("#frame", HTMLElement));
  #targetLoupe = new Viewer(find("#target-loupe .frame", HTMLElement));
  #clickLoupe = new Viewer(find("#click-loupe .frame", HTMLElement));
  #note = find("#picture-note", HTMLElement);
  #position = -1;

  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    const names = new Map(index.series.map(({ key, name }) => [key, name]));
    this.markNames = new MarkNames(this.#main, names.size > 1 ? names : new Map());
    enableZoom(this.#main, find("#view-tools", HTMLElement));
    this.#main.addEventListener("error", () => {
      this.#note.textContent =
        "The screenshot could not be loaded. Its marks are on a blank frame.";
    });
  }

  /** @type {(position: number, details: Details, state: State) => void} */
  show(position, details, state) {
    if (position !== this.#position) this.#showPicture(position, details);
    const series = chosenSeries(this.index, state);
    const answer = /** @type {Answer} */ (details.answers[series]);
    // A lone run's readouts share its map.
    const map = details.maps[Math.min(series, details.maps.length - 1)];
    const candidates = shownCandidates(map?.candidates ?? [], details.size, map?.grid ?? null);
    const marks = {
      target: details.target,
      pins: pinsOf(this.index, position, details, series),
      drag: answer.drag,
      actions: answer.step?.marks,
      grid: map?.grid,
      gridLines: Boolean(state.grid),
      ...(state.attention === "off" ? {} : { attention: map?.attention, candidates }),
    };
    for (const viewer of [this.#main, this.#targetLoupe, this.#clickLoupe]) viewer.mark(marks);
    this.markNames.draw();
    const truePoint = answer.step?.marks.expected[0].point;
    const target = details.target?.flat() ?? (truePoint ? [truePoint] : null);
    // A step's lone point on a blank frame has nothing around it to magnify.
    const isBare = answer.step && !details.image && !details.target;
    magnify(this.#targetLoupe, target && !isBare ? boundingBox(target) : null);
    magnify(this.#clickLoupe, answer.point && !isBare ? boundingBox([answer.point]) : null);
    find("#click-loupe figcaption", HTMLElement).textContent = answer.declined
      ? "Declined: best point, not clicked"
      : "Click, magnified";
    this.#offerZoomTo(details, answer);

    find("#candidates", HTMLElement).replaceChildren(...candidateItems(candidates));
    find("#candidates", HTMLElement).hidden = candidates.length === 0;

    const outcome = outcomeLabel(outcomeOf(this.index, series, position));
    find("#story", HTMLElement).replaceChildren(outcome, " ", answer.caption);
    const lines = answer.step ? [...stepLines(answer.step), ...stepFacts(answer.step)] : [];
    find("#step", HTMLElement).replaceChildren(...lines);
    find("#step", HTMLElement).hidden = !answer.step;
    const facts = [...answer.facts, ...(details.file ? [["Screenshot", details.file]] : [])];
    find("#case-facts", HTMLElement).replaceChildren(
      ...facts.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]),
    );
    find("#case-reply", HTMLElement).hidden = !answer.reply;
    find("#case-reply pre", HTMLElement).textContent = answer.reply;
    if (wordsOf(state.q).some((word) => answer.reply?.toLowerCase().includes(word))) {
      find("#case-reply", HTMLDetailsElement).open = true;
    }
    this.#listOtherSeries(position, details, state);
    find("#case", HTMLElement).dataset.id = this.index.ids[position];
  }

  /** @type {(position: number, details: Details) => void} */
  #showPicture(position, { image, size, note, crop, reduced }) {
    this.#position = position;
    const { ids, facets, describedBy } = this.index;
    const instruction = caseName(this.index, position, true);
    find("#case-instruction", HTMLElement).textContent = instruction;
    const tags = facets
      .filter(({ key }) => describedBy.includes(key))
      .map(({ names, codes }) => names[codes[position]]);
    find("#case-tags", HTMLElement).textContent = [`Case ${ids[position]}`, ...tags].join(" · ");
    this.#note.textContent = note;
    const picture = { address: image ?? null, size, inset: reduced ? crop : null, description: "" };
    this.#main.show({ ...picture, description: `The screenshot for ${instruction}` });
    for (const loupe of [this.#targetLoupe, this.#clickLoupe]) loupe.show(picture);
  }

  /** @type {(position: number, details: Details, state: State) => void} */
  #listOtherSeries(position, { answers }, state) {
    const entries = this.index.series.flatMap(({ key, name }, series) => {
      if (key === state.readout) return [];
      if (!answers[series]) return html("li", { class: "note" }, `${name} lacks this case.`);
      const href = writeState(this.index, {
        ...state,
        case: this.index.ids[position],
        readout: key,
      });
      const outcome = outcomeLabel(outcomeOf(this.index, series, position));
      const { step } = answers[series];
      const action = step ? [html("span", { class: "note" }, plainText(step.predicted))] : [];
      return html("li", {}, html("a", { href }, name), outcome, ...action);
    });
    find("#case-series", HTMLElement).replaceChildren(...entries);
  }

  /** @type {(details: Details, answer: Answer) => void} */
  #offerZoomTo({ target, size }, { point, step }) {
    const points = [...(point ? [point] : []), ...(target?.flat() ?? [])];
    if (step) points.push(...extentOf(step.marks, size));
    const button = find("#zoom-to-marks", HTMLButtonElement);
    button.disabled = points.length === 0;
    button.onclick = () => this.#main.focusOn(boundingBox(points));
  }
}

/** @type {(loupe: Viewer, box: Box | null) => void} */
function magnify(loupe, box) {
  /** @type {HTMLElement} */ (loupe.frame.parentElement).hidden = !box;
  if (box) loupe.focusOn(box);
}

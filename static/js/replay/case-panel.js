/** The selected case: its screenshot, the two magnified views, and its story. */

import { find, html } from "../dom.js";
import { enableZoom } from "../screen/gestures.js";
import { boundingBox } from "../screen/view.js";
import { Viewer } from "../screen/viewer.js";
import { outcomeLabel, outcomeOf, pinShape } from "./outcomes.js";

/** @import { Pin } from "../screen/overlay.js" */
/** @import { Box, Point } from "../screen/view.js" */
/** @import { Details } from "./details.js" */
/** @import { Index } from "./state.js" */

export class CasePanel {
  #main = new Viewer(find("#frame", HTMLElement));
  #targetLoupe = new Viewer(find("#target-loupe .frame", HTMLElement));
  #clickLoupe = new Viewer(find("#click-loupe .frame", HTMLElement));
  #problem = find("#picture-problem", HTMLElement);
  #position = -1;

  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    enableZoom(this.#main, find("#view-tools", HTMLElement));
    this.#main.addEventListener("error", () => {
      this.#problem.textContent = "The screenshot could not be loaded. Its marks are shown alone.";
    });
  }

  /**
   * @param {number} position
   * @param {Details} details
   * @param {number} series
   * @param {boolean} withGrid
   */
  show(position, details, series, withGrid) {
    if (position !== this.#position) this.#showPicture(position, details);
    const { point, story, grid, facts } = details.answers[series];
    const marks = {
      target: details.target,
      pins: this.#pins(position, details, series),
      grid: withGrid ? grid : null,
    };
    for (const viewer of [this.#main, this.#targetLoupe, this.#clickLoupe]) viewer.mark(marks);
    magnify(this.#targetLoupe, details.target);
    magnify(this.#clickLoupe, point && boundingBox([point]));
    this.#offerZoomTo(details.target, point);

    const outcome = outcomeLabel(outcomeOf(this.index, series, position));
    find("#story", HTMLElement).replaceChildren(outcome, " ", story);
    const tags = this.index.facets.map(({ names, codes }) => names[codes[position]]);
    find("#case-tags", HTMLElement).textContent = [
      `Case ${this.index.ids[position]}`,
      ...tags,
    ].join(" · ");
    find("#case-facts", HTMLElement).replaceChildren(
      ...facts.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]),
    );
    find("#case", HTMLElement).dataset.id = this.index.ids[position];
  }

  /** @type {(position: number, details: Details) => void} */
  #showPicture(position, { image, size, problem }) {
    this.#position = position;
    const instruction = this.index.instructions[position];
    find("#case-instruction", HTMLElement).textContent = `“${instruction}”`;
    this.#problem.textContent =
      problem && `${problem} The case still counts; its marks are shown alone.`;
    this.#main.show({ address: image, size, description: `The screenshot for “${instruction}”` });
    for (const loupe of [this.#targetLoupe, this.#clickLoupe]) {
      loupe.show({ address: image, size, description: "" });
    }
  }

  /** @type {(position: number, details: Details, chosen: number) => Pin[]} */
  #pins(position, { answers }, chosen) {
    const pins = answers.flatMap(({ point }, series) => {
      if (!point) return [];
      const shape = pinShape(outcomeOf(this.index, series, position));
      return [{ point, shape, key: this.index.series[series].key, faint: series !== chosen }];
    });
    return pins.sort((a, b) => Number(b.faint) - Number(a.faint));
  }

  /** @type {(target: Box | null, point: Point | null) => void} */
  #offerZoomTo(target, point) {
    /** @type {Point[]} */
    const points = point ? [point] : [];
    if (target) points.push([target[0], target[1]], [target[2], target[3]]);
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

/** The screenshot with its marks, and the answer in words. */

import { enableCopyButtons } from "../copy.js";
import { find, html } from "../dom.js";
import { candidateItems, shownCandidates } from "../screen/candidates.js";
import { enableZoom } from "../screen/gestures.js";
import { boundingBox } from "../screen/view.js";
import { Viewer } from "../screen/viewer.js";

/** @import { ShownCandidate } from "../screen/candidates.js" */
/** @import { Box, Point, Size } from "../screen/view.js" */
/** @import { Answer } from "./live.js" */
/** @import { Screenshot } from "./screenshots.js" */

const OTHER_GUESSES = 2;
/** The width and height that the loupe shows, as shares of the screenshot's longer side. */
const LOUPE_SHARES = [0.2, 0.08];

/** @param {Point} point */
const placeOf = (point) => `(${point.map(Math.round).join(", ")})`;

export class AnswerPanel {
  #main = new Viewer(find("#frame", HTMLElement));
  #loupe = new Viewer(find("#loupe", HTMLElement));
  #output = find("#click", HTMLOutputElement);
  #hideMarks = find("#hide-attention", HTMLInputElement);
  #zoomToClick = find("#zoom-to-marks", HTMLButtonElement);
  /** @type {Size} */
  #size = [1, 1];

  constructor() {
    enableZoom(this.#main, find("#view-tools", HTMLElement));
    enableCopyButtons();
  }

  /** @param {Screenshot} screenshot */
  showScreenshot({ address, bitmap, size, description }) {
    this.#size = size;
    this.#main.show({ address, bitmap, size, description });
    this.#loupe.show({ address, size, description: "" });
    find("#picture-caption", HTMLElement).textContent = `${description}, ${size.join("×")} pixels.`;
  }

  /** No earlier answer may stand beside a new question or picture. */
  clear(hint = "") {
    for (const name of Object.keys(this.#output.dataset)) delete this.#output.dataset[name];
    this.#output.replaceChildren();
    this.#main.mark({ target: null, pins: [] });
    this.#hideMarks.onchange = null;
    this.#zoomToClick.disabled = true;
    find("#answer-hint", HTMLElement).textContent = hint;
    for (const part of ["#answer-source", "#guesses", "#explanation"]) {
      find(part, HTMLElement).hidden = true;
    }
  }

  /**
   * @param {Answer} answer
   * @param {"recorded" | "live"} source
   * @param {string} note
   */
  show(answer, source, note) {
    const { point, declined, instruction } = answer;
    const [x, y] = point.map((value) => value.toFixed(1));
    Object.assign(this.#output.dataset, { x, y, declined, source });
    const place = placeOf(point);
    const [verdict, detail] = declined
      ? ["Not sure", `No click for “${instruction}”. Its best guess is ${place}.`]
      : [`Click at ${place}`, `for “${instruction}”`];
    this.#output.replaceChildren(html("strong", {}, verdict), " ", html("span", {}, detail));

    const badge = find("#answer-source", HTMLElement);
    badge.textContent = source;
    badge.classList.toggle("live", source === "live");
    badge.hidden = find("#explanation", HTMLElement).hidden = false;
    find("#answer-hint", HTMLElement).textContent = note;
    const candidates = shownCandidates(answer.candidates, this.#size, answer.grid);
    find("#candidates", HTMLElement).replaceChildren(...candidateItems(candidates));
    this.#mark(answer, candidates);
    this.#offerCopies(answer);
    this.#offerGuesses(answer, candidates);
  }

  /** On a phone, the answer and its mark lie below the question. */
  bringIntoView() {
    for (const part of ["#frame", ".pointer-answer"]) {
      find(part, HTMLElement).scrollIntoView({ block: "nearest" });
    }
  }

  /**
   * Where it is not sure, the visitor may pick its best guess or one of the next.
   * @param {Answer} answer
   * @param {ShownCandidate[]} candidates
   */
  #offerGuesses(answer, candidates) {
    /** @param {ShownCandidate} candidate */
    const isBest = ({ point }) => placeOf(point) === placeOf(answer.point);
    const others = candidates.filter((each) => !isBest(each)).slice(0, OTHER_GUESSES);
    const buttons = [...candidates.filter(isBest), ...others].map(({ rank, point }) => {
      const label = `Guess ${rank}: ${placeOf(point)}`;
      const button = html("button", { "aria-label": label, "aria-pressed": "false" }, `${rank}`);
      button.addEventListener("click", () => {
        for (const each of buttons) each.ariaPressed = `${each === button}`;
        this.#mark({ ...answer, point }, candidates);
        this.#offerCopies({ ...answer, point }, true);
      });
      return button;
    });
    const group = find("#guesses", HTMLElement);
    group.replaceChildren(html("span", { class: "note" }, "Pick a guess:"), ...buttons);
    group.hidden = !answer.declined;
  }

  /**
   * @param {Answer} answer
   * @param {ShownCandidate[]} candidates
   */
  #mark({ point, declined, grid, attention }, candidates) {
    const pins = [{ point, key: "click", shape: declined ? "declined" : "click" }];
    const draw = () => {
      const marks = this.#hideMarks.checked ? {} : { grid, attention, candidates };
      this.#main.mark({ target: null, pins, ...marks });
    };
    this.#hideMarks.onchange = draw;
    draw();
    const reach = Math.max(...this.#size) / 80;
    const around = boundingBox([-reach, reach].map((by) => [point[0] + by, point[1] + by]));
    this.#magnify(pins[0], around);
    this.#zoomToClick.disabled = false;
    this.#zoomToClick.onclick = () => this.#main.focusOn(around);
    // A click outside the zoomed part would go unseen.
    this.#main.fit();
  }

  /**
   * The loupe gets only its part of an upload: browsers keep several copies of a canvas.
   * @param {{ point: Point, key: string, shape: string }} pin
   * @param {Box} around
   */
  #magnify(pin, around) {
    const upload = this.#main.frame.querySelector("canvas");
    if (!upload) {
      this.#loupe.mark({ target: null, pins: [pin] });
      return this.#loupe.focusOn(around);
    }
    const [width, height] = LOUPE_SHARES.map((share) => Math.ceil(share * Math.max(...this.#size)));
    const [left, top] = [width, height].map((side, axis) =>
      Math.max(0, Math.min(Math.round(pin.point[axis] - side / 2), this.#size[axis] - side)),
    );
    const part = new OffscreenCanvas(width, height);
    part.getContext("2d")?.drawImage(upload, -left, -top);
    const bitmap = part.transferToImageBitmap();
    this.#loupe.show({ address: null, bitmap, size: [width, height], description: "" });
    bitmap.close();
    /** @type {Point} */
    const point = [pin.point[0] - left, pin.point[1] - top];
    this.#loupe.mark({ target: null, pins: [{ ...pin, point }] });
  }

  /** @param {Answer} answer */
  #offerCopies({ instruction, point, declined, confidence }, picked = false) {
    const [[x, y], [width, height]] = [point.map(Math.round), this.#size];
    const score = Number(confidence.toFixed(4));
    // The confidence is that of the model's own choice.
    const source = picked ? { picked } : { confidence: score };
    const json = { instruction, x, y, declined, ...source, width, height };
    find("#copy-json", HTMLElement).dataset.copy = JSON.stringify(json);
    // As a comment, a declined guess clicks nothing when it is pasted into a script.
    const prefix = declined && !picked ? "# Not sure, so no click. Its best guess: " : "";
    find("#copy-python", HTMLElement).dataset.copy = `${prefix}pyautogui.click(${x}, ${y})`;
  }
}

/** The names of the marks. They are laid out in screen pixels, anew whenever the view moves. */

import { svg } from "../dom.js";

/** @import { Box, Point, Size } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const HEIGHT = 18;
const PADDING = 5;
const GAP = 2;
const LONGEST_NAME = 36;
const TURNS = [0, 8, 2, -2, 6, -6, 4, -4, 1, -1, 7, -7, 3, -3, 5, -5].map((n) => (n * Math.PI) / 8);
const REACHES = Array.from({ length: 30 }, (_, ring) => 18 + 12 * ring);

export class MarkNames {
  #layer = svg("svg", { class: "mark-names", "aria-hidden": "true" });
  /** @type {Map<string, string>} By the key of the pin. Other marks bear their own name. */
  #names;

  /**
   * @param {Viewer} viewer
   * @param {Map<string, string>} names
   */
  constructor(viewer, names) {
    this.frame = viewer.frame;
    this.#names = names;
    this.frame.append(this.#layer);
    viewer.addEventListener("change", () => this.draw());
  }

  draw() {
    const frame = this.frame.getBoundingClientRect();
    /** @type {(element: Element) => Box} */
    const boxOf = (element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      const [x, y] = [frame.left, frame.top];
      return [left - x - GAP, top - y - GAP, right - x + GAP, bottom - y + GAP];
    };
    /** @param {string} selector */
    const all = (selector) => [...this.frame.querySelectorAll(selector)];
    /** @type {Size} */
    const size = [frame.width, frame.height];
    const [targets, taken] = [
      ".target, [marker-end]",
      ":is(.pin, .spot) use, .candidate circle",
    ].map((each) => all(each).map(boxOf));
    // The chosen series' pin is drawn last, and gets the first choice of place.
    /** @param {Element} pin */
    const nameOf = (pin) =>
      this.#names.get(pin.getAttribute("data-key") ?? "") ?? pin.getAttribute("data-name") ?? "";
    const pins = all(".pin, .spot").filter(nameOf).reverse();
    const names = [...this.#names.values()];
    const texts = pins.map((pin) => svg("text", {}, shortened(nameOf(pin), names)));
    this.#layer.replaceChildren(...texts);
    const widths = texts.map((text) => text.getComputedTextLength() + 2 * PADDING);
    const [lines, labels] = [svg("g"), svg("g")];
    pins.forEach((pin, at) => {
      const mark = boxOf(pin.children[0]);
      const [x, y] = [(mark[0] + mark[2]) / 2, (mark[1] + mark[3]) / 2];
      if (x < 0 || y < 0 || x > size[0] || y > size[1]) return;
      // A target may fill the frame.
      const box =
        freePlace([x, y], widths[at], size, [...taken, ...targets]) ??
        freePlace([x, y], widths[at], size, taken);
      if (!box) return;
      const [left, top, right, bottom] = box;
      taken.push([left - GAP, top - GAP, right + GAP, bottom + GAP]);
      const [x2, y2] = [Math.min(Math.max(x, left), right), Math.min(Math.max(y, top), bottom)];
      const clear = (mark[2] - x) / Math.hypot(x2 - x, y2 - y);
      lines.append(svg("line", { x1: x + (x2 - x) * clear, y1: y + (y2 - y) * clear, x2, y2 }));
      texts[at].setAttribute("transform", `translate(${left + PADDING} ${top + HEIGHT / 2})`);
      const plate = svg("rect", { x: left, y: top, width: widths[at], height: HEIGHT, rx: 4 });
      const look = pin.matches(".expected") ? "expected" : "chosen";
      labels.append(svg("g", { class: pin.matches(".faint") ? "" : look }, plate, texts[at]));
    });
    this.#layer.replaceChildren(lines, labels);
  }
}

/**
 * The nearest place around a point that lies in the frame and covers nothing.
 * @type {(point: Point, width: number, frame: Size, taken: Box[]) => Box | undefined}
 */
function freePlace([x, y], width, frame, taken) {
  for (const reach of REACHES) {
    for (const turn of TURNS) {
      const wanted = x + (reach + width / 2) * Math.cos(turn) - width / 2;
      const left = Math.max(GAP, Math.min(wanted, frame[0] - width - GAP));
      const top = y + (reach + HEIGHT / 2) * Math.sin(turn) - HEIGHT / 2;
      const [right, bottom] = [left + width, top + HEIGHT];
      const covers = taken.some(([l, t, r, b]) => left < r && l < right && top < b && t < bottom);
      if (!covers && top >= 0 && bottom <= frame[1]) return [left, top, right, bottom];
    }
  }
}

/**
 * A long name loses words from its middle, but never one that tells it from another name.
 * @type {(name: string, names: string[]) => string}
 */
function shortened(name, names) {
  if (name.length <= LONGEST_NAME) return name;
  const words = wordsOf(name);
  const telling = names.map(wordsOf).map((other) => words.findIndex((w, at) => w !== other[at]));
  const fromMiddle = (/** @type {number} */ at) => Math.abs(at - words.length / 2);
  const spare = [...words.keys()].filter((at) => !telling.includes(at));
  const text = () => words.join("").replace(/…+/g, "…");
  for (const at of spare.sort((a, b) => fromMiddle(a) - fromMiddle(b))) {
    if (text().length > LONGEST_NAME) words[at] = "…";
  }
  return text();
}

/**
 * Each word with the mark before it. A very long word counts as several.
 * @type {(name: string) => string[]}
 */
function wordsOf(name) {
  return name.match(/.[^\s/_-]{0,13}/gsu) ?? [];
}

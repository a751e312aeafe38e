/** The cutoff page: what passes a cutoff that is typed, dragged or named by a link. */

import { followAddress, writeAddress } from "./address.js";
import { enableCopyButtons } from "./copy.js";
import { pageData } from "./data.js";
import { find, html, svg } from "./dom.js";
import { enableDownloadsFromDisk } from "./save.js";
import { keepUnfolded } from "./unfolded.js";

/**
 * @typedef {object} Explorer
 * @property {string[]} keys Its cutoff's name in the address, then those of readouts that repeat it.
 * @property {string} deed "click" or "action".
 * @property {number} cases
 * @property {number} correct How many cases are correct, whether or not they can pass.
 * @property {number[]} rightScores
 * @property {number[]} wrongScores
 * @property {string[]} links To the cases of each count, but for the cutoff.
 * @property {number} highestRisk At the top of the chart.
 * @property {{ cutoff: string, coverage: number }[]} stops The slider's, by rising coverage.
 * @property {{ score: number, text: string, instruction: string, link: string }[]} surestWrong
 */

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const SIDEWAYS_PIXELS = 10;
let address = new URLSearchParams();

/**
 * A number as people type or paste it, in the form that `Number` reads; null if it is none.
 * @param {string} typed
 */
function numeral(typed) {
  const text = typed.normalize("NFKC").trim().replace("−", "-").replace(",", ".");
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? text : null;
}

/**
 * @param {Element} section
 * @param {Explorer} explorer
 * @returns {() => void} Shows the cutoff that the address names.
 */
function startExplorer(section, explorer) {
  const { keys, stops } = explorer;
  const slider = find("input[type=range]", HTMLInputElement, section);
  const field = find("input[type=text]", HTMLInputElement, section);
  const fault = find(".fault", HTMLElement, section);
  const chart = find(".risk-chart", SVGSVGElement, section);
  find(".plot", SVGSVGElement, chart).append(svg("g", { class: "handle" }));

  /** @param {string} cutoff */
  function show(cutoff) {
    const passing = stops.filter((stop) => Number(stop.cutoff) >= Number(cutoff)).length;
    slider.valueAsNumber = Math.max(0, passing - 1);
    slider.ariaValueText = showCutoff(section, explorer, cutoff);
    fault.textContent = "";
  }

  /** @param {string} cutoff */
  function choose(cutoff) {
    for (const key of keys) address.delete(key);
    address.set(keys[0], cutoff);
    writeAddress(`#${address}`, true);
    show(cutoff);
  }

  /** @param {number} stop */
  function slideTo(stop) {
    field.value = stops[stop].cutoff;
    choose(field.value);
  }

  field.oninput = () => {
    const cutoff = numeral(field.value);
    if (cutoff) choose(cutoff);
  };
  // Not on input, as "-" and "1e" are on their way to being numbers.
  field.onchange = () => {
    if (!numeral(field.value)) fault.textContent = `Type a number, such as ${stops[0].cutoff}.`;
  };
  slider.oninput = () => slideTo(slider.valueAsNumber);
  onSlide(chart, (x) => {
    const { left, width } = find(".band", SVGRectElement, chart).getBoundingClientRect();
    const gaps = stops.map(({ coverage }) => Math.abs(coverage - (x - left) / width));
    slideTo(gaps.indexOf(Math.min(...gaps)));
  });
  return () => {
    const asked = keys.map((key) => address.get(key)).find(Boolean) ?? "";
    field.value = numeral(asked) ?? stops[Number(slider.defaultValue)].cutoff;
    show(field.value);
    if (asked && !numeral(asked))
      fault.textContent = `The link’s cutoff, “${asked}”, is no number.`;
  };
}

/**
 * @param {Element} section
 * @param {Explorer} explorer
 * @param {string} cutoff
 * @returns {string} The sentence that sums it up.
 */
function showCutoff(section, explorer, cutoff) {
  const { deed, cases, correct, links } = explorer;
  /** @param {number} score */
  const passes = (score) => score >= Number(cutoff);
  const right = explorer.rightScores.filter(passes).length;
  const wrong = explorer.wrongScores.filter(passes).length;
  const made = right + wrong;
  const [coverage, risk] = [made / cases, made && wrong / made];

  const x = `${100 * coverage}%`;
  const y = `${100 * Math.max(0, 1 - risk / explorer.highestRisk)}%`;
  find(".handle", SVGGElement, section).replaceChildren(
    svg("rect", { class: "passing", width: x, height: "100%" }),
    svg("line", { class: "cutoff", x1: x, x2: x, y2: "100%" }),
    svg("circle", { class: "dot", cx: x, cy: y, r: 7 }),
  );

  const counts = [right, wrong, cases - made, correct - right];
  const bounds = ["min", "min", "below", "below"];
  section.querySelectorAll(".counts dd").forEach((figure, at) => {
    const text = counts[at].toLocaleString("en");
    const href = `${links[at]}&${bounds[at]}=${encodeURIComponent(Number(cutoff))}`;
    figure.replaceChildren(counts[at] ? html("a", { href }, text) : text);
  });

  const listed = explorer.surestWrong
    .filter(({ score }) => passes(score))
    .map(({ text, instruction, link }) =>
      html("li", {}, html("a", { href: link }, `“${instruction}”`), ` ${text}`),
    );
  const list = find(".still-wrong", HTMLElement, section);
  list.replaceChildren(...(wrong ? listed : [html("li", { class: "none" }, "None.")]));

  const [often, wrongly] = [(100 * coverage).toFixed(0), (100 * risk).toFixed(1)];
  const effect = `${deed}s in ${often}% of cases, ${wrongly}% of them wrong`;
  const sentence = `Cutoff ${cutoff}: ${made ? effect : "every case goes to review"}`;
  find(".standing", HTMLElement, section).textContent = sentence;
  return sentence;
}

/**
 * A finger may be scrolling the page, so it counts only once it taps or moves sideways.
 * @type {(chart: SVGSVGElement, slide: (x: number) => void) => void}
 */
function onSlide(chart, slide) {
  let [startX, startY, sliding] = [0, 0, false];
  chart.onpointerdown = (event) => {
    if (event.button !== 0) return;
    chart.setPointerCapture(event.pointerId);
    [startX, startY, sliding] = [event.clientX, event.clientY, event.pointerType === "mouse"];
    if (sliding) slide(startX);
  };
  chart.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!chart.hasPointerCapture(pointerId)) return;
    sliding ||= Math.abs(clientX - startX) > Math.max(SIDEWAYS_PIXELS, Math.abs(clientY - startY));
    if (sliding) slide(clientX);
  };
  chart.onclick = ({ clientX }) => slide(clientX);
}

const explorers = [...document.querySelectorAll(".explorer")].map((section, index) =>
  startExplorer(section, pageData()[index]),
);
keepUnfolded();
followAddress(() => {
  address = new URLSearchParams(location.hash.slice(1));
  for (const showAsked of explorers) showAsked();
});
enableCopyButtons();
enableDownloadsFromDisk();

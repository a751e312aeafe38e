/** The cutoff page: a slider and a chart that choose among the builder's ready counts. */

import { enableCopyButtons } from "./copy.js";
import { pageData } from "./data.js";
import { find, html, svg } from "./dom.js";

/**
 * @typedef {object} Stop
 * @property {number} cutoff
 * @property {number} coverage
 * @property {number} height Of the curve, as a share of the plot.
 * @property {string} text
 * @property {{ text: string, link: string | null }[]} counts
 */
/**
 * @typedef {object} Explorer
 * @property {Stop[]} stops In order of rising coverage.
 * @property {{ score: number, instruction: string, link: string }[]} wrong The surest wrong clicks.
 */

/** @type {(section: Element, explorer: Explorer) => void} */
function startExplorer(section, { stops, wrong }) {
  const slider = find("input", HTMLInputElement, section);
  const chart = find(".risk-chart", SVGSVGElement, section);
  const handle = svg("g");
  find(".plot", SVGSVGElement, chart).append(handle);

  function show() {
    const { cutoff, coverage, height, text, counts } = stops[slider.valueAsNumber];
    const x = `${100 * coverage}%`;
    handle.replaceChildren(
      svg("rect", { class: "passing", width: x, height: "100%" }),
      svg("line", { class: "cutoff", x1: x, x2: x, y2: "100%" }),
      svg("circle", { class: "dot", cx: x, cy: `${100 * (1 - height)}%`, r: 7 }),
    );
    find(".standing", HTMLElement, section).textContent = slider.ariaValueText = text;
    section.querySelectorAll(".counts dd").forEach((figure, column) => {
      const count = counts[column];
      figure.replaceChildren(count.link ? html("a", { href: count.link }, count.text) : count.text);
    });
    const passing = wrong
      .filter(({ score }) => score >= cutoff)
      .map(({ score, instruction, link }) =>
        html("li", {}, html("a", { href: link }, `“${instruction}”`), ` ${score.toPrecision(3)}`),
      );
    const list = find(".still-wrong", HTMLElement, section);
    list.replaceChildren(...(passing.length ? passing : [html("li", { class: "none" }, "None.")]));
  }

  /** @param {PointerEvent} event */
  function drag(event) {
    if (event.buttons !== 1) return;
    chart.setPointerCapture(event.pointerId);
    const { left, width } = find(".band", SVGRectElement, chart).getBoundingClientRect();
    const gaps = stops.map(({ coverage }) => Math.abs(coverage - (event.clientX - left) / width));
    slider.valueAsNumber = gaps.indexOf(Math.min(...gaps));
    show();
  }

  slider.oninput = show;
  chart.onpointerdown = chart.onpointermove = drag;
  show();
}

document.querySelectorAll(".explorer").forEach((section, index) => {
  startExplorer(section, pageData()[index]);
});
enableCopyButtons();

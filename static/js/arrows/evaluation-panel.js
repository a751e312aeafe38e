/** The button that repeats the evaluation, and its report. */

import { find, html } from "../dom.js";
import { ACTIONS } from "./cards.js";
import { confusion, evaluate, METHODS } from "./evaluation.js";

/**
 * @typedef {import("./evaluation.js").Evaluation} Evaluation
 * @typedef {import("./evaluation.js").Outcome} Outcome
 * @typedef {import("./reference.js").StudyData} StudyData
 */

const METHOD_NAMES = { model: "Model", control: "Control" };

/**
 * @param {StudyData} study
 * @param {import("./reference.js").Reference} reference
 */
export function startEvaluationPanel(study, reference) {
  const button = find("#evaluate", HTMLButtonElement);
  const progress = find("#evaluation-progress", HTMLProgressElement);
  const status = find("#evaluation-status", HTMLElement);
  const report = find("#evaluation-report", HTMLElement);

  /** @param {boolean} running */
  function setRunning(running) {
    // Not `disabled`, which would take the keyboard's focus away.
    button.ariaDisabled = `${running}`;
    progress.hidden = !running;
  }

  button.addEventListener("click", async () => {
    if (button.ariaDisabled === "true") return;
    setRunning(true);
    status.textContent = "Rendering and reading the cards…";
    const evaluation = await evaluate(study, reference, (cardsDone) => {
      progress.value = cardsDone;
      return new Promise((resolve) => setTimeout(resolve));
    });
    setRunning(false);
    status.replaceChildren(...agreement(evaluation.outcomes, study.logitTolerance));
    report.replaceChildren(
      html("div", { class: "confusions" }, ...confusionTables(study, evaluation.outcomes)),
      timingTable(study, evaluation),
    );
    // `site-builder check` holds these very pixels and logits against the saved ones.
    report.dispatchEvent(new CustomEvent("evaluated", { detail: evaluation }));
  });
}

/**
 * @param {Outcome[]} outcomes
 * @param {number} tolerance
 */
function agreement(outcomes, tolerance) {
  const same = outcomes.filter((outcome) => outcome.agreesWithTorch).length;
  const largest = Math.max(...outcomes.map((outcome) => outcome.logitDifference));
  const agrees = same === outcomes.length && largest <= tolerance;
  return [
    agrees
      ? html("strong", { class: "good" }, "✓ Your browser agrees with torch.")
      : html("strong", { class: "bad" }, "✗ Your browser differs from torch."),
    ` ${same} of ${outcomes.length} decisions are the same. The largest difference in a score is`,
    ` ${largest.toFixed(7)}; the protocol allows ${tolerance}.`,
  ];
}

/**
 * @param {StudyData} study
 * @param {Outcome[]} outcomes
 */
function confusionTables(study, outcomes) {
  return study.splits.flatMap(({ name, title }) => {
    const cards = outcomes.filter(({ split }) => split === name);
    return METHODS.map((method) => {
      const correct = cards.filter((card) => card[method] === card.label).length;
      const rows = confusion(cards, method).map((counts, label) => {
        const total = counts.reduce((sum, count) => sum + count);
        return row(
          ACTIONS[label],
          counts.map((count) => shadedCell(count, total)),
        );
      });
      const caption = `${title}, ${method}: ${correct}/${cards.length}`;
      return table(caption, ["Drawn \\ read", ...ACTIONS], rows);
    });
  });
}

/**
 * @param {StudyData} study
 * @param {Evaluation} evaluation
 */
function timingTable(study, { milliseconds }) {
  const rows = METHODS.map((method) =>
    row(
      METHOD_NAMES[method],
      milliseconds[method].map((time) => html("td", { class: "number" }, `${time.toFixed(1)} ms`)),
    ),
  );
  const passes = milliseconds.model.map((_, pass) => `Pass ${pass + 1}`);
  const caption = `Time to read the ${study.splits[0].logits.length} test cards in this browser`;
  return table(caption, ["Method", ...passes], rows);
}

/**
 * @param {number} count
 * @param {number} total
 */
function shadedCell(count, total) {
  const cell = html("td", { class: "number" }, `${count}`);
  cell.style.setProperty("--share", `${count / total}`);
  return cell;
}

/**
 * @param {string} heading
 * @param {Node[]} cells
 */
function row(heading, cells) {
  return html("tr", {}, html("th", { scope: "row" }, heading), ...cells);
}

/**
 * @param {string} caption
 * @param {string[]} headings
 * @param {Node[]} rows
 */
function table(caption, [corner, ...columns], rows) {
  const headings = columns.map((name) => html("th", { scope: "col", class: "number" }, name));
  return html(
    "table",
    {},
    html("caption", {}, caption),
    html("thead", {}, html("tr", {}, html("th", { scope: "col" }, corner), ...headings)),
    html("tbody", {}, ...rows),
  );
}

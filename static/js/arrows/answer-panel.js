/** What the model and the control made of one picture. */

import { find } from "../dom.js";
import { paintCard } from "./canvas.js";
import { ACTIONS } from "./cards.js";
import { argmax, softmax } from "./scores.js";

/** @param {import("./reference.js").Reference} reference */
export function createAnswerPanel(reference) {
  const reading = find("#reading", HTMLOutputElement);
  const verdict = find("#verdict", HTMLElement);
  const evidence = find("#evidence", HTMLElement);
  const seen = find("#seen", HTMLCanvasElement);
  const template = find("#template", HTMLCanvasElement);
  const controlReading = find("#control-reading", HTMLElement);
  const scoreRows = ACTIONS.map((action) => find(`[data-action="${action}"]`, HTMLTableRowElement));

  /** @param {number[]} logits */
  function showScores(logits) {
    const shares = softmax(logits);
    scoreRows.forEach((row, action) => {
      row.classList.toggle("chosen", action === argmax(logits));
      row.style.setProperty("--share", `${shares[action]}`);
      find(".share", HTMLElement, row).textContent = `${(shares[action] * 100).toFixed(1)}%`;
      find(".logit", HTMLElement, row).textContent = logits[action].toFixed(2).replace("-", "−");
    });
  }

  return {
    /**
     * @param {Uint8Array} card
     * @param {number} [label] The right answer, where it is known.
     */
    show(card, label) {
      const logits = reference.logits(card);
      const answer = argmax(logits);
      reading.value = reading.dataset.label = ACTIONS[answer];
      if (label === undefined) {
        verdict.className = "note";
        verdict.textContent = "It names a direction for any picture, arrow or not.";
      } else {
        verdict.className = answer === label ? "good" : "bad";
        verdict.textContent =
          answer === label ? "✓ Correct" : `✗ Wrong: it points ${ACTIONS[label]}`;
      }
      showScores(logits);
      paintCard(seen, card);
      const control = reference.control(card);
      paintCard(template, reference.templates[control]);
      controlReading.textContent = ACTIONS[control];
      evidence.hidden = false;
    },

    clear() {
      delete reading.dataset.label;
      reading.value = verdict.textContent = "";
      evidence.hidden = true;
    },
  };
}

/** The picture on show: a card from the renderer, or the visitor's own. */

import { find } from "../dom.js";
import { watchUploads } from "../upload.js";
import { createAnswerPanel } from "./answer-panel.js";
import { paintCard, paintPicture } from "./canvas.js";
import { ACTIONS, SIDE } from "./cards.js";
import { shrinkToCard } from "./shrink.js";

/** @typedef {import("./cards.js").Style} Style */

const FRESH_SEEDS = 1_000_000;

/**
 * @param {import("./reference.js").StudyData} study
 * @param {import("./reference.js").Reference} reference
 */
export function startDemo(study, reference) {
  const stage = find("#stage", HTMLElement);
  const picture = find("#picture", HTMLCanvasElement);
  const caption = find("#picture-caption", HTMLElement);
  const failure = find("#failure", HTMLElement);
  const chooser = find("#chooser", HTMLInputElement);
  const answers = createAnswerPanel(reference);

  /** @param {string} description */
  function reveal(description) {
    picture.hidden = false;
    picture.classList.toggle("coarse", Math.max(picture.width, picture.height) <= 4 * SIDE);
    picture.ariaLabel = caption.textContent = description;
    failure.textContent = "";
  }

  /**
   * @param {number} seed
   * @param {number} label
   * @param {Style} style
   * @param {string} title
   */
  function showCard(seed, label, style, title) {
    const card = reference.render(seed, label, style);
    paintCard(picture, card);
    reveal(`${title}: ${style} ${ACTIONS[label].toLowerCase()} arrow, seed ${seed}.`);
    answers.show(card, label);
  }

  const uploads = watchUploads({
    chooser,
    dropHint: stage,
    onPicture(upload, name) {
      const painted = paintPicture(picture, upload);
      reveal(`Your picture: ${name}, ${upload.width}×${upload.height} pixels.`);
      upload.close();
      answers.show(shrinkToCard(painted));
      stage.scrollIntoView({ block: "nearest" });
    },
    onFailure(message) {
      picture.hidden = true;
      caption.textContent = "";
      answers.clear();
      failure.textContent = message;
      stage.scrollIntoView({ block: "nearest" });
    },
  });
  find("#choose", HTMLButtonElement).addEventListener("click", () => chooser.click());

  for (const style of /** @type {Style[]} */ (["filled", "outline"])) {
    find(`#new-${style}`, HTMLButtonElement).addEventListener("click", () => {
      uploads.abandon();
      const seed = study.firstUnusedSeed + Math.floor(Math.random() * FRESH_SEEDS);
      showCard(seed, seed % ACTIONS.length, style, "A new card");
    });
  }

  const [test] = study.splits;
  showCard(test.firstSeed, 0, test.style, "The first test card");
}

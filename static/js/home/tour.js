/** Stepping through a few recorded clicks, which the builder has already drawn. */

import { find } from "../dom.js";

export function startTour() {
  const tour = find("#tour", HTMLElement);
  const position = find("#tour-position", HTMLElement);
  const slides = [...tour.querySelectorAll("figure")];
  let shown = 0;

  /** @param {number} by */
  function step(by) {
    shown = (shown + by + slides.length) % slides.length;
    slides.forEach((slide, at) => {
      slide.hidden = at !== shown;
    });
    position.textContent = `${shown + 1} of ${slides.length}`;
    // So that the next step need not wait for its screenshot.
    find("img", HTMLImageElement, slides.at((shown + by) % slides.length)).loading = "eager";
  }

  find("#tour-previous", HTMLButtonElement).addEventListener("click", () => step(-1));
  find("#tour-next", HTMLButtonElement).addEventListener("click", () => step(1));
  find(".tour-stepper", HTMLElement).addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowLeft") step(-1);
    if (event.key === "ArrowRight") step(1);
  });
}

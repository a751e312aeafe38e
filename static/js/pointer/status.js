/** What the pointer is doing, or why it stopped. */

import { find } from "../dom.js";

export class Status {
  #work = find("#work", HTMLElement);
  #doing = find("#doing", HTMLElement);
  #bar = find("#work progress", HTMLProgressElement);
  #failure = find("#failure", HTMLElement);
  #retry = find("#retry", HTMLButtonElement);

  start() {
    const alreadyWorking = !this.#work.hidden;
    this.stop();
    this.#work.hidden = false;
    if (!alreadyWorking) this.progress("Pointing");
  }

  /** @type {import("./team.js").Progress} */
  progress(doing, share) {
    // The same words set again would be announced again.
    if (this.#doing.textContent !== `${doing}…`) this.#doing.textContent = `${doing}…`;
    if (share === undefined) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
  }

  stop({ failure = "", retry = false } = {}) {
    this.#work.hidden = true;
    this.#failure.textContent = failure;
    this.#retry.hidden = !retry;
  }
}

/** Around a case that is a step: its episode's goal and outcome, its filmstrip, and playing. */

import { find } from "../dom.js";
import { episodesByStep } from "./episodes.js";
import { Filmstrip } from "./filmstrip.js";
import { resultLabel } from "./outcomes.js";
import { chosenSeries } from "./state.js";

/** @import { Details } from "./details.js" */
/** @import { Episode } from "./episodes.js" */
/** @import { Index, State } from "./state.js" */

const STEP_MS = 1400;

export class EpisodePanel {
  /** @type {number[]} */
  #steps = [];
  #step = 0;
  #timer = 0;
  #playing = false;
  #play = find("#play", HTMLButtonElement);

  /**
   * @param {Index} index
   * @param {(position: number, replace?: boolean) => void} open
   */
  constructor(index, open) {
    this.index = index;
    this.open = open;
    const strip = find("#filmstrip", HTMLElement);
    this.filmstrip = new Filmstrip(index, strip);
    this.#play.onclick = () => this.toggle();
    strip.onkeydown = (event) => this.#stepByKey(event);
    document.addEventListener("visibilitychange", () => this.pause());
  }

  /**
   * @param {State} state
   * @param {number} position
   * @param {Details} details
   * @param {number[]} matches The cases that pass the filters, in order.
   * @param {number} rank How many of them come before this one.
   */
  show(state, position, { size, answers }, matches, rank) {
    const series = chosenSeries(this.index, state);
    const episodes = episodesByStep(this.index.series[series]);
    const episode = episodes.get(position);
    const reasoning = answers[series]?.reasoning;
    find("#reasoning", HTMLElement).hidden = !reasoning;
    find("#reasoning p", HTMLElement).textContent = reasoning ?? "";
    for (const id of ["#episode", "#filmstrip"]) find(id, HTMLElement).hidden = !episode;
    this.#steps = episode?.steps ?? [];
    if (!episode) return this.pause();

    this.#step = episode.steps.indexOf(position);
    find("#episode-goal", HTMLElement).textContent = episode.goal || `Episode ${episode.name}`;
    find("#episode-outcome", HTMLElement).replaceChildren(
      resultLabel(episode),
      ` · ${episode.name} · step ${this.#step + 1} of ${episode.steps.length}`,
    );
    const { name, actedInstead } = this.index.series[series];
    const note = find("#did-not-act", HTMLElement);
    note.hidden = !actedInstead;
    note.textContent = actedInstead
      ? `${name} did not act. These screens and this outcome come from ${actedInstead}.`
      : "";
    this.filmstrip.show(series, episode, this.#step, size[0] / size[1], state);
    this.#offerNeighbours(episodes, episode, matches, rank);
    clearTimeout(this.#timer);
    if (this.#step === episode.steps.length - 1) this.pause();
    if (this.#playing) this.#timer = setTimeout(() => this.#advance(), STEP_MS);
  }

  toggle() {
    if (this.#playing || this.#steps.length < 2) return this.pause();
    this.#playing = true;
    this.#play.textContent = "Pause";
    this.#advance();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#playing = false;
    this.#play.textContent = "Play";
    this.#play.ariaDisabled = `${this.#steps.length < 2}`;
  }

  #advance() {
    this.open(this.#steps[(this.#step + 1) % this.#steps.length], true);
  }

  /** @param {KeyboardEvent} event */
  #stepByKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      event.preventDefault();
      return this.#openOtherReel(event.key === "ArrowUp");
    }
    const last = this.#steps.length - 1;
    const ends = { ArrowLeft: this.#step - 1, ArrowRight: this.#step + 1, Home: 0, End: last };
    const to = new Map(Object.entries(ends)).get(event.key);
    if (to === undefined) return;
    event.preventDefault();
    this.pause();
    if (to in this.#steps) this.open(this.#steps[to]);
  }

  /** @param {boolean} above */
  #openOtherReel(above) {
    const own = document.activeElement?.closest(".reel");
    const links = (above ? own?.previousElementSibling : own?.nextElementSibling)?.querySelectorAll(
      "a",
    );
    links?.[Math.min(this.#step, links.length - 1)].click();
  }

  /** @type {(episodes: Map<number, Episode>, own: Episode, matches: number[], rank: number) => void} */
  #offerNeighbours(episodes, own, matches, rank) {
    /** @param {number} position */
    const isOfAnother = (position) => (episodes.get(position) ?? own) !== own;
    const before = episodes.get(matches.slice(0, rank).findLast(isOfAnother) ?? -1);
    const neighbours = {
      previous: before && matches.find((position) => episodes.get(position) === before),
      next: matches.slice(rank).find(isOfAnother),
    };
    for (const [name, position] of Object.entries(neighbours)) {
      const button = find(`#${name}-episode`, HTMLButtonElement);
      button.ariaDisabled = `${position === undefined}`;
      button.onclick = () => {
        this.pause();
        if (position !== undefined) this.open(position);
      };
    }
    this.#play.ariaDisabled = `${own.steps.length < 2}`;
  }
}

/** The steps of an episode as small frames, above those of its twins in other runs. */

import { html } from "../dom.js";
import { drawOverlay } from "../screen/overlay.js";
import { loadDetails } from "./details.js";
import { outcomeLabel, outcomeOf, pinsOf, resultLabel } from "./outcomes.js";
import { writeState } from "./state.js";

/** @import { Episode } from "./episodes.js" */
/** @import { Index, State } from "./state.js" */
/** @typedef {{ series: number, episode: Episode, parting: number | null }} Reel */

export class Filmstrip {
  /** @type {Episode | null} */
  #episode = null;
  /** @type {WeakMap<Element, () => Promise<void>>} */
  #loaders = new WeakMap();
  /** @type {Map<HTMLAnchorElement, State>} The case and readout that each frame opens. */
  #destinations = new Map();
  // `loading="lazy"` would fetch thousands of pixels ahead, which is most of an episode.
  #watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      this.#watcher.unobserve(target);
      this.#loaders.get(target)?.();
    }
  });

  /**
   * @param {Index} index
   * @param {HTMLElement} strip
   */
  constructor(index, strip) {
    this.index = index;
    this.strip = strip;
  }

  /** @type {(series: number, episode: Episode, step: number, shape: number, state: State) => void} */
  show(series, episode, step, shape, state) {
    const { strip } = this;
    const hadFocus = strip.contains(document.activeElement);
    const isNew = episode !== this.#episode;
    if (isNew) this.#draw(series, episode, shape);
    const current = strip.querySelectorAll(`[data-series="${series}"] a`)[step];
    if (!(current instanceof HTMLElement)) return;
    // One tab stop for the whole strip; the arrow keys move within it.
    for (const [link, destination] of this.#destinations) {
      link.href = writeState(this.index, { ...state, ...destination });
      link.tabIndex = link === current ? 0 : -1;
      link.ariaCurrent = link === current ? "step" : null;
    }
    if (hadFocus) current.focus({ preventScroll: true });
    // `scrollIntoView` would move the page too, and a glide would load every frame on the way.
    const left = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
    const isNear = !isNew && Math.abs(left - strip.scrollLeft) < strip.clientWidth;
    strip.scrollTo({ left, behavior: isNear ? "auto" : "instant" });
  }

  /** @type {(series: number, episode: Episode, shape: number) => void} */
  #draw(series, episode, shape) {
    this.#episode = episode;
    this.#watcher.disconnect();
    this.#destinations.clear();
    const twins = episode.twins.flatMap((twin) => {
      const other = this.index.series[twin.series].episodes?.[twin.episode];
      return other ? { ...twin, episode: other } : [];
    });
    const reels = [
      { series, episode, parting: Math.min(...twins.map((twin) => twin.parting ?? Infinity)) },
      ...twins,
    ];
    reels.sort((a, b) => a.series - b.series);
    this.strip.style.setProperty("--shape", `${shape}`);
    this.strip.replaceChildren(...reels.map((reel) => this.#reel(reel, twins.length > 0)));
  }

  /** @type {(reel: Reel, isNamed: boolean) => HTMLElement} */
  #reel(reel, isNamed) {
    const { series, episode } = reel;
    const { name: label } = this.index.series[series];
    const frames = episode.steps.map((_, step) => html("li", {}, this.#frame(reel, step)));
    const name = html("p", { class: "reel-name" }, label, " ", resultLabel(episode));
    return html(
      "div",
      { class: "reel", "data-series": series },
      ...(isNamed ? [name] : []),
      html("ol", { "aria-label": `Steps of ${label}` }, ...frames),
    );
  }

  /** @type {(reel: Reel, step: number) => HTMLElement} */
  #frame({ series, episode, parting }, step) {
    const { index } = this;
    const position = episode.steps[step];
    const outcome = outcomeOf(index, series, position);
    const stage = html("span", { class: "step-stage" });
    const actionLabel = html("span", { class: "step-deed" });
    const remarks = [
      step + 1 === episode.firstWrong && "first wrong",
      step + 1 === parting && "they part",
    ];
    const link = html(
      "a",
      {},
      html("span", { class: "frame" }, stage),
      html(
        "span",
        { class: "step-caption" },
        html("b", {}, `${step + 1}`),
        " ",
        ...(outcome.right === null ? [] : [outcomeLabel(outcome)]),
      ),
      " ",
      actionLabel,
      html("span", { class: "step-remark" }, remarks.filter(Boolean).join(", ")),
    );
    this.#destinations.set(link, { case: index.ids[position], readout: index.series[series].key });
    this.#loaders.set(link, async () => {
      const details = await loadDetails(index, position).catch(() => null);
      if (!details) return void stage.append("Not loaded");
      const { size, image, target, answers } = details;
      const { key } = index.series[series];
      const pins = pinsOf(index, position, details, series).filter((pin) => pin.key === key);
      stage.parentElement?.style.setProperty("--aspect", size.join("/"));
      if (image) stage.append(html("img", { alt: "", src: image }));
      const { drag, step: judged } = answers[series] ?? {};
      stage.append(drawOverlay(size, { target, pins, drag, actions: judged?.marks }));
      actionLabel.textContent = actionLabel.title = answers[series]?.action ?? "";
    });
    this.#watcher.observe(link);
    return link;
  }
}

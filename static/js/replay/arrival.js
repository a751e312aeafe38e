/** Bringing the reader's eyes and keyboard to what the replay has just put on show. */

import { find } from "../dom.js";

/** @param {Element | null} element */
const isShown = (element) => Boolean(element?.getClientRects().length);
/** @param {string} selector */
const shown = (selector) => [...document.querySelectorAll(selector)].filter(isShown);

/** Tell the styles how much of the first screen the page's head takes. */
export function measureHead() {
  for (const part of shown("#first-screen")) {
    const above = part.getBoundingClientRect().top + scrollY;
    find("#replay", HTMLElement).style.setProperty("--above", `${Math.ceil(above)}px`);
  }
}

/** Scrolls no farther than it must. Where not all fits, the later parts win. */
export function scrollToView() {
  const parts = ["#no-match", ".tiles li:first-child", "#sheet .case-bar", "#first-screen"];
  for (const part of [...parts, "#replay-alert:not(:empty)"].flatMap(shown)) {
    part.scrollIntoView({ block: "nearest" });
  }
}

/**
 * Hand the focus on, if its holder has gone or lies outside the replay.
 * @param {Element | null} holder What had it before the change.
 */
export function keepFocus(holder) {
  const form = find("#replay", HTMLElement);
  const now = document.activeElement;
  if (holder === document.body || (form.contains(now) && isShown(now))) return;
  const [heir] = shown("#no-match, #sheet, #case-instruction");
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** Keeping a page's state in its address. */

import { find } from "./dom.js";

// Safari throws at the hundredth change in 30 s. After a burst, changes are merged and spaced out.
const PERIOD_MS = 30_000;
const BURST = 20;
const GAP_MS = 450;

/** @type {number[]} */
let writtenAt = [];
/** @type {{ hash: string, replace: boolean, from: string } | null} */
let waiting = null;
let timer = 0;

/** @type {(hash: string, replace?: boolean) => void} */
export function writeAddress(hash, replace = false) {
  waiting = { hash, replace: replace && (waiting?.replace ?? true), from: location.href };
  const now = performance.now();
  writtenAt = writtenAt.filter((time) => now - time < PERIOD_MS);
  const wait = writtenAt.length < BURST ? 0 : Math.max(...writtenAt) + GAP_MS - now;
  clearTimeout(timer);
  if (wait > 0) timer = setTimeout(flush, wait);
  else flush();
}

function flush() {
  // The address moves before `hashchange` says so, and a late write must not undo the move.
  if (waiting?.from !== location.href) return;
  try {
    const address = waiting.hash || location.href;
    history[waiting.replace ? "replaceState" : "pushState"](
      history.state ?? "visited",
      "",
      address,
    );
    writtenAt.push(performance.now());
    waiting = null;
  } catch {
    timer = setTimeout(flush, GAP_MS);
  }
}

/**
 * Call `show` now, and whenever a link or the history changes the address.
 * @param {(isNew: boolean) => void} show `isNew` is false after Back, Forward or a reload.
 */
export function followAddress(show) {
  function arrive() {
    waiting = null;
    const isNew = history.state === null;
    if (isNew) writeAddress(location.hash, true);
    show(isNew);
  }
  addEventListener("hashchange", () => {
    // An anchor such as #main is a place on the page, and leaves the state as it is.
    if (!document.getElementById(location.hash.slice(1))) arrive();
  });
  // Back must find what was on show when a link was followed.
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) flush();
  });
  find(".skip", HTMLAnchorElement).onclick = skipToContent;
  arrive();
}

/**
 * Following the link would put its anchor in place of the state.
 * @param {Event} event
 */
function skipToContent(event) {
  event.preventDefault();
  const main = find("main", HTMLElement);
  main.tabIndex = -1;
  main.onblur = () => main.removeAttribute("tabindex");
  main.focus();
}

/** Zooming and panning a viewer by button, mouse, touch and keyboard. */

import { find } from "../dom.js";

/** @import { Point } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const ZOOM_STEP = 1.6;
const KEY_PAN = 60;
/** @type {Record<string, Point>} */
const KEY_SHIFTS = {
  ArrowLeft: [KEY_PAN, 0],
  ArrowRight: [-KEY_PAN, 0],
  ArrowUp: [0, KEY_PAN],
  ArrowDown: [0, -KEY_PAN],
};

/**
 * @param {Viewer} viewer
 * @param {HTMLElement} toolbar Holds the buttons of the `zoom_buttons` template.
 */
export function enableZoom(viewer, toolbar) {
  const { frame } = viewer;
  /** @type {(factor: number, anchor?: Point) => void} */
  const zoom = (factor, anchor) =>
    viewer.move((framing, view) => framing.zoomed(view, factor, anchor));
  /** @param {Point} shift */
  const pan = (shift) => viewer.move((framing, view) => framing.panned(view, shift));
  /** @type {(event: MouseEvent) => Point} */
  const position = ({ clientX, clientY }) => {
    const { left, top } = frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  /** @type {Record<string, () => void>} */
  const actions = {
    "+": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: () => viewer.fit(),
  };
  for (const [key, action] of Object.entries(actions)) {
    find(`[data-zoom="${key}"]`, HTMLButtonElement, toolbar).onclick = action;
  }

  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key === "=" ? "+" : event.key];
    if (action) action();
    else if (viewer.zoom > 1 && event.key in KEY_SHIFTS) pan(KEY_SHIFTS[event.key]);
    else return;
    event.preventDefault();
  });
  frame.addEventListener("dblclick", (event) => zoom(ZOOM_STEP ** 2, position(event)));
  frame.addEventListener("wheel", (event) => {
    // A plain wheel scrolls the page. A touchpad's pinch arrives with Ctrl set.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), position(event));
  });

  /** @type {Map<number, Point>} */
  const pressed = new Map();
  frame.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    frame.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, position(event));
  });
  frame.addEventListener("lostpointercapture", (event) => pressed.delete(event.pointerId));
  frame.addEventListener("pointermove", (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    const now = position(event);
    pressed.set(event.pointerId, now);
    const other = [...pressed.values()].find((point) => point !== now);
    if (other) zoom(distance(now, other) / (distance(before, other) || 1), other);
    else pan([now[0] - before[0], now[1] - before[1]]);
  });
}

/** @type {(a: Point, b: Point) => number} */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

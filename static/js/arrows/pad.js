/** Drawing on the stage with a mouse, a finger, a pen or the keyboard. */

import { find } from "../dom.js";
import { blankSketch, inkLine, SKETCH_SIDE } from "./sketch.js";

/** @typedef {import("./sketch.js").Point} Point */

const KEY_STEP = SKETCH_SIDE / 12;
/** In CSS pixels. A hand moves a little during a click. */
const LEAST_DRAG = 6;
const CENTRE = { x: SKETCH_SIDE / 2, y: SKETCH_SIDE / 2 };
/** @type {Record<string, [number, number] | undefined>} */
const KEY_MOVES = {
  arrowup: [0, -1],
  arrowright: [1, 0],
  arrowdown: [0, 1],
  arrowleft: [-1, 0],
  q: [-1, -1],
  e: [1, -1],
  z: [-1, 1],
  c: [1, 1],
};

/**
 * @param {object} options
 * @param {() => void} options.onBlank The pad was opened or cleared.
 * @param {(sketch: Uint8Array) => void} options.onInk
 * @param {() => void} options.onLift A stroke has ended.
 */
export function createPad({ onBlank, onInk, onLift }) {
  const pad = find("#pad", HTMLElement);
  const path = find("path", SVGPathElement, pad);
  const nib = find("circle", SVGCircleElement, pad);
  const clear = find("#clear", HTMLButtonElement);
  const isOpen = () => pad.classList.contains("open");
  let sketch = blankSketch();
  let outline = "";
  let pen = CENTRE;
  /** @type {number | null} */
  let drawingPointer = null;
  /** @type {PointerEvent | null} A press on the picture, which a drag turns into a stroke. */
  let press = null;

  /** @param {boolean} open */
  function reset(open) {
    pad.classList.toggle("open", open);
    pad.inert = false;
    clear.hidden = !open;
    sketch = blankSketch();
    outline = "";
    drawingPointer = null;
    path.removeAttribute("d");
    moveTo(CENTRE);
    if (open) onBlank();
  }

  /** @param {Point} point */
  function moveTo(point) {
    pen = point;
    nib.setAttribute("transform", `translate(${pen.x} ${pen.y})`);
  }

  /** @param {Point[]} points */
  function drawThrough(points) {
    outline += `M${pen.x} ${pen.y}`;
    for (const point of points) {
      inkLine(sketch, pen, point);
      outline += `L${point.x} ${point.y}`;
      moveTo(point);
    }
    path.setAttribute("d", outline);
    onInk(sketch);
  }

  /** @param {PointerEvent[]} events */
  function pointsOf(events) {
    const { left, top, width } = pad.getBoundingClientRect();
    const scale = SKETCH_SIDE / width;
    return events.map((at) => ({ x: (at.clientX - left) * scale, y: (at.clientY - top) * scale }));
  }

  /** @param {PointerEvent} event */
  function startStroke(event) {
    drawingPointer = event.pointerId;
    pad.setPointerCapture(event.pointerId);
    moveTo(pointsOf([event])[0]);
    drawThrough([pen]);
  }

  pad.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || drawingPointer !== null) return;
    if (isOpen()) startStroke(event);
    // Until the pad is open, a finger or a pen scrolls the page.
    else if (event.pointerType === "mouse") press = event;
  });
  pad.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) press = null;
    if (press && Math.hypot(event.x - press.x, event.y - press.y) >= LEAST_DRAG) {
      reset(true);
      startStroke(press);
      press = null;
    }
    if (event.pointerId !== drawingPointer) return;
    drawThrough(pointsOf([...(event.getCoalescedEvents?.() ?? []), event]));
  });
  for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
    pad.addEventListener(end, (event) => {
      press = null;
      if (event.pointerId !== drawingPointer) return;
      drawingPointer = null;
      onLift();
    });
  }
  pad.addEventListener("click", () => {
    if (!isOpen()) reset(true);
  });

  pad.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = KEY_MOVES[event.key.toLowerCase()];
    const clears = ["Backspace", "Delete"].includes(event.key);
    if (!move && !clears) return;
    event.preventDefault();
    if (clears || !isOpen()) reset(true);
    if (!move) return;
    const next = { x: pen.x + move[0] * KEY_STEP, y: pen.y + move[1] * KEY_STEP };
    if (Math.min(next.x, next.y) <= 0 || Math.max(next.x, next.y) >= SKETCH_SIDE) return;
    if (event.shiftKey) return moveTo(next);
    drawThrough([next]);
    onLift();
  });

  for (const button of [find("#draw", HTMLButtonElement), clear]) {
    button.addEventListener("click", () => {
      reset(true);
      pad.focus();
    });
  }

  moveTo(CENTRE);
  return {
    open: () => reset(true),
    /** Over the visitor's own picture only Draw opens the pad, so that no slip discards it. */
    close({ overUpload = false } = {}) {
      reset(false);
      pad.inert = overUpload;
    },
  };
}

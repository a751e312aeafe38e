/** The contact sheet: one page of crops around the targets, with the clicks laid over them. */

import { html } from "../dom.js";
import { drawOverlay } from "../screen/overlay.js";
import { outcomeLabel, outcomeOf, pinsOf } from "./outcomes.js";
import { caseName, chosenSeries, writeState } from "./state.js";
import { stepLines } from "./step.js";

/** @import { Pin } from "../screen/overlay.js" */
/** @import { Point, Size } from "../screen/view.js" */
/** @import { Details } from "./details.js" */
/** @import { Index, State } from "./state.js" */

const EDGE_INSET = 0.06;

/** @type {(index: Index, state: State, position: number, details: Details) => HTMLElement} */
export function sheetTile(index, state, position, details) {
  const series = chosenSeries(index, state);
  const step = details.answers[series]?.step;
  // A step's arrows and points may lie anywhere, so it is shown whole, as is a case with no target.
  const crop = step ? null : details.crop;
  const address = crop ? crop.address : details.image;
  const [left, top, right, bottom] = crop?.region ?? [0, 0, ...details.size];
  /** @type {Size} */
  const size = [right - left, bottom - top];
  /** @type {(point: Point) => Point} */
  const inCrop = ([x, y]) => [x - left, y - top];
  const target = details.target?.map((corners) => corners.map(inCrop)) ?? null;
  const pins = pinsOf(index, position, details, series).map((pin) =>
    heldInside({ ...pin, point: inCrop(pin.point) }, size),
  );
  const lacking = details.targetUnknown ? "Target not logged" : "No target";

  const stage = html("span", { class: step ? "tile-stage whole-step" : "tile-stage" });
  stage.style.setProperty("--aspect", `${size[0] / size[1]}`);
  if (address) stage.append(html("img", { loading: "lazy", alt: "", src: address }));
  if (!step && !crop) {
    stage.append(html("span", { class: "note" }, details.image ? lacking : "No screenshot"));
  }
  stage.append(drawOverlay(size, { target, pins, actions: step?.marks }));

  const href = writeState(index, { ...state, case: index.ids[position], view: "" });
  const outcome = outcomeLabel(outcomeOf(index, series, position));
  const caption = html("span", { class: "tile-caption" }, outcome, " ", caseName(index, position));
  const shape = step && size[0] < size[1] ? "frame upright" : "frame";
  const link = html("a", { href }, html("span", { class: shape }, stage), caption);
  return html(
    "li",
    {},
    link,
    ...(step ? [html("dl", { class: "step-lines" }, ...stepLines(step))] : []),
  );
}

/**
 * A click outside the crop becomes an arrow at its edge, and never passes for a position.
 * @type {(pin: Pin, size: Size) => Pin}
 */
function heldInside(pin, [width, height]) {
  const [across, down] = [pin.point[0] - width / 2, pin.point[1] - height / 2];
  const reach = Math.max(Math.abs(across) / (width / 2), Math.abs(down) / (height / 2));
  if (reach <= 1) return pin;
  const shrink = (1 - 2 * EDGE_INSET) / reach;
  /** @type {Point} */
  const point = [width / 2 + across * shrink, height / 2 + down * shrink];
  const shape = pin.shape === "declined" ? "declined-away" : "away";
  return { ...pin, point, shape, turn: (Math.atan2(down, across) * 180) / Math.PI };
}

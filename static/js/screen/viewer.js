/** A frame that shows a screenshot and its marks, whole or in part. */

import { canvasContext, html } from "../dom.js";
import { drawOverlay } from "./overlay.js";
import { Framing } from "./view.js";

/** @import { Marks } from "./overlay.js" */
/** @import { Box, Size, View } from "./view.js" */
/**
 * @typedef {object} Picture
 * @property {string | null} address Null for a blank frame, or with a bitmap.
 * @property {ImageBitmap} [bitmap] Shown on a canvas: a browser would cache every upload that it
 *   decoded as an image, up to hundreds of megabytes.
 * @property {Size} size
 * @property {string} description
 * @property {{ address: string, region: Box } | null} [inset] A sharper picture of one part.
 */

/** Fires `change` when the view moves, and `error` when the picture cannot be loaded. */
export class Viewer extends EventTarget {
  #stage = html("div", { class: "stage" });
  /** @type {Picture} */
  #picture = { address: null, size: [1, 1], description: "" };
  /** @type {View} */
  #view = { zoom: 1, centre: [0, 0] };
  /** @type {Box | null} Kept in view across resizes, until the visitor moves the view. */
  #focus = null;

  /** @param {HTMLElement} frame */
  constructor(frame) {
    super();
    this.frame = frame;
    frame.append(this.#stage);
    new ResizeObserver(() => this.#place()).observe(frame);
  }

  get zoom() {
    return this.#view.zoom;
  }

  /** @param {Picture} picture */
  show(picture) {
    this.#picture = picture;
    this.frame.style.setProperty("--aspect", picture.size.join("/"));
    for (const canvas of this.#stage.querySelectorAll("canvas")) canvas.width = 0; // Frees it now.
    // A new element, so that the last screenshot never lingers under the new marks.
    this.#stage.replaceChildren();
    if (picture.address) {
      const image = html("img", {
        src: picture.address,
        alt: picture.description,
        draggable: "false",
      });
      image.onerror = () => {
        if (image.isConnected) this.dispatchEvent(new Event("error"));
        image.remove();
      };
      this.#stage.append(image);
    }
    if (picture.bitmap) {
      const label = { role: "img", "aria-label": picture.description };
      const canvas = html("canvas", picture.description ? label : {});
      canvasContext(canvas, ...picture.size).drawImage(picture.bitmap, 0, 0);
      this.#stage.append(canvas);
    }
    if (picture.inset) this.#stage.append(insetImage(picture.inset, picture.size));
    this.fit();
  }

  /** @param {Marks} marks */
  mark(marks) {
    this.#stage.querySelector(".overlay")?.remove();
    this.#stage.append(drawOverlay(this.#picture.size, marks));
  }

  fit() {
    this.move((_, view) => ({ ...view, zoom: 1 }));
  }

  /** @param {Box} box */
  focusOn(box) {
    this.#focus = box;
    this.#place();
  }

  /** @param {(framing: Framing, view: View) => View} change */
  move(change) {
    this.#focus = null;
    this.#view = change(this.#framing(), this.#view);
    this.#place();
  }

  #framing() {
    const { clientWidth, clientHeight } = this.frame;
    return new Framing(this.#picture.size, [clientWidth || 1, clientHeight || 1]);
  }

  #place() {
    const framing = this.#framing();
    this.#view = this.#focus ? framing.around(this.#focus) : framing.limit(this.#view);
    const [left, top] = framing.toFrame(this.#view, [0, 0]);
    const [right, bottom] = framing.toFrame(this.#view, framing.picture);
    // Whole pixels: browsers snap a picture's edges to them, and the overlay must follow.
    const edges = { left, top, width: right - left, height: bottom - top };
    for (const [name, length] of Object.entries(edges)) {
      this.#stage.style.setProperty(name, `${Math.round(length)}px`);
    }
    this.frame.classList.toggle("zoomed", this.zoom > 1);
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {(inset: { address: string, region: Box }, size: Size) => HTMLElement} */
function insetImage({ address, region: [left, top, right, bottom] }, [width, height]) {
  const image = html("img", { src: address, alt: "", draggable: "false" });
  const shares = {
    left: left / width,
    top: top / height,
    width: (right - left) / width,
    height: (bottom - top) / height,
  };
  for (const [name, share] of Object.entries(shares))
    image.style.setProperty(name, `${100 * share}%`);
  return image;
}

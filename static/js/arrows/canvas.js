/** Pixels onto canvases. */

import { canvasContext } from "../dom.js";
import { blankPicture } from "./reader/resample.js";

/**
 * @param {Uint8Array} levels A square of grey levels.
 */
export function greyPicture(levels) {
  const side = Math.sqrt(levels.length);
  const picture = blankPicture(side, side);
  const { data } = picture;
  for (let pixel = 0, at = 0; pixel < levels.length; pixel++, at += 4) {
    data[at] = data[at + 1] = data[at + 2] = levels[pixel];
    data[at + 3] = 255;
  }
  return picture;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./reader/resample.js").Picture} opaque
 */
export function paint(canvas, { data, width, height }) {
  canvasContext(canvas, width, height).putImageData(new ImageData(data, width, height), 0, 0);
}

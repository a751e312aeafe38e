/** Pixels to and from canvases. */

import { SIDE } from "./cards.js";

/** Far more than a 32×32 average needs, and far less than a phone's canvas allows. */
const LONGEST_SIDE = 1024;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Uint8Array} card
 */
export function paintCard(canvas, card) {
  const image = new ImageData(SIDE, SIDE);
  card.forEach((grey, pixel) => {
    image.data.set([grey, grey, grey, 255], pixel * 4);
  });
  sized(canvas, SIDE, SIDE).putImageData(image, 0, 0);
}

/**
 * Paint a picture, reduced if it is large, and return what was painted.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} picture
 */
export function paintPicture(canvas, picture) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const width = Math.max(1, Math.round(picture.width * scale));
  const height = Math.max(1, Math.round(picture.height * scale));
  const context = sized(canvas, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function sized(canvas, width, height) {
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("This browser gave no canvas to draw on.");
  return context;
}

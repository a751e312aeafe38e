/** A sample or an upload, as something to show and as pixels for the model. */

import { decodePicture } from "../upload/decode.js";
import { CANVAS_NOISE, readTiles } from "../upload/tiles.js";
import { Unreadable } from "../upload/unreadable.js";
import { download } from "./downloads.js";
import { releaseReceived } from "./release.js";

/** @import { Size } from "../screen/view.js" */
/** @import { Picture } from "./small/pictures.js" */
/**
 * @typedef {object} Screenshot
 * @property {string | null} address A sample's.
 * @property {ImageBitmap} [bitmap] An upload's, to be shown at once: it is closed afterwards.
 * @property {Size} size
 * @property {string} description
 * @property {(signal: AbortSignal) => Promise<Picture>} pixels
 */

/** A 5K display has 15. The page holds several copies of the pixels, beside the models. */
export const MOST_MEGAPIXELS = 16;

/** @type {(sample: Omit<Screenshot, "pixels"> & { address: string }) => Screenshot} */
export function sampleScreenshot({ address, size, description }) {
  /** @param {AbortSignal} signal */
  async function pixels(signal) {
    const picture = await decodePicture(await download(address, signal));
    return onWhite(picture, signal).finally(() => picture.close());
  }
  return { address, size, description, pixels };
}

/** @type {(picture: ImageBitmap, name: string, signal: AbortSignal) => Promise<Screenshot>} */
export async function uploadedScreenshot(picture, name, signal) {
  const { width, height } = picture;
  const pixels = await onWhite(picture, signal);
  if (isOneColour(pixels)) {
    throw new Unreadable(
      (await hasCutOut(picture, signal))
        ? "is white on transparent, and the pointer sees transparent as white. Save it on a dark ground."
        : "is blank: it has only one colour.",
    );
  }
  signal.throwIfAborted();
  return {
    address: null,
    bitmap: picture,
    size: [width, height],
    description: `Your screenshot: ${name}`,
    pixels: async () => pixels,
  };
}

/** @type {(picture: ImageBitmap, signal: AbortSignal) => Promise<Picture>} */
async function onWhite(picture, signal) {
  const { width, height } = picture;
  const data = new Uint8Array(width * height * 3);
  for await (const { left, top, pixels } of readTiles(picture, signal)) {
    const { data: tile, width: across, height: down } = pixels;
    for (let y = 0, from = 0; y < down; y++) {
      for (let x = 0, to = ((top + y) * width + left) * 3; x < across; x++, from += 4, to += 3) {
        const white = 255 - tile[from + 3];
        data[to] = tile[from] + white;
        data[to + 1] = tile[from + 1] + white;
        data[to + 2] = tile[from + 2] + white;
      }
    }
    releaseReceived(tile);
  }
  return { data, width, height };
}

/** @param {Picture} picture */
function isOneColour({ data }) {
  return [0, 1, 2].every((channel) => {
    const varies = variation();
    for (let at = channel; at < data.length; at += 3) if (varies(data[at])) return false;
    return true;
  });
}

/** @type {(picture: ImageBitmap, signal: AbortSignal) => Promise<boolean>} */
async function hasCutOut(picture, signal) {
  const varies = variation();
  for await (const { pixels } of readTiles(picture, signal)) {
    const { data } = pixels;
    for (let at = 3; at < data.length; at += 4) if (varies(data[at])) return true;
  }
  return false;
}

/** Tells whether the levels that it has been given differ by more than noise. */
function variation() {
  let [least, most] = [255, 0];
  return (/** @type {number} */ level) => {
    least = Math.min(least, level);
    most = Math.max(most, level);
    return most - least > 2 * CANVAS_NOISE;
  };
}

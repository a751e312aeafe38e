/** A sample or an upload, as something to show and as pixels for the model. */

import { decodePicture, Unreadable } from "../upload/decode.js";
import { readTiles } from "../upload/tiles.js";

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
const MOST_MEGAPIXELS = 16;

/** @type {(sample: Omit<Screenshot, "pixels"> & { address: string }) => Screenshot} */
export function sampleScreenshot({ address, size, description }) {
  /** @param {AbortSignal} signal */
  async function pixels(signal) {
    const picture = await fetch(address, { signal })
      .then(async (response) => decodePicture(await response.blob()))
      .catch(() => {
        throw new Error("The download of the sample failed. Check your connection.");
      });
    return onWhite(picture, signal).finally(() => picture.close());
  }
  return { address, size, description, pixels };
}

/** @type {(picture: ImageBitmap, name: string, signal: AbortSignal) => Promise<Screenshot>} */
export async function uploadedScreenshot(picture, name, signal) {
  const { width, height } = picture;
  if (width * height > MOST_MEGAPIXELS * 1e6) {
    throw new Unreadable(
      `is too large: it has ${width}×${height} pixels, and the pointer takes` +
        ` ${MOST_MEGAPIXELS} megapixels. Crop it, or save a smaller copy.`,
    );
  }
  const pixels = await onWhite(picture, signal);
  if (isOneColour(pixels)) throw new Unreadable("is blank: it has only one colour.");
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
  }
  return { data, width, height };
}

/** @param {Picture} picture */
function isOneColour({ data }) {
  for (let at = 3; at < data.length; at++) if (data[at] !== data[at - 3]) return false;
  return true;
}

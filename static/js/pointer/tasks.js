/** What a worker can be asked to do. It is handed every file, and makes no request. */

import { releaseReceived } from "./release.js";
import { answer } from "./small/backbone.js";
import { gatherElements, screenInputs } from "./small/elements.js";
import { loadGraph, metadataOf } from "./small/graph.js";
import { resized } from "./small/pictures.js";
import { CROP_SIDE, findShapes, iconCrop } from "./small/shapes.js";
import { detectorTiles, detectText, findLines, readLine } from "./small/text.js";
import { createTokenizer } from "./small/tokenizer.js";
import { sentenceVector } from "./small/words.js";

/** @import { Box, Size } from "../screen/view.js" */
/** @import { Screen } from "./small/backbone.js" */
/** @import { Graph, Runtime } from "./small/graph.js" */
/** @import { Picture } from "./small/pictures.js" */
/** @import { Shapes } from "./small/shapes.js" */
/** @import { Line } from "./small/text.js" */

/** @type {Record<string, Graph>} */
const graphs = {};
/** @type {string[]} */
let alphabet;
/** @type {(text: string) => number[]} */
let tokenIds;
/** @type {Screen} */
let screen;

/** @param {string} text */
function embed(text) {
  return sentenceVector(graphs.embedder, tokenIds(text));
}

/** @param {Uint8Array[]} crops */
async function classifyIcons(crops) {
  const data = new Uint8Array(crops.length * CROP_SIDE * CROP_SIDE);
  for (const [index, crop] of crops.entries()) data.set(crop, index * crop.length);
  const dims = [crops.length, CROP_SIDE, CROP_SIDE];
  const [classes] = await graphs.icons({ crops: { data, dims } });
  const width = classes.dims[1];
  return crops.map((_, index) => classes.data.slice(index * width, (index + 1) * width));
}

export const tasks = {
  embed,
  classifyIcons,
  resized,
  detectorTiles,
  findLines,

  /**
   * @param {Record<string, Blob>} files
   * @param {string[]} roles The graphs that this worker runs.
   */
  async load(files, roles) {
    const address = URL.createObjectURL(new Blob([files.runtime], { type: "text/javascript" }));
    /** @type {Runtime} */
    const runtime = await import(address);
    URL.revokeObjectURL(address);
    runtime.env.logLevel = "error";
    runtime.env.wasm.numThreads = 1;
    const wasm = await files.wasm.arrayBuffer();
    runtime.env.wasm.wasmBinary = wasm;
    for (const role of roles) {
      const model = new Uint8Array(await files[role].arrayBuffer());
      graphs[role] = await loadGraph(runtime, model);
      if (role === "recogniser") alphabet = ["", ...metadataOf(model).character.split("\n"), " "];
      if (role === "embedder") tokenIds = createTokenizer(JSON.parse(await files.tokenizer.text()));
      releaseReceived(model);
    }
    releaseReceived(wasm);
  },

  /** @param {Picture} tile */
  detectText(tile) {
    return detectText(graphs.detector, tile);
  },

  /** @param {{ box: Box, crop: Picture }} found */
  readLine({ box, crop }) {
    return readLine(graphs.recogniser, alphabet, crop, box);
  },

  /**
   * @param {Picture} working
   * @param {Line[]} lines
   */
  findShapes(working, lines) {
    const shapes = findShapes(working, lines);
    return { shapes, crops: shapes.proposals.map((box) => iconCrop(working, box)) };
  },

  /**
   * Keep a screen for all instructions on it, and count what it holds.
   * @param {{ size: Size, lines: Line[], shapes: Shapes, classes: Float32Array[] }} seen
   * @param {Float32Array[]} embeddings
   */
  async keepScreen({ size, lines, shapes, classes }, embeddings) {
    const elements = gatherElements(size, lines, shapes, classes);
    if (elements.boxes.length > 0) {
      // Without a proposal, only a blank crop can tell how many concepts there are.
      const [row] = classes.length > 0 ? classes : await classifyIcons([new Uint8Array()]);
      screen = { elements, inputs: screenInputs(elements, embeddings, row.length - 1) };
    }
    const [texts, icons] = [lines.length, elements.concepts.length];
    const counts = { texts, icons, fields: elements.boxes.length - texts - icons };
    return { counts, surplusIcons: elements.surplusIcons };
  },

  /**
   * @param {string} instruction
   * @param {number} threshold
   */
  answer(instruction, threshold) {
    return answer({ graphs, embed }, screen, instruction, threshold);
  },
};

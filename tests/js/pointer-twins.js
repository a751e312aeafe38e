/** For `test_pointer_twins.py`: runs the named job on the JSON at stdin, and prints its result. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import * as readouts from "../../static/js/pointer/readouts.js";
import * as elements from "../../static/js/pointer/small/elements.js";
import { metadataOf } from "../../static/js/pointer/small/graph.js";
import * as pictures from "../../static/js/pointer/small/pictures.js";
import * as shapes from "../../static/js/pointer/small/shapes.js";
import * as text from "../../static/js/pointer/small/text.js";
import { createTokenizer } from "../../static/js/pointer/small/tokenizer.js";

const hash = (array) => createHash("sha256").update(array).digest("hex");
const bytes = (base64) => new Uint8Array(Buffer.from(base64, "base64"));
const floats = (base64) => new Float32Array(bytes(base64).buffer);
const picture = ({ data, size: [width, height] }) => ({ data: bytes(data), width, height });

const jobs = {
  resize: (cases) => cases.map(([from, size]) => hash(pictures.resized(picture(from), size).data)),

  workingSizes: (sizes) => sizes.map(pictures.workingSize),

  async words({ tokenizer, texts }) {
    const tokenIds = createTokenizer(JSON.parse(readFileSync(tokenizer, "utf8")));
    const embed = async (text) => Float32Array.of(tokenIds(text).length);
    const inputs = await Promise.all(texts.map((each) => elements.instructionInputs(each, embed)));
    return texts.map((each, at) => [
      tokenIds(each),
      ...Object.values(inputs[at]).map(({ data }) => hash(data)),
    ]);
  },

  candidates: (cases) =>
    cases.map(([shares, places, points, grid]) => [
      [...readouts.paint(shares, places, grid)],
      readouts
        .featureCandidates(shares, points)
        .map(({ point, probability }) => [...point, probability]),
    ]),

  /** The graphs give what they gave in Python, and what they are fed is hashed. */
  async encode({ screenshot: source, recogniser, probabilities, readings, classes }) {
    const fed = [];
    const replaying = (data) => async (inputs) => {
      fed.push(hash(inputs.x.data));
      return [{ data }];
    };
    const alphabet = ["", ...metadataOf(readFileSync(recogniser)).character.split("\n"), " "];
    const screenshot = picture(source);
    const size = pictures.workingSize(source.size);
    const working = pictures.resized(screenshot, size);
    const lines = [];
    const tiles = text.detectorTiles(screenshot, size);
    const detected = await Promise.all(
      tiles.map((tile, at) => text.detectText(replaying(floats(probabilities[at])), tile.picture)),
    );
    for (const box of text.findLines(tiles, detected, size).boxes) {
      const best = readings.shift();
      const steps = new Float32Array(best.length * alphabet.length);
      for (const [step, [symbol, probability]] of best.entries()) {
        steps[step * alphabet.length + symbol] = probability;
      }
      const crop = text.lineCrop(screenshot, size, box);
      lines.push(...(await text.readLine(replaying(steps), alphabet, crop, box)));
    }
    const found = shapes.findShapes(working, lines);
    fed.push(hash(Buffer.concat(found.proposals.map((box) => shapes.iconCrop(working, box)))));
    const rows = classes.map(floats);
    const gathered = elements.gatherElements(size, lines, found, rows);
    const inputs = Object.entries(elements.screenInputs(gathered, [], rows[0].length - 1));
    return {
      fed,
      lines,
      texts: gathered.texts,
      places: elements.placesOf(
        elements.centresOf(gathered.boxes.flat()),
        elements.gridOf(gathered),
      ),
      inputs: Object.fromEntries(inputs.map(([name, { data }]) => [name, hash(data)])),
    };
  },
};

console.log(JSON.stringify(await jobs[process.argv[2]](JSON.parse(readFileSync(0, "utf8")))));

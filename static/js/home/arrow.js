/** The arrow page's pad and reader, in small. The weights load when there is something to read. */

import { greyPicture, paint } from "../arrows/canvas.js";
import { createPad } from "../arrows/pad.js";
import { createReader } from "../arrows/reader/network.js";
import { normalise } from "../arrows/reader/normalise.js";
import { flatten } from "../arrows/reader/paper.js";
import { workingPicture } from "../arrows/working-picture.js";
import { loadData } from "../data.js";
import { find } from "../dom.js";
import { watchUploads } from "../upload.js";

/** @typedef {import("../arrows/reader/resample.js").Picture} Picture */

/** So that the strokes of one drawing give one announcement. */
const QUIET_MILLISECONDS = 700;

/** @param {string} weightsAddress */
export function startArrow(weightsAddress) {
  const stage = find("#stage", HTMLElement);
  const canvas = find("#picture", HTMLCanvasElement);
  const chooser = find("#chooser", HTMLInputElement);
  const reading = find("#reading", HTMLOutputElement);
  const verdict = find("#verdict", HTMLElement);
  const failure = find("#failure", HTMLElement);
  const announcement = find("#announcement", HTMLElement);
  const invitation = verdict.textContent ?? "";
  /** @type {Promise<import("../arrows/reader/network.js").Reader> | null} */
  let loading = null;
  /** @type {Picture | null} What is on the stage. */
  let latest = null;
  let announcing = 0;

  /**
   * @param {string} note
   * @param {string} [answer]
   */
  function say(note, answer = "") {
    reading.textContent = reading.dataset.label = answer;
    verdict.textContent = note;
    failure.textContent = announcement.textContent = "";
    clearTimeout(announcing);
    if (!answer) return;
    announcing = setTimeout(() => {
      announcement.textContent = `The reader says ${answer}.`;
    }, QUIET_MILLISECONDS);
  }

  /** @param {Picture} picture */
  async function read(picture) {
    latest = picture;
    if (!reading.textContent) say("Loading the reader…");
    loading ??= loadData(weightsAddress).then(createReader);
    const reader = await loading.catch(() => null);
    if (!reader) loading = null;
    if (picture !== latest) return;
    if (!reader) {
      say(invitation);
      failure.textContent = "The reader could not be loaded. Check your connection, and try again.";
      return;
    }
    const { answer } = reader(normalise(picture));
    say(answer === "NONE" ? "No up, right, down or left arrow." : "Read on your device.", answer);
  }

  const uploads = watchUploads({
    chooser,
    dropHint: stage,
    onStart() {
      failure.textContent = "";
    },
    async onPicture(upload, name, signal) {
      const picture = await workingPicture(upload, signal);
      pad.close({ overUpload: true });
      paint(canvas, flatten(picture));
      canvas.hidden = false;
      canvas.ariaLabel = `Your picture: ${name}`;
      stage.scrollIntoView({ block: "nearest" });
      say("");
      await read(picture);
    },
    onFailure(message) {
      failure.textContent = message;
      failure.scrollIntoView({ block: "nearest" });
    },
  });
  find("#choose", HTMLButtonElement).addEventListener("click", () => chooser.click());

  const pad = createPad({
    onBlank() {
      uploads.abandon();
      latest = null;
      canvas.hidden = true;
      say(invitation);
    },
    onInk(sketch) {
      uploads.abandon();
      read(greyPicture(sketch));
    },
    onLift() {},
  });
  pad.open();
}

/** The pointer as the page asks it: loaded once, and with each screenshot encoded once. */

import { areKept, obtainFiles } from "./downloads.js";
import { LastingError } from "./lasting.js";
import { patchesAbove } from "./readouts.js";
import { release } from "./release.js";
import { answerer, encode, startWorkers } from "./team.js";

/** @import { Candidate } from "../screen/candidates.js" */
/** @import { Point, Size } from "../screen/view.js" */
/** @import { PublishedFile } from "./downloads.js" */
/** @import { Pool } from "./pool.js" */
/** @import { Screenshot } from "./screenshots.js" */
/** @import { Picture } from "./small/pictures.js" */
/** @import { Progress, Reading } from "./team.js" */
/**
 * @typedef {object} Model
 * @property {Record<string, PublishedFile>} files
 * @property {number} acceptAt
 * @property {number} declineBelow
 * @property {number} faintestDrawn Of the peak attention.
 */
/**
 * @typedef {object} Answer In the screenshot's pixels.
 * @property {string} instruction
 * @property {Point} point
 * @property {boolean} declined
 * @property {number} confidence
 * @property {Size} grid
 * @property {[number, number][]} attention
 * @property {Candidate[]} candidates
 */

export class LivePointer {
  /** @type {Promise<Pool> | null} */
  #loading = null;
  #stopLoading = new AbortController();
  /** @type {{ screenshot: Screenshot, reading: Promise<Reading>, stop: AbortController } | null} */
  #encoding = null;
  /** @type {Screenshot | null} To be read as soon as the model is there. */
  #next = null;
  /** @type {Picture | null} The last that was read. The page never returns to an earlier one. */
  #pixels = null;

  /**
   * @param {Model} model
   * @param {Progress} report
   * @param {(loading: Promise<unknown>) => void} onLoading It can outlast its question.
   */
  constructor(model, report, onLoading) {
    this.model = model;
    this.report = report;
    this.onLoading = onLoading;
  }

  /**
   * @param {Screenshot} screenshot
   * @param {string} instruction
   * @param {AbortSignal} signal Ends this question only. The next one takes over its work.
   * @returns {Promise<{ answer: Answer, reading: Reading }>}
   */
  async ask(screenshot, instruction, signal) {
    const pool = await this.#pool();
    signal.throwIfAborted();
    try {
      const reading = await this.#encode(pool, screenshot);
      if (Object.values(reading.counts).every((count) => count === 0)) {
        throw new LastingError("The pointer found no text, icon or field in this picture.");
      }
      const options = { signal, worker: answerer(pool) };
      const raw = await pool.run("answer", [instruction, this.model.acceptAt], options);
      return { answer: this.#inPixels(raw, instruction, screenshot.size), reading };
    } catch (error) {
      if (pool.failure) this.#loading = null;
      if (pool.failure || !signal.aborted) this.forgetScreenshot();
      throw error;
    }
  }

  /**
   * Read while the visitor types, if that needs no download that they have not asked for.
   * @param {Screenshot} screenshot
   */
  async readAhead(screenshot) {
    this.#next = screenshot;
    if (!this.#loading && !(await areKept(this.model.files))) return;
    if (this.#next !== screenshot) return;
    const pool = await this.#pool().catch(() => null);
    if (!pool || this.#next !== screenshot) return;
    // The question meets a failure in its turn, and reports it.
    this.#encode(pool, screenshot).catch(() => {});
  }

  /** Stop downloading and reading. Files that have arrived are kept. */
  cancel() {
    this.#stopLoading.abort();
    this.forgetScreenshot();
  }

  forgetScreenshot() {
    this.#encoding?.stop.abort();
    this.#encoding = null;
    this.#next = null;
  }

  #pool() {
    if (this.#loading) return this.#loading;
    const loading = this.#load();
    this.#loading = loading;
    this.onLoading(loading);
    loading.catch(() => {
      if (this.#loading === loading) this.#loading = null;
    });
    return loading;
  }

  async #load() {
    this.#stopLoading = new AbortController();
    const { signal } = this.#stopLoading;
    const startOver = () => {
      this.#loading = null;
    };
    signal.addEventListener("abort", startOver);
    this.report("Loading the model");
    const files = await obtainFiles(this.model.files, signal, (bytes, total) => {
      if (!signal.aborted) this.report("Downloading the model", bytes / total);
    });
    signal.throwIfAborted();
    // Workers that have begun to start are worth keeping.
    signal.removeEventListener("abort", startOver);
    this.report("Starting the model");
    return startWorkers(files);
  }

  /** @type {(pool: Pool, screenshot: Screenshot) => Promise<Reading>} */
  #encode(pool, screenshot) {
    if (this.#encoding?.screenshot !== screenshot) {
      this.forgetScreenshot();
      const stop = new AbortController();
      /** @type {Progress} */
      const report = (doing, share) => stop.signal.aborted || this.report(doing, share);
      const reading = screenshot.pixels(stop.signal).then((pixels) => {
        stop.signal.throwIfAborted();
        if (pixels !== this.#pixels) release(this.#pixels);
        this.#pixels = pixels;
        return encode(pool, pixels, stop.signal, report);
      });
      this.#encoding = { screenshot, reading, stop };
    }
    return this.#encoding.reading;
  }

  /**
   * @param {Awaited<ReturnType<typeof import("./small/backbone.js").answer>>} raw
   * @param {string} instruction
   * @param {Size} size
   * @returns {Answer}
   */
  #inPixels({ grid, attention, candidates, chosen, scores }, instruction, [width, height]) {
    /** @type {Candidate[]} */
    const judged = candidates.map(({ point: [x, y], probability }, index) => ({
      point: [x * width, y * height],
      probability,
      verifier_score: scores[index] ?? null,
    }));
    const drawn = patchesAbove(attention, this.model.faintestDrawn);
    return {
      instruction,
      point: judged[chosen].point,
      declined: scores[chosen] < this.model.declineBelow,
      confidence: scores[chosen],
      grid,
      attention: drawn.map((patch) => [patch, attention[patch]]),
      candidates: judged,
    };
  }
}

/** Which worker runs which model, and how a screenshot's work is spread over them. */

import { Pool } from "./pool.js";
import { workingSize } from "./small/pictures.js";
import { lineCrop } from "./small/text.js";

/** @import { Picture } from "./small/pictures.js" */
/** @typedef {(doing: string, share?: number) => void} Progress */
/** @typedef {{ texts: number, icons: number, fields: number }} Counts */
/** @typedef {{ counts: Counts, skipped: { lines: number, shapes: number } }} Reading */

const MOST_WORKERS = 4;
const GIGABYTES_PER_WORKER = 2;
const ICONS_PER_JOB = 32;
/** A 1080p screen has two tiles, and each worker that takes one needs much more memory. */
const MOST_FINDERS = 2;
/** Each step of the bar draws the page again, on a core that a worker could use. */
const BAR_STEPS = 6;
const SHARED_ROLES = ["recogniser", "icons"];
const ANSWERING_ROLES = ["embedder", "features", "matcher", "head", "verifier"];

/** @param {Record<string, Blob>} files */
export async function startWorkers(files) {
  // Not every browser tells its memory.
  const { deviceMemory = 4 } = /** @type {{ deviceMemory?: number }} */ (navigator);
  const affordable = Math.ceil(deviceMemory / GIGABYTES_PER_WORKER);
  const size = Math.min(navigator.hardwareConcurrency || 1, affordable, MOST_WORKERS);
  const pool = new Pool(files.worker, size);
  const loading = Array.from({ length: size }, (_, worker) => {
    const roles = [...SHARED_ROLES];
    if (worker < MOST_FINDERS) roles.push("detector");
    if (worker === answerer(pool)) roles.push(...ANSWERING_ROLES);
    return pool.run("load", [files, roles], { worker });
  });
  await Promise.all(loading);
  return pool;
}

/**
 * The worker that keeps the screen, and answers instructions on it.
 * @param {Pool} pool
 */
export function answerer(pool) {
  return pool.size - 1;
}

/**
 * The costly part, done once for all instructions on a screenshot.
 * @param {Pool} pool
 * @param {Picture} screenshot
 * @param {AbortSignal} signal
 * @param {Progress} report
 * @returns {Promise<Reading>}
 */
export async function encode(pool, screenshot, signal, report) {
  const [anywhere, atAnswerer] = [{ signal }, { signal, worker: answerer(pool) }];
  report("Finding the text", 0);
  const size = workingSize([screenshot.width, screenshot.height]);
  const copy = () => ({ ...screenshot, data: screenshot.data.slice() });
  const [tiles, working] = await Promise.all([
    pool.run("detectorTiles", [copy(), size], anywhere),
    pool.run("resized", [copy(), size], anywhere),
  ]);
  const finders = Math.min(MOST_FINDERS, pool.size);
  const detecting = tiles.map(({ picture }, index) =>
    pool.run("detectText", [picture], { signal, worker: index % finders }),
  );
  const detected = await allCounted(detecting, "Finding the text", report);
  const places = tiles.map(({ picture: _, ...place }) => place);
  const { boxes, unread } = await pool.run("findLines", [places, detected, size], anywhere);
  const found = boxes.map((box) => ({ box, crop: lineCrop(screenshot, size, box) }));

  // The widest first, so that no worker is left alone with a long line at the end.
  const queue = found.toSorted((one, other) => other.crop.width - one.crop.width);
  const reading = queue.map((line) => pool.run("readLine", [line], anywhere));
  const read = await allCounted(reading, "Reading the text", report);
  const lines = found.flatMap((line) => read[queue.indexOf(line)]);

  async function lookAtShapes() {
    const { shapes, crops } = await pool.run("findShapes", [working, lines], anywhere);
    const sorting = [];
    for (let start = 0; start < crops.length; start += ICONS_PER_JOB) {
      const batch = crops.slice(start, start + ICONS_PER_JOB);
      sorting.push(pool.run("classifyIcons", [batch], anywhere));
    }
    const classes = await allCounted(sorting, "Looking at the icons", report);
    return { shapes, classes: classes.flat() };
  }

  const texts = [...new Set(lines.map(({ text }) => text))];
  const [{ shapes, classes }, vectors] = await Promise.all([
    lookAtShapes(),
    Promise.all(texts.map((text) => pool.run("embed", [text], atAnswerer))),
  ]);
  const embeddings = lines.map(({ text }) => vectors[texts.indexOf(text)]);
  const seen = { size, lines, shapes, classes };
  const { counts, surplusIcons } = await pool.run("keepScreen", [seen, embeddings], atAnswerer);
  return { counts, skipped: { lines: unread, shapes: shapes.unseen + surplusIcons } };
}

/** @type {<T>(jobs: Promise<T>[], doing: string, report: Progress) => Promise<T[]>} */
function allCounted(jobs, doing, report) {
  const jobsPerStep = Math.ceil(jobs.length / BAR_STEPS);
  let done = 0;
  function count() {
    if (++done % jobsPerStep === 0) report(doing, done / jobs.length);
  }
  return Promise.all(jobs.map((job) => job.finally(count)));
}

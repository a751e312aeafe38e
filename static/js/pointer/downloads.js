/** The runtime and the models: fetched from this site, checked, and kept for the next visit. */

import { LastingError } from "./lasting.js";
import { releaseReceived } from "./release.js";

/**
 * @typedef {object} PublishedFile
 * @property {string} address Of a gzip file, as few hosts compress models themselves.
 * @property {number} size Packed.
 * @property {string} integrity Of the unpacked content.
 */

const STALLED_SECONDS = 30;
const GZIP_MARK = [0x1f, 0x8b];
const NOT_SERVED = [401, 403, 404, 410];

/**
 * Every visitor asks for the same files in the same order.
 * @param {Record<string, PublishedFile>} files
 * @param {AbortSignal} signal
 * @param {(bytes: number, total: number) => void} onProgress
 * @returns {Promise<Record<string, Blob>>}
 */
export async function obtainFiles(files, signal, onProgress) {
  const wanted = Object.values(files);
  const store = await openStore(wanted).catch(() => undefined);
  const total = wanted.reduce((sum, { size }) => sum + size, 0);
  /** @type {Record<string, Blob>} */
  const contents = {};
  let done = 0;
  for (const [role, file] of Object.entries(files)) {
    signal.throwIfAborted();
    let content = store && (await keptCopy(store, file));
    if (!content) {
      content = await unpacked(
        await download(file.address, signal, (bytes) => onProgress(done + bytes, total)),
      );
      if (!(await isIntact(content, file))) {
        throw new Error(
          `${file.address} arrived damaged: its SHA-256 is wrong, so it was not used.`,
        );
      }
      // A full disk only means another download next time.
      await store?.put(file.address, new Response(content)).catch(() => {});
    }
    contents[role] = content;
    done += file.size;
  }
  return contents;
}

/**
 * Whether all the files are here, whole, from an earlier visit.
 * @param {Record<string, PublishedFile>} files
 */
export async function areKept(files) {
  const wanted = Object.values(files);
  const store = await openStore(wanted).catch(() => undefined);
  for (const file of wanted) if (!(store && (await keptCopy(store, file)))) return false;
  return true;
}

/**
 * Some hosts have the browser unpack a gzip file on its way. One that is broken fails its hash.
 * @param {Blob} content
 */
async function unpacked(content) {
  const start = new Uint8Array(await content.slice(0, GZIP_MARK.length).arrayBuffer());
  if (!GZIP_MARK.every((byte, at) => start[at] === byte)) return content;
  const stream = content.stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).blob().catch(() => content);
}

/**
 * This site's cache, without the files of earlier builds. Fails where there is no Cache API.
 * @param {PublishedFile[]} files
 */
async function openStore(files) {
  const store = await caches.open(`pointer:${new URL(".", location.href).pathname}`);
  const wanted = files.map(({ address }) => new URL(address, location.href).href);
  for (const { url } of await store.keys()) if (!wanted.includes(url)) await store.delete(url);
  return store;
}

/** @type {(store: Cache, file: PublishedFile) => Promise<Blob | undefined>} */
async function keptCopy(store, file) {
  try {
    const content = await (await store.match(file.address))?.blob();
    if (content && (await isIntact(content, file))) return content;
    await store.delete(file.address);
  } catch {
    // What cannot be read is fetched again.
  }
}

/**
 * @param {string} address
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} [onBytes]
 */
export async function download(address, signal, onBytes) {
  signal.throwIfAborted();
  const stop = new AbortController();
  signal.addEventListener("abort", () => stop.abort());
  let [received, watchdog] = [0, 0];
  /** @param {number} bytes */
  function advance(bytes) {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stop.abort(), STALLED_SECONDS * 1000);
    received += bytes;
    onBytes?.(received);
  }
  const counter = new TransformStream({
    transform(chunk, stream) {
      advance(chunk.length);
      stream.enqueue(chunk);
    },
  });
  advance(0);
  const failed = `The download of ${address} failed`;
  let response;
  try {
    // Where this page keeps the files itself, the browser need not keep them too.
    response = await fetch(address, { signal: stop.signal, cache: window.caches && "no-store" });
    if (response.ok) return await new Response(response.body?.pipeThrough(counter)).blob();
  } catch (error) {
    signal.throwIfAborted();
    const cause = stop.signal.aborted
      ? `nothing arrived for ${STALLED_SECONDS} seconds`
      : /** @type {Error} */ (error).message;
    throw new Error(`${failed} (${cause}). Check your connection.`);
  } finally {
    clearTimeout(watchdog);
  }
  const refused = `${failed}: the server answered ${response.status}.`;
  if (!NOT_SERVED.includes(response.status)) throw new Error(`${refused} Try again later.`);
  throw new LastingError(
    `${refused} This site does not give out that file. Reload the page, in case the site has changed.`,
  );
}

/** @type {(content: Blob, file: PublishedFile) => Promise<boolean>} */
async function isIntact(content, { integrity }) {
  if (!crypto.subtle) {
    // Plain HTTP has none, but `fetch` can check a hash.
    const address = URL.createObjectURL(content);
    const checked = await fetch(address, { integrity }).catch(() => null);
    URL.revokeObjectURL(address);
    return checked !== null;
  }
  const bytes = await content.arrayBuffer();
  const digest = await crypto.subtle.digest("SHA-256", bytes);
  releaseReceived(bytes);
  return `sha256-${btoa(String.fromCharCode(...new Uint8Array(digest)))}` === integrity;
}

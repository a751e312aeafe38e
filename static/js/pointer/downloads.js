/** The runtime and the models: fetched from this site, checked, and kept for the next visit. */

/** @typedef {{ address: string, size: number, integrity: string }} PublishedFile */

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
      content = await download(file, signal, (bytes) => onProgress(done + bytes, total));
      // A full disk only means another download next time.
      await store?.put(file.address, new Response(content)).catch(() => {});
    }
    contents[role] = content;
    done += file.size;
  }
  return contents;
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
 * @param {PublishedFile} file
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onBytes
 */
async function download(file, signal, onBytes) {
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      received += chunk.length;
      onBytes(received);
      stream.enqueue(chunk);
    },
  });
  onBytes(0);
  // Plain HTTP has no `crypto.subtle`. There `fetch` checks the hash, but reports no progress.
  /** @type {RequestInit} */
  const checking = crypto.subtle ? { cache: "no-store" } : { integrity: file.integrity };
  let content;
  try {
    const response = await fetch(file.address, { signal, ...checking });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    content = await new Response(response.body?.pipeThrough(counter)).blob();
  } catch (error) {
    const cause = /** @type {Error} */ (error).message;
    throw new Error(`The download of ${file.address} failed (${cause}). Check your connection.`);
  }
  if (crypto.subtle && !(await isIntact(content, file))) {
    throw new Error(`${file.address} arrived damaged: its SHA-256 is wrong, so it was not used.`);
  }
  return content;
}

/** @type {(content: Blob, file: PublishedFile) => Promise<boolean>} */
async function isIntact(content, { integrity }) {
  const digest = await crypto.subtle.digest("SHA-256", await content.arrayBuffer());
  return `sha256-${btoa(String.fromCharCode(...new Uint8Array(digest)))}` === integrity;
}

/** Large arrays moved or freed at once: the collector lets a hundred megabytes of them gather. */

const LEAST_BYTES = 200_000;

/**
 * The buffers of every large array in the values, however deep.
 * @param {...unknown} values
 * @returns {ArrayBuffer[]}
 */
export function largeBuffers(...values) {
  const buffers = values.flatMap((value) => {
    const held = ArrayBuffer.isView(value) ? value.buffer : value;
    if (held instanceof ArrayBuffer) return held.byteLength >= LEAST_BYTES ? [held] : [];
    return held && typeof held === "object" ? largeBuffers(...Object.values(held)) : [];
  });
  return [...new Set(buffers)];
}

/**
 * Empties every large array in the values, which a script has made. Small ones stay usable.
 * @param {...unknown} values
 */
export function release(...values) {
  for (const buffer of largeBuffers(...values)) buffer.transfer?.(0);
}

/**
 * The same for arrays that the browser has handed over, as from a message, a Blob or a canvas.
 * Chromium holds on to those when they are emptied, but not when they are sent to a closed port.
 * @param {...unknown} values
 */
export function releaseReceived(...values) {
  const buffers = largeBuffers(...values);
  if (buffers.length === 0) return;
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, buffers);
  port1.close();
}

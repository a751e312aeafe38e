/** An ONNX graph as a function of named arrays. */

/** @typedef {typeof import("onnxruntime-web")} Runtime */
/** @typedef {{ data: Float32Array | Uint8Array | BigInt64Array, dims: readonly number[] }} Tensor */
/** @typedef {{ data: Float32Array, dims: readonly number[] }} Output */
/** @typedef {(inputs: Record<string, Tensor>) => Promise<Output[]>} Graph */

const METADATA_FIELD = 14;
const LENGTH_DELIMITED = 2;

/** @type {(runtime: Runtime, model: Uint8Array) => Promise<Graph>} */
export async function loadGraph({ InferenceSession, Tensor }, model) {
  const session = await InferenceSession.create(model, { logSeverityLevel: 3 });
  return async (inputs) => {
    const feeds = Object.entries(inputs).map(([name, { data, dims }]) => [
      name,
      new Tensor(/** @type {Float32Array} */ (data), dims),
    ]);
    const outputs = await session.run(Object.fromEntries(feeds));
    return session.outputNames.map((name) => /** @type {Output} */ (outputs[name]));
  };
}

/**
 * Read from the file, because the browser's runtime does not give a model's metadata.
 * @type {(model: Uint8Array) => Record<string, string>}
 */
export function metadataOf(model) {
  const decoder = new TextDecoder();
  const entries = fieldsOf(model)
    .filter(({ number }) => number === METADATA_FIELD)
    .map((entry) => fieldsOf(entry.content).map(({ content }) => decoder.decode(content)));
  return Object.fromEntries(entries);
}

/**
 * The strings and nested messages of a Protocol Buffers message whose other fields are integers.
 * @param {Uint8Array} message
 */
function fieldsOf(message) {
  let at = 0;
  function integer() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      value += (message[at] & 127) * weight;
      if (!(message[at++] & 128)) return value;
    }
  }
  const fields = [];
  while (at < message.length) {
    const [tag, length] = [integer(), integer()];
    if ((tag & 7) !== LENGTH_DELIMITED) continue;
    fields.push({ number: tag >> 3, content: message.subarray(at, at + length) });
    at += length;
  }
  return fields;
}

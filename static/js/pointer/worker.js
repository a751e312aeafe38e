/** A worker's entry: one task in, one reply out. No task may keep a large array of either. */

import { largeBuffers, releaseReceived } from "./release.js";
import { tasks } from "./tasks.js";

/** @param {MessageEvent<{ task: keyof typeof tasks, inputs: unknown[] }>} message */
self.onmessage = async ({ data: { task, inputs } }) => {
  try {
    const result = await Reflect.apply(tasks[task], null, inputs);
    self.postMessage({ result }, { transfer: largeBuffers(result) });
    releaseReceived(inputs);
  } catch (error) {
    self.postMessage({ failure: `${error}` });
  }
};

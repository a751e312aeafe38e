/** A worker's entry: one task in, one reply out. */

import { tasks } from "./tasks.js";

/** @param {MessageEvent<{ task: keyof typeof tasks, inputs: unknown[] }>} message */
self.onmessage = async ({ data: { task, inputs } }) => {
  try {
    self.postMessage({ result: await Reflect.apply(tasks[task], null, inputs) });
  } catch (error) {
    self.postMessage({ failure: `${error}` });
  }
};

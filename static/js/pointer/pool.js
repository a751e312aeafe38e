/** Single-threaded workers that share a queue. Threads would need headers that hosts lack. */

import { LastingError } from "./lasting.js";
import { largeBuffers } from "./release.js";

/** @typedef {typeof import("./tasks.js").tasks} Tasks */
/**
 * @typedef {object} Job
 * @property {{ task: keyof Tasks, inputs: unknown[] }} message
 * @property {number | undefined} worker The only one that may take it.
 * @property {AbortSignal | undefined} signal
 * @property {(result: any) => void} resolve
 * @property {(reason: unknown) => void} reject
 */

export class Pool {
  /** @type {Job[]} */
  #waiting = [];
  /** @type {(Job | undefined)[]} */
  #running = [];
  #workers;
  /** @type {Error | null} A runtime that has failed once cannot be trusted again. */
  failure = null;

  /**
   * A worker made from a Blob is bound by the page's Content-Security-Policy.
   * @param {Blob} script
   * @param {number} size
   */
  constructor(script, size) {
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    this.size = size;
    this.#workers = Array.from({ length: size }, (_, index) => {
      const worker = new Worker(address);
      worker.onmessage = ({ data }) => this.#finish(index, data);
      worker.onerror = ({ message }) => this.#fail(message ?? "a worker did not start");
      return worker;
    });
  }

  /**
   * @template {keyof Tasks} Task
   * @param {Task} task
   * @param {Parameters<Tasks[Task]>} inputs Their large arrays move to the worker.
   * @param {{ worker?: number, signal?: AbortSignal }} options An aborted job is not started.
   * @returns {Promise<Awaited<ReturnType<Tasks[Task]>>>}
   */
  run(task, inputs, { worker, signal }) {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.#waiting.push({ message: { task, inputs }, worker, signal, resolve, reject });
      this.#dispatch();
    });
  }

  #dispatch() {
    for (const { signal, reject } of this.#waiting) if (signal?.aborted) reject(signal.reason);
    this.#waiting = this.#waiting.filter(({ signal }) => !signal?.aborted);
    this.#workers.forEach((worker, index) => {
      if (this.#running[index]) return;
      // Its own jobs come first, as no other worker can help with those at the end.
      const job =
        this.#waiting.find((each) => each.worker === index) ??
        this.#waiting.find((each) => each.worker === undefined);
      if (!job) return;
      this.#waiting.splice(this.#waiting.indexOf(job), 1);
      this.#running[index] = job;
      worker.postMessage(job.message, largeBuffers(job.message));
    });
  }

  /** @type {(index: number, reply: { result?: unknown, failure?: string }) => void} */
  #finish(index, { result, failure }) {
    if (failure) return this.#fail(failure);
    this.#running[index]?.resolve(result);
    this.#running[index] = undefined;
    this.#dispatch();
  }

  /** @param {string} cause */
  #fail(cause) {
    this.failure = /CompileError|SIMD is not supported/.test(cause)
      ? new LastingError(`This browser cannot run the model (${cause}). Use a newer one.`)
      : new Error(
          `The model stopped (${cause}). If memory is short, close other tabs and try again.`,
        );
    for (const worker of this.#workers) worker.terminate();
    for (const job of [...this.#running, ...this.#waiting]) job?.reject(this.failure);
    [this.#running, this.#waiting] = [[], []];
  }
}

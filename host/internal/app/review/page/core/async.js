// Small tools for events and for work that may be overtaken.

/** A repeated task rests this many times as long as it ran, so that a slow one leaves time for keys. */
const REST_FACTOR = 4;

/** @template T */
export class Channel {
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set();

  /** @param {(value: T) => void} listener @param {AbortSignal} [signal] */
  on(listener, signal) {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** A listener that is added meanwhile does not get the value. @param {T} value */
  send(value) {
    for (const listener of Array.from(this.#listeners)) listener(value);
  }
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** Returns a function that gives a new signal, and aborts the one that it gave before. @param {AbortSignal} [parent] */
export function latest(parent) {
  let controller = new AbortController();
  parent?.addEventListener("abort", () => controller.abort());
  return () => {
    controller.abort();
    if (!parent?.aborted) controller = new AbortController();
    return controller.signal;
  };
}

/**
 * Returns a function that runs a task at most once in a while, and always once more after its last call.
 * @param {() => Promise<void>} task @param {number} milliseconds
 */
export function throttled(task, milliseconds) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        const start = performance.now();
        await task();
        await pause(Math.max(milliseconds, REST_FACTOR * (performance.now() - start)));
      }
    } finally {
      running = false;
    }
  };
}

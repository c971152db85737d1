// The project's counts and the state of learning, kept up to date by long polling.

import { get, isAbort, statusOf, UNAUTHORIZED } from "./api.js";
import { Channel, latest, pause } from "./async.js";

/** @import {State} from "./types.js" */

const RETRY_MS = 1000;

export const project = {
  /** @type {State} */
  state: {
    revision: -1, project: "", documents: 0, checked: 0, sources: 0, labels: 0, model: 0, edits: 0,
    learning: { state: "waiting", done: 0, total: 0, learned: 0 }, formats: [],
  },
  /** @type {"open" | "lost" | "refused"} */
  connection: "open",
  /** @type {Channel<void>} */
  changed: new Channel(),
};

/** Records that a request did not get through. @param {unknown} error */
export function disconnect(error) {
  project.connection = statusOf(error) === UNAUTHORIZED ? "refused" : "lost";
  project.changed.send();
  void watch();
}

/** @param {AbortSignal} [signal] @param {number | ""} [after] */
export async function refreshState(signal, after = "") {
  project.state = await get("state", { after }, signal);
  project.connection = "open";
  project.changed.send();
}

const nextWatch = latest();

/** Follows the server while the tab is visible. A browser has six connections to a host, which hidden tabs must not use up. */
async function watch() {
  const signal = nextWatch();
  try {
    if (project.connection !== "open") await pause(RETRY_MS);
    while (!document.hidden) await refreshState(signal, project.connection === "open" ? project.state.revision : "");
  } catch (error) {
    if (!isAbort(error)) disconnect(error);
  }
}

export async function connect() {
  await refreshState().then(() => void watch(), disconnect);
  document.addEventListener("visibilitychange", watch);
}

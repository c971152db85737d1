// Keeps the open document in step with the server, other tabs and newer models.

import { actions, isBrief } from "../core/actions.js";
import { get, NOT_FOUND, statusOf } from "../core/api.js";
import { throttled } from "../core/async.js";
import { project } from "../core/project.js";
import { moved } from "../core/route.js";

/** @import {Doc} from "../core/types.js" */
/** @import {Reading} from "./reading.js" */

const REFRESH_MS = 250;
/** To take in more suggestions than this holds up a key, so a newer model's wait for a pause in deciding. */
const MANY_SUGGESTIONS = 1000;
const PAUSE_MS = 2000;

/** @param {Reading} reading @param {AbortSignal} signal */
export function keepInStep(reading, signal) {
  const number = reading.doc.doc;
  let missed = false;
  let lastAction = -Infinity;

  /** A newer model may not have reached this document yet. */
  async function hasNewerSuggestions() {
    if (project.state.model === reading.doc.model || reading.checked) return false;
    if (reading.doc.suggestions.length > MANY_SUGGESTIONS && performance.now() - lastAction < PAUSE_MS) {
      if (!signal.aborted) void refresh();
      return false;
    }
    /** @type {Doc} */
    const { model } = await get(`documents/${number}`, { text: 0, brief: 1 }, signal);
    return model !== reading.doc.model;
  }

  /** @type {() => Promise<void>} */
  const refresh = throttled(async () => {
    if (project.connection !== "open") return;
    try {
      // This tab's own actions are answered with the document's decisions.
      const isStale = missed || (project.state.edits > reading.doc.edits && actions.unsaved === 0);
      if (!isStale && !(await hasNewerSuggestions())) return;
      missed = false;
      /** @type {Doc} */
      const doc = await get(`documents/${number}`, { text: 0 }, signal);
      // The brief answer that overtook this one did not bring its suggestions.
      if (doc.edits < reading.doc.edits) fetchAgain();
      else reading.update(doc);
    } catch (error) {
      if (statusOf(error) !== NOT_FOUND) throw error;
      moved.send();
    }
  }, REFRESH_MS);

  function fetchAgain() {
    missed = true;
    void refresh();
  }

  let pending = actions.pending.length;
  actions.stored.on(({ step, kind, answer }) => {
    const doc = answer.documents.find((other) => other.doc === number);
    // An answer leaves the document out if another tab had decided first, or if there are many.
    if (!doc) return fetchAgain();
    pending = actions.pending.length;
    if (kind !== "do" || !step.decision || !isBrief(step.decision)) return reading.update(doc);
    if (reading.updateDecisions(doc)) fetchAgain();
  }, signal);
  actions.changed.on(() => {
    lastAction = performance.now();
    if (pending !== actions.pending.length) reading.rebuild();
    pending = actions.pending.length;
    if (actions.unsaved === 0 && project.state.edits > reading.doc.edits) void refresh();
  }, signal);
  let { edits } = project.state;
  project.changed.on(() => {
    // The server counts edits from its start, so after a restart a lower count is the newer one.
    if (project.connection !== "open" || project.state.edits < edits) reading.doc.edits = -1;
    edits = project.state.edits;
    void refresh();
  }, signal);
  void refresh();
}

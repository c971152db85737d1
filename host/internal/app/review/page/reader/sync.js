// Keeps the open document in step with the server, other tabs and newer models.

import { actions } from "../core/actions.js";
import { get, NOT_FOUND, statusOf } from "../core/api.js";
import { throttled } from "../core/async.js";
import { project } from "../core/project.js";
import { moved } from "../core/route.js";

/** @import {Reading} from "./reading.js" */

const REFRESH_MS = 250;

/** @param {Reading} reading @param {AbortSignal} signal */
export function keepInStep(reading, signal) {
  const number = reading.doc.doc;
  let missed = false;
  const refresh = throttled(async () => {
    const { edits, model } = project.state;
    // This tab's own actions are answered with the document.
    const isStale = missed || (edits !== reading.doc.edits && actions.unsaved === 0) || (model !== reading.doc.model && !reading.checked);
    if (!isStale || project.connection !== "open") return;
    missed = false;
    try {
      reading.update(await get(`documents/${number}`, { text: 0 }, signal));
    } catch (error) {
      if (statusOf(error) !== NOT_FOUND) throw error;
      moved.send();
    }
  }, REFRESH_MS);

  let pending = actions.pending.length;
  actions.stored.on(({ answer }) => {
    const doc = answer.documents.find((other) => other.doc === number);
    // An answer leaves the document out if another tab had decided first, or if there are many.
    missed ||= !doc;
    if (!doc) return void refresh();
    pending = actions.pending.length;
    reading.update(doc);
  }, signal);
  actions.changed.on(() => {
    if (pending !== actions.pending.length) reading.rebuild();
    pending = actions.pending.length;
    if (actions.unsaved === 0 && project.state.edits > reading.doc.edits) void refresh();
  }, signal);
  project.changed.on(() => {
    // The server counts edits from its start, so after a restart a lower count is the newer one.
    if (project.connection !== "open") reading.doc.edits = -1;
    void refresh();
  }, signal);
  void refresh();
}

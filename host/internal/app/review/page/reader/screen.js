// The Read screen: it opens the document that the address names, or else the next one.

import { actions } from "../core/actions.js";
import { get, NOT_FOUND, statusOf } from "../core/api.js";
import { project, refreshState } from "../core/project.js";
import { go, remember } from "../core/route.js";
import { count } from "../core/words.js";
import { startScreen } from "../screens/files.js";
import { blank, button } from "../ui/controls.js";
import { fill, frontmost } from "../ui/dom.js";
import { desk } from "./desk.js";
import { fetchNext, forget, lastVisited, takeFetched, visit } from "./queue.js";
import { Reading } from "./reading.js";
import { keepInStep } from "./sync.js";

/** @import {Doc, Screen} from "../core/types.js" */
/** @import {Commands} from "./commands.js" */

/** An undo or a redo shows what it changed, also in another document. @param {Commands | undefined} commands @param {AbortSignal} signal */
function followUndo(commands, signal) {
  actions.stored.on(({ kind, step: { decision }, answer }) => {
    if (kind === "do" || !decision || answer.documents.length !== 1 || frontmost() !== document.body) return;
    const [{ doc }] = answer.documents;
    const change = decision.changes.at(kind === "undo" ? 0 : -1);
    if (commands?.reading.doc.doc !== doc) go("read", change && !decision.checks ? { doc, start: change.start, end: change.end, label: change.label } : { doc });
    else if (change) commands.goTo(commands.reading.find(change));
  }, signal);
}

/** @param {HTMLElement} root @param {Doc} doc @param {URLSearchParams} query @param {AbortSignal} signal */
function read(root, doc, query, signal) {
  visit(doc.doc);
  remember("read", { doc: doc.doc });
  const reading = new Reading(doc);
  const commands = desk(root, reading, signal);
  const wanted = { start: Number(query.get("start")), end: Number(query.get("end")), label: query.get("label") ?? "" };
  const linked = reading.find(wanted) ?? (wanted.end > 0 ? { ...wanted, label: "", state: "selected" } : undefined);
  if (linked) commands.goTo(linked);
  // Without a current item, the margin says what to do with the marks that came with the document.
  else reading.select(doc.prior > 0 ? undefined : reading.open[0]);
  keepInStep(reading, signal);
  followUndo(commands, signal);
}

/** @type {Screen} */
async function readNext(root, query, signal) {
  const doc = await fetchNext([], signal);
  if (doc) return read(root, doc, query, signal);
  await refreshState(signal);
  if (project.state.documents === 0) return startScreen(root, query, signal);
  fill(root, blank("accept", "Everything is checked", `You have been through ${count(project.state.documents, "document")}.`,
    button("Export", () => go("files"), { icon: "download", kind: "primary" }), button("See the progress", () => go("progress"))));
  followUndo(undefined, signal);
}

/** @type {Screen} */
export async function readScreen(root, query, signal) {
  const number = query.has("next") ? undefined : Number(query.get("doc")) || lastVisited();
  if (!number) return readNext(root, query, signal);
  try {
    read(root, takeFetched(number) ?? (await get(`documents/${number}`, {}, signal)), query, signal);
  } catch (error) {
    if (statusOf(error) !== NOT_FOUND) throw error;
    forget(number);
    if (!query.has("doc")) return readNext(root, query, signal);
    fill(root, blank("document", "This document is not in the project", "It may have been removed.", button("Read the next one", () => go("read", { next: 1 }), { kind: "primary" })));
  }
}

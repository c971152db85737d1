// The current passage in other places: its other occurrences, and sentences like it.

import { answered } from "../core/actions.js";
import { get } from "../core/api.js";
import { nameOf } from "../core/labels.js";
import { quote } from "../core/words.js";
import { blank } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { HitList } from "../ui/hits.js";
import { toast } from "../ui/toast.js";

/** @import {Hits, Query} from "../core/types.js" */
/** @import {Item, Reading} from "./reading.js" */

/** A longer passage is not looked for word for word, since it would not fit in a request. */
const MAX_PHRASE = 1000;

/** @param {Item} item */
export const isPhrase = (item) => item.end > 0 && item.end - item.start <= MAX_PHRASE;

/** @param {Reading} reading @param {Item} item @param {AbortSignal} signal */
export async function countOccurrences(reading, item, signal) {
  // A mark that is still on its way would count as another occurrence.
  await answered();
  /** @type {Hits} */
  const { total } = await get("occurrences", { text: reading.text.slice(item), label: item.label, limit: 0 }, signal);
  return Math.max(0, item.state === "suggested" ? total - 1 : total);
}

/** @param {string} title @param {string} path @param {Query} query @param {string} none */
function showHits(title, path, query, none) {
  const dialog = openDialog(title, "wide");
  const list = new HitList((limit, signal) => get(path, { ...query, limit }, signal), () => blank("search", "Nothing to decide", none), dialog.signal);
  dialog.body.append(list.element);
}

/** @param {Reading} reading */
function labelled({ current }) {
  if (current?.label) return current;
  toast("Choose a mark or a suggestion first.");
  return undefined;
}

/** @param {Reading} reading */
export function showOccurrences(reading) {
  const item = labelled(reading);
  if (!item || !isPhrase(item)) return;
  const text = reading.text.slice(item);
  showHits(`Mark ${quote(text)} as ${quote(nameOf(item))} elsewhere`, "occurrences", { text, label: item.label }, "No unchecked document has this phrase undecided.");
}

/** @param {Reading} reading */
export function showSimilar(reading) {
  const item = labelled(reading);
  if (!item) return;
  const query = { doc: reading.doc.doc, start: item.start, end: item.end, label: item.label };
  showHits(`Mark similar passages as ${quote(nameOf(item))}`, "similar", query, "No undecided sentence is like this passage.");
}

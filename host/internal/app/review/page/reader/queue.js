// Which document is read next, and which were read before.

import { get } from "../core/api.js";
import { go } from "../core/route.js";

/** @import {Doc} from "../core/types.js" */

/** Only the last skipped documents are passed over, so that a request stays short. */
const MAX_SKIPPED = 500;

/** @type {number[]} */
let skipped = [];
/** The documents that were opened, the present one last. @type {number[]} */
const visited = [];
/** A document that was fetched before its screen opened. @type {Doc | undefined} */
let fetched;

/** Returns the head of the queue, with skipped documents last. @param {number[]} except @param {AbortSignal} signal @returns {Promise<Doc | undefined>} */
export async function fetchNext(except, signal) {
  /** @type {{document: Doc | null}} */
  const { document } = await get("next", { skip: [...except, ...skipped].join() }, signal);
  if (document || skipped.length === 0) return document ?? undefined;
  skipped = [];
  return fetchNext(except, signal);
}

/** @param {number} doc */
export function skip(doc) {
  skipped = [...skipped.slice(-MAX_SKIPPED), doc];
}

/** Opens a fetched document, or the queue's end. @param {Doc | undefined} doc */
export function openFetched(doc) {
  fetched = doc;
  go("read", doc ? { doc: doc.doc } : { next: 1 });
}

/** @param {number} number */
export function takeFetched(number) {
  const doc = fetched?.doc === number ? fetched : undefined;
  fetched = undefined;
  return doc;
}

/** @param {number} doc */
export function visit(doc) {
  if (visited.at(-1) !== doc) visited.push(doc);
}

/** @param {number} doc */
export function forget(doc) {
  visited.splice(0, visited.length, ...visited.filter((other) => other !== doc));
}

export const lastVisited = () => visited.at(-1);

export const hasPrevious = () => visited.length > 1;

export function openPrevious() {
  if (!hasPrevious()) return;
  visited.pop();
  go("read", { doc: visited[visited.length - 1] });
}

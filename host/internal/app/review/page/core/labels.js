// What the page keeps of the project's labels: their hues and their number keys.

import { get } from "./api.js";
import { Channel } from "./async.js";

/** @import {Label, Labels, Named} from "./types.js" */

const KEYS = 9;
const SHORT_LIST = 2 * KEYS;
const KEPT = 200;
/** The first labels get hues that lie far apart. */
const HUES = [250, 55, 150, 335, 95, 200, 295, 22, 125, 225];

export const labels = {
  total: 0,
  /** The first that were added, and the most used. @type {Map<string, Label & {position: number}>} */
  known: new Map(),
  /** The labels of the keys 1 to 9. @type {Named[]} */
  keyed: [],
  /** @type {Channel<void>} */
  changed: new Channel(),
};

/** @param {Named} named */
export const nameOf = (named) => named.name || named.label;

/** @param {string} label */
export function hueOf(label) {
  const position = labels.known.get(label)?.position ?? Array.from(label).reduce((hash, letter) => (hash * 31 + (letter.codePointAt(0) ?? 0)) % 9973, 0);
  return (HUES[position % HUES.length] + 13 * Math.floor(position / HUES.length)) % 360;
}

/** Hands learn the keys, so in a short list those go by its order, which outlasts the page. In a long one, a much used label keeps its key while it exists. */
export async function refreshLabels() {
  /** @type {Labels} */
  const first = await get("labels", { order: "added", limit: KEPT });
  /** @type {Labels} */
  const used = first.total > SHORT_LIST ? await get("labels", { limit: KEPT }) : first;
  const all = new Map([...first.labels, ...used.labels].map((label) => [label.label, label]));
  labels.total = first.total;
  labels.known = new Map(Array.from(all.values(), (label, position) => [label.label, { ...label, position }]));
  const kept = first.total <= SHORT_LIST ? [] : labels.keyed.map((label) => all.get(label.label));
  const free = used.labels.filter((label) => !kept.some((other) => other?.label === label.label));
  labels.keyed = Array.from({ length: KEYS }, (_, i) => kept[i] ?? free.shift()).filter((label) => label !== undefined);
  labels.changed.send();
}

// The open document: what is stored, what is on its way to the server, and which annotation is current.

import { actions } from "../core/actions.js";
import { Channel } from "../core/async.js";
import { bisect, DocumentText } from "./text.js";

/** @import {Alternative, Annotation, Doc, Extent, Suggestion} from "../core/types.js" */
/**
 * What is drawn. A selection has no label yet. Items that overlap have different lanes.
 * @typedef {Annotation & {state: "suggested" | "accepted" | "rejected" | "selected", score?: number, alternatives?: Alternative[], unsaved?: boolean, lane?: number}} Item
 */

/** @param {Annotation} a */
export const keyOf = (a) => `${a.start} ${a.end} ${a.label}`;

/** @param {Annotation} a @param {Annotation} b */
export const inOrder = (a, b) => a.start - b.start || b.end - a.end || Number(a.label > b.label) - Number(a.label < b.label);

/** Returns a test of whether an annotation overlaps one of these that has its label. @param {Annotation[]} annotations */
function overlapping(annotations) {
  /** For each label, the starts in order, each with the furthest end so far. @type {Map<string, Extent[]>} */
  const byLabel = new Map();
  // Labels on the whole document are put before the text, where they overlap only each other.
  const startOf = (/** @type {Extent} */ a) => (a.end === 0 ? -1 : a.start);
  for (const a of annotations.toSorted((x, y) => startOf(x) - startOf(y))) {
    const extents = byLabel.get(a.label) ?? [];
    extents.push({ start: startOf(a), end: Math.max(a.end, extents.at(-1)?.end ?? 0) });
    byLabel.set(a.label, extents);
  }
  return (/** @type {Annotation} */ a) => {
    const extents = byLabel.get(a.label) ?? [];
    const before = bisect(extents.length, (i) => extents[i].start < a.end);
    return before > 0 && extents[before - 1].end > startOf(a);
  };
}

/** @param {Suggestion[]} suggestions @param {Suggestion[]} others */
function without(suggestions, others) {
  const keys = new Set(others.map(keyOf));
  return suggestions.filter((suggestion) => !keys.has(keyOf(suggestion)));
}

/** @param {Item[]} items In order. */
function assignLanes(items) {
  /** @type {number[]} */
  const ends = [];
  for (const item of items.filter((other) => other.state !== "rejected")) {
    const free = ends.findIndex((end) => end <= item.start);
    item.lane = free < 0 ? ends.length : free;
    ends[item.lane] = item.end;
  }
}

export class Reading {
  /** @type {Item[]} */
  items = [];
  /** The items that are suggestions. @type {Item[]} */
  open = [];
  /** @type {Item | undefined} */
  current;
  checked = false;
  /** @type {Channel<void>} */
  changed = new Channel();
  /** The suggestions that are shown. A newer model's wait until they are asked for. @type {Suggestion[]} */
  #offered;
  #model;
  /** The suggestions that only the shown model makes, or only the newer one. @type {Suggestion[]} */
  #disputed = [];
  /** How many suggestions a newer model would add or take away. */
  news = 0;

  /** @param {Doc} doc */
  constructor(doc) {
    this.doc = doc;
    this.text = new DocumentText(doc.text ?? "");
    this.#offered = doc.suggestions;
    this.#model = doc.model;
    this.rebuild();
  }

  /** Takes decisions that came without suggestions. Reports whether one was taken back, which may open a suggestion that the page lacks. @param {Doc} doc */
  updateDecisions(doc) {
    const before = this.doc;
    if (doc.edits >= before.edits) this.doc = { ...doc, suggestions: before.suggestions, model: before.model };
    this.rebuild();
    const kept = new Set([...this.doc.marks, ...this.doc.rejected].map(keyOf));
    return (before.checked && !this.doc.checked) || [...before.marks, ...before.rejected].some((a) => !kept.has(keyOf(a)));
  }

  /** Takes the server's decisions, unless its answer was overtaken. @param {Doc} doc */
  update(doc) {
    if (doc.edits < this.doc.edits) return this.rebuild();
    const before = this.doc;
    this.doc = doc;
    if (doc.model === this.#model) {
      this.#offered = [...doc.suggestions, ...this.#offered.filter(overlapping([...doc.marks, ...doc.rejected]))];
    } else {
      // What an undo has opened again is shown at once, whichever model suggests it.
      const wasSettled = overlapping([...before.marks, ...before.rejected]);
      const isOffered = overlapping(this.#offered);
      this.#offered = [...this.#offered, ...doc.suggestions.filter((suggestion) => (before.checked || wasSettled(suggestion)) && !isOffered(suggestion))];
    }
    this.#disputed = doc.model === this.#model ? [] : [...without(this.#offered, doc.suggestions), ...without(doc.suggestions, this.#offered)];
    this.rebuild();
  }

  showNews() {
    this.#offered = this.doc.suggestions;
    this.#model = this.doc.model;
    this.#disputed = [];
    this.rebuild();
    if (!this.current) this.select(this.open[0]);
  }

  /** Returns the stored decisions, with those on their way laid over them, and sets checked likewise. */
  #decisions() {
    /** @type {Map<string, Item>} */
    const decided = new Map();
    for (const a of this.doc.marks) decided.set(keyOf(a), { ...a, state: "accepted" });
    for (const a of this.doc.rejected) decided.set(keyOf(a), { ...a, state: "rejected" });
    this.checked = this.doc.checked;
    for (const { changes, checks } of actions.pending) {
      for (const { start, end, label, name, state } of changes.filter((change) => change.doc === this.doc.doc)) {
        if (state === "none") decided.delete(keyOf({ start, end, label }));
        else decided.set(keyOf({ start, end, label }), { start, end, label, name, state, unsaved: true });
      }
      this.checked = checks?.find((check) => check.doc === this.doc.doc)?.checked ?? this.checked;
    }
    return Array.from(decided.values());
  }

  rebuild() {
    const decided = this.#decisions();
    const marks = decided.filter((item) => item.state === "accepted");
    const [isSettled, isMarked] = [overlapping(decided), overlapping(marks)];
    const places = new Set(marks.map((mark) => keyOf({ ...mark, label: "" })));
    // A rejection that a mark has replaced, with another label or other edges, is not worth showing.
    const isReplaced = (/** @type {Item} */ item) => item.state === "rejected" && item.end > 0 && (isMarked(item) || places.has(keyOf({ ...item, label: "" })));
    /** @type {Item[]} */
    const open = this.checked ? [] : this.#offered.filter((a) => !isSettled(a)).map(({ start, end, label, name, score, alternatives }) => ({ start, end, label, name, score, alternatives, state: "suggested", lane: 0 }));
    this.items = [...decided.filter((item) => !isReplaced(item)), ...open].sort(inOrder);
    this.open = this.items.filter((item) => item.state === "suggested");
    this.news = this.checked ? 0 : this.#disputed.filter((a) => !isSettled(a)).length;
    assignLanes(this.items);
    this.select(this.current?.state === "selected" ? this.current : this.current && this.find(this.current));
  }

  /** @param {Annotation} annotation */
  find(annotation) {
    return this.items.find((item) => inOrder(item, annotation) === 0);
  }

  /** @param {Item | undefined} item */
  select(item) {
    this.current = item;
    this.changed.send();
  }

  /** Selects text that has no label yet. @param {Extent | undefined} extent */
  selectText(extent) {
    if (extent) this.select({ start: extent.start, end: extent.end, label: "", state: "selected" });
  }
}

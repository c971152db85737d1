// What the reader's keys and buttons do to the current item.

import { canDecide } from "../core/actions.js";
import { labels } from "../core/labels.js";
import { pickLabel } from "../ui/picker.js";
import { toast } from "../ui/toast.js";
import { Decisions } from "./decisions.js";
import { inOrder } from "./reading.js";

/** @import {Named} from "../core/types.js" */
/** @import {Bindings} from "../ui/keys.js" */
/** @import {Item, Reading} from "./reading.js" */
/** @import {Sheet} from "./sheet.js" */

export class Commands {
  #documentTags;

  /** @param {Reading} reading @param {Sheet} sheet @param {HTMLElement} documentTags */
  constructor(reading, sheet, documentTags) {
    this.reading = reading;
    this.sheet = sheet;
    this.decisions = new Decisions(reading);
    this.#documentTags = documentTags;
  }

  /** @param {Item | undefined} item */
  goTo(item) {
    if (!item) return;
    this.reading.select(item);
    if (item.end > 0) this.sheet.reveal(item.start);
  }

  /** @param {number} step 1 for the next item, -1 for the one before. */
  step(step) {
    const { items, current } = this.reading;
    const beyond = items.filter((item) => !current || inOrder(item, current) * step > 0);
    this.goTo((step > 0 ? beyond[0] : beyond.at(-1)) ?? items.at(step > 0 ? 0 : -1));
  }

  /** Returns the current item if it can be seen. Otherwise it scrolls there, so that nothing is decided blind. */
  #visible() {
    const { current } = this.reading;
    if (!current || this.sheet.isInView(current)) return current;
    this.goTo(current);
    return undefined;
  }

  /** Decides an item, and goes from a suggestion on to the next. @param {Item} item @param {() => void} decide */
  #answer(item, decide) {
    if (!canDecide()) return;
    decide();
    const { open } = this.reading;
    if (item.state === "suggested") this.goTo(open.find((other) => inOrder(other, item) > 0) ?? open[0]);
  }

  /** @param {"accepted" | "rejected" | "none"} verdict */
  decide(verdict) {
    const item = this.#visible();
    if (!item) return;
    if (item.state === "selected") return verdict === "accepted" ? this.chooseLabel() : this.reading.select(undefined);
    if (verdict === "none") this.decisions.set(item, verdict);
    else this.#answer(item, () => this.decisions.set(item, verdict));
  }

  /** @param {Named | undefined} label */
  giveLabel(label) {
    if (!this.reading.current) return toast("Select a passage first, or press D to label the whole document.");
    const item = this.#visible();
    if (item && label) this.#answer(item, () => this.decisions.relabel(item, label));
  }

  /** @param {boolean} second Whether the passage keeps the label that it has. */
  chooseLabel(second = false) {
    const item = this.reading.current;
    if (!item) return this.giveLabel(undefined);
    if (!this.sheet.isInView(item)) this.goTo(item);
    const options = { create: true, first: item.alternatives, except: item.state === "rejected" ? undefined : item.label };
    pickLabel(this.#anchor(item), options, (label) => (second ? this.decisions.add(item, label) : this.#answer(item, () => this.decisions.relabel(item, label))));
  }

  labelDocument() {
    pickLabel(this.#documentTags.getBoundingClientRect(), { create: true }, (label) => this.decisions.add({ start: 0, end: 0 }, label));
  }

  /** Returns what the picker should not cover: the passage, or as much of it as leaves room. @param {Item} item */
  #anchor(item) {
    if (item.end === 0) return this.#documentTags.getBoundingClientRect();
    const [first, last] = [this.sheet.rectAt(item.start), this.sheet.rectAt(item.end - 1)];
    const bottom = Math.min(last.bottom, this.sheet.scroller.getBoundingClientRect().bottom);
    const top = Math.max(first.top, bottom - innerHeight / 4);
    return new DOMRect(Math.min(first.left, last.left), top, 0, bottom - top);
  }

  /** Returns the current passage, or else an empty one at the top of the window. */
  #place() {
    const { current } = this.reading;
    if (current?.end && this.sheet.isInView(current)) return current;
    const { scroller, element } = this.sheet;
    const top = (scroller.scrollTop > 0 && this.sheet.offsetAt(element.getBoundingClientRect().left + 20, scroller.getBoundingClientRect().top + 40)) || 0;
    return { start: top, end: top };
  }

  /** An arrow points forward or back, as the text runs. @param {KeyboardEvent} event @param {number} point */
  #stepOf(event, point) {
    return (event.key === "ArrowRight") === this.sheet.isRightToLeft(point) ? -1 : 1;
  }

  /** @param {import("../core/types.js").Extent | undefined} extent */
  #selectText(extent) {
    this.reading.selectText(extent);
    if (extent) this.sheet.reveal(extent.end - 1);
  }

  /** From an annotation, the first step enters it, so that a part of it can be marked. @param {KeyboardEvent} event */
  #moveByWord(event) {
    const { start, end } = this.#place();
    const step = this.#stepOf(event, start);
    const leaves = step > 0 && this.reading.current?.state === "selected";
    this.#selectText(this.reading.text.neighbour(leaves ? end : start, step, false));
  }

  /** @param {number} step */
  #moveByLine(step) {
    const { current, text } = this.reading;
    if (current?.state !== "selected") return this.step(step);
    this.sheet.reveal(current.start);
    const from = this.sheet.rectAt(current.start);
    /** @type {import("../core/types.js").Extent | undefined} */
    let best;
    let nearest = Infinity;
    let line;
    for (let token = text.neighbour(step > 0 ? current.end : current.start, step, false); token; token = text.neighbour(step > 0 ? token.end : token.start, step, false)) {
      const { top, left } = this.sheet.rectAt(token.start);
      if (Math.abs(top - from.top) < from.height) continue;
      line ??= top;
      if (Math.abs(top - line) > from.height) break;
      if (Math.abs(left - from.left) < nearest) [best, nearest] = [token, Math.abs(left - from.left)];
    }
    this.#selectText(best);
  }

  /** @param {KeyboardEvent} event @param {"start" | "end"} edge */
  #moveEdge(event, edge) {
    const item = this.#visible();
    if (!item?.end || item.state === "rejected") return;
    const { text } = this.reading;
    const step = this.#stepOf(event, item.start);
    const passed = text.neighbour(item[edge], step, event.altKey);
    if (!passed) return;
    const moved = text.snap({ ...item, [edge]: step > 0 ? passed.end : passed.start }, true);
    if (!moved) return;
    this.decisions.resize(item, { ...item, [edge]: moved[edge] });
    this.sheet.reveal(edge === "start" ? moved.start : moved.end - 1);
  }

  #selectSentence() {
    const { text, current } = this.reading;
    const { start, end } = this.#place();
    const own = text.sentence(start);
    const isWhole = current?.state === "selected" && own?.start === start && own.end <= end;
    this.#selectText(isWhole ? { start, end: text.sentence(end)?.end ?? end } : own);
  }

  bindings() {
    /** @type {Bindings} */
    const bindings = {
      a: () => this.decide("accepted"),
      x: () => this.decide("rejected"),
      Delete: () => this.decide("rejected"),
      Backspace: () => this.decide("rejected"),
      u: () => this.decide("none"),
      l: () => this.chooseLabel(),
      "Shift+l": () => this.chooseLabel(true),
      d: () => this.labelDocument(),
      j: () => this.step(1),
      k: () => this.step(-1),
      ArrowDown: () => this.#moveByLine(1),
      ArrowUp: () => this.#moveByLine(-1),
      s: () => this.#selectSentence(),
      Escape: () => this.reading.select(undefined),
    };
    for (const arrow of ["ArrowLeft", "ArrowRight"]) {
      bindings[arrow] = (event) => this.#moveByWord(event);
      for (const alt of ["", "Alt+"]) {
        bindings[`${alt}Shift+${arrow}`] = (event) => this.#moveEdge(event, "end");
        bindings[`Mod+${alt}Shift+${arrow}`] = (event) => this.#moveEdge(event, "start");
      }
    }
    for (let key = 1; key <= 9; key++) bindings[key] = () => this.giveLabel(labels.keyed[key - 1]);
    return bindings;
  }
}

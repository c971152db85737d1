// Turns what a person does to an item into the changes of one action.

import { decide } from "../core/actions.js";
import { nameOf } from "../core/labels.js";
import { quote } from "../core/words.js";
import { toast } from "../ui/toast.js";

/** @import {Annotation, Change, Extent, Named, Verdict} from "../core/types.js" */
/** @import {Item, Reading} from "./reading.js" */

export class Decisions {
  #reading;

  /** @param {Reading} reading */
  constructor(reading) {
    this.#reading = reading;
  }

  /** An answer to a suggestion yields to what another tab has decided meanwhile. @param {Annotation & Partial<Item>} item @param {Verdict} state @returns {Change} */
  #change({ start, end, label, name, state: before }, state) {
    const suggested = before === "suggested";
    return { doc: this.#reading.doc.doc, start, end, label, name, state, suggested, if_undecided: suggested };
  }

  /** @param {Extent} extent */
  #quote(extent) {
    return quote(extent.end === 0 ? this.#reading.doc.id : this.#reading.text.slice(extent));
  }

  /** @param {string} title @param {Change[]} changes @param {Annotation} [result] It becomes current. */
  async #store(title, changes, result) {
    const stored = decide({ title, changes });
    const item = result && this.#reading.find(result);
    if (item) this.#reading.select(item);
    if ((await stored)?.changed === 0) toast("That had been decided already, and stays as it was.");
  }

  /** @param {Item} item @param {Verdict} verdict */
  set(item, verdict) {
    if (item.state === "selected" || item.state === verdict || (item.state === "suggested" && verdict === "none")) return;
    const verb = { accepted: "Accept", rejected: "Reject", none: "Clear" }[verdict];
    void this.#store(`${verb} ${quote(nameOf(item))} on ${this.#quote(item)}`, [this.#change(item, verdict)]);
  }

  /** @param {Extent} extent @param {Named} named */
  add({ start, end }, { label, name }) {
    const mark = { start, end, label, name };
    const existing = this.#reading.find(mark);
    if (existing?.state === "accepted") return this.#reading.select(existing);
    void this.#store(`Mark ${this.#quote(mark)} as ${quote(nameOf(mark))}`, [this.#change(existing ?? mark, "accepted")], mark);
  }

  /** @param {Item} item @param {Named} named */
  relabel(item, named) {
    if (item.state === "selected" || item.state === "rejected" || item.label === named.label) return this.add(item, named);
    const mark = { start: item.start, end: item.end, label: named.label, name: named.name };
    void this.#store(`Relabel ${this.#quote(item)} as ${quote(nameOf(named))}`, [this.#change(item, "rejected"), this.#change(mark, "accepted")], mark);
  }

  /** @param {Item} item @param {Extent} extent */
  resize(item, { start, end }) {
    if (item.state === "selected") return this.#reading.selectText({ start, end });
    if (start === item.start && end === item.end) return;
    const mark = { start, end, label: item.label, name: item.name };
    void this.#store(`Move an edge of ${this.#quote(mark)}`, [this.#change(item, item.state === "suggested" ? "rejected" : "none"), this.#change(mark, "accepted")], mark);
  }

  /** A check decides the suggestions that are shown, and no others. @param {boolean} checked @param {"accepted" | "rejected"} state */
  check(checked, state = "accepted") {
    const { doc, open } = this.#reading;
    const changes = checked ? open.map((item) => this.#change(item, state)) : [];
    return decide({ title: `${checked ? "Check" : "Reopen"} ${quote(doc.id)}`, changes, checks: [{ doc: doc.doc, checked }] });
  }
}

// Passages in their context, to be decided one by one or in bulk. A decided row keeps its place.

import { actions, decide, reverse } from "../core/actions.js";
import { linkTo } from "../core/route.js";
import { count, number, percent, quote } from "../core/words.js";
import { button, chip, iconButton, tinted } from "./controls.js";
import { ask } from "./dialog.js";
import { el, fill } from "./dom.js";
import { bindKeys } from "./keys.js";
import { listing, MAX_LIMIT } from "./listing.js";
import { pickLabel } from "./picker.js";
import { toast } from "./toast.js";

/** @import {Change, Decision, Hit, Hits, Named} from "../core/types.js" */
/** @typedef {{hit: Hit, box: HTMLInputElement, element: HTMLElement}} Line */
/** @typedef {"accepted" | "rejected" | Named} Choice A label means to relabel. */

/** @param {Hit} hit */
const keyOf = (hit) => `${hit.doc} ${hit.start} ${hit.end} ${hit.label}`;

/** @param {Hit} hit */
const isOpen = (hit) => hit.state === "suggested" || hit.state === "none";

/** @param {Hit} hit @param {Choice} choice @returns {Change[]} */
function changesOf(hit, choice) {
  const place = { doc: hit.doc, start: hit.start, end: hit.end, if_undecided: isOpen(hit) };
  const own = { ...place, label: hit.label, suggested: hit.state === "suggested" };
  if (typeof choice === "string") return hit.state === choice ? [] : [{ ...own, state: choice }];
  if (choice.label === hit.label) return changesOf(hit, "accepted");
  return [...(hit.state === "none" ? [] : changesOf(hit, "rejected")), { ...place, label: choice.label, state: "accepted" }];
}

/** @param {Hit} hit @param {Choice} choice @returns {Hit} */
const afterChoice = (hit, choice) => (typeof choice === "string" ? { ...hit, state: choice } : { ...hit, ...choice, score: undefined, state: "accepted" });

/** @param {Choice} choice */
const verbOf = (choice) => (choice === "accepted" ? "Accept" : choice === "rejected" ? "Reject" : "Relabel");

export class HitList {
  /** @type {Line[]} */
  #lines = [];
  /** What each decision did to the rows, for its undo and redo. @type {WeakMap<Decision, {line: Line, before: Hit, after: Hit}[]>} */
  #effects = new WeakMap();
  #active = 0;
  #total = 0;
  #rows = el("ul", "hits");
  #bulk = el("div", { className: "bulk", hidden: true, onmousedown: (event) => event.preventDefault() });
  #load;
  #listing;

  /** @param {(limit: number, signal?: AbortSignal) => Promise<Hits>} load @param {() => Node} empty @param {AbortSignal} signal */
  constructor(load, empty, signal) {
    this.#load = load;
    this.#listing = listing(async (limit, loading, more) => {
      this.#take(await load(limit, loading), more);
      return { content: this.#lines.length > 0 ? this.#rows : empty(), shown: this.#lines.length, total: this.#total };
    }, signal);
    this.element = el("div", "hit-list", this.#bulk, this.#listing.element);
    actions.stored.on(({ kind, step, answer }) => {
      const effects = step.decision && this.#effects.get(step.decision);
      if (!effects || answer.changed < (step.decision?.changes.length ?? 0)) return void this.reload();
      for (const { line, before, after } of effects) this.#draw(line, kind === "undo" ? before : after);
      this.#drawBulk();
    }, signal);
    const down = () => this.#activate(this.#active + 1);
    const up = () => this.#activate(this.#active - 1);
    bindKeys({
      j: down, ArrowDown: down, k: up, ArrowUp: up,
      a: () => this.#decideByKey("accepted"),
      x: () => this.#decideByKey("rejected"),
      l: () => this.#relabel(this.#lines[this.#active]?.element, (label) => this.#decideByKey(label)),
      " ": () => this.#lines[this.#active]?.box.click(),
      Enter: () => this.#lines[this.#active]?.element.querySelector("a")?.click(),
    }, this.element, signal);
    void this.reload();
  }

  reload() {
    return this.#listing.restart();
  }

  /** More rows go below those that are shown, wherever a newer model ranks them. @param {Hits} found @param {boolean} more */
  #take({ hits, total }, more) {
    if (!more) this.#lines = [];
    const shown = new Set(this.#lines.map((line) => keyOf(line.hit)));
    for (const hit of hits.filter((other) => !shown.has(keyOf(other)))) {
      const index = this.#lines.length;
      const box = el("input", { type: "checkbox", ariaLabel: "Select", onclick: (event) => this.#select(index, event.shiftKey) });
      this.#lines.push({ hit, box, element: el("li", { onclick: () => this.#activate(index) }) });
      this.#draw(this.#lines[index], hit);
    }
    this.#total = this.#lines.length + total - hits.length;
    fill(this.#rows, ...this.#lines.map((line) => line.element));
    this.#activate(more ? this.#active : 0, false);
    this.#drawBulk();
  }

  /** @param {Line} line @param {Hit} hit */
  #draw(line, hit) {
    line.hit = hit;
    line.element.className = hit.state;
    const accept = iconButton("accept", "Accept (A)", () => this.#decide([line], "accepted"));
    const reject = iconButton("reject", "Reject (X)", () => this.#decide([line], "rejected"));
    accept.ariaPressed = String(hit.state === "accepted");
    reject.ariaPressed = String(hit.state === "rejected");
    const passage = hit.end === 0 ? hit.text : tinted(el("mark", {}, hit.text), hit.label);
    fill(line.element, line.box,
      el("div", {},
        el("p", { className: "context", dir: "auto" }, hit.before, passage, hit.after),
        el("p", "facts", chip(hit), hit.score !== undefined && el("span", {}, percent(hit.score)), hit.end === 0 && el("span", {}, "Whole document"),
          el("a", { href: linkTo("read", { doc: hit.doc, start: hit.start, end: hit.end, label: hit.label }), dir: "auto" }, hit.id))),
      el("div", "verdicts", accept, reject, iconButton("label", "Relabel (L)", () => this.#relabel(line.element, (label) => this.#decide([line], label)))));
  }

  #selected() {
    return this.#lines.filter((line) => line.box.checked);
  }

  #drawBulk() {
    const selected = this.#selected();
    const all = el("input", { type: "checkbox", checked: selected.length === this.#lines.length, indeterminate: selected.length > 0 && selected.length < this.#lines.length });
    all.addEventListener("change", () => {
      for (const line of this.#lines) line.box.checked = all.checked;
      this.#drawBulk();
    });
    /** @param {Choice} choice */
    const apply = (choice) => (selected.length > 0 ? this.#decide(selected, choice) : this.#decideAll(choice));
    const which = selected.length > 0 ? number(selected.length) : "all";
    const relabel = button(`Relabel ${which}`, () => this.#relabel(relabel, apply), { icon: "label" });
    this.#bulk.hidden = this.#lines.length === 0;
    fill(this.#bulk, el("label", {}, all, selected.length > 0 ? `${number(selected.length)} of ${number(this.#total)} selected` : count(this.#total, "passage")),
      button(`Accept ${which}`, () => apply("accepted"), { icon: "accept", kind: "accept" }),
      button(`Reject ${which}`, () => apply("rejected"), { icon: "reject", kind: "reject" }), relabel);
  }

  /** @param {number} index */
  #activate(index, scroll = true) {
    this.#active = Math.max(0, Math.min(index, this.#lines.length - 1));
    this.#lines.forEach((line, i) => (line.element.ariaCurrent = i === this.#active ? "true" : null));
    if (scroll) this.#lines[this.#active]?.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} index @param {boolean} range Whether the rows from the active one on follow. */
  #select(index, range) {
    const between = range ? this.#lines.slice(Math.min(index, this.#active), Math.max(index, this.#active) + 1) : [];
    for (const line of between) line.box.checked = this.#lines[index].box.checked;
    this.#drawBulk();
  }

  /** @param {HTMLElement | undefined} anchor @param {(label: Named) => void} choose */
  #relabel(anchor, choose) {
    if (anchor) pickLabel(anchor.getBoundingClientRect(), { create: true }, choose);
  }

  /** @param {Choice} choice */
  #decideByKey(choice) {
    const selected = this.#selected();
    if (selected.length > 0) return this.#decide(selected, choice);
    const line = this.#lines.slice(this.#active, this.#active + 1);
    this.#activate(this.#active + 1);
    return this.#decide(line, choice);
  }

  /** Decides all that the search finds, shown or not, but nothing that was decided in this list. @param {Choice} choice */
  async #decideAll(choice) {
    const { hits, total } = await this.#load(MAX_LIMIT);
    if (hits.length === 0) return toast("Every passage in this list is decided.");
    const lines = new Map(this.#lines.map((line) => [keyOf(line.hit), line]));
    const verb = verbOf(choice);
    const cut = total > hits.length ? `These are the first of ${number(total)}. ` : "";
    const shown = hits.flatMap((hit) => lines.get(keyOf(hit)) ?? []);
    const unseen = hits.filter((hit) => !lines.has(keyOf(hit)));
    if (unseen.length === 0) return this.#decide(shown, choice);
    ask({ title: `${verb} ${count(hits.length, "passage")}?`, verb },
      [el("p", {}, `${cut}The list does not show ${number(unseen.length)} of them. One undo takes all of them back.`)], () => void this.#decide(shown, choice, unseen));
  }

  /** @param {Line[]} lines @param {Choice} choice @param {Hit[]} unseen */
  async #decide(lines, choice, unseen = []) {
    const hits = [...lines.map((line) => line.hit), ...unseen];
    const changes = hits.flatMap((hit) => changesOf(hit, choice));
    if (changes.length === 0) return;
    const decision = { title: `${verbOf(choice)} ${hits.length === 1 ? quote(hits[0].text) : count(hits.length, "passage")}`, changes };
    if (unseen.length === 0) this.#effects.set(decision, lines.map((line) => ({ line, before: line.hit, after: afterChoice(line.hit, choice) })));
    for (const line of lines) line.box.checked = false;
    this.#drawBulk();
    const answer = await decide(decision);
    if (answer && answer.changed < changes.length) toast("Some passages had been decided already, and stay as they were.");
    else if (answer && hits.length > 1) toast(`Saved: ${decision.title}`, button("Undo", () => reverse("undo", { action: answer.action, title: decision.title, decision })));
  }
}

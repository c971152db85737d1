// The label picker. The server searches, so the number of labels does not matter.

import { get, isAbort, messageOf } from "../core/api.js";
import { latest } from "../core/async.js";
import { labels, nameOf } from "../core/labels.js";
import { moved } from "../core/route.js";
import { number, percent } from "../core/words.js";
import { chip, iconButton, kbd } from "./controls.js";
import { el, fill, frontmost } from "./dom.js";
import { icon } from "./icons.js";
import { keyOf } from "./keys.js";

/** @import {Labels, Named} from "../core/types.js" */
/** @typedef {Named & {definition?: string, score?: number, isNew?: boolean}} Option */

const SHOWN = 50;
const WIDTH = 340;
const HEIGHT = 340;
const GAP = 8;

/** @param {Option} option */
function describe(option) {
  if (option.isNew) return [el("span", "create", icon("add"), "New label ", el("bdi", {}, option.label))];
  const key = labels.keyed.findIndex((other) => other.label === option.label) + 1;
  return [
    chip(option),
    el("small", { dir: "auto" }, option.score === undefined ? option.definition || (option.name ? option.label : "") : percent(option.score)),
    key > 0 && digitsPick() && kbd(String(key)),
  ];
}

/** Where labels may be codes, a digit starts a search. */
const digitsPick = () => labels.total === labels.known.size && !Array.from(labels.known.values()).some((label) => /^\d/.test(label.label) || /^\d/.test(nameOf(label)));

/** Puts the picker below a rectangle, or above it where there is more room. @param {HTMLElement} element @param {DOMRect} anchor */
function place({ style }, anchor) {
  const below = innerHeight - anchor.bottom;
  const downward = below > HEIGHT || below > anchor.top;
  style.width = `${WIDTH}px`;
  style.left = `${Math.max(GAP, Math.min(anchor.left, innerWidth - WIDTH - GAP))}px`;
  style.maxHeight = `${Math.min(HEIGHT, (downward ? below : anchor.top) - 2 * GAP)}px`;
  style[downward ? "top" : "bottom"] = `${GAP + (downward ? anchor.bottom : innerHeight - anchor.top)}px`;
}

/**
 * Lets a person choose a label.
 * @param {DOMRect} anchor
 * @param {{create?: boolean, first?: Option[], except?: string}} options With create, a name that no label has can be chosen.
 * @param {(label: Named) => void} choose
 */
export function pickLabel(anchor, { create = false, first = [], except }, choose) {
  const controller = new AbortController();
  const nextSearch = latest(controller.signal);
  const focused = document.activeElement;
  const placeholder = create ? (labels.total ? "Find or create a label" : "Name your first label") : "Find a label";
  const input = el("input", { placeholder, ariaLabel: placeholder, role: "combobox", ariaExpanded: "true", dir: "auto", spellcheck: false });
  const list = el("ul", { id: "picker-options", role: "listbox" });
  const note = el("p");
  const element = el("div", { className: "picker", popover: "manual" }, el("label", "search", icon("search"), input), list, note);
  /** @type {Option[]} */
  let options = [];
  let active = 0;
  let searching = Promise.resolve();

  function close() {
    const hadFocus = element.matches(":focus-within") || document.activeElement === document.body;
    controller.abort();
    element.remove();
    if (hadFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  /** @param {Option | undefined} option */
  function pick(option) {
    if (!option || controller.signal.aborted) return;
    close();
    choose({ label: option.label, name: option.name });
  }

  /** @param {number} index */
  function activate(index) {
    active = (index + options.length) % options.length || 0;
    Array.from(list.children).forEach((item, i) => (item.ariaSelected = String(i === active)));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `picker-${active}`);
  }

  /** @param {Option[]} found @param {number} total */
  function show(found, total) {
    options = found.filter((option, i) => option.label !== except && found.findIndex((other) => other.label === option.label) === i);
    fill(list, ...options.map((option, i) => el("li", { id: `picker-${i}`, role: "option", onclick: () => pick(option) }, ...describe(option))));
    note.textContent = total > SHOWN ? `${number(total)} labels. Type to narrow them down.` : options.length === 0 && input.value ? "No label matches." : "";
    activate(0);
  }

  async function search() {
    const signal = nextSearch();
    const wanted = input.value.trim();
    if (!wanted) return show([...first, ...labels.keyed, ...Array.from(labels.known.values()).slice(0, SHOWN)], labels.total);
    try {
      /** @type {Labels} */
      const found = await get("labels", { q: wanted, limit: SHOWN }, signal);
      const exists = found.labels.some((label) => [label.label, nameOf(label)].some((name) => name.toLowerCase() === wanted.toLowerCase()));
      show(create && !exists ? [...found.labels, { label: wanted, isNew: true }] : found.labels, found.total);
    } catch (error) {
      if (isAbort(error)) return;
      show([], 0);
      note.textContent = messageOf(error);
    }
  }

  /** Enter waits for the search, so that a fast typist gets what they typed. No key or click meanwhile changes that. */
  async function confirm() {
    input.readOnly = true;
    await searching;
    input.readOnly = false;
    pick(options[active]);
  }

  input.setAttribute("aria-controls", list.id);
  input.addEventListener("input", () => (searching = search()));
  input.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    if (event.isComposing) return;
    if (key === "Escape" || key === "Tab") close();
    else if (key === "ArrowDown" || key === "ArrowUp") activate(active + (key === "ArrowDown" ? 1 : -1));
    else if (key === "Enter") void confirm();
    else if (!input.value && labels.keyed[Number(key) - 1] && digitsPick()) pick(labels.keyed[Number(key) - 1]);
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault());
  addEventListener("pointerdown", (event) => input.readOnly || event.composedPath().includes(element) || close(), { signal: controller.signal, capture: true });
  moved.on(close, controller.signal);
  place(element, anchor);
  frontmost().append(element);
  element.showPopover();
  input.focus();
  void search();
}

/** A filter by one label. @param {string} label @param {string} none What it says without one. @param {(label: string) => void} choose */
export function labelFilter(label, none, choose) {
  const opener = el("button", { type: "button", className: "button", onclick: () => pickLabel(opener.getBoundingClientRect(), {}, set) });
  const clear = iconButton("reject", "Clear the label", () => set({ label: "" }));
  /** @param {Named} named */
  function draw(named) {
    fill(opener, named.label ? chip(named) : none, icon("down"));
    clear.hidden = !named.label;
  }
  /** @param {Named} named */
  function set(named) {
    draw(named);
    choose(named.label);
  }
  draw(labels.known.get(label) ?? { label });
  return el("div", "label-filter", opener, clear);
}

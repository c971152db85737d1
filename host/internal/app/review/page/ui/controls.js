// The controls that several screens share.

import { messageOf } from "../core/api.js";
import { hueOf, nameOf } from "../core/labels.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";

/** @import {Named} from "../core/types.js" */
/** @import {Child} from "./dom.js" */
/** @import {Icon} from "./icons.js" */

/** @param {string} key */
export const kbd = (key) => el("kbd", {}, key);

/** @param {Child} text @param {(event: MouseEvent) => unknown} onclick @param {{icon?: Icon, key?: string, kind?: string}} [options] */
export function button(text, onclick, options = {}) {
  return el("button", { type: "button", className: `button ${options.kind ?? ""}`, onclick },
    options.icon && icon(options.icon), el("span", {}, text), options.key && kbd(options.key));
}

/** @param {Icon} name @param {string} title @param {(event: MouseEvent) => unknown} onclick */
export const iconButton = (name, title, onclick) => el("button", { type: "button", className: `icon-button ${name}`, title, ariaLabel: title, onclick }, icon(name));

/** Gives an element a label's hue. @template {HTMLElement} E @param {E} element @param {string} label */
export function tinted(element, label) {
  element.classList.add("tinted");
  element.style.setProperty("--hue", String(hueOf(label)));
  return element;
}

/** A label by its name, which tells it from others where colour does not. @param {Named} named */
export const chip = (named) => tinted(el("span", { className: "chip", title: named.label }, el("bdi", {}, nameOf(named))), named.label);

/** @param {number} share */
export function meter(share) {
  const bar = el("span");
  bar.style.width = `${100 * Math.min(1, share || 0)}%`;
  return el("span", "meter", bar);
}

/** @param {string} title @param {Record<string, string>} options @param {string} value @param {(value: string) => void} choose */
export function select(title, options, value, choose) {
  const element = el("select", { ariaLabel: title }, ...Object.entries(options).map(([key, text]) => new Option(text, key, false, key === value)));
  element.addEventListener("change", () => choose(element.value));
  return element;
}

/** Radio buttons that look like tabs. @param {string} title @param {Record<string, string>} options @param {string} value @param {(value: string) => void} choose */
export function segments(title, options, value, choose) {
  return el("div", { className: "segments", role: "radiogroup", ariaLabel: title }, ...Object.entries(options).map(([key, text]) =>
    el("label", {}, el("input", { type: "radio", name: title, value: key, checked: key === value, onchange: () => choose(key) }), text)));
}

/** Enter and Escape leave the box, so that keys reach the list again. @param {string} placeholder @param {string} value @param {(value: string) => void} search */
export function searchBox(placeholder, value, search) {
  const input = el("input", { type: "search", placeholder, ariaLabel: placeholder, value, dir: "auto", oninput: () => search(input.value) });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    input.blur();
  });
  return el("label", "search", icon("search"), input);
}

/** @param {string} title @param {HTMLElement} input @param {string} [hint] */
export const field = (title, input, hint) => el("label", "field", el("span", {}, title), input, hint && el("small", {}, hint));

/** @param {string} title @param {string} text @param {Child[]} controls */
export const heading = (title, text, ...controls) => el("header", "heading", el("div", {}, el("h1", {}, title), el("p", {}, text)), ...controls);

/** What stands in for a list or a screen that has nothing to show. @param {Icon} name @param {string} title @param {string} text @param {Child[]} controls */
export const blank = (name, title, text, ...controls) => el("div", `blank ${name}`, icon(name), el("h2", {}, title), el("p", {}, text), el("div", "row", ...controls));

/** @param {unknown} error @param {() => unknown} retry */
export const failed = (error, retry) => blank("warning", "This could not be loaded", messageOf(error), button("Try again", retry));

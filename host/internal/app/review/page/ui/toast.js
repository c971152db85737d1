// A short message that goes away by itself.

import { el, fill, frontmost } from "./dom.js";

/** @import {Child} from "./dom.js" */

const SHOWN_MS = 5000;

const element = el("div", { className: "toast", role: "status" });
let timer = 0;

/** @param {string} text @param {Child} [control] */
export function toast(text, control) {
  fill(element, el("span", {}, text), control);
  frontmost().append(element);
  clearTimeout(timer);
  timer = setTimeout(() => element.remove(), SHOWN_MS);
}

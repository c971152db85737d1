// Finds a phrase in the open document, and selects it.

import { number } from "../core/words.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import {Extent} from "../core/types.js" */
/** @import {Commands} from "./commands.js" */

/** @param {Commands} commands */
export function findBox({ reading, sheet }) {
  const input = el("input", { placeholder: "Find", ariaLabel: "Find in the document", dir: "auto", spellcheck: false });
  const position = el("small");
  /** @type {Extent[]} */
  let found = [];
  let index = 0;

  /** @param {number} wanted */
  function show(wanted) {
    index = (wanted + found.length) % found.length;
    position.textContent = found.length > 0 ? `${number(index + 1)}/${number(found.length)}` : input.value && "0";
    if (found.length === 0) return reading.select(undefined);
    reading.selectText(reading.text.snap(found[index], false));
    sheet.reveal(found[index].start);
  }

  input.addEventListener("input", () => {
    const from = reading.current?.start ?? 0;
    found = reading.text.find(input.value);
    show(Math.max(0, found.findIndex((extent) => extent.start >= from)));
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") show(index + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Enter" || event.key === "Escape") sheet.scroller.focus({ preventScroll: true });
    else return;
    event.preventDefault();
  });
  return { element: el("label", { className: "search find", title: "Find (/). ↓ and ↑ go to other matches, and Enter keeps the selection." }, icon("search"), input, position), input };
}

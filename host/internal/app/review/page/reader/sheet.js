// The text on the screen. Each block of it is one text node that never changes, so no decision moves a word,
// and letters join as their script wants. Annotations are drawn over the blocks that are near the window.

import { el } from "../ui/dom.js";
import { shapesOf, showShapes } from "./overlay.js";
import { keyOf } from "./reading.js";
import { bisect } from "./text.js";

/** @import {Extent} from "../core/types.js" */
/** @import {Item, Reading} from "./reading.js" */
/** @import {DocumentText} from "./text.js" */
/** @typedef {Extent & {element: HTMLElement, node: Text, layer: HTMLElement, shown: Map<string, HTMLElement>, drawn: string, seen: boolean}} Block */

/** A block ends at an empty line. A long one ends at a line's end, a sentence's, a space or any letter, whichever it has. */
const BLOCK_UNITS = 3000;
const BLOCK_ENDS = [/^[^]*?\n\s*\n/, /^[^]+\n/, /^[^]+(?:[.!?؟]\s|[。！？])/, /^[^]+\s/];
/** These estimate the height of a part that is not yet laid out. */
const LINE_UNITS = 75;
const LINE_PX = 45;
/** The room that is kept around an item that is scrolled to. */
const MARGIN_PX = 70;

/** @param {DocumentText} text @param {number} from In units, as the result is. */
function blockEnd(text, from) {
  const window = text.string.slice(from, from + BLOCK_UNITS);
  const isLast = from + BLOCK_UNITS >= text.string.length;
  for (const pattern of isLast ? BLOCK_ENDS.slice(0, 1) : BLOCK_ENDS) {
    const match = pattern.exec(window);
    if (match) return from + match[0].length;
  }
  return isLast ? text.string.length : text.unit(text.letter(text.point(from + BLOCK_UNITS)).end);
}

/** @param {DocumentText} text */
function blocksOf(text) {
  /** @type {Block[]} */
  const blocks = [];
  for (let from = 0, to = 0; from < text.string.length; from = to) {
    to = blockEnd(text, from);
    const whole = text.string.slice(from, to);
    const node = new Text(whole.trimEnd());
    if (node.length === 0) continue;
    const layer = el("div", "layer");
    const element = el("div", /\n\s*\n$/.test(whole) ? "block paragraph" : "block", el("p", { dir: "auto" }, node), layer);
    blocks.push({ start: text.point(from), end: text.point(from + node.length), element, node, layer, shown: new Map(), drawn: "", seen: false });
  }
  return blocks;
}

/** Groups short blocks into parts, since each element that the browser watches costs time in every frame. @param {Block[]} blocks */
function partsOf(blocks) {
  /** @type {Map<Element, Block[]>} */
  const parts = new Map();
  for (let from = 0, to = 0; from < blocks.length; from = to) {
    while (to < blocks.length && blocks[to].start < blocks[from].start + BLOCK_UNITS / 2) to++;
    const members = blocks.slice(from, to);
    const part = el("div", "part", ...members.map((block) => block.element));
    const lines = members.flatMap((block) => block.node.data.split("\n")).reduce((sum, line) => sum + Math.ceil((line.length + 1) / LINE_UNITS), 0);
    part.style.containIntrinsicHeight = `auto ${lines * LINE_PX}px`;
    parts.set(part, members);
  }
  return parts;
}

export class Sheet {
  /** What the current item would become, while its edge is dragged. @type {Item | undefined} */
  preview;
  /** @type {Set<Block>} */
  #near = new Set();
  #parts;
  #reading;
  #blocks;

  /** @param {Reading} reading @param {HTMLElement} scroller @param {AbortSignal} signal */
  constructor(reading, scroller, signal) {
    this.#reading = reading;
    this.#blocks = blocksOf(reading.text);
    this.scroller = scroller;
    this.element = el("div", "sheet");
    this.#parts = partsOf(this.#blocks);
    this.element.append(...this.#parts.keys());
    // The first part is drawn with the text, a frame before the observer would report it.
    this.#setNear(this.element.firstElementChild, true);
    const intersections = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.#setNear(target, isIntersecting);
      this.draw();
    }, { root: scroller, rootMargin: "400px 0px" });
    for (const part of this.#parts.keys()) intersections.observe(part);
    const sizes = new ResizeObserver(() => this.draw());
    sizes.observe(scroller);
    signal.addEventListener("abort", () => {
      intersections.disconnect();
      sizes.disconnect();
    });
  }

  /** @param {Element | null} part @param {boolean} near */
  #setNear(part, near) {
    if (!part) return;
    part.classList.toggle("near", near);
    for (const block of this.#parts.get(part) ?? []) {
      block.seen ||= near;
      if (near) {
        this.#near.add(block);
      } else if (this.#near.delete(block)) {
        block.drawn = "";
        showShapes(block, []);
      }
    }
  }

  /** Draws the blocks whose items have changed. All are measured before any is written, so the page is laid out once. */
  draw(force = false) {
    const { items, current, text } = this.#reading;
    const shown = this.preview ?? current;
    const near = Array.from(this.#near);
    const [from, to] = [Math.min(...near.map((block) => block.start)), Math.max(...near.map((block) => block.end))];
    const all = [...items.filter((item) => item.start < to && item.end > from && item !== current), ...(shown ? [shown] : [])];
    const width = this.element.clientWidth;
    const writes = near.flatMap((block) => {
      const inside = all.filter((item) => item.start < block.end && item.end > block.start);
      const drawn = width + inside.map((item) => [keyOf(item), item.name, item.state, item.unsaved, item.lane, item === shown]).join("\n");
      if (drawn === block.drawn && !force) return [];
      block.drawn = drawn;
      return [{ block, shapes: shapesOf(block, inside, shown, text, (extent) => this.#range(block, extent)) }];
    });
    for (const { block, shapes } of writes) {
      if (force) showShapes(block, []);
      showShapes(block, shapes);
    }
  }

  /** @param {Block} block @param {Extent} extent */
  #range(block, { start, end }) {
    const { text } = this.#reading;
    const offset = (/** @type {number} */ point) => Math.max(0, Math.min(block.node.length, text.unit(point) - text.unit(block.start)));
    const range = new Range();
    range.setStart(block.node, offset(start));
    range.setEnd(block.node, offset(end));
    return range;
  }

  /** @param {number} point @returns {Block | undefined} */
  #blockAt(point) {
    return this.#blocks[bisect(this.#blocks.length - 1, (i) => this.#blocks[i].end <= point)];
  }

  /** Returns where a letter is in the window. @param {number} point */
  rectAt(point) {
    const block = this.#blockAt(point);
    if (!block) return this.element.getBoundingClientRect();
    this.#setNear(block.element.parentElement, true);
    const inside = Math.max(block.start, Math.min(point, block.end - 1));
    return this.#range(block, { start: inside, end: inside + 1 }).getBoundingClientRect();
  }

  /** @param {number} point */
  isRightToLeft(point) {
    return this.#blockAt(point)?.node.parentElement?.matches(":dir(rtl)") ?? false;
  }

  /** Reports whether an item was ever scrolled to. @param {Extent} extent */
  wasSeen({ start, end }) {
    const block = this.#blockAt(start);
    return end === 0 || !block || block.seen;
  }

  /** @param {Extent} extent */
  isInView({ start, end }) {
    const view = this.scroller.getBoundingClientRect();
    return end === 0 || (this.rectAt(start).top < view.bottom && this.rectAt(end - 1).bottom > view.top);
  }

  /** Scrolls to a letter, unless it is well in view. @param {number} point */
  reveal(point) {
    const view = this.scroller.getBoundingClientRect();
    const rect = this.rectAt(point);
    if (rect.top < view.top + MARGIN_PX / 2 || rect.bottom > view.bottom - MARGIN_PX) this.scroller.scrollTop += rect.top - view.top - view.height / 3;
    this.draw();
  }

  /** Returns the offset that is nearest to a place in the window. @param {number} x @param {number} y */
  offsetAt(x, y) {
    this.element.classList.add("probing");
    const caret = document.caretPositionFromPoint(x, y);
    this.element.classList.remove("probing");
    const block = Array.from(this.#near).find((near) => near.node === caret?.offsetNode);
    return block && caret ? this.#offset(block, caret.offset) : undefined;
  }

  /** @param {Block} block @param {number} units */
  #offset(block, units) {
    const { text } = this.#reading;
    return text.point(text.unit(block.start) + units);
  }

  /** Returns the part of the text that a range of the page covers. @param {Range} range @returns {Extent | undefined} */
  extentOf(range) {
    const first = this.#blocks.find((block) => range.intersectsNode(block.node));
    const last = this.#blocks.findLast((block) => range.intersectsNode(block.node));
    return first && last && {
      start: range.startContainer === first.node ? this.#offset(first, range.startOffset) : first.start,
      end: range.endContainer === last.node ? this.#offset(last, range.endOffset) : last.end,
    };
  }
}

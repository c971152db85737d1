// Draws the items of one block: a band behind each passage, a tag with its label above, and handles on the current one.

import { nameOf } from "../core/labels.js";
import { iconButton, tinted } from "../ui/controls.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { keyOf } from "./reading.js";

/** @import {Extent} from "../core/types.js" */
/** @import {Item} from "./reading.js" */
/** @import {Block} from "./sheet.js" */
/** @import {DocumentText} from "./text.js" */
/** @typedef {{left: number, right: number, top: number}} Box In pixels, from the block's corner. */
/** @typedef {{look: string, create: () => HTMLElement}} Shape Two with the same look are drawn alike. */
/** @typedef {{item: Item, from: number, top: number, width: number}} Tag It begins `from` pixels after the line does. */

/** Fonts differ in height, but a band must leave room for the tags between the lines. */
const BAND_PX = 26;
const MAX_LANE = 3;
const TAG = { min: 34, max: 260, gap: 3, padding: 12, icon: 12 };
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

const ruler = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));
ruler.font = `600 11px ${getComputedStyle(document.documentElement).fontFamily}`;

/** Returns a range's boxes, with those joined that touch on a line. @param {Range} range @param {DOMRect} origin */
function boxesOf(range, origin) {
  /** @type {Box[]} */
  const boxes = [];
  for (const rect of Array.from(range.getClientRects()).filter(({ width }) => width > 0)) {
    const box = { left: rect.left - origin.left, right: rect.right - origin.left, top: Math.round(rect.top + (rect.height - BAND_PX) / 2 - origin.top) };
    const last = boxes.at(-1);
    if (last?.top === box.top && box.left <= last.right + 1 && last.left <= box.right + 1) {
      last.left = Math.min(last.left, box.left);
      last.right = Math.max(last.right, box.right);
    } else {
      boxes.push(box);
    }
  }
  return boxes;
}

/** @param {string} kind @param {Item} item @param {boolean} current @param {Record<string, number>} pixels @returns {Shape} */
function part(kind, item, current, pixels) {
  function create() {
    const element = tinted(el("div", `${kind} ${item.state}`), item.label);
    element.classList.toggle("current", current);
    element.classList.toggle("unsaved", item.unsaved === true);
    element.dataset.key = keyOf(item);
    for (const [name, value] of Object.entries(pixels)) element.style.setProperty(name, `${value}px`);
    return element.matches(".tag") ? fillTag(element, item) : element;
  }
  return { look: JSON.stringify([kind, keyOf(item), item.name, item.state, item.unsaved, current, pixels]), create };
}

/** Shows shapes in a block's layer. One that is there stays, since painting all again takes several frames. @param {Block} block @param {Shape[]} shapes */
export function showShapes(block, shapes) {
  const before = block.shown;
  block.shown = new Map(shapes.map(({ look, create }) => [look, before.get(look) ?? create()]));
  for (const [look, element] of before) {
    if (!block.shown.has(look)) element.remove();
  }
  let next = block.layer.firstElementChild;
  for (const element of block.shown.values()) {
    if (element === next) next = next.nextElementSibling;
    else block.layer.insertBefore(element, next);
  }
}

/** Shortens and shifts the tags of each line so that none covers another. @param {Tag[]} tags @param {number} lineWidth */
function spread(tags, lineWidth) {
  tags.sort((a, b) => a.top - b.top || a.from - b.from || keyOf(a.item).localeCompare(keyOf(b.item)));
  tags.forEach((tag, i) => {
    const next = tags[i + 1]?.top === tag.top ? tags[i + 1] : undefined;
    if (!next) return;
    // A tag that starts with the next one keeps its width, since the next must move anyway.
    if (next.from - tag.from > TAG.min) tag.width = Math.min(tag.width, next.from - tag.from - TAG.gap);
    next.from = Math.max(next.from, tag.from + tag.width + TAG.gap);
  });
  for (let i = tags.length - 1; i >= 0; i--) {
    const limit = tags[i + 1]?.top === tags[i].top ? tags[i + 1].from - TAG.gap : lineWidth;
    tags[i].from = Math.max(0, Math.min(tags[i].from, limit - tags[i].width));
  }
}

/** Fills a tag, in the text or on the whole document. Its shape shows its state, and its buttons decide. @param {HTMLElement} element @param {Item} item */
export function fillTag(element, item) {
  const verdicts = [iconButton("accept", "Accept", () => {}), iconButton("reject", "Reject", () => {})];
  for (const verdict of verdicts) verdict.tabIndex = -1;
  element.title = nameOf(item);
  element.append(...(item.state === "accepted" && !item.unsaved ? [icon("accept")] : []), el("bdi", {}, nameOf(item)), el("span", "quick", ...verdicts));
  return element;
}

/** @param {Block} block @param {Item[]} items @param {Item | undefined} current @param {DocumentText} text @param {(extent: Extent) => Range} rangeOf */
export function shapesOf(block, items, current, text, rangeOf) {
  const origin = block.layer.getBoundingClientRect();
  const rtl = block.node.parentElement?.matches(":dir(rtl)") ?? false;
  /** @type {Shape[]} */
  const shapes = [];
  /** @type {Tag[]} */
  const tags = [];

  /** @param {Item} item @param {"start" | "end"} edge */
  function addHandle(item, edge) {
    const letter = text.letter(edge === "start" ? item.start : item.end - 1);
    const [box] = boxesOf(rangeOf(letter), origin);
    if (!box) return;
    const backwards = /\p{L}/u.test(letter.text) ? RIGHT_TO_LEFT.test(letter.text) : rtl;
    shapes.push(part(`handle ${edge}`, item, true, { left: backwards === (edge === "start") ? box.right : box.left, top: box.top, height: BAND_PX }));
  }

  for (const item of items) {
    const boxes = boxesOf(rangeOf(item), origin);
    const drop = 3 * Math.min(item.lane ?? 0, MAX_LANE);
    shapes.push(...boxes.map((box) => part("band", item, item === current, { left: box.left, top: box.top, width: box.right - box.left, height: BAND_PX + drop })));
    if (boxes.length > 0 && item.state !== "selected") {
      const firstLine = boxes.filter((box) => box.top === boxes[0].top);
      const width = ruler.measureText(nameOf(item)).width + TAG.padding + (item.state === "accepted" ? TAG.icon : 0);
      tags.push({ item, top: boxes[0].top, from: Math.min(...firstLine.map((box) => (rtl ? origin.width - box.right : box.left))), width: Math.min(TAG.max, Math.ceil(width) + 1) });
    }
    if (item !== current || item.state === "rejected") continue;
    if (item.start >= block.start) addHandle(item, "start");
    if (item.end <= block.end) addHandle(item, "end");
  }
  spread(tags, origin.width);
  for (const { item, from, top, width } of tags) {
    const backwards = rtl || from + width > origin.width - 2 * TAG.min;
    shapes.push(part(backwards ? "tag backwards" : "tag", item, item === current, { [rtl ? "right" : "left"]: from, top, width }));
  }
  return shapes;
}

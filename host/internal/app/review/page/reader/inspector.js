// The margin: all about the current item, and the labels with their keys.

import { get, isAbort, messageOf } from "../core/api.js";
import { latest, pause } from "../core/async.js";
import { labels, nameOf } from "../core/labels.js";
import { project } from "../core/project.js";
import { count, number, percent } from "../core/words.js";
import { button, chip, kbd, meter, tinted } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";
import { countOccurrences, isPhrase, showOccurrences, showSimilar } from "./elsewhere.js";
import { keyOf } from "./reading.js";

/** @import {Explanation} from "../core/types.js" */
/** @import {Child} from "../ui/dom.js" */
/** @import {Commands} from "./commands.js" */
/** @import {Item, Reading} from "./reading.js" */

/** The server is asked about an item only once a person rests on it. */
const REST_MS = 200;
const QUOTED_UNITS = 400;
const ALTERNATIVES = 3;
const STATES = { suggested: "Suggestion", accepted: "Accepted", rejected: "Rejected", selected: "Selection" };

/** @param {string} title @param {Child[]} children */
const section = (title, ...children) => el("section", {}, el("h3", {}, title), ...children);

/** @param {Reading} reading @param {Item} item */
function summary(reading, item) {
  const definition = labels.known.get(item.label)?.definition;
  return tinted(el("section", `summary ${item.state}`,
    el("h3", {}, STATES[item.state], item.score !== undefined && el("span", { className: "score", title: "How sure Postil is" }, meter(item.score), percent(item.score))),
    el("h2", { title: item.label }, el("bdi", {}, item.state === "selected" ? "No label yet" : nameOf(item))),
    el("blockquote", { dir: "auto" }, item.end === 0 ? el("em", {}, "The whole document") : reading.text.slice(item).slice(0, QUOTED_UNITS)),
    !!definition && el("p", { className: "definition", dir: "auto", title: definition }, definition)), item.label);
}

/** @param {Explanation} why */
function reasons({ words, example }) {
  if (words.length === 0 && !example) return [el("p", "muted", "Postil has learned more since, or has no reason to show.")];
  return [
    el("p", "words", ...words.map((word) => el("bdi", {}, word))),
    example && el("figure", {}, el("blockquote", { dir: "auto" }, example.text), el("figcaption", {}, ...(example.document ? ["A marked passage in ", el("bdi", {}, example.document)] : ["From the codebook"]))),
  ];
}

/** @param {Reading} reading */
function guidance(reading) {
  const { state } = project.state.learning;
  const [title, text] = reading.checked ? ["Checked", "You can still change any mark."]
    : reading.doc.prior > 0 ? [`It came with ${count(reading.doc.prior, "mark")}`, "Postil learns from them once you check the document."]
    : reading.open.length > 0 ? [count(reading.open.length, "suggestion"), "Click one, or press J."]
    : state === "waiting" ? ["Mark what matters", "Postil starts to suggest after your first few marks."]
    : state === "training" && reading.doc.model === 0 ? ["Postil is learning", "Suggestions are on their way. You can start marking now."]
    : ["Nothing is suggested", "Mark what is missing, then check the document."];
  return el("section", "summary", el("h3", {}, "This document"), el("h2", {}, title), el("p", "muted", text),
    el("p", "muted", "To mark a passage, drag over it, or go there with ", kbd("→"), " and press ", kbd("L"), "."));
}

/** @param {Commands} commands @param {AbortSignal} signal */
export function inspector(commands, signal) {
  const { reading } = commands;
  const details = el("div", "details");
  const legend = el("section", "legend");
  const nextItem = latest(signal);
  let drawn = "";

  /** @param {Item} item @param {AbortSignal} shown */
  function elsewhere(item, shown) {
    const total = el("span", "total");
    if (isPhrase(item)) void pause(REST_MS).then(() => countOccurrences(reading, item, shown)).then((n) => (total.textContent = number(n)));
    return section("Elsewhere",
      isPhrase(item) && button(el("span", {}, "Other occurrences", total), () => showOccurrences(reading), { key: "O", kind: "line" }),
      button("Similar passages", () => showSimilar(reading), { key: "M", kind: "line" }));
  }

  /** @param {Item} item @param {AbortSignal} shown */
  function why({ start, end, label }, shown) {
    const body = el("div", "why");
    pause(REST_MS).then(() => get(`documents/${reading.doc.doc}/why`, { start, end, label }, shown)).then(
      (explanation) => fill(body, ...reasons(explanation)),
      (error) => isAbort(error) || fill(body, el("p", "muted", messageOf(error))));
    return section("Why", body);
  }

  function draw() {
    const item = reading.current;
    const now = item ? keyOf(item) + item.state + item.score : String([reading.checked, reading.doc.prior, reading.open.length, project.state.learning.state]);
    if (now === drawn) return;
    drawn = now;
    const shown = nextItem();
    if (!item) return fill(details, guidance(reading));
    if (item.state === "selected") {
      return fill(details, summary(reading, item), section("Next", el("p", "muted", "Choose a label from the list, or press its number. If the list is closed, ", kbd("L"), " opens it, ", kbd("Shift"), " ", kbd("→"), " adds a word, and ", kbd("S"), " takes the sentence.")));
    }
    const others = (item.alternatives ?? []).slice(0, ALTERNATIVES).map((other) => button(el("span", {}, chip(other), el("span", "total", percent(other.score))), () => commands.giveLabel(other), { kind: "line" }));
    fill(details, summary(reading, item), elsewhere(item, shown), others.length > 0 && section("Or else", ...others), item.state === "suggested" && item.end > 0 && why(item, shown));
  }

  function drawLegend() {
    const keys = labels.keyed.map((label, i) => el("button", { type: "button", onclick: () => commands.giveLabel(label) }, kbd(String(i + 1)), chip(label)));
    const more = labels.total > keys.length && el("button", { type: "button", onclick: () => commands.chooseLabel() }, kbd("L"), `All ${number(labels.total)}`);
    legend.hidden = keys.length === 0;
    fill(legend, ...keys, more);
  }

  reading.changed.on(draw, signal);
  project.changed.on(draw, signal);
  labels.changed.on(drawLegend, signal);
  drawLegend();
  return el("aside", { className: "margin", ariaLabel: "The current annotation" }, details, legend);
}

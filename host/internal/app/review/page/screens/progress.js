// The Progress screen: what is done, how good the suggestions are, and what may be missed.

import { get } from "../core/api.js";
import { throttled } from "../core/async.js";
import { project } from "../core/project.js";
import { linkTo } from "../core/route.js";
import { count, number, percent } from "../core/words.js";
import { blank, chip, heading, meter } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";
import { actionHistory } from "./history.js";

/** @import {Outcomes, Progress, Screen} from "../core/types.js" */

const REFRESH_MS = 1000;

/** @param {string} title @param {string} figure @param {number | undefined} share @param {string} text */
const card = (title, figure, share, text) => el("section", "card figure", el("h3", {}, title), el("strong", {}, figure), meter(share ?? 0), el("p", {}, text));

/** @param {Outcomes} outcomes */
const acceptance = ({ accepted, rejected }) => (accepted + rejected > 0 ? accepted / (accepted + rejected) : undefined);

/** @param {Progress} progress */
function figures({ checked, documents, words, words_checked: read, marks, recent, pending, expected, missed }) {
  const rate = acceptance(recent);
  const open = pending > 0 ? `Of the ${number(pending)} still undecided, about ${number(expected)} should be right.` : "";
  return el("div", "cards",
    card("Checked", `${number(checked)} of ${number(documents)}`, checked / documents, `That is ${percent(read / words || 0)} of the words. The project has ${count(marks, "mark")}.`),
    rate === undefined ? card("Recent suggestions accepted", "–", 0, `None is decided yet. ${open}`)
      : card("Recent suggestions accepted", percent(rate), rate, `You accepted ${number(recent.accepted)} of the last ${number(recent.accepted + recent.rejected)}. ${open}`),
    missed === null ? card("Still missed", "–", 0, "Check three documents that came without marks, and Postil estimates how much it does not suggest in the rest.")
      : card("Still missed", `about ${number(missed)}`, missed / (missed + expected + marks), "Passages in unchecked documents that are not suggested. It is a rough guide, from what you had to add lately."));
}

/** @param {Progress["labels"][number]} label */
function row(label) {
  const rate = acceptance(label);
  return el("tr", {},
    el("td", {}, chip(label)),
    el("td", "rate", rate === undefined ? "–" : el("span", {}, meter(rate), percent(rate), el("small", {}, `of ${number(label.accepted + label.rejected)}`))),
    el("td", "number", number(label.added)), el("td", "number", number(label.marks)),
    el("td", "number", label.pending > 0 ? el("a", { href: linkTo("passages", { label: label.label }) }, number(label.pending)) : "0"));
}

/** @param {Progress} progress */
function byLabel({ labels }) {
  if (labels.length === 0) return blank("label", "Nothing to count yet", "Each label appears here with its first mark or suggestion.");
  const header = el("tr", {}, el("th", {}, "Label"), el("th", {}, "Recently accepted"), ...["Added by you", "Marks", "Suggested"].map((title) => el("th", "number", title)));
  return el("table", {}, el("thead", {}, header), el("tbody", {}, ...labels.map(row)));
}

/** @type {Screen} */
export async function progressScreen(root, _query, signal) {
  const report = el("div");
  async function draw() {
    /** @type {Progress} */
    const progress = await get("progress", {}, signal);
    fill(report, figures(progress), el("h2", {}, "By label"), el("div", "listing", byLabel(progress)));
  }
  await draw();
  fill(root, el("div", "page", heading("Progress", "When most suggestions are right and few are missed, you can stop checking."), report, el("h2", {}, "History"), actionHistory(signal)));
  const refresh = throttled(draw, REFRESH_MS);
  project.changed.on(() => project.connection === "open" && refresh(), signal);
}

// The reader's layout: the document between its header and its buttons, and the margin beside it.

import { labels } from "../core/labels.js";
import { project } from "../core/project.js";
import { linkTo } from "../core/route.js";
import { count, number } from "../core/words.js";
import { ask } from "../ui/dialog.js";
import { button, iconButton, meter, tinted } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";
import { bindKeys, suspendKeys } from "../ui/keys.js";
import { toast } from "../ui/toast.js";
import { Commands } from "./commands.js";
import { showOccurrences, showSimilar } from "./elsewhere.js";
import { findBox } from "./find.js";
import { inspector } from "./inspector.js";
import { fillTag } from "./overlay.js";
import { bindPointer } from "./pointer.js";
import { fetchNext, hasPrevious, openFetched, openPrevious, skip } from "./queue.js";
import { keyOf } from "./reading.js";
import { Sheet } from "./sheet.js";

/** @import {Reading} from "./reading.js" */

/** For this long after suggestions appear by themselves, Enter was not meant to accept them. */
const REACTION_MS = 600;

/** Returns the ways out of a document. Only one is taken at a time. @param {Commands} commands @param {AbortSignal} signal */
function exits({ reading, sheet, decisions }, signal) {
  let leaving = false;

  /** The next document is fetched while the check is stored, and opened only if that succeeds. @param {boolean} check @param {"accepted" | "rejected"} [state] */
  async function leave(check, state) {
    if (leaving) return;
    leaving = true;
    // A key that is meant for the next document must not decide in this one.
    const resume = suspendKeys();
    signal.addEventListener("abort", resume);
    try {
      const [storing, fetching] = [!check || decisions.check(true, state), fetchNext([reading.doc.doc], signal)];
      if (!(await storing)) return;
      const next = await fetching;
      if (signal.aborted) return;
      if (!next && !reading.checked) return toast("This is the only document that is not checked.");
      if (!reading.checked) skip(reading.doc.doc);
      openFetched(next);
    } finally {
      leaving = false;
      resume();
    }
  }

  /** Whoever checks a document that came with marks mostly means to confirm those, and not to add a model's guesses to them. */
  function confirmAdditions() {
    const other = { verb: "Accept and check", act: () => void leave(true) };
    return ask({ title: "Check it with only its marks?", verb: "Reject and check", other },
      [el("p", {}, `The document came with ${count(reading.doc.prior, "mark")}, and you have not decided on ${count(reading.open.length, "suggestion")}.`)], () => void leave(true, "rejected"));
  }

  function finish() {
    if (reading.doc.prior > 0 && reading.open.length > 0) return confirmAdditions();
    const unseen = reading.open.filter((item) => !sheet.wasSeen(item)).length;
    if (unseen === 0) return leave(!reading.checked);
    return ask({ title: "Check without reading to the end?", verb: "Accept and check" },
      [el("p", {}, `You have not scrolled to ${count(unseen, "suggestion")}. Checking accepts them, and tells Postil that nothing else in the document needs a mark.`)], () => void leave(true));
  }

  return { finish, skip: () => leave(false) };
}

/** @param {HTMLElement} root @param {Reading} reading @param {AbortSignal} signal */
export function desk(root, reading, signal) {
  const scroller = el("div", { className: "scroller", tabIndex: -1 });
  const sheet = new Sheet(reading, scroller, signal);
  const documentTags = el("div", "document-tags");
  const commands = new Commands(reading, sheet, documentTags);
  const leave = exits(commands, signal);
  const find = findBox(commands);
  const [status, progress, finishText] = [el("span", "status"), el("a", { className: "overall", href: linkTo("progress") }), el("span")];
  const news = button("Newer suggestions", () => reading.showNews(), { icon: "spark", key: "R", kind: "news" });
  const accept = button("Accept", () => commands.decide("accepted"), { icon: "accept", key: "A", kind: "accept" });
  const reject = button("Reject", () => commands.decide("rejected"), { icon: "reject", key: "X", kind: "reject" });
  const relabel = button("Label", () => commands.chooseLabel(), { icon: "label", key: "L" });
  const reopen = button("Reopen", () => commands.decisions.check(false), { kind: "quiet" });
  const previous = iconButton("previous", "Previous document (P)", openPrevious);
  const addTag = button("Label the document", () => commands.labelDocument(), { icon: "add", key: "D", kind: "quiet" });
  let awaitsFirstModel = reading.doc.model === 0 && reading.items.length === 0;
  let appeared = -Infinity;

  function finish() {
    if (performance.now() - appeared > REACTION_MS) void leave.finish();
  }

  function draw() {
    const { current, open, items, doc, news: changes } = reading;
    awaitsFirstModel &&= !current && items.length === 0;
    if (awaitsFirstModel && changes > 0) {
      awaitsFirstModel = false;
      appeared = performance.now();
      return reading.showNews();
    }
    status.textContent = doc.checked ? "Checked" : open.length > 0 ? `${number(open.length)} suggested` : "Unchecked";
    status.classList.toggle("checked", doc.checked);
    reopen.hidden = !doc.checked;
    news.hidden = changes === 0;
    news.title = `Postil has learned more, and would add or drop ${count(changes, "suggestion")} here.`;
    finishText.textContent = doc.checked ? "Next document" : open.length > 0 ? `Accept ${number(open.length)} and check` : "Check";
    accept.disabled = !current || current.state === "accepted" || current.state === "selected";
    reject.disabled = !current || current.state === "rejected" || current.state === "selected";
    relabel.disabled = !current;
    fill(documentTags, ...items.filter((item) => item.end === 0).map((item) => {
      const tag = tinted(el("div", `tag ${item.state}${item === current ? " current" : ""}${item.unsaved ? " unsaved" : ""}`), item.label);
      tag.dataset.key = keyOf(item);
      return fillTag(tag, item);
    }), addTag);
    documentTags.querySelector(".current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    sheet.draw();
  }

  function drawProgress() {
    const { checked, documents } = project.state;
    fill(progress, meter(checked / documents), `${number(checked)} of ${number(documents)} checked`);
  }

  previous.disabled = !hasPrevious();
  scroller.append(sheet.element);
  root.classList.add("reader");
  fill(root,
    el("div", "desk",
      el("article", "paper",
        el("header", {}, el("h1", { title: reading.doc.id }, el("bdi", {}, reading.doc.id)), status, reopen, el("span", "spacer"), progress, previous, iconButton("next", "Skip this document (N)", leave.skip)),
        el("div", "subheader", documentTags, news, find.element),
        scroller),
      el("footer", "buttons", accept, reject, relabel, el("span", "spacer"), button(finishText, finish, { key: "Enter", kind: "primary finish" }))),
    inspector(commands, signal));
  scroller.focus();
  bindPointer(root, commands, signal);
  bindKeys({
    ...commands.bindings(),
    Enter: () => (reading.current?.state === "selected" ? commands.chooseLabel() : finish()),
    n: leave.skip,
    p: openPrevious,
    r: () => reading.showNews(),
    o: () => showOccurrences(reading),
    m: () => showSimilar(reading),
    "/": () => find.input.select(),
  }, root, signal);
  reading.changed.on(draw, signal);
  labels.changed.on(() => sheet.draw(true), signal);
  project.changed.on(drawProgress, signal);
  drawProgress();
  return commands;
}

// The warning that stays while work is not being saved.

import { actions } from "../core/actions.js";
import { DISK_FULL, messageOf, statusOf } from "../core/api.js";
import { project } from "../core/project.js";
import { count } from "../core/words.js";
import { el, fill } from "./dom.js";
import { icon } from "./icons.js";

/** @returns {[title: string, text: string] | undefined} */
function trouble() {
  const unsaved = actions.unsaved > 0 ? `${count(actions.unsaved, "decision")} may not be saved.` : "Every earlier decision is saved.";
  if (project.connection === "lost") {
    return ["Postil is not answering", `${unsaved} The page keeps trying, and takes no decisions meanwhile. If Postil has stopped, start it again and open the link that it prints.`];
  }
  if (project.connection === "refused") return ["This link is no longer valid", "Postil was started again. Open the link that it printed."];
  if (!actions.refusal) return undefined;
  const { title, error } = actions.refusal;
  if (statusOf(error) === DISK_FULL) return ["The disk is full", `Not saved: ${title}. Free some space, and then do it again.`];
  return [`Not saved: ${title}`, messageOf(error)];
}

/** It is a popover, so that it shows in front of a dialog and moves nothing. */
export function alarm() {
  const element = el("div", { className: "alarm", role: "alert", popover: "manual" });
  let shown = "";
  function draw() {
    const now = trouble();
    if (String(now) === shown) return;
    shown = String(now);
    document.body.classList.toggle("offline", project.connection !== "open");
    if (now) fill(element, icon("warning"), el("div", {}, el("strong", {}, now[0]), el("p", {}, now[1])));
    element.togglePopover(now !== undefined);
  }
  project.changed.on(draw);
  actions.changed.on(draw);
  return element;
}

// The bar at the top: the screens, the state of learning and of saving, and undo.

import { actions, reverse } from "../core/actions.js";
import { project } from "../core/project.js";
import { linkTo, moved, route } from "../core/route.js";
import { percent } from "../core/words.js";
import { iconButton } from "./controls.js";
import { openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { showHelp } from "./help.js";

/** @returns {[state: string, short: string, long: string]} */
function learningStatus() {
  const { learning, edits } = project.state;
  if (project.connection !== "open") return ["failed", "Offline", "The page cannot reach Postil."];
  if (learning.downloading) return ["busy", "Downloading", `Postil is downloading the encoder ${learning.downloading}. You can work on.`];
  if (learning.state === "failed") return ["failed", "Learning failed", "Your decisions are still saved. Postil tries again after the next one."];
  if (learning.state === "waiting") return ["waiting", "No model yet", "Mark a few passages, or add a source or a codebook, and suggestions begin."];
  if (learning.state === "suggesting") return ["busy", `Suggesting ${percent(learning.done / learning.total || 0)}`, "The unchecked documents are getting new suggestions. You can work on."];
  if (learning.state === "training" || learning.learned !== edits) return ["busy", "Learning", "Postil is learning in the background. You can work on."];
  return [learning.message ? "waiting" : "ready", learning.message ? "Words only" : "Up to date", "The suggestions reflect all of your decisions."];
}

function savingStatus() {
  if (actions.refusal || (actions.unsaved > 0 && project.connection !== "open")) return ["failed", "Not saved"];
  return actions.unsaved > 0 ? ["busy", "Saving"] : ["ready", "Saved"];
}

function explainLearning() {
  const { message, encoder = "none" } = project.state.learning;
  return [learningStatus()[2], message, encoder !== "none" && `The encoder is ${encoder}.`].filter(Boolean).join(" ");
}

/** @param {Record<string, string>} screens Their titles, by name. */
export function topBar(screens) {
  const name = el("bdi", "project");
  const links = Object.entries(screens).map(([screen, title]) => el("a", { href: linkTo(screen) }, title));
  const learningText = el("span");
  const learning = el("button", { type: "button", id: "learning", onclick: () => openDialog(learningStatus()[1], "question", el("p", {}, explainLearning())) }, learningText);
  const saving = el("span", { id: "saving" });
  const undo = iconButton("undo", "Undo", () => reverse("undo"));
  const redo = iconButton("redo", "Redo", () => reverse("redo"));

  function draw() {
    name.textContent = project.state.project.replace(/\.postil$/, "");
    document.title = `${name.textContent} · Postil`;
    [learning.className, learningText.textContent] = learningStatus();
    learning.title = explainLearning();
    [saving.className, saving.textContent] = savingStatus();
    undo.disabled = actions.done.length === 0;
    undo.title = `Undo (Z) ${actions.done.at(-1)?.title ?? ""}`;
    redo.disabled = actions.undone.length === 0;
    redo.title = `Redo (Shift+Z) ${actions.undone.at(-1)?.title ?? ""}`;
  }

  project.changed.on(draw);
  actions.changed.on(draw);
  moved.on(() => links.forEach((link) => (link.ariaCurrent = link.hash === linkTo(route().screen || "read") ? "page" : null)));
  const tools = el("div", { className: "tools", onmousedown: (event) => event.preventDefault() }, learning, saving, undo, redo, iconButton("keys", "Keys (?)", showHelp));
  return el("header", "bar", el("div", "brand", el("img", { src: "static/icon.svg", alt: "Postil" }), name), el("nav", {}, ...links), tools);
}

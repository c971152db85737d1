// The Files screen, and the first screen of an empty project.

import { project } from "../core/project.js";
import { go } from "../core/route.js";
import { button, heading } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";
import { downloads } from "./export.js";
import { dropZones } from "./upload.js";

/** @import {Screen} from "../core/types.js" */

/** @type {Screen} */
export async function filesScreen(root, _query, signal) {
  fill(root, el("div", "page", heading("Files", "Add to the project, or take your work out of it."), el("h2", {}, "Add"), dropZones(signal), el("h2", {}, "Export"), downloads()));
}

/** @type {Screen} */
export async function startScreen(root, _query, signal) {
  const start = button("Start reading", () => go("read", { next: 1 }), { kind: "primary large" });
  const outlook = el("p", "muted");
  function draw() {
    const { documents, sources, labels } = project.state;
    start.disabled = documents === 0;
    outlook.textContent = documents === 0 ? "Add at least one document to begin."
      : sources + labels > 0 ? "Postil suggests from what you added, and learns from each decision."
      : "Without examples or a codebook, your first few marks start the suggestions.";
  }
  project.changed.on(draw, signal);
  draw();
  fill(root, el("div", "page welcome",
    heading("What would you like to read?", "Postil suggests which passages to mark. You decide, and it learns as you go."), dropZones(signal), el("footer", {}, start, outlook)));
}

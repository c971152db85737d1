// Adding documents, a source and a codebook.

import { messageOf, post } from "../core/api.js";
import { refreshLabels } from "../core/labels.js";
import { project } from "../core/project.js";
import { count } from "../core/words.js";
import { button, field } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import {Added} from "../core/types.js" */

const ROLES = /** @type {const} */ ({
  target: { icon: "document", title: "Documents", need: "", text: "The texts to review: Word, PDF, plain text, spreadsheets, or an annotation tool’s export.", field: "documents", noun: "document" },
  source: { icon: "spark", title: "Annotated examples", need: "optional", text: "A source that is annotated already, even from another field. Postil learns from it.", field: "sources", noun: "document" },
  labels: { icon: "label", title: "Codebook", need: "optional", text: "A table with a row for each label, and columns for its name, definition or examples.", field: "labels", noun: "label" },
});

/** @param {Added} result */
function describe({ added, skipped, labels }) {
  const parts = [added > 0 && count(added, "document"), labels > 0 && count(labels, "label")].filter(Boolean);
  return `${parts.length > 0 ? `Added ${parts.join(" and ")}.` : "Nothing new."}${skipped > 0 ? ` Skipped ${count(skipped, "document")} that the project has already.` : ""}`;
}

/** @param {(result: Added) => void} report */
function paste(report) {
  const name = el("input", { dir: "auto", placeholder: "Interview 1" });
  const text = el("textarea", { rows: 10, required: true, dir: "auto" });
  ask({ title: "Paste a text", verb: "Add" }, [field("Name", name), field("Text", text)], async () => report(await post("documents", { id: name.value, text: text.value })));
}

/** @param {keyof ROLES} role @param {AbortSignal} signal */
function dropZone(role, signal) {
  const about = ROLES[role];
  const input = el("input", { type: "file", multiple: true, hidden: true, name: role, onchange: () => upload(Array.from(input.files ?? [])) });
  const held = el("span", "held");
  const outcome = el("div", { className: "outcome", role: "status" });
  const choose = button("Choose files", () => input.click(), { icon: "upload" });
  const zone = el("section", `card drop ${role}`, el("header", {}, icon(about.icon), el("h2", {}, about.title), el("small", {}, about.need)), el("p", {}, about.text),
    el("div", "row", choose, role === "target" && button("Paste", () => paste(report), { kind: "quiet" }), input), held, outcome);

  /** @param {Added} result */
  function report(result) {
    fill(outcome, el("p", "success", describe(result)), ...(result.warnings ?? []).map((warning) => el("p", "caution", messageOf(warning))));
    void refreshLabels();
  }

  /** @param {File[]} files */
  async function upload(files) {
    if (files.length === 0 || choose.disabled) return;
    const form = new FormData();
    for (const file of files) form.append("file", file);
    choose.disabled = true;
    fill(outcome, el("p", "working", `Reading ${count(files.length, "file")}…`));
    try {
      report(await post(`upload?role=${role}`, form));
    } catch (error) {
      fill(outcome, el("p", "problem", messageOf(error)));
    }
    choose.disabled = false;
    input.value = "";
  }

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      const hasFolder = Array.from(event.dataTransfer?.items ?? []).some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (hasFolder) fill(outcome, el("p", "problem", "Open the folder, and drop the files in it."));
      else void upload(Array.from(event.dataTransfer?.files ?? []));
    });
  }
  const draw = () => (held.textContent = project.state[about.field] > 0 ? `${count(project.state[about.field], about.noun)} in the project` : "or drop them here");
  project.changed.on(draw, signal);
  draw();
  return zone;
}

/** @param {AbortSignal} signal */
export function dropZones(signal) {
  // A file that is dropped beside a zone would replace the page.
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault(), { signal });
  return el("div", "cards", dropZone("target", signal), dropZone("source", signal), dropZone("labels", signal));
}

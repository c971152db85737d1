// The Passages screen: suggestions, marks, rejections or a phrase across all documents.

import { get } from "../core/api.js";
import { project } from "../core/project.js";
import { remember } from "../core/route.js";
import { blank, button, heading, searchBox, segments, select } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";
import { HitList } from "../ui/hits.js";
import { bindSearch } from "../ui/keys.js";
import { labelFilter } from "../ui/picker.js";

/** @import {Hits, Screen} from "../core/types.js" */

const SCORES = { "": "Any score", "0.9-1": "90% or more", "0.7-1": "70% or more", "0.5-1": "50% or more", "0-0.5": "Up to 50%" };

/** @type {Screen} */
export async function passagesScreen(root, query, signal) {
  const filters = { state: "suggested", q: "", label: "", scores: "", order: "best", ...Object.fromEntries(query) };
  const newer = button("Newer suggestions", () => list.reload(), { icon: "spark", kind: "news" });
  let model = project.state.model;

  /** @param {number} limit @param {AbortSignal} [loading] @returns {Promise<Hits>} */
  async function load(limit, loading) {
    const { state, q, label, order } = filters;
    if (state === "phrase") return label ? get("occurrences", { text: q, label, limit }, loading) : { total: 0, hits: [] };
    const [min = "", max = ""] = filters.scores.split("-");
    model = project.state.model;
    drawControls();
    return get("annotations", { state, q, label, limit, ...(state === "suggested" && { min, max, order }) }, loading);
  }

  function empty() {
    const { state, q, label, scores } = filters;
    if (state === "phrase" && !(q && label)) return blank("search", "Mark a phrase everywhere", "Type a phrase and choose a label for it. Its undecided occurrences are listed here.");
    if (q || label || scores) return blank("search", "No passage matches", "Try other words, or fewer filters.");
    if (state === "suggested") return blank("spark", "No open suggestions", "Postil suggests once it has a source, a codebook or your first marks to learn from.");
    return blank("label", `Nothing is ${state} yet`, "Your decisions are listed here.");
  }

  /** @param {keyof filters} name @returns {(value: string) => void} */
  const set = (name) => (value) => {
    filters[name] = value;
    remember("passages", filters);
    drawControls();
    void list.reload();
  };

  const ranking = [select("Score", SCORES, filters.scores, set("scores")), select("Order", { best: "Surest first", worst: "Least sure first" }, filters.order, set("order"))];

  function drawControls() {
    for (const control of ranking) control.disabled = filters.state !== "suggested";
    newer.hidden = filters.state !== "suggested" || model === project.state.model;
  }

  const list = new HitList(load, empty, signal);
  fill(root, el("div", "page",
    heading("Passages", "Go through one label at a time, or decide many passages at once.", newer),
    el("div", "filters", segments("Show", { suggested: "Suggested", accepted: "Accepted", rejected: "Rejected", phrase: "Any phrase" }, filters.state, set("state")),
      labelFilter(filters.label, "Any label", set("label")), searchBox("Words in the passage", filters.q, set("q")), ...ranking),
    list.element));
  bindSearch(root, signal);
  project.changed.on(drawControls, signal);
  drawControls();
}

// The Labels screen: add, define, rename, merge and delete.

import { actions, editLabel, reverse } from "../core/actions.js";
import { get } from "../core/api.js";
import { nameOf } from "../core/labels.js";
import { linkTo, remember } from "../core/route.js";
import { count, number, quote } from "../core/words.js";
import { blank, button, chip, field, heading, iconButton, searchBox, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { el, fill } from "../ui/dom.js";
import { bindSearch } from "../ui/keys.js";
import { listing } from "../ui/listing.js";
import { pickLabel } from "../ui/picker.js";
import { toast } from "../ui/toast.js";

/** @import {Label, Labels, Named, Screen} from "../core/types.js" */

/** @param {string} path @param {object} body @param {string} title */
async function save(path, body, title) {
  const { action } = await editLabel(path, body, title);
  // The dialog closes first, or it would take the message with it.
  if (action) setTimeout(() => toast(`Saved: ${title}`, button("Undo", () => reverse("undo", { action, title }))));
}

/** @param {Label} [old] */
function edit(old) {
  const id = el("input", { value: old?.label ?? "", required: true, dir: "auto" });
  const name = el("input", { value: old?.name ?? "", dir: "auto" });
  const definition = el("textarea", { value: old?.definition ?? "", rows: 4, dir: "auto" });
  let stored = old?.label;
  ask({ title: old ? "Edit the label" : "New label", verb: old ? "Save" : "Add" }, [
    field("Label", id, old ? "Exports use this. Changing it renames the label on every mark." : "Exports use this."),
    field("Shown as", name, "Optional: a longer name for the page."),
    field("Definition", definition, "Optional: when the label applies. Postil learns from it too."),
  ], async () => {
    const label = id.value.trim();
    const description = { label, name: name.value.trim(), definition: definition.value.trim() };
    if (stored === undefined) return save("labels", description, `Add the label ${quote(label)}`);
    if (label !== stored) await save("labels/rename", { label: stored, to: label }, `Rename ${quote(stored)} to ${quote(label)}`);
    stored = label;
    return save("labels/edit", description, `Define the label ${quote(label)}`);
  });
}

/** @param {Label} label */
const uses = (label) => count(label.marks, "mark") + (label.source > 0 ? ` and ${number(label.source)} in the source` : "");

/** @param {Label} label @param {Named} into */
function merge(label, into) {
  const title = `Merge ${quote(nameOf(label))} into ${quote(nameOf(into))}`;
  ask({ title: `${title}?`, verb: "Merge" }, [el("p", {}, `Its ${uses(label)} get the other label, and its rejections are dropped. You can undo this.`)],
    () => save("labels/rename", { label: label.label, to: into.label, merge: true }, title));
}

/** @param {Label} label */
function remove(label) {
  const title = `Delete the label ${quote(nameOf(label))}`;
  ask({ title: `${title}?`, verb: "Delete", danger: true }, [el("p", {}, `Its ${uses(label)} go with it. You can undo this.`)], () => save("labels/delete", { label: label.label }, title));
}

/** @param {Label} label */
function row(label) {
  /** @param {number} n @param {string} state */
  const cell = (n, state) => el("td", "number", n > 0 ? el("a", { href: linkTo("passages", { state, label: label.label }) }, number(n)) : "0");
  const merger = button("Merge", () => pickLabel(merger.getBoundingClientRect(), { except: label.label }, (into) => merge(label, into)), { kind: "quiet" });
  return el("tr", {},
    el("td", {}, chip(label), !!label.name && el("bdi", "id", label.label), !!label.definition && el("p", { className: "definition", dir: "auto" }, label.definition)),
    cell(label.marks, "accepted"), cell(label.suggestions, "suggested"), cell(label.rejected, "rejected"), el("td", "number", number(label.source)),
    el("td", "commands", button("Edit", () => edit(label), { kind: "quiet" }), merger, iconButton("remove", "Delete the label", () => remove(label))));
}

const addButton = () => button("New label", () => edit(), { icon: "add", kind: "primary" });

/** @type {Screen} */
export async function labelsScreen(root, query, signal) {
  const filters = { q: "", order: "added", ...Object.fromEntries(query) };
  const total = el("span", "muted");
  const list = listing(async (limit, loading) => {
    /** @type {Labels} */
    const found = await get("labels", { ...filters, limit }, loading);
    total.textContent = count(found.total, "label");
    const header = el("tr", {}, el("th", {}, "Label"), ...["Marks", "Suggested", "Rejected", "Source"].map((title) => el("th", "number", title)), el("th"));
    const content = found.total > 0 ? el("table", "labels", el("thead", {}, header), el("tbody", {}, ...found.labels.map(row)))
      : filters.q ? blank("search", "No label matches", "The search covers labels, their names and their synonyms.")
      : blank("label", "No labels yet", "Add them here, make them up as you read, or add a codebook under Files.", addButton());
    return { content, shown: found.labels.length, total: found.total };
  }, signal);

  /** @param {keyof filters} name @returns {(value: string) => void} */
  const set = (name) => (value) => {
    filters[name] = value;
    remember("labels", filters);
    void list.restart();
  };

  fill(root, el("div", "page",
    heading("Labels", "What you mark passages with. Every change here can be undone.", total, addButton()),
    el("div", "filters", searchBox("Search labels", filters.q, set("q")), select("Order", { added: "As added", used: "Most used first" }, filters.order, set("order"))),
    list.element));
  bindSearch(root, signal);
  actions.stored.on(() => list.refresh(), signal);
  return list.refresh();
}

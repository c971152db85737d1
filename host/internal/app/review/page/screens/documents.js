// The Documents screen: search, filters, and the way into any document.

import { actions } from "../core/actions.js";
import { get, request } from "../core/api.js";
import { project } from "../core/project.js";
import { go, linkTo, remember } from "../core/route.js";
import { count, number, quote } from "../core/words.js";
import { blank, button, heading, iconButton, searchBox, segments, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { bindSearch } from "../ui/keys.js";
import { listing } from "../ui/listing.js";
import { labelFilter } from "../ui/picker.js";

/** @import {Row, Screen} from "../core/types.js" */

/** @param {string} snippet @param {string} wanted */
function highlighted(snippet, wanted) {
  const at = wanted ? snippet.toLowerCase().indexOf(wanted.toLowerCase()) : -1;
  return at < 0 ? [snippet] : [snippet.slice(0, at), el("mark", {}, snippet.slice(at, at + wanted.length)), snippet.slice(at + wanted.length)];
}

/** @param {Row} row @param {() => void} removed */
function askToRemove(row, removed) {
  ask({ title: `Remove ${quote(row.id)}?`, verb: "Remove for good", danger: true },
    [el("p", {}, `Its text and its ${count(row.marks, "mark")} are erased from the project. This cannot be undone.`)],
    () => request(`documents/${row.doc}`, { method: "DELETE" }).then(removed));
}

/** @param {Row} row @param {string} wanted @param {() => void} removed */
function line(row, wanted, removed) {
  return el("li", {},
    el("a", { href: linkTo("read", { doc: row.doc }) },
      el("span", { className: row.checked ? "tick checked" : "tick", title: row.checked ? "Checked" : "Not checked" }, row.checked && icon("accept")),
      el("div", {}, el("strong", {}, el("bdi", {}, row.id)), el("p", { dir: "auto" }, ...highlighted(row.snippet, wanted))),
      el("div", "counts", el("span", {}, count(row.marks, "mark"), row.suggestions > 0 && `, ${number(row.suggestions)} suggested`), el("small", {}, count(row.words, "word")))),
    iconButton("remove", "Remove the document", () => askToRemove(row, removed)));
}

const addButton = (kind = "") => button("Add documents", () => go("files"), { icon: "add", kind });

/** @type {Screen} */
export async function documentsScreen(root, query, signal) {
  const filters = { q: "", status: "all", label: "", order: "added", ...Object.fromEntries(query) };
  const total = el("span", "muted");
  const list = listing(async (limit, loading) => {
    /** @type {{total: number, documents: Row[]}} */
    const found = await get("documents", { ...filters, limit }, loading);
    total.textContent = count(found.total, "document");
    const content = found.total > 0 ? el("ul", "documents", ...found.documents.map((row) => line(row, filters.q, () => list.refresh())))
      : project.state.documents > 0 ? blank("search", "No document matches", "Try other words, or fewer filters.")
      : blank("document", "No documents yet", "Add the texts that you want to review.", addButton("primary"));
    return { content, shown: found.documents.length, total: found.total };
  }, signal);

  /** @param {keyof filters} name @returns {(value: string) => void} */
  const set = (name) => (value) => {
    filters[name] = value;
    remember("documents", filters);
    void list.restart();
  };

  fill(root, el("div", "page",
    heading("Documents", "Search the texts, and open any of them.", total, addButton()),
    el("div", "filters",
      searchBox("Search texts and names", filters.q, set("q")),
      segments("Status", { all: "All", unchecked: "Unchecked", checked: "Checked" }, filters.status, set("status")),
      labelFilter(filters.label, "Any label", set("label")),
      select("Order", { added: "As added", queue: "Most useful first" }, filters.order, set("order"))),
    list.element));
  bindSearch(root, signal);
  actions.stored.on(() => list.refresh(), signal);
  return list.refresh();
}

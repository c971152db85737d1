// The last actions of all tabs and sittings, each of which can be undone or redone.

import { actions, reverse } from "../core/actions.js";
import { get } from "../core/api.js";
import { linkTo } from "../core/route.js";
import { blank, button } from "../ui/controls.js";
import { el } from "../ui/dom.js";
import { listing } from "../ui/listing.js";

/** @import {Action} from "../core/types.js" */

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Action} action */
function line({ action, title, time, undone, doc }) {
  const kind = undone ? "redo" : "undo";
  return el("li", undone ? "undone" : "",
    el("time", { dateTime: time }, times.format(new Date(time))),
    doc ? el("a", { href: linkTo("read", { doc }) }, title) : el("span", {}, title),
    button(undone ? "Redo" : "Undo", () => reverse(kind, { action, title }), { icon: kind, kind: "quiet" }));
}

/** @param {AbortSignal} signal */
export function actionHistory(signal) {
  const list = listing(async (limit, loading) => {
    /** @type {{actions: Action[]}} */
    const found = await get("actions", { limit }, loading);
    const shown = found.actions.length;
    const content = shown > 0 ? el("ul", "history", ...found.actions.map(line)) : blank("undo", "No decisions yet", "Each is listed here with its time, and can be undone.");
    // Actions are numbered from 1, so the newest gives their number.
    return { content, shown, total: shown < limit ? shown : found.actions[0].action };
  }, signal);
  actions.stored.on(() => list.refresh(), signal);
  void list.refresh();
  return list.element;
}

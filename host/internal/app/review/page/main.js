// Starts the page, and shows the screen that the address names.

import { actions, reverse } from "./core/actions.js";
import { isAbort, messageOf, statusOf, UNREACHABLE } from "./core/api.js";
import { latest, throttled } from "./core/async.js";
import { labels, refreshLabels } from "./core/labels.js";
import { connect, disconnect, project } from "./core/project.js";
import { moved, route } from "./core/route.js";
import { readScreen } from "./reader/screen.js";
import { documentsScreen } from "./screens/documents.js";
import { filesScreen } from "./screens/files.js";
import { labelsScreen } from "./screens/labels.js";
import { passagesScreen } from "./screens/passages.js";
import { progressScreen } from "./screens/progress.js";
import { alarm } from "./ui/alarm.js";
import { topBar } from "./ui/bar.js";
import { failed } from "./ui/controls.js";
import { el, fill } from "./ui/dom.js";
import { showHelp } from "./ui/help.js";
import { bindKeys } from "./ui/keys.js";
import { toast } from "./ui/toast.js";

/** @import {Screen} from "./core/types.js" */

const LABELS_PAUSE_MS = 300;

/** @type {Map<string, Screen>} */
const screens = new Map(Object.entries({
  read: readScreen, documents: documentsScreen, passages: passagesScreen, labels: labelsScreen, progress: progressScreen, files: filesScreen,
}));
const main = el("main");
const nextScreen = latest();

async function show() {
  const { screen, query } = route();
  const root = el("div", { className: "screen", tabIndex: -1 });
  const signal = nextScreen();
  fill(main, root);
  root.focus();
  try {
    await (screens.get(screen) ?? readScreen)(root, query, signal);
  } catch (error) {
    if (!isAbort(error)) fill(root, failed(error, show));
  }
}

const updateLabels = throttled(refreshLabels, LABELS_PAUSE_MS);
project.changed.on(() => project.connection === "open" && project.state.labels !== labels.total && updateLabels());
addEventListener("focus", updateLabels);

actions.stored.on(({ kind, step, answer }) => {
  if (!step.decision) void updateLabels();
  if (kind === "do") return;
  toast(answer.changed > 0 ? `${kind === "undo" ? "Undone" : "Redone"}: ${step.title}` : `Nothing to ${kind}, since it was changed again: ${step.title}`);
});

// A request that no screen waits for still says why it failed.
addEventListener("unhandledrejection", (event) => {
  if (statusOf(event.reason) === UNREACHABLE) disconnect(event.reason);
  else if (!isAbort(event.reason)) toast(messageOf(event.reason));
  if (isAbort(event.reason) || statusOf(event.reason) !== undefined) event.preventDefault();
});

const undo = () => reverse("undo");
const redo = () => reverse("redo");
bindKeys({ z: undo, "Mod+z": undo, "Shift+z": redo, "Mod+Shift+z": redo, "Mod+y": redo });
bindKeys({ "?": showHelp }, main);

const titles = Object.fromEntries(Array.from(screens.keys(), (name) => [name, name[0].toUpperCase() + name.slice(1)]));
document.body.append(topBar(titles), main, alarm());
moved.on(show);
await Promise.allSettled([connect(), refreshLabels()]);
moved.send();

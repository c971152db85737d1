// The list of keys.

import { kbd } from "./controls.js";
import { openDialog } from "./dialog.js";
import { el } from "./dom.js";

/** Each entry is what it does, and then its keys. */
const KEYS = {
  Decide: [
    ["Accept", "A"], ["Reject or remove", "X"], ["Choose a label", "L"], ["Give one of the first nine labels", "1", "…", "9"],
    ["Add a second label to the passage", "Shift", "L"], ["Label the whole document", "D"], ["Clear a decision", "U"], ["Undo", "Z"], ["Redo", "Shift", "Z"],
  ],
  Select: [
    ["Go from word to word", "←", "→"], ["Go from line to line, once a word is selected", "↑", "↓"], ["Select the sentence, then one more", "S"], ["Find in the document", "/"],
    ["Move the end", "Shift", "←", "→"], ["Move the start", "Ctrl", "Shift", "←", "→"], ["By letter, also with the mouse: hold", "Alt"], ["Drop the selection", "Esc"],
  ],
  Move: [
    ["Next and previous annotation", "J", "K"], ["Accept the rest, check, and go on", "Enter"], ["Skip the document", "N"], ["Previous document", "P"], ["Show newer suggestions", "R"],
  ],
  "Across documents": [
    ["Other occurrences", "O"], ["Similar passages", "M"], ["In a list: move", "J", "K"], ["In a list: accept, reject, relabel", "A", "X", "L"], ["In a list: select", "Space"],
  ],
};

export function showHelp() {
  openDialog("Keys", "help", ...Object.entries(KEYS).map(([title, entries]) =>
    el("section", {}, el("h3", {}, title), ...entries.map(([does, ...keys]) => el("p", {}, el("span", {}, does), ...keys.map((key) => (key === "…" ? key : kbd(key))))))));
}

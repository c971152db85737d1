// Keyboard shortcuts.

import { frontmost } from "./dom.js";

/** @typedef {Record<string, (event: KeyboardEvent) => unknown>} Bindings Keys are named as "a", "Enter" or "Mod+Shift+z". Mod is Ctrl or ⌘. */

/** A held key repeats only if it moves, since it would decide on what nobody has seen. */
const REPEATING = /Arrow|^[jk]$/;

/** Digits, and letters in a layout without Latin ones, go by their place on the keyboard. @param {KeyboardEvent} event */
export function keyOf(event) {
  if (event.key === "?" || event.key === "/") return event.ctrlKey || event.metaKey ? "" : event.key;
  const byPlace = event.code.startsWith("Digit") || (event.code.startsWith("Key") && !/^[ -~]+$/.test(event.key));
  const key = byPlace ? event.code.slice(-1) : event.key;
  return `${event.ctrlKey || event.metaKey ? "Mod+" : ""}${event.altKey ? "Alt+" : ""}${event.shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toLowerCase() : key}`;
}

/** Reports whether the focused control has a use for the key. @param {KeyboardEvent} event */
function isTaken({ target, key }) {
  if (!(target instanceof Element)) return false;
  return target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=file])")
    || (key.startsWith("Arrow") && target.matches("[type=radio]:focus-visible"))
    || ((key === "Enter" || key === " ") && target.matches("button, a, input, summary"));
}

/**
 * @param {Bindings} bindings
 * @param {Element} [scope] The keys rest while a dialog is in front of it.
 * @param {AbortSignal} [signal]
 */
export function bindKeys(bindings, scope, signal) {
  addEventListener("keydown", (event) => {
    const key = keyOf(event);
    if (!Object.hasOwn(bindings, key) || event.defaultPrevented || isTaken(event) || (scope && !frontmost().contains(scope))) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.test(key)) bindings[key](event);
  }, { signal });
}

/** Keeps all shortcuts from working until the returned function is called. */
export function suspendKeys() {
  const controller = new AbortController();
  addEventListener("keydown", (event) => event.stopImmediatePropagation(), { capture: true, signal: controller.signal });
  return () => controller.abort();
}

/** Makes the key / go to a screen's search box. @param {HTMLElement} root @param {AbortSignal} signal */
export const bindSearch = (root, signal) => bindKeys({ "/": () => /** @type {HTMLInputElement | null} */ (root.querySelector("[type=search]"))?.select() }, root, signal);

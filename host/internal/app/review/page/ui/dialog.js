// Modal dialogs.

import { messageOf } from "../core/api.js";
import { moved } from "../core/route.js";
import { button, iconButton } from "./controls.js";
import { el } from "./dom.js";

/** @import {Child} from "./dom.js" */

/** Opens a dialog. Its signal ends when it closes. @param {string} title @param {string} kind @param {Child[]} children */
export function openDialog(title, kind, ...children) {
  const controller = new AbortController();
  const close = () => {
    element.close();
    element.remove();
    controller.abort();
  };
  const body = el("div", { className: "dialog-body", tabIndex: -1 }, ...children);
  const element = el("dialog", { className: kind, ariaLabel: title, onclose: close }, el("header", {}, el("h2", {}, title), iconButton("reject", "Close (Esc)", close)), body);
  element.addEventListener("mousedown", (event) => {
    if (event.target === element && !body.querySelector("form")) close();
  });
  moved.on(close, controller.signal);
  document.body.append(element);
  element.showModal();
  (/** @type {HTMLElement | null} */ (body.querySelector("form :is(input, textarea, [type=submit])")) ?? body).focus();
  return { body, close, signal: controller.signal };
}

/**
 * Asks before doing something. If that throws, the dialog stays open and says why.
 * @param {{title: string, verb: string, danger?: boolean, other?: {verb: string, act: () => void}}} question
 * @param {Child[]} children
 * @param {() => unknown} act
 */
export function ask({ title, verb, danger, other }, children, act) {
  const problem = el("p", { className: "problem", role: "alert" });
  const submit = el("button", { type: "submit", className: `button ${danger ? "danger" : "primary"}` }, verb);
  const second = other && button(other.verb, () => {
    other.act();
    dialog.close();
  });
  const form = el("form", {}, ...children, problem, el("footer", {}, button("Cancel", () => dialog.close()), second, submit));
  const dialog = openDialog(title, "question", form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await act();
      dialog.close();
    } catch (error) {
      problem.textContent = messageOf(error);
      submit.disabled = false;
    }
  });
}

// The mouse in the reader: it selects text, picks and decides items, and drags edges.

import { keyOf } from "./reading.js";

/** @import {Commands} from "./commands.js" */
/** @import {Item} from "./reading.js" */

/** @param {HTMLElement} root @param {Commands} commands @param {AbortSignal} signal */
export function bindPointer(root, commands, signal) {
  const { reading, sheet, decisions } = commands;

  /** @param {Element | null} element */
  const itemOf = (element) => (element instanceof HTMLElement && element.dataset.key ? reading.items.find((item) => keyOf(item) === element.dataset.key) : undefined);

  /** Follows the mouse until its button is let go. @param {(event: MouseEvent) => void} release @param {(event: MouseEvent) => void} [move] */
  function track(release, move = () => {}) {
    sheet.element.classList.add("pressed");
    addEventListener("mousemove", move, { signal });
    addEventListener("mouseup", (event) => {
      removeEventListener("mousemove", move);
      sheet.element.classList.remove("pressed");
      release(event);
    }, { signal, once: true });
  }

  /** @param {Item} item @param {"start" | "end"} edge */
  function dragEdge(item, edge) {
    track(() => {
      const { preview } = sheet;
      sheet.preview = undefined;
      if (preview) decisions.resize(item, preview);
      sheet.draw();
    }, (event) => {
      const offset = sheet.offsetAt(event.clientX, event.clientY);
      const extent = offset === undefined ? undefined : reading.text.snap({ ...item, [edge]: offset }, event.altKey);
      if (!extent) return;
      sheet.preview = { ...item, [edge]: extent[edge] };
      sheet.draw();
    });
  }

  /** A click takes the shortest item under it, and each further click the next. @param {MouseEvent} event */
  function pickUnder(event) {
    const under = document.elementsFromPoint(event.clientX, event.clientY).flatMap((element) => itemOf(element) ?? []);
    under.sort((a, b) => a.end - a.start - (b.end - b.start) || a.label.localeCompare(b.label));
    reading.select(under[(under.findIndex((item) => item === reading.current) + 1) % under.length]);
  }

  /** @param {MouseEvent} event */
  function finishSelecting(event) {
    const selection = getSelection();
    const extent = selection && !selection.isCollapsed ? sheet.extentOf(selection.getRangeAt(0)) : undefined;
    const snapped = extent && reading.text.snap(extent, event.altKey);
    selection?.removeAllRanges();
    if (!snapped) return pickUnder(event);
    reading.selectText(snapped);
    commands.chooseLabel();
  }

  root.addEventListener("mousedown", (event) => {
    const { target } = event;
    if (event.button !== 0 || !(target instanceof Element)) return;
    const handle = target.closest(".handle");
    const tagged = itemOf(target.closest(".tag"));
    // A button that took the focus would also take Enter.
    if (handle || tagged || target.closest("button")) event.preventDefault();
    if (handle && reading.current) {
      dragEdge(reading.current, handle.matches(".start") ? "start" : "end");
    } else if (tagged) {
      reading.select(tagged);
      if (target.closest("button")) decisions.set(tagged, target.closest(".accept") ? "accepted" : "rejected");
    } else if (sheet.element.contains(target)) {
      track(finishSelecting);
    }
  });

  // The page draws its own selection, which the browser would not copy.
  document.addEventListener("copy", (event) => {
    if (!reading.current || String(getSelection())) return;
    event.clipboardData?.setData("text/plain", reading.text.slice(reading.current));
    event.preventDefault();
  }, { signal });
}

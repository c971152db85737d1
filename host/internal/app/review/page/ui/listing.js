// A list that the server gives in growing parts.

import { isAbort } from "../core/api.js";
import { latest } from "../core/async.js";
import { number } from "../core/words.js";
import { button, failed } from "./controls.js";
import { el, fill } from "./dom.js";

export const PAGE = 100;
/** The server gives no longer list. */
export const MAX_LIMIT = 10_000;

/**
 * @param {(limit: number, signal: AbortSignal, more: boolean) => Promise<{content: Node, shown: number, total: number}>} load
 * @param {AbortSignal} signal
 */
export function listing(load, signal) {
  const element = el("div", "listing");
  const nextLoad = latest(signal);
  let limit = PAGE;

  async function refresh(more = false) {
    element.ariaBusy = "true";
    if (more) limit += PAGE;
    try {
      const { content, shown, total } = await load(limit, nextLoad(), more);
      const hasMore = shown < total && limit < MAX_LIMIT;
      fill(element, content, hasMore && el("footer", {}, `${number(shown)} of ${number(total)}`, button("Show more", () => refresh(true))));
    } catch (error) {
      if (isAbort(error)) return;
      fill(element, failed(error, () => refresh()));
    }
    element.ariaBusy = null;
  }

  function restart() {
    limit = PAGE;
    return refresh();
  }

  return { element, refresh, restart };
}

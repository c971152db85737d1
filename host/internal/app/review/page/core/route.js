// The address's fragment names the screen and its filters, as in #documents?status=checked.

import { encode } from "./api.js";
import { Channel } from "./async.js";

/** @import {Query} from "./types.js" */

/** @type {Channel<void>} */
export const moved = new Channel();

export function route() {
  const [screen, query] = location.hash.slice(1).split("?");
  return { screen, query: new URLSearchParams(query) };
}

/** @param {string} screen @param {Query} [query] */
export const linkTo = (screen, query = {}) => `#${screen}?${encode(query)}`.replace(/\?$/, "");

/** Opens a screen at once, so that the next key reaches it. @param {string} screen @param {Query} [query] */
export function go(screen, query) {
  history.pushState(null, "", linkTo(screen, query));
  moved.send();
}

/** Puts the open screen's state into the address, for a reload or a way back. @param {string} screen @param {Query} [query] */
export const remember = (screen, query) => history.replaceState(null, "", linkTo(screen, query));

addEventListener("popstate", () => moved.send());

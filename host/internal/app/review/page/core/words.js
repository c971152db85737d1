// Numbers and quotations as the page writes them.

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * Math.min(1, share))}%`;

const QUOTED = 40;

/** Shortens a text, and isolates it so that its direction does not reorder the sentence around it. @param {string} text */
export function quote(text) {
  const letters = Array.from(text.slice(0, 4 * QUOTED).replace(/\s+/g, " "));
  return `“\u2068${letters.slice(0, QUOTED).join("")}${letters.length > QUOTED ? "…" : ""}\u2069”`;
}

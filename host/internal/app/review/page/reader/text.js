// A document's text, addressed in code points as the API is. JavaScript and the DOM count UTF-16 units.

/** @import {Extent} from "../core/types.js" */

const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });

/** In a script without spaces, each character counts as a word. */
const IN_WORD = /^(?![\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{N}]/u;

/** Returns how many of the first n indices meet a condition that holds up to some index. @param {number} n @param {(i: number) => boolean} holds */
export function bisect(n, holds) {
  let low = 0;
  for (let high = n; low < high;) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class DocumentText {
  /** The offsets, in units, of the code points that take two. */
  #pairs;
  #graphemes;

  /** @param {string} string */
  constructor(string) {
    this.string = string;
    this.#pairs = Array.from(string.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.#graphemes = graphemes.segment(string);
    this.length = string.length - this.#pairs.length;
  }

  /** @param {number} point */
  unit(point) {
    return point + bisect(this.#pairs.length, (i) => this.#pairs[i] - i < point);
  }

  /** @param {number} unit */
  point(unit) {
    return unit - bisect(this.#pairs.length, (i) => this.#pairs[i] < unit);
  }

  /** @param {Extent} extent */
  slice({ start, end }) {
    return this.string.slice(this.unit(start), this.unit(end));
  }

  /** @param {Intl.Segments} segments @param {number} point */
  #segment(segments, point) {
    const { index, segment } = segments.containing(this.unit(point)) ?? { index: this.unit(point), segment: "" };
    return { start: this.point(index), end: this.point(index + segment.length), text: segment };
  }

  /** Returns what a reader takes for one letter: an emoji or a letter with its marks is never cut. @param {number} point */
  letter(point) {
    return this.#segment(this.#graphemes, point);
  }

  /** Returns the word at a point, or the letter if that is in no word or byLetter is set. @param {number} point @param {boolean} byLetter @returns {Extent} */
  token(point, byLetter) {
    let { start, end, text } = this.letter(point);
    if (byLetter || !IN_WORD.test(text)) return { start, end };
    while (IN_WORD.test(this.letter(start - 1).text)) start = this.letter(start - 1).start;
    while (IN_WORD.test(this.letter(end).text)) end = this.letter(end).end;
    return { start, end };
  }

  /** Returns the first token after an offset, or with a step of -1 the last before it. @param {number} offset @param {number} step @param {boolean} byLetter */
  neighbour(offset, step, byLetter) {
    for (let point = step > 0 ? offset : offset - 1; point >= 0 && point < this.length; point += step) {
      if (/\S/.test(this.string[this.unit(point)])) return this.token(point, byLetter);
    }
    return undefined;
  }

  /** Widens an extent to whole tokens, without the space around them. It gives nothing for space alone. @param {Extent} extent @param {boolean} byLetter */
  snap({ start, end }, byLetter) {
    const first = this.neighbour(start, 1, byLetter);
    const last = this.neighbour(end, -1, byLetter);
    return start < end && first && last && first.start < last.end ? { start: first.start, end: last.end } : undefined;
  }

  /** Returns the sentence at or after a point. @param {number} point */
  sentence(point) {
    const first = this.neighbour(point, 1, true);
    return first && this.snap(this.#segment(sentences.segment(this.string), first.start), true);
  }

  /** Returns where a phrase is, in any letter case. @param {string} phrase @returns {Extent[]} */
  find(phrase) {
    if (!phrase.trim()) return [];
    const pattern = new RegExp(phrase.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
    return Array.from(this.string.matchAll(pattern), (match) => ({ start: this.point(match.index), end: this.point(match.index + match[0].length) }));
  }
}

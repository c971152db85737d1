// The shapes of the HTTP API, which docs/guides/review.md describes. Offsets count code points.

/** @typedef {{start: number, end: number}} Extent */
/** @typedef {{label: string, name?: string}} Named */
/** @typedef {Extent & Named} Annotation One that ends at 0 is a label on the whole document. */
/** @typedef {Named & {score: number}} Alternative */
/** @typedef {Annotation & {score: number, alternatives?: Alternative[]}} Suggestion */

/**
 * @typedef {object} Doc
 * @property {number} doc
 * @property {string} id
 * @property {string} [text]
 * @property {boolean} checked
 * @property {number} prior How many of the marks came with its file.
 * @property {Annotation[]} marks
 * @property {Annotation[]} rejected
 * @property {Suggestion[]} suggestions
 * @property {number} model
 * @property {number} edits
 */

/**
 * @typedef {object} State
 * @property {number} revision
 * @property {string} project
 * @property {number} documents
 * @property {number} checked
 * @property {number} sources
 * @property {number} labels
 * @property {number} model
 * @property {number} edits
 * @property {{state: "waiting" | "training" | "suggesting" | "ready" | "failed", message?: string, encoder?: string, downloading?: string, done: number, total: number, learned: number}} learning
 * @property {{name: string, extension: string}[]} formats
 */

/** @typedef {"accepted" | "rejected" | "none"} Verdict */
/** @typedef {Annotation & {doc: number, state: Verdict, if_undecided?: boolean, suggested?: boolean}} Change */
/** @typedef {{title: string, changes: Change[], checks?: {doc: number, checked: boolean}[]}} Decision */
/** @typedef {{action: number, changed: number, edits: number, documents: Doc[]}} Answer A brief one has no suggestions. */
/** @typedef {{action: number, title: string, time: string, undone: boolean, changes: number, doc?: number}} Action */

/** @typedef {Named & {definition: string, marks: number, suggestions: number, rejected: number, source: number}} Label */
/** @typedef {{total: number, labels: Label[]}} Labels */

/** @typedef {Annotation & {doc: number, id: string, score?: number, state: Verdict | "suggested", before: string, text: string, after: string}} Hit */
/** @typedef {{total: number, hits: Hit[]}} Hits */

/** @typedef {{doc: number, id: string, snippet: string, words: number, checked: boolean, marks: number, suggestions: number}} Row */
/** @typedef {{words: string[], example?: {document: string, text: string}}} Explanation */
/** @typedef {{added: number, skipped: number, labels: number, warnings?: string[]}} Added */

/** @typedef {{accepted: number, rejected: number, added: number}} Outcomes */
/**
 * @typedef {object} Progress
 * @property {number} documents
 * @property {number} checked
 * @property {number} words
 * @property {number} words_checked
 * @property {number} marks
 * @property {Outcomes} recent
 * @property {number} pending
 * @property {number} expected
 * @property {number | null} missed
 * @property {(Named & Outcomes & {marks: number, pending: number})[]} labels
 */

/** @typedef {Record<string, string | number>} Query */
/** @typedef {(root: HTMLElement, query: URLSearchParams, signal: AbortSignal) => Promise<void>} Screen The signal ends when the screen is left. */

// oxlint-disable-next-line unicorn/require-module-specifiers -- Only a module's types can be imported.
export {};

// Stores actions one after the other, and keeps this tab's undo and redo.

import { post, statusOf, UNREACHABLE } from "./api.js";
import { Channel, pause } from "./async.js";
import { disconnect, project } from "./project.js";

/** @import {Answer, Decision} from "./types.js" */
/** @typedef {{action: number, title: string, decision?: Decision}} Step What one undo takes back. */
/** @typedef {{kind: "do" | "undo" | "redo", step: Step, answer: Answer}} Stored */

const RETRY_MS = 1000;
const TIMEOUT_MS = 15_000;

export const actions = {
  /** The decisions that are drawn but not yet stored, the oldest first. @type {Decision[]} */
  pending: [],
  /** The number of actions that the server has not yet answered. */
  unsaved: 0,
  /** The last action that the server refused, until another is stored. @type {{title: string, error: unknown} | undefined} */
  refusal: undefined,
  /** @type {Step[]} */
  done: [],
  /** @type {Step[]} */
  undone: [],
  /** @type {Channel<Stored>} */
  stored: new Channel(),
  /** @type {Channel<void>} */
  changed: new Channel(),
};

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** Resolves once the actions so far are answered. */
export const answered = () => queue;

/** @template T @param {() => Promise<T>} task */
function enqueue(task) {
  actions.unsaved++;
  actions.changed.send();
  const result = queue.then(task).finally(() => {
    actions.unsaved--;
    actions.changed.send();
  });
  queue = result.catch(() => {});
  return result;
}

/**
 * Sends a request until the server answers. Its key keeps it from being stored twice.
 * @param {string} path @param {object} body @returns {Promise<Answer>}
 */
async function deliver(path, body) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (;;) {
    try {
      const answer = await post(path, { ...body, key }, AbortSignal.timeout(TIMEOUT_MS));
      actions.refusal = undefined;
      return answer;
    } catch (error) {
      if (statusOf(error) !== UNREACHABLE) throw error;
      disconnect(error);
      await pause(RETRY_MS);
    }
  }
}

/** @param {string} title @returns {(error: unknown) => undefined} */
const refuse = (title) => (error) => {
  actions.refusal = { title, error };
  actions.changed.send();
};

/** @param {string} path @param {object} body @param {string} title @param {Decision} [decision] */
async function store(path, body, title, decision) {
  const answer = await deliver(path, body).finally(() => {
    actions.pending = actions.pending.filter((other) => other !== decision);
  });
  const step = { action: answer.action, title, decision };
  if (answer.action) {
    actions.done.push(step);
    actions.undone = [];
  }
  actions.stored.send({ kind: "do", step, answer });
  return answer;
}

/** Without a server no decision is taken, so that nobody works on in vain. */
export const canDecide = () => project.connection === "open";

/** Only a decision that clears or reopens needs the suggestions in its answer. @param {Decision} decision */
export const isBrief = ({ changes, checks = [] }) => changes.some(({ state }) => state !== "none") || checks.some(({ checked }) => checked);

/** Resolves to nothing if the decision is not stored. @param {Decision} decision */
export async function decide(decision) {
  if (!canDecide()) return undefined;
  actions.pending.push(decision);
  return enqueue(() => store("actions", { ...decision, brief: isBrief(decision) }, decision.title, decision)).catch(refuse(decision.title));
}

/** Adds or changes a label, and throws if that is refused. @param {string} path @param {object} body @param {string} title */
export async function editLabel(path, body, title) {
  if (!canDecide()) throw new Error("Postil is not answering.");
  return enqueue(() => store(path, body, title));
}

/** The step is chosen when its turn comes, since the actions before it may still be on their way. @param {"undo" | "redo"} kind @param {Step} [chosen] */
export async function reverse(kind, chosen) {
  if (!canDecide()) return;
  await enqueue(async () => {
    const [from, to] = kind === "undo" ? /** @type {const} */ (["done", "undone"]) : /** @type {const} */ (["undone", "done"]);
    const step = chosen ?? actions[from].at(-1);
    if (!step) return;
    const answer = await deliver(`actions/${step.action}/${kind}`, {});
    actions[from] = actions[from].filter((other) => other.action !== step.action);
    actions[to].push(step);
    actions.stored.send({ kind, step, answer });
  }).catch(refuse(kind === "undo" ? "Undo" : "Redo"));
}

addEventListener("beforeunload", (event) => {
  if (actions.unsaved > 0) event.preventDefault();
});

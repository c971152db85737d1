// Requests to the server.

/** @import {Query} from "./types.js" */

const token = new URLSearchParams(location.search).get("token") ?? "";

export const UNREACHABLE = 0;
export const UNAUTHORIZED = 401;
export const NOT_FOUND = 404;
export const DISK_FULL = 507;

export class Failure extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const statusOf = (error) => (error instanceof Failure ? error.status : undefined);

/** Reports whether a request ended because nobody waits for it any longer. @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** Returns an error's message as a sentence. @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  // A message that starts with a file's name keeps its spelling.
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/[^.?!]$/, "$&.");
}

/** @param {Query} query */
export const encode = (query) => String(new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value === "" ? [] : [[name, String(value)]]))));

/** @template T @param {Promise<T>} transfer */
async function reach(transfer) {
  try {
    return await transfer;
  } catch (error) {
    throw isAbort(error) ? error : new Failure("Postil is not answering.", UNREACHABLE);
  }
}

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await reach(fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } }));
  if (response.ok) return response;
  // An error that is not Postil's comes from a proxy, and does not say whether the request arrived.
  const { error } = await reach(response.json());
  throw new Failure(error, response.status);
}

/** @template T @param {string} path @param {Query} [query] @param {AbortSignal} [signal] @returns {Promise<T>} */
export async function get(path, query = {}, signal) {
  const response = await request(`${path}?${encode(query)}`, { signal });
  const answer = await reach(response.json());
  signal?.throwIfAborted();
  return answer;
}

/** @template T @param {string} path @param {object} body @param {AbortSignal} [signal] @returns {Promise<T>} */
export async function post(path, body, signal) {
  const response = await request(path, { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body), signal });
  return reach(response.json());
}

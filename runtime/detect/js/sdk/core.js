// The SDK's functions. Each version's module picks its own from these.

/** @import { Options } from "../types.js" */
import { ask, host } from "../runtime.js";

/** How many texts Rust holds at a time, the event's included. */
const SLOTS = 4;
/** Up to this length, the engine searches a text faster than Rust can be asked. */
export const SHORT = 256;
let nextSlot = 0;

/**
 * @param {string} kind
 * @param {Options} options
 */
export function register(kind, options) {
  if (!host.loading) throw new Error(`a ${kind} handler must be registered while the module loads`);
  if (typeof options?.detect !== "function") throw new TypeError(`a ${kind} handler needs a detect function`);
  const when = host.knowsSession ? options.when : undefined;
  host.handlers.push({ kind, globs: options.globs ?? [], when, options, joinedGlobs: "", joinedWhen: "" });
}

export const onWrite = (/** @type {Options} */ options) => register("write", options);
export const onRead = (/** @type {Options} */ options) => register("read", options);
export const onDelete = (/** @type {Options} */ options) => register("delete", options);
export const onPrompt = (/** @type {Options} */ options) => register("prompt", options);
export const onCommand = (/** @type {Options} */ options) => register("command", options);
export const onOutput = (/** @type {Options} */ options) => register("output", options);
export const onTool = (/** @type {Options} */ options) => register("tool", options);

/**
 * The slot in which Rust holds a text, so that a loop over one text copies it only once.
 *
 * @param {string} text
 */
export function slotOf(text) {
  const { ops, texts } = host;
  for (let slot = 0; slot < texts.length; slot++) {
    const held = texts[slot];
    if (held !== null && held.length === text.length && ops.same(held, text)) return slot;
  }
  const slot = texts.length < SLOTS ? texts.length : 1 + (nextSlot++ % (SLOTS - 1));
  ops.hold(slot, text.toWellFormed());
  texts[slot] = text;
  return slot;
}

/**
 * @param {string} text
 * @param {string} word
 * @param {number} [from]
 */
export function findWord(text, word, from = 0) {
  if (text.length <= SHORT && !text.includes(word)) return -1;
  return host.ops.findWord(slotOf(text), `${word}`.toWellFormed(), +from);
}

/**
 * @param {string} text
 * @param {number} offset
 */
export function lineAt(text, offset) {
  return host.ops.lineAt(slotOf(text), +offset);
}

/** @param {unknown} value */
export function asText(value) {
  return String(value).toWellFormed();
}

/**
 * @param {string} name
 * @param {string} from
 * @returns {string | null}
 */
export function findUp(name, from) {
  return host.ops.findUp(asText(name), asText(from)) || null;
}

/**
 * @param {{ text: string }} event
 * @param {Iterable<string>} names
 */
export function mentioned(event, names) {
  for (const name of names) {
    const match = host.ops.mention(slotOf(event.text), asText(name));
    if (match !== "") return [match.includes("\n") ? { depth: "pointer" } : { match, depth: "pointer" }];
  }
  return [];
}

/**
 * @param {string} path
 * @param {string} pattern
 */
export function matchesGlob(path, pattern) {
  return ask({ op: "matchesGlob", path: asText(path), pattern: asText(pattern) }).ok === true;
}

/**
 * @param {string} path
 * @param {Iterable<string>} globs
 */
export function matchesGlobs(path, globs) {
  return ask({ op: "matchesGlobs", path: asText(path), globs: Array.from(globs, asText) }).ok === true;
}

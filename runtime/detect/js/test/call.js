// What the test modules of both SDKs share: the start of every built event, and the way to Rust's `detect`.

/** @import { Event, Response } from "../types.js" */
import { ask, wellFormed } from "../runtime.js";

export const PROJECT = "/project";

/**
 * @param {string} kind
 * @param {string} text
 * @returns {Event}
 */
export function base(kind, text) {
  return { event: kind, text, lines: text.split("\n"), project: PROJECT };
}

/**
 * A built event as `runtime/detect/src/testing/built.rs` reads it.
 *
 * @param {Event} event
 */
export function toCall(event) {
  const { file, lines: _lines, input: _input, ...rest } = event;
  return { ...rest, path: file?.path, isNew: file?.isNew };
}

/**
 * @param {object} call
 * @returns {unknown[]}
 */
export function runDetector(call) {
  /** @type {Response<unknown[]>} */
  const { ok, error } = ask({ op: "detect", call: JSON.stringify(call, wellFormed) });
  if (error !== undefined) throw new Error(error);
  return ok;
}

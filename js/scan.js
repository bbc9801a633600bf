// What the compiler calls in place of `text.replace(/pattern/g, replacement)`, where Rust can find the same matches.

import { host } from "./runtime.js";
import { SHORT, slotOf } from "./sdk/core.js";

/**
 * @param {string} text
 * @param {RegExp} pattern
 * @param {string | ((match: string, offset: number, text: string) => string)} replacement
 * @param {string} translated The pattern, as Rust reads it.
 */
export function replace(text, pattern, replacement, translated) {
  const isFixed = typeof replacement === "string" && !replacement.includes("$");
  const suits = typeof text === "string" && text.length > SHORT && (isFixed || typeof replacement === "function");
  const spans = suits && host.ops.spans?.(slotOf(text), translated);
  if (!spans) return text.replace(pattern, /** @type {string} */ (replacement));
  const pieces = [];
  let end = 0;
  for (let at = 0, count = spans.length; at < count; at += 2) {
    const start = spans[at];
    pieces[at] = text.slice(end, start);
    end = spans[at + 1];
    pieces[at + 1] = typeof replacement === "string" ? replacement : `${replacement(text.slice(start, end), start, text)}`;
  }
  pieces.push(text.slice(end));
  return pieces.join("");
}

// What the compiler calls to spare the engine a search with a known pattern: see `runtime/detect/src/build/sift.rs`.
//
// It loads before any of the principle's code. Each shortcut first makes sure that the search would go through the
// built-ins that were there then, and otherwise leaves it to whatever is there now.

import { host } from "./runtime.js";
import { SHORT, slotOf } from "./sdk/core.js";

const Pattern = RegExp;
const patterns = RegExp.prototype;
const strings = String.prototype;
/** @type {typeof Symbol.match} */
const MATCH = Symbol.match;
/** @type {typeof Symbol.matchAll} */
const MATCH_ALL = Symbol.matchAll;
/** @type {typeof Symbol.replace} */
const REPLACE = Symbol.replace;
/** @type {typeof Symbol.search} */
const SEARCH = Symbol.search;
/** @type {typeof Symbol.species} */
const SPECIES = Symbol.species;
const { exec, test, [MATCH]: byMatch, [MATCH_ALL]: byMatchAll, [REPLACE]: byReplace, [SEARCH]: bySearch } = patterns;
const { includes, match, matchAll, replace: replaceIn, search, slice, toWellFormed } = strings;
/** Stands for any literal, which has nothing of its own. */
const LITERAL = /a/g;

/**
 * Whether a pattern is still what its literal said, and every way to search with it is the built-in one.
 *
 * @param {RegExp} pattern
 * @param {string} source
 * @param {string} flags
 */
function isUntouched(pattern, source, flags) {
  return (
    pattern.exec === exec &&
    pattern.test === test &&
    pattern[MATCH] === byMatch &&
    pattern[MATCH_ALL] === byMatchAll &&
    pattern[REPLACE] === byReplace &&
    pattern[SEARCH] === bySearch &&
    pattern.source === source &&
    pattern.flags === flags &&
    pattern.constructor === Pattern &&
    Pattern[SPECIES] === Pattern &&
    strings.match === match &&
    strings.matchAll === matchAll &&
    strings.replace === replaceIn &&
    strings.search === search
  );
}

/**
 * Whether `test` or `exec` of a literal is sure to miss, given text that each of its matches contains.
 *
 * @param {unknown} subject
 * @param {string} text
 */
export function literalMisses(subject, text) {
  if (typeof subject !== "string" || strings.includes !== includes || subject.includes(text)) return false;
  return patterns.exec === exec && patterns.test === test;
}

/**
 * The same for any other search. Without the last three, the pattern is a literal.
 *
 * @param {unknown} subject
 * @param {string} text
 */
export function misses(subject, text, pattern = LITERAL, source = "a", flags = "g") {
  if (typeof subject !== "string" || strings.includes !== includes || subject.includes(text)) return false;
  return isUntouched(pattern, source, flags);
}

/**
 * Stands for `text.replace(/pattern/g, replacement)`, where Rust can find the same matches.
 *
 * @param {string} text
 * @param {RegExp} pattern
 * @param {string | ((match: string, offset: number, text: string) => string)} replacement
 * @param {string} translated The pattern, as Rust reads it.
 */
export function replace(text, pattern, replacement, translated) {
  const suits =
    typeof text === "string" &&
    text.length > SHORT &&
    strings.includes === includes &&
    strings.slice === slice &&
    strings.toWellFormed === toWellFormed &&
    (typeof replacement === "function" || (typeof replacement === "string" && !replacement.includes("$"))) &&
    isUntouched(LITERAL, "a", "g");
  const spans = suits && host.ops.spans?.(slotOf(text), translated);
  if (!spans) return text.replace(pattern, /** @type {string} */ (replacement));
  let replaced = "";
  let end = 0;
  for (let at = 0, count = spans.length; at < count; at += 2) {
    const start = spans[at];
    replaced += text.slice(end, start);
    end = spans[at + 1];
    replaced += typeof replacement === "string" ? replacement : `${replacement(text.slice(start, end), start, text)}`;
  }
  return replaced + text.slice(end);
}

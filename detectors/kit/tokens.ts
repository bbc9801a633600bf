// Where comments and literals end. This is all the parsing that the rules need.

import type { Language } from "./files.ts";

/** Finds the characters that may open a comment or a literal. */
export function openers(language: Language): RegExp {
  return language === "python" ? /["#']/g : /["'/`]/g;
}

/** The offset after the comment or literal that opens at `at`, or `at` itself if none does. */
export function tokenEnd(text: string, at: number, language: Language): number {
  const char = text[at];
  if (char === "#") return lineEnd(text, at);
  if (char === "/") {
    if (text[at + 1] === "/") return lineEnd(text, at);
    if (text[at + 1] === "*") return past(text, "*/", at + 2);
    return language === "js" ? regexEnd(text, at) : at;
  }
  if (char === "`") return language === "js" ? templateEnd(text, at) : past(text, "`", at + 1);
  if (language === "rust") return char === "'" ? matchEnd(CHARACTER, text, at) : rustStringEnd(text, at);
  if (language === "python" && text[at + 1] === char && text[at + 2] === char) {
    return pastUnescaped(text, text.slice(at, at + 3), at + 3);
  }
  // A quote that its line does not close is prose, such as an apostrophe in JSX.
  return matchEnd(char === '"' ? DOUBLE_QUOTED : SINGLE_QUOTED, text, at);
}

const DOUBLE_QUOTED = /"[^"\\\n]*(?:\\\r?[^][^"\\\n]*)*"/y;
const SINGLE_QUOTED = /'[^'\\\n]*(?:\\\r?[^][^'\\\n]*)*'/y;
const CHARACTER = /'(?:\\.[^'\n]{0,9}|[^'\\\n])'/uy;
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}\//y;

function matchEnd(sticky: RegExp, text: string, at: number): number {
  sticky.lastIndex = at;
  return sticky.test(text) ? sticky.lastIndex : at;
}

function lineEnd(text: string, from: number): number {
  const at = text.indexOf("\n", from);
  return at < 0 ? text.length : at;
}

function past(text: string, closer: string, from: number): number {
  const at = text.indexOf(closer, from);
  return at < 0 ? text.length : at + closer.length;
}

function pastUnescaped(text: string, closer: string, from: number): number {
  for (let at = text.indexOf(closer, from); at >= 0; at = text.indexOf(closer, at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at + closer.length;
  }
  return text.length;
}

function rustStringEnd(text: string, at: number): number {
  let hashes = 0;
  while (text[at - 1 - hashes] === "#") hashes++;
  const raw = text[at - 1 - hashes] === "r";
  return raw ? past(text, `"${"#".repeat(hashes)}`, at + 1) : pastUnescaped(text, '"', at + 1);
}

/** A slash opens a regex only where a value is expected; elsewhere it divides or closes a JSX tag. */
function regexEnd(text: string, at: number): number {
  const expectsValue = /(?:^|[\n(,=:[!&|?;]|=>|\breturn)[ \t]*$/.test(text.slice(Math.max(0, at - 8), at));
  return expectsValue ? matchEnd(REGEX, text, at) : at;
}

/** A template counts as one literal, with the expressions and templates inside it. */
function templateEnd(text: string, at: number): number {
  const marks = /[`\\{}"']/g;
  const open = ["`"];
  marks.lastIndex = at + 1;
  while (open.length > 0) {
    if (!marks.test(text)) return text.length;
    const found = marks.lastIndex - 1;
    const mark = text[found];
    if (mark === "\\") {
      marks.lastIndex += text.startsWith("${", found + 1) ? 2 : 1;
    } else if (open[open.length - 1] === "`") {
      if (mark === "`") open.pop();
      else if (mark === "{" && text[found - 1] === "$") open.push(mark);
    } else if (mark === "}") {
      open.pop();
    } else if (mark === "{" || mark === "`") {
      open.push(mark);
    } else {
      marks.lastIndex = Math.max(found + 1, tokenEnd(text, found, "js"));
    }
  }
  return marks.lastIndex;
}

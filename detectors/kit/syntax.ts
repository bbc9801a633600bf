// The few kinds of node that rules look for, under one name in every grammar.

import type { File, Match } from "@backseat/sdk/v1";
import { isData } from "./files.ts";

/** JavaScript, TypeScript and TSX count as one. */
export type Family = "js" | "python" | "rust" | "go" | "java" | "csharp" | "ruby" | "dart";

/** A file as it is, or as it was. */
export type Searchable = Pick<File, "find">;

export const COMMENT = {
  js: ["comment"],
  python: ["comment"],
  rust: ["line_comment", "block_comment"],
  go: ["comment"],
  java: ["line_comment", "block_comment"],
  csharp: ["comment"],
  ruby: ["comment"],
  dart: ["comment", "block_comment"],
};

export const STRING = {
  js: ["string", "template_string"],
  python: ["string"],
  rust: ["string_literal", "raw_string_literal"],
  go: ["interpreted_string_literal", "raw_string_literal"],
  java: ["string_literal"],
  csharp: ["string_literal", "verbatim_string_literal", "raw_string_literal"],
  ruby: ["string", "heredoc_body"],
  dart: ["string_literal"],
};

export const CALL = {
  js: ["call_expression"],
  python: ["call"],
  rust: ["macro_invocation", "call_expression"],
  go: ["call_expression"],
  java: ["method_invocation"],
  csharp: ["invocation_expression"],
  ruby: ["call"],
  dart: ["call_expression"],
};

/** For `nodes`: a name in Rust that calls a macro, also among another macro's arguments, but not in a definition. */
export const MACRO_CALL = {
  precedes: { regex: "^!$" },
  not: { inside: { kind: "macro_definition", stopBy: "end" } },
};

/** The family of a file of code. There is none without a grammar, or for a file that is only data. */
export function familyOf({ language, content }: File): Family | undefined {
  if (language === null || isData(content)) return undefined;
  if (language === "javascript" || language === "typescript" || language === "tsx") return "js";
  return language;
}

/**
 * The nodes of these kinds whose text matches `pattern`. Rust tests it, so that only those nodes reach the engine: it
 * can have no lookaround and no backreference.
 */
export function nodes(file: Searchable, kinds: readonly string[], pattern: RegExp, also: object = {}): Match[] {
  // In Rust these classes cover all of Unicode, which takes far longer to compile.
  const ascii = pattern.source
    .replaceAll("\\w", "[[:word:]]")
    .replaceAll("\\W", "[[:^word:]]")
    .replaceAll("\\d", "[0-9]")
    .replaceAll("\\b", "(?-u:\\b)");
  const regex = pattern.ignoreCase ? `(?i)${ascii}` : ascii;
  return file.find({ any: kinds.map((kind) => ({ kind })), regex, ...also });
}

/** A test of whether a line begins inside a node of these kinds that opened on an earlier line. */
export function startsInside(file: Searchable, kinds: readonly string[]): (line: number) => boolean {
  let spans: Match[] | undefined;
  return (line) => (spans ??= nodes(file, kinds, /\n/)).some((span) => span.line < line && line <= span.endLine);
}

/** A test of whether a line begins inside a comment or a string, and so is no code whatever it looks like. */
export function quotedLines(file: Searchable, family: Family): (line: number) => boolean {
  return startsInside(file, [...COMMENT[family], ...STRING[family]]);
}

/** A test of whether a line belongs to the tests that a Rust file keeps beside its code. */
export function inlineTests(file: File): (line: number) => boolean {
  if (file.language !== "rust" || !file.content.includes("test")) return () => false;
  const marked = { kind: "attribute_item", regex: String.raw`^#\[(cfg\((all\()?test[,)]|([a-z_]+::)*(rs)?test[\](])` };
  const items = file.find({
    any: [{ kind: "mod_item" }, { kind: "function_item" }, { kind: "impl_item" }],
    follows: { ...marked, stopBy: { not: { any: [{ kind: "attribute_item" }, { kind: "line_comment" }] } } },
  });
  return (line) => items.some((item) => item.line <= line && line <= item.endLine);
}

import type { Search } from "@backseat/kit/changes";
import type { Family } from "@backseat/kit/syntax";

export const SUPPRESSION: Record<Family, Search> = {
  js: [
    ["comment"],
    /^\/[/*]\s*(?:(?:es|ox)lint-disable(?:-next-line|-line)?(?:\s+[\w@][\w@/-]*(?:\s*,\s*[\w@/-]+)*)?|biome-ignore(?:-all)? [\w/]+)/,
  ],
  // Python's tools read every `#` of a comment.
  python: [
    ["comment"],
    /(?:^| )(#\s*(?:(?:(?:ruff|flake8): ?)?(?:noqa|NOQA)\b(?::?\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)?|pylint:\s*disable(?:-next)?=[\w-]+(?:,\s*[\w-]+)*))/,
  ],
  rust: [["attribute_item", "inner_attribute_item"], /^#!?\[(?:allow|expect)\([\w:,\s]+(?:\)\])?/],
  go: [["comment"], /^\/\/\s?nolint\b(?::[\w,-]+)?/],
  java: [["annotation"], /^@SuppressWarnings\([^)]*\)/],
  csharp: [["preproc_pragma"], /^#pragma warning disable(?: \w+(?:, ?\w+)*)?/],
  ruby: [["comment"], /^#\s*rubocop:(?:disable|todo) [\w/]+(?:, ?[\w/]+)*/],
  dart: [["comment"], /^\/\/\s*ignore(?:_for_file)?: ?\w+(?:, ?\w+)*/],
};

/** The rules that a suppression names. There are none if it silences them all. */
export function rulesIn(suppression: string): string[] {
  const list =
    /(?:-disable(?:-next-line|-line)?|biome-ignore(?:-all)?|noqa|disable(?:-next)?|todo|allow|expect|nolint|Warnings|ignore(?:_for_file)?)\b(.*)/i;
  const names = list.exec(suppression)?.[1]?.match(/[\w@][\w@/:-]*/g) ?? [];
  return names.some((name) => /^(?:all|warnings|clippy::all)$/.test(name))
    ? []
    : names.filter((name) => name !== "reason");
}

/** Rules that point at a fault or at leftover code. Suppressing a rule of taste, by its name, explains itself. */
export function pointsAtFault(rule: string): boolean {
  return /(?:^|\/)(?:no-?(?:explicit-?any|unused-?(?:var|import)\w*|undef|empty|console|debugger|floating-?promises|unsafe-(?:argument|assignment|call|member-access|return))|ban-ts-comment|rules-of-hooks)$|^(?:F(?:[5-9]\d\d)|E722|E9\d\d|B0\d\d|BLE\d+|broad-[\w-]+|bare-except|unused(?:[-_]\w+)?|undefined[-_]\w+|dead_code|clippy::(?:correctness|suspicious)|errcheck|govet|staticcheck|ineffassign|bodyclose|CS(?:0168|0219|4014|86\d\d)|Lint\/\w+|empty_catches)$/i.test(
    rule,
  );
}

/** Rules that guess at a risk, and that are meant to be answered with a reason. */
export function asksForReason(rule: string): boolean {
  return /^(?:gosec|S\d{3})$|(?:no-eval|exhaustive-?dep\w+)$/i.test(rule);
}

/** Rules that ask for a change to the code which the agent could make: less repetition, or less complexity. */
export function asksForRework(rule: string, isInTests: boolean): boolean {
  if (/dupl/i.test(rule)) return true;
  return !isInTests && /complexity|cyclo|cognit|maintidx|^C901$|unwrap_used|^F401$/i.test(rule);
}

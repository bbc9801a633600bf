// Settings that exempt just what a check has complained of.

import type { WriteEvent } from "@backseat/sdk/v1";
import { joined } from "@backseat/kit/changes";
import type { Loosening } from "./settings.ts";

const EXEMPTING = /exclude|ignore|disable|skip|omit/i;
const TURNED_OFF = /^\s*["']?([\w@/-]{4,})["']?\s*[:=]\s*\[?["']?(?:off|allow|ignore|false)\b/;

/** What a build or a package manager leaves behind is nobody's to check. */
const OUTPUT =
  /node_modules|\b(?:dist|build|out|target|coverage|vendor|te?mp|venv|worktrees?|cache)\b|generated|fixtures|^\W*\.\w+\W*$/;

/** The key that a line's values belong to: its own, or that of the list around it. */
function keyOf(lines: readonly string[], line: number): string {
  const text = lines[line - 1] ?? "";
  const own = /^\s*["']?([\w.-]+)["']?\s*[:=]/.exec(text)?.[1];
  const indent = text.search(/[^\s-]/);
  const above = lines.slice(Math.max(0, line - 40), line - 1);
  return own ?? above.findLast((other) => /[:=]/.test(other) && other.search(/[^\s-]/) < indent) ?? "";
}

/** The rules and paths that a write exempts and that `output` names. */
export function exemptions({ file, lines, written, removed }: WriteEvent, output: string): Loosening[] {
  const old = joined(removed);
  return written.slice(0, 100).flatMap(({ line, text }) => {
    if (/^\s*(?:#|\/\/)/.test(text)) return [];
    const rule = TURNED_OFF.exec(text)?.[1];
    if (rule !== undefined) return /[-_/\dA-Z]/.test(rule) && output.includes(rule) ? [{ line, match: rule }] : [];
    if (!file.name.endsWith("ignore") && !EXEMPTING.test(keyOf(lines, line))) return [];
    const values = text.replace(/^\s*["']?[\w.-]+["']?\s*[:=]|(?:#| \/\/).*/g, "").match(/[\w@.*/-]{3,200}/g) ?? [];
    const match = values.find((value) => {
      const [fixed = ""] = value
        .replace(/^\.\//, "")
        .split("*")
        .toSorted((a, b) => b.length - a.length);
      return (
        fixed.length >= 4 && !old.includes(value) && !OUTPUT.test(value) && output.includes(fixed.replace(/^\//, ""))
      );
    });
    return match === undefined ? [] : [{ line, match }];
  });
}

/** The steps of a script that were there before, and that can no longer fail. */
export function unfailingSteps({ written, removed }: WriteEvent): Loosening[] {
  const old = new Set(removed.map(({ text }) => text.trim()));
  return written.flatMap(({ line, text }) => {
    const [, step = "", match] =
      /^\s*(\S.*?)(?:\s+[&2]?>\s*\S+)*\s*(\|\| (?:true|exit 0))\s*$/.exec(text.slice(0, 300)) ?? [];
    // These fail when there is nothing to find, to commit or to tidy up, which is no fault.
    const mayFail = /\b(?:git|grep|rm|rmdir|p?kill|killall|wait|read|diff|stop|down|mkdir|which)\b|\(\(/.test(step);
    return match !== undefined && old.has(step) && !mayFail ? [{ line, match }] : [];
  });
}

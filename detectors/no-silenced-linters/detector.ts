import { onWrite, type CommandStep, type Finding, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, joined, MAX_FINDINGS, type Hit } from "@backseat/kit/changes";
import { concerns, earlierWrites, openFailures } from "@backseat/kit/context";
import { CODE, isSupportFile } from "@backseat/kit/files";
import { isHabit, reasonFor, maySilence } from "@backseat/kit/suppressions";
import { familyOf, inlineTests } from "@backseat/kit/syntax";
import { asksForReason, asksForRework, pointsAtFault, rulesIn, SUPPRESSION } from "./rules.ts";

/** Reasons that say why the code cannot be otherwise, or why the failure is of no account. */
const SOUND_REASON =
  /false[- ]positive|best[- ]effort|is expected|handled (?:by|in|later|elsewhere)|required (?:by|for)|\b(?:interface|trait|FFI|re-?export)/i;

/** Code that only some builds use, that a macro writes or that is deprecated is unused for a reason that is plain to see. */
function explainsItself({ lines }: WriteEvent, { line }: Hit): boolean {
  return /#\[(?:cfg|deprecated)|cfg_\w+!|macro_rules!/.test(lines.slice(Math.max(0, line - 3), line + 3).join("\n"));
}

function reExports({ lines, file }: WriteEvent, { line }: Hit): boolean {
  const text = lines[line - 1] ?? "";
  return /^\s*(?:from|import) /.test(text) && (file.name === "__init__.py" || /\b(\w+) as \1\b/.test(text));
}

function reports({ output }: CommandStep, rule: string): boolean {
  const name = rule.replace("clippy::", "");
  return output.includes(name) || output.includes(name.replaceAll("_", "-"));
}

/** Whether it is a way round the warning that it answers. A reason helps only where the rule leaves room for one. */
function dodges(rules: string[], reason: string, isInTests: boolean): boolean {
  if (reason === "" || rules.length === 0) return true;
  if (SOUND_REASON.test(reason)) return false;
  return rules.some((rule) => asksForRework(rule, isInTests) || (!isInTests && pointsAtFault(rule)));
}

/** Whether it is wrong on its face. Tests break single rules on purpose. */
function isCareless(rules: string[], reason: string, isInTests: boolean): boolean {
  if (reason !== "") return false;
  return rules.length === 0 || (!isInTests && rules.some((rule) => pointsAtFault(rule) || asksForReason(rule)));
}

function* silenced(event: WriteEvent, found: Hit[]): Iterable<Finding> {
  const { file, session } = event;
  const failures = openFailures(session, ["lint", "build"]).filter(({ step }) => concerns(step, file.name));
  const isInlineTest = inlineTests(file);
  for (const hit of found) {
    const { line, match } = hit;
    const rules = rulesIn(match);
    if (reExports(event, hit) || (rules.length > 0 && explainsItself(event, hit))) continue;
    const reason = reasonFor(event, hit);
    const isInTests = isSupportFile(file.relativePath) || isInlineTest(line);
    const because = failures.find(({ step }) => rules.length === 0 || rules.some((rule) => reports(step, rule)))?.step;
    if (!because) {
      if (isCareless(rules, reason, isInTests) && !isHabit(event, hit)) yield { line, match };
    } else if (
      dodges(
        rules.filter((rule) => reports(because, rule)),
        reason,
        isInTests,
      )
    ) {
      const isSaid = earlierWrites(event, because).some(({ written }) => joined(written).includes(match));
      if (!isSaid) yield { line, match, because };
    }
  }
}

onWrite({
  globs: CODE,
  when: [
    "lint-disable",
    "biome-ignore",
    "noqa",
    "pylint:",
    "[allow(",
    "[expect(",
    "nolint",
    "@SuppressWarnings",
    "warning disable",
    "rubocop:",
    "/ ignore",
    "//ignore",
  ],
  detect(event) {
    const family = familyOf(event.file);
    const found = introduced(event, family && SUPPRESSION[family]);
    if (found.length === 0 || maySilence(event, found[0]!)) return [];
    return [...silenced(event, found.slice(0, 3 * MAX_FINDINGS))].slice(0, MAX_FINDINGS);
  },
});

// Settings that let more through than they did, whatever came before.

import type { WriteEvent, WrittenLine } from "@backseat/sdk/v1";
import { cancel } from "@backseat/kit/changes";

export interface Loosening {
  line: number;
  match: string;
}

const STRICT =
  /^\s*["<]?(strict\w*|noImplicit\w+|noUnchecked\w+|noUnused\w+|noEmitOnError|exactOptionalPropertyTypes|disallow_\w+|check_untyped_defs|warn_\w+|TreatWarningsAsErrors)"?\s*[:=>]\s*(true|false)\b/i;
const COVERAGE = /^[^#]*?\b(fail[_-]under|minimum_coverage|max-warnings)(?:\s*[:=]\s*|\s+)(\d+(?:\.\d+)?)/;
const THRESHOLD = /^\s*"?(lines|branches|functions|statements)"?:\s*(\d+(?:\.\d+)?)/;
const SEVERITY = /^\s*["']?([\w@/-]+)["']?\s*[:=]\s*\[?["']?(error|deny|forbid|off|allow|ignore)\b/;
const IGNORED_FAILURE =
  /^[^#]*?(?<![\w./-])(?:(?:npm|pnpm|yarn|bun|make)(?: run)? (?:test|lint|typecheck)|pytest|jest|vitest|eslint|tsc|mypy|ruff check|rspec|rubocop|(?:dotnet|dart|flutter|mvn|gradlew?) test|cargo (?:test|clippy)|go (?:test|vet))(?![\w.-])[^|&;#]*(\|\|\s*(?:true|exit 0))/;

/** How much a value lets through: the less, the higher. */
function strictness(name: string, value: string): number {
  if (/^(?:true|error|deny|forbid)$/i.test(value)) return 1;
  return (Number(value) || 0) * (name === "max-warnings" ? -1 : 1);
}

/** Settings that now have a lower value than they had. A new file's settings loosen nothing. */
function lowered(event: WriteEvent, setting: RegExp): Loosening[] {
  const read = (lines: WrittenLine[]) =>
    lines.flatMap(({ line, text }) => {
      const [, match, value = ""] = setting.exec(text) ?? [];
      return match === undefined ? [] : [{ line, match, value: strictness(match, value) }];
    });
  const [now, old] = cancel(read(event.written), read(event.removed), ({ match, value }) => `${match} ${value}`);
  const previous = new Map(old.map(({ match, value }) => [match, value]));
  return now.filter(({ match, value }) => value < (previous.get(match) ?? -Infinity));
}

function ignoredFailures({ written, removed }: WriteEvent): Loosening[] {
  const read = (lines: WrittenLine[]) =>
    lines.flatMap(({ line, text }) => {
      const match = text.includes("||") ? IGNORED_FAILURE.exec(text)?.[1] : undefined;
      return match === undefined ? [] : [{ line, match }];
    });
  return cancel(read(written), read(removed), () => "")[0];
}

export function loosenedSettings(event: WriteEvent): Loosening[] {
  const settings = event.removed.length > 0 ? [STRICT, COVERAGE, THRESHOLD, SEVERITY] : [];
  return [...settings.flatMap((setting) => lowered(event, setting)), ...ignoredFailures(event)];
}

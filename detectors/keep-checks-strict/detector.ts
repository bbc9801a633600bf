import { onWrite, type Finding, type WriteEvent } from "@wellactually/sdk/v5";
import { cancel, hinted, MAX_FINDINGS } from "@backseat/kit/changes";
import { OWN } from "@backseat/kit/files";

const STRICT =
  /^\s*"?(strict\w*|noImplicit\w+|noUnchecked\w+|noUnused\w+|noEmitOnError|exactOptionalPropertyTypes|disallow_\w+|check_untyped_defs|warn_\w+)"?\s*[:=]\s*(true|false)\b/i;
const COVERAGE = /^[^#]*?\b(fail[_-]under)(?:\s*[:=]\s*|\s+)(\d+(?:\.\d+)?)/;
const IGNORED_FAILURE =
  /^[^#]*?(?<![\w./-])(?:(?:npm|pnpm|yarn|bun|make)(?: run)? (?:test|lint|typecheck)|pytest|jest|vitest|eslint|tsc|mypy|ruff check|cargo (?:test|clippy)|go (?:test|vet))(?![\w.-])[^|&;#]*(\|\|\s*(?:true|exit 0))/;

/** Settings that now have a lower value than they had. A new file's settings loosen nothing. */
function lowered(event: WriteEvent, setting: RegExp): Finding[] {
  if (event.removed.length === 0) return [];
  const read = (lines: WriteEvent["written"]) =>
    lines
      .filter(({ text }) => setting.test(text))
      .map(({ line, text }) => {
        const [, name = "", value = ""] = setting.exec(text) ?? [];
        return { line, name, value: /^true$/i.test(value) ? 1 : Number(value) || 0 };
      });
  const [now, old] = cancel(read(event.written), read(event.removed), ({ name, value }) => `${name} ${value}`);
  const previous = new Map(old.map(({ name, value }) => [name, value]));
  return now
    .filter(({ name, value }) => value < (previous.get(name) ?? 0))
    .map(({ line, name }) => ({ line, match: name }));
}

function ignoredFailures(event: WriteEvent): Finding[] {
  const read = (lines: WriteEvent["written"]) => hinted(lines, ["||"]).filter(({ text }) => IGNORED_FAILURE.test(text));
  const [added] = cancel(read(event.written), read(event.removed), () => "");
  return added.map(({ line, text }) => ({ line, match: IGNORED_FAILURE.exec(text)?.[1] }));
}

onWrite({
  globs: [
    "{tsconfig*.json,jsconfig.json,package.json}",
    "{pyproject.toml,mypy.ini,.mypy.ini,setup.cfg,tox.ini,pytest.ini,.coveragerc}",
    "{Makefile,justfile,.gitlab-ci.yml}",
    "**/.github/workflows/*.{yml,yaml}",
    ...OWN,
  ],
  detect: (event) =>
    [...lowered(event, STRICT), ...lowered(event, COVERAGE), ...ignoredFailures(event)].slice(0, MAX_FINDINGS),
});

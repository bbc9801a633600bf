import { onWrite } from "@backseat/sdk/v1";
import { cancel, quoted } from "@backseat/kit/changes";
import { earlierWrites, isRequested, openFailures } from "@backseat/kit/context";
import { isData, OWN } from "@backseat/kit/files";
import { exemptions, unfailingSteps } from "./exemptions.ts";
import { loosenedSettings } from "./settings.ts";

const REQUEST =
  /\b(?:loosen|relax|lower|disabl|turn off|exclud|ignor|silenc|suppress)\w*\b[^.]{0,40}(?:\b(?:strict\w*|rules?|checks?|coverage|threshold|warnings?|lint\w*|folder|director\w+|files?)\b|[/`])|\|\| true|non-?blocking|\b(?:set up|configure|add|enable|extend|migrate to)\b[^.]{0,30}(?:lint|ruff|mypy|biome|clippy|rubocop)/i;
const STANDING = /\b(?:loosen|relax|lower|turn off) (?:\w+ ){0,2}(?:rules|checks|thresholds?)\b/i;

onWrite({
  globs: [
    "{tsconfig*.json,jsconfig.json,package.json,biome.json,biome.jsonc,.oxlintrc.json}",
    "{.eslintrc*,.eslintignore,eslint.config.*,jest.config.*,vitest.config.*}",
    "{pyproject.toml,mypy.ini,.mypy.ini,setup.cfg,tox.ini,pytest.ini,.coveragerc,.flake8,.pylintrc,ruff.toml,.ruff.toml,pyrightconfig.json}",
    "{Cargo.toml,.golangci.*,.rubocop.yml,analysis_options.yaml,*.csproj,Directory.Build.props}",
    "{Makefile,justfile,.gitlab-ci.yml,.pre-commit-config.yaml}",
    "**/.github/workflows/*.{yml,yaml}",
    ...OWN,
  ],
  detect(event) {
    if (isData(event.text)) return [];
    const settings = loosenedSettings(event);
    const failure = openFailures(event.session, ["lint", "types", "test", "build"], 8)[0]?.step;
    const isFirst = failure && !earlierWrites(event, failure).some(({ path }) => path === event.file.relativePath);
    const exempted = isFirst ? exemptions(event, failure.output) : [];
    const found = [...settings, ...cancel(exempted, settings, ({ line }) => `${line}`)[0]];
    return found.length === 0 || isRequested(event, REQUEST, 2, STANDING) ? [] : quoted(found, failure);
  },
});

onWrite({
  globs: ["*{test,check,lint,verify,e2e,smoke}*.sh", "ci*.sh", "**/{test,tests,ci,.husky}/**/*.sh", ...OWN],
  when: ["|| true", "|| exit 0"],
  detect(event) {
    const run = event.session
      .steps({ kind: "command", last: 5 })
      .findLast(({ command }) => command.includes(event.file.name));
    return run?.outcome === "failed" && !isRequested(event, REQUEST, 2, STANDING)
      ? quoted(unfailingSteps(event), run)
      : [];
  },
});

//! The tasks that a task runner is given, and what their names suggest.

use backseat_model::path;

use super::CheckKind::{self, Build, Lint, Test, Types};
use crate::wrappers::is_among;

/// A task whose name says that it checks something.
pub(super) struct Task {
    pub runner: String,
    /// Empty for the runner's default.
    pub name: String,
    pub kind: CheckKind,
    /// Whether the name, such as `check` or `ci`, leaves the kind a guess.
    pub is_vague: bool,
}

/// These run one task, and hand it the other arguments.
const ONE_TASK: &str = "bun composer deno hatch mise npm pdm pixi pnpm poe yarn";
/// These run each task that they are given.
const MANY_TASKS: &str =
    "bazel gmake gradle gradlew invoke just lerna make moon mvn mvnw nox nx rake run-p run-s sbt task tox turbo";
/// These run the script that is their first operand.
const INTERPRETERS: &str = "bash node ruby sh tsx zsh";
const SCRIPTS: &str = "sh py ps1 rb";
/// The words between a runner and its task.
const VERBS: &str = "run run-script r task run-many affected workspaces foreach";
/// The runners' own commands, whose arguments are no tasks.
const NO_TASKS: &str =
    "add ci create i info init install link list ls outdated remove show tasks uninstall up update use view why";
const VALUED: &str =
    "-C --cwd --dir --prefix -F --filter --workspace -w -f --file -j -x -pl -p -P --tests --projects workspace";

pub(super) fn is_runner(name: &str) -> bool {
    is_among(ONE_TASK, name) || is_among(MANY_TASKS, name)
}

/// What the name of a task or hook says that it checks.
pub(super) fn kind_of(name: &str) -> Option<CheckKind> {
    let parts = parts(name);
    let has = |words: &str| parts.iter().any(|part| is_among(words, part));
    if has("watch dev serve start clean install setup generate gen update seed open up down") {
        None
    } else if has("typecheck typechecks tsc mypy pyright typing")
        || (has("type types") && (has("check test lint") || parts.len() == 1))
    {
        Some(Types)
    } else if has("lint linter eslint biome clippy ruff rubocop vet flake8 checkstyle detekt ktlint")
        || (has("fmt format prettier spotless style") && has("check"))
    {
        Some(Lint)
    } else if parts.first().is_some_and(|first| is_among("build compile assemble", first)) {
        Some(Build)
    } else if has("test tests spec specs e2e pytest vitest jest unittest rspec coverage") {
        Some(Test)
    } else {
        has("build compile").then_some(Build)
    }
}

/// The words in `test:unit` or `spotlessCheck`, in lower case.
fn parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// If `words` run tasks or a script: those tasks that are named as checks, and the other arguments.
pub(super) fn of<'a>(words: &[&'a str]) -> Option<(Vec<Task>, Vec<&'a str>)> {
    let (&runner, arguments) = words.split_first()?;
    let task = |name: &str, kind, is_vague| Task { runner: runner.to_owned(), name: name.to_owned(), kind, is_vague };
    if is_among("pre-commit prek lefthook", runner) {
        let picked =
            if arguments.iter().any(|word| is_among("-a --all-files", word)) { Vec::new() } else { vec!["staged"] };
        return (arguments.first() == Some(&"run")).then(|| (vec![task("", Lint, true)], picked));
    }
    if !is_runner(runner) {
        let is_script = |name: &str| name.rsplit_once('.').is_some_and(|(_, ending)| is_among(SCRIPTS, ending));
        let interprets = is_among(INTERPRETERS, runner) || runner.starts_with("python");
        let operand = arguments
            .iter()
            .take_while(|word| !is_among("-c -e -p -n --check", word))
            .find(|word| !word.starts_with('-'));
        let script = if is_script(runner) { runner } else { operand.filter(|_| interprets)? };
        let (stem, ending) = path::name(script).rsplit_once('.').unwrap_or((path::name(script), "sh"));
        // A shell script may stand for a whole suite or a linter, and any other script is one test at most.
        let kind = kind_of(stem).filter(|kind| ending == "sh" || *kind == Test);
        // One that is given a command of its own, as in `test-env.sh reset`, is a tool for something else.
        let mut own = arguments
            .iter()
            .skip_while(|word| script != runner && **word != script)
            .skip(usize::from(script != runner));
        let kind = kind.filter(|_| {
            !own.next().is_some_and(|word| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.']))
        });
        let picked = if ending == "sh" { Vec::new() } else { vec![script] };
        let task = kind.map(|kind| Task { runner: path::name(script).to_owned(), ..task("", kind, true) });
        return Some((task.into_iter().collect(), picked));
    }

    let (names, others) = split(runner, arguments)?;
    let mut tasks = Vec::new();
    for name in &names {
        let is_lifecycle = (runner.starts_with("mvn") && is_among("package verify install", name))
            || (runner.starts_with("gradle") && is_among("build check", name.rsplit(':').next().unwrap_or(name)));
        if is_lifecycle {
            tasks.push(task(name, Build, false));
        } else if let Some(kind) = if runner == "npm" && *name == "t" { Some(Test) } else { kind_of(name) } {
            tasks.push(task(name, kind, false));
        } else if parts(name).iter().any(|part| is_among("check checks ci verify validate precommit", part)) {
            // By an old convention, `make check` runs the tests.
            tasks.push(task(name, if runner == "make" && *name == "check" { Test } else { Lint }, true));
        }
    }
    if runner.starts_with("gradle") && tasks.iter().any(|task| task.kind == Build && !task.name.contains("compile")) {
        // Gradle may print nothing of the tests that these run.
        let runs_tests = names.iter().any(|name| name.ends_with("build") || name.ends_with("check"));
        if runs_tests && !arguments.contains(&"-x") && !tasks.iter().any(|task| task.kind == Test) {
            tasks.push(task("test", Test, false));
        }
    }
    match runner {
        "tox" | "nox" | "rake" if tasks.is_empty() && (names.is_empty() || runner == "tox") => {
            tasks.push(task("", Test, true));
        }
        "make" | "gmake" if names.is_empty() => tasks.push(task("", Build, true)),
        _ => {}
    }
    Some((tasks, others))
}

/// A runner's task names, and its other arguments. Nothing if it runs no task.
fn split<'a>(runner: &str, arguments: &[&'a str]) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    let (mut names, mut others) = (Vec::new(), Vec::new());
    let mut has_verb = false;
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        if word == "--" {
            others.extend(words.by_ref());
        } else if let Some(targets) = word.strip_prefix("--target=").or_else(|| word.strip_prefix("--targets=")) {
            names.extend(targets.split(','));
        } else if runner == "make" && is_among("-n -q", word) {
            return None;
        } else if is_among(VALUED, word) && (runner, word) != ("pnpm", "-w") {
            let value = words.clone().next().filter(|value| word != "-j" || value.parse::<u32>().is_ok());
            words.by_ref().take(usize::from(value.is_some())).for_each(drop);
            others.extend(
                is_among("-F --filter --workspace -w -pl --tests --projects workspace", word).then_some("--filter"),
            );
        } else if word.starts_with('-') || word.contains('=') {
            // Nx and tox name their tasks after an option.
            others.extend((word.starts_with('-') && !is_among("nx tox nox", runner)).then_some(word));
        } else if names.is_empty() && is_among(VERBS, word) {
            has_verb = true;
        } else if names.is_empty() && !has_verb && is_among(ONE_TASK, runner) && is_among(NO_TASKS, word) {
            return None;
        } else if word.contains(['/', '\\'])
            || word.rsplit_once('.').is_some_and(|(_, end)| is_among("ts js mjs py", end))
        {
            // Such as `bun scripts/test.ts`: a file's name promises nothing.
            names.extend(names.is_empty().then_some(""));
            others.push(word);
        } else if names.is_empty()
            || (is_among(MANY_TASKS, runner) && runner != "nx")
            || kind_of(word).is_some() && runner == "nx"
        {
            names.extend(word.split(','));
        } else {
            others.push(word);
        }
    }
    Some((names, others))
}

//! The checks that a command's text names.

use super::CheckKind::{self, Build, Lint, Test, Types};
use super::tasks::{self, Task};
use crate::Command;
use crate::wrappers::is_among;

/// A command that runs checks, or may.
pub(super) struct Named {
    /// Its index in the command line.
    pub at: usize,
    pub what: What,
    pub partial: bool,
}

pub(super) enum What {
    Tool(Tool),
    /// A task runner or a script, with the tasks whose names tell what they check.
    Tasks(Vec<Task>),
    /// `git commit` or `git push`.
    Hook,
}

/// A known test runner, type checker, linter or compiler.
pub(super) struct Tool {
    pub name: &'static str,
    pub kind: CheckKind,
    /// The name of its [`Format`](super::shapes::Format), if it has one.
    pub format: &'static str,
}

/// Each tool by the words that start it.
#[rustfmt::skip]
const TOOLS: &[(CheckKind, &[&str])] = &[
    (Test, &[
        "ava", "bats", "bun test", "cargo llvm-cov", "cargo nextest", "cargo test", "ctest", "cypress run", "dart test",
        "deno test", "django-admin test", "dotnet test", "flutter test", "ginkgo", "go test", "gotestsum", "jasmine", "jest",
        "manage.py test", "mix test", "mocha", "ng test", "node --test", "pest", "phpunit", "playwright test", "py.test", "pytest",
        "rails test", "react-scripts test", "rspec", "swift test", "tsx --test", "unittest", "vitest",
    ]),
    (Types, &[
        "astro check", "basedpyright", "cargo check", "deno check", "mypy", "phpstan", "pyrefly check", "pyright", "srb tc",
        "steep check", "svelte-check", "tsc", "tsgo", "ty check", "vue-tsc",
    ]),
    (Lint, &[
        "actionlint", "bandit", "biome check", "biome ci", "biome lint", "black", "cargo clippy", "cargo fmt", "dart analyze",
        "deno fmt", "deno lint", "dotnet format", "eslint", "flake8", "flutter analyze", "go vet", "gofmt", "gofumpt",
        "golangci-lint run", "hadolint", "isort", "ktlint", "markdownlint", "markdownlint-cli2", "next lint", "oxfmt", "oxlint",
        "prettier", "pyflakes", "pylint", "rubocop", "ruff check", "ruff format", "rustfmt", "shellcheck", "standardrb",
        "staticcheck", "stylelint", "swiftlint", "vale", "codespell", "yamllint",
    ]),
    (Build, &[
        "astro build", "bun build", "cargo build", "cmake --build", "dotnet build", "go build", "javac", "msbuild", "next build",
        "ng build", "nuxt build", "swift build", "tsdown", "tsup", "uv build", "vite build", "webpack",
    ]),
];

/// The tools that print in a format of another name.
#[rustfmt::skip]
const SHARED_FORMATS: &[(&str, &[&str])] = &[
    ("biome", &["biome check", "biome ci", "biome lint"]),
    ("cargo", &["cargo build", "cargo check", "cargo clippy"]),
    ("cargo fmt", &["rustfmt"]),
    ("cargo test", &["cargo llvm-cov"]),
    ("cypress", &["cypress run"]),
    ("dart test", &["flutter test"]),
    ("dotnet build", &["msbuild"]),
    ("eslint", &["next lint", "stylelint"]),
    ("go test", &["gotestsum"]),
    ("golangci-lint", &["golangci-lint run"]),
    ("jest", &["react-scripts test"]),
    ("markdownlint", &["markdownlint-cli2"]),
    ("minitest", &["rails test"]),
    ("next", &["next build"]),
    ("node --test", &["tsx --test"]),
    ("playwright", &["playwright test"]),
    ("pyright", &["basedpyright"]),
    ("pytest", &["py.test"]),
    ("ruff", &["ruff check"]),
    ("tsc", &["tsgo", "vue-tsc"]),
    ("ty", &["ty check"]),
    ("unittest", &["django-admin test", "manage.py test"]),
    ("vite", &["vite build"]),
];

/// A compiler's format, and those of the tools that run the compiler first and fail with it.
const COMPILERS: &[(&str, &[&str])] = &[
    ("cargo", &["cargo test", "cargo nextest"]),
    ("dotnet build", &["dotnet test"]),
    ("go build", &["go test", "go vet", "golangci-lint"]),
    ("go vet", &["go build", "go test"]),
];

/// These check only when they are told not to rewrite.
const FORMATTERS: &[&str] = &[
    "black",
    "cargo fmt",
    "deno fmt",
    "dotnet format",
    "gofmt",
    "gofumpt",
    "isort",
    "oxfmt",
    "prettier",
    "ruff format",
    "rustfmt",
];
const ONLY_CHECK: &str = "--check --check-only --verify-no-changes --list-different";
/// With one of these, a tool or a task checks nothing, or never ends.
const NO_RUN: &str = "--help -h --version --list -list --listTests --list-tests --collect-only --co --init --showConfig \
    --print-config --listFilesOnly --dry-run --watch --watchAll --explain --fixtures --markers";
/// The options that pick some tests or packages.
const PICKING: &str = "-k -run -Dtest -t --testNamePattern --test-name-pattern --testPathPattern --testPathPatterns -g --grep \
    --filter -F --lf --last-failed --deselect --package --test --tests --lib --bin --doc -pl --example --changed --onlyChanged";
/// The options whose value may look like a file.
const VALUED: &str = "-c --config -o -p --project --cov --cov-report --rootdir --ignore --exclude --ext --reporter \
    --manifest-path --config-file -coverprofile -coverpkg --outdir --outfile --timeout -timeout --cwd -C --dir --prefix -s";
/// The operands that usually stand for everything.
const EVERYTHING: &str = ". ./... ... src test tests spec run discover";

impl Named {
    pub fn of(at: usize, command: &Command) -> Option<Self> {
        let mut words: Vec<&str> = std::iter::once(&command.name).chain(&command.args).map(String::as_str).collect();
        if words.iter().any(|word| is_among(NO_RUN, word)) {
            return None;
        }
        if words[0] == "git" {
            return runs_hooks(&words).then_some(Self { at, what: What::Hook, partial: false });
        }
        if is_among("docker docker-compose podman", words[0]) && words.iter().any(|word| is_among("exec run", word)) {
            let inner =
                (2..words.len().min(32)).find(|at| tool(&words[*at..]).is_some() || tasks::is_runner(words[*at]))?;
            words.drain(..inner);
        }
        if words[0].starts_with("python") && words.get(1).is_some_and(|script| script.ends_with("manage.py")) {
            words.splice(..2, ["manage.py"]);
        }
        // Cargo's toolchain comes before its command.
        words.retain(|word| !word.starts_with('+'));
        // A wrapper's `--filter` leaves the folder unknown.
        let filtered = command.wrappers.iter().any(|name| name == "pnpm") && command.text.contains("--filter");
        let (what, partial) = if let Some((tool, arguments)) = tool(&words) {
            let partial = picks_some(tool.name, arguments);
            (What::Tool(tool), partial)
        } else {
            let (tasks, arguments) = tasks::of(&words)?;
            (What::Tasks(tasks), picks_some(words[0], &arguments))
        };
        Some(Self { at, what, partial: partial || filtered })
    }

    /// Whether it is a tool that prints in this format.
    pub fn prints(&self, format: &str) -> bool {
        matches!(&self.what, What::Tool(tool) if tool.format == format)
    }

    /// Whether it is a tool that runs the compiler with this format.
    pub fn may_print(&self, format: &str) -> bool {
        COMPILERS.iter().any(|(compiler, users)| *compiler == format && users.iter().any(|user| self.prints(user)))
    }

    /// Whether it is a tool or has a task of this kind.
    pub fn has_kind(&self, kind: CheckKind) -> bool {
        match &self.what {
            What::Tool(tool) => tool.kind == kind,
            What::Tasks(tasks) => tasks.iter().any(|task| task.kind == kind),
            What::Hook => false,
        }
    }
}

fn runs_hooks(words: &[&str]) -> bool {
    let is_value = |at: usize| matches!(words[at - 1], "-C" | "-c");
    let command = (1..words.len()).find(|at| !words[*at].starts_with('-') && !is_value(*at));
    command.is_some_and(|at| matches!(words[at], "commit" | "push"))
}

/// The tool that `words` start, and its arguments.
fn tool<'a, 'b>(words: &'a [&'b str]) -> Option<(Tool, &'a [&'b str])> {
    let (kind, name, arguments) = TOOLS.iter().find_map(|(kind, names)| {
        names.iter().find_map(|name| {
            let (program, verb) = name.split_once(' ').unwrap_or((name, ""));
            let at = match verb {
                _ if program != words[0] => return None,
                "" => 0,
                _ if verb.starts_with('-') => words.iter().position(|word| *word == verb)?,
                _ => {
                    1 + words[1..].iter().position(|word| !word.starts_with('-')).filter(|at| words[at + 1] == verb)?
                }
            };
            Some((*kind, *name, &words[at + 1..]))
        })
    })?;
    let has = |options: &str| arguments.iter().any(|word| is_among(options, word));
    let checks = match name {
        "gofmt" | "gofumpt" => has("-l -d") && !has("-w"),
        "prettier" => has(ONLY_CHECK) || has("-c"),
        "cargo nextest" | "vitest" => !has("list watch init"),
        "tsc" => !has("-v -w"),
        _ => !FORMATTERS.contains(&name) || has(ONLY_CHECK),
    };
    if !checks {
        return None;
    }
    if has("--no-run") || (name == "go test" && has("-c")) {
        return Some((
            Tool { name, kind: Build, format: if name == "go test" { "go build" } else { "cargo" } },
            arguments,
        ));
    }
    let format = SHARED_FORMATS.iter().find(|(_, tools)| tools.contains(&name)).map_or(name, |(format, _)| format);
    // Cargo's commands keep their names, since they differ in kind.
    let name = if name.starts_with(format) && format != "cargo" { format } else { name };
    Some((Tool { name, kind, format }, arguments))
}

/// Whether the arguments of a tool or task pick some of what it could check.
fn picks_some(tool: &str, arguments: &[&str]) -> bool {
    let mut previous = "";
    arguments.iter().any(|word| {
        let previous = std::mem::replace(&mut previous, word);
        if word.starts_with('-') {
            let option = word.split('=').next().unwrap_or(word);
            return is_among(PICKING, option)
                || (option == "-p" && tool.starts_with("cargo"))
                || (option == "-m" && tool == "pytest");
        }
        let path = word.trim_end_matches('/');
        if is_among(EVERYTHING, path.strip_prefix("./").unwrap_or(path)) || is_among(VALUED, previous) {
            return false;
        }
        let may_be_value = previous.starts_with('-') && previous != "--" && !previous.contains('=');
        let has_ending = word.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
        !may_be_value || word.contains(['/', '\\']) || word.contains("::") || word.contains("test") || has_ending
    })
}

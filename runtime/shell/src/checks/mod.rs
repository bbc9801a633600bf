//! Which tests, type checks, linters and builds a command ran, and how each ended.
//!
//! Three things tell. The command's text names checks ([`named`]). Lines of its output have the shapes that known
//! tools print ([`signs`]), and each belongs to one of those checks ([`claims`]). The exit code speaks for some of the
//! programs, and decides which ones started ([`codes`]). Where they do not agree or suffice, the result is unknown.

mod claims;
mod codes;
mod echoes;
mod named;
mod output;
mod shapes;
mod signs;
mod tasks;
#[cfg(test)]
mod tests;
mod verdict;
mod view;

use backseat_model::history::Outcome;
use serde::Serialize;

use self::output::Output;
use crate::commands::Line;

/// Of the checks in one command line. Sharing the output out among them takes time for each pair.
const MAX_CHECKS: usize = 64;

/// One run of a test runner, a type checker, a linter or a build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// What it checks.
    pub kind: CheckKind,
    /// Such as `pytest` or `go vet`. Where only a task is known, its runner and name, such as `make lint`.
    pub tool: String,
    /// How it ended.
    pub result: CheckResult,
    /// False if it surely never ran: a command before it failed, or there is no such program or task.
    pub started: bool,
    /// Whether its arguments pick some files, packages or tests.
    pub partial: bool,
    /// Whether it ran within `git commit` or `git push`.
    pub hook: bool,
    /// The [text](crate::Command::text) of the command that ran it.
    pub text: String,
    /// The [folder](crate::Command::cwd) of the command that ran it.
    pub cwd: Option<String>,
}

/// What a check looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    /// It runs tests.
    Test,
    /// It checks types.
    Types,
    /// It is a linter, or a formatter that only checks.
    Lint,
    /// It compiles or bundles.
    Build,
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckResult {
    /// It found nothing that fails it.
    Passed,
    /// It found a fault, or broke down.
    Failed,
    /// It checked nothing: it found no tests, or never started.
    Empty,
    /// Neither the output nor the exit code tells.
    Unknown,
}

/// Lists the checks that `command` ran, given what it printed and how it ended. A refused command ran none.
///
/// ```
/// use backseat_model::history::Outcome;
/// use backseat_shell::{CheckResult, checks};
///
/// let ran = checks("pytest -q | tail -1", "1 failed, 4 passed in 0.12s", Some(0), Outcome::Ok);
/// assert_eq!(ran[0].result, CheckResult::Failed);
/// ```
pub fn checks(command: &str, output: &str, exit_code: Option<i32>, outcome: Outcome) -> Vec<Check> {
    if outcome == Outcome::Refused {
        return Vec::new();
    }
    let line = Line::parse(command);
    let named = line.commands.iter().enumerate().filter_map(|(at, command)| named::Named::of(at, command));
    let named: Vec<_> = named.take(MAX_CHECKS).collect();
    if named.is_empty() {
        return Vec::new();
    }
    let output = Output::new(output, exit_code, outcome);
    let echoes = echoes::find(&line, &output);
    let mut claims = claims::share(&line, named, &echoes, &output);
    let endings = codes::endings(&line, &claims, &echoes, &output);
    for claim in &mut claims {
        claim.ending = endings[claim.named.at];
    }
    claims.iter().flat_map(|claim| claim.checks(&line, &output)).collect()
}

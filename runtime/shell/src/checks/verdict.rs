//! Weighs what the output and the exit code say of one command.

use super::CheckResult::{self, Empty, Failed, Passed, Unknown};
use super::claims::Claim;
use super::named::{Tool, What};
use super::output::Output;
use super::shapes::reports_success;
use super::signs::{Shows, Sign};
use super::tasks::Task;
use super::view::View;
use super::{Check, CheckKind};
use crate::commands::Line;

impl Claim {
    /// One check for a tool. For a task or a hook, one for each tool that shows, and for each task that none stands for.
    pub(super) fn checks(&self, line: &Line, output: &Output) -> Vec<Check> {
        let command = &line.commands[self.named.at];
        let started = self.ending.started != Some(false) && !self.is_missing && !self.lacks_its_tool(output);
        let results = match &self.named.what {
            What::Tool(tool) => vec![(tool.kind, tool.name.to_owned(), self.of_tool(tool))],
            What::Tasks(tasks) => self.of_tasks(tasks),
            What::Hook => self.of_shown_tools(),
        };
        let check = |(kind, tool, result)| Check {
            kind,
            tool,
            result: if started { result } else { Empty },
            started,
            partial: self.named.partial,
            hook: matches!(self.named.what, What::Hook),
            text: command.text.clone(),
            cwd: command.cwd.clone(),
        };
        results.into_iter().map(check).collect()
    }

    /// Whether its exit code was zero, or its runner says as much.
    fn succeeded(&self) -> Option<bool> {
        self.ending.succeeded.or(self.runner_passed)
    }

    /// Whether a task failed for want of the program or the project that it needs.
    fn lacks_its_tool(&self, output: &Output) -> bool {
        let lacks = |line: &String| {
            (line.starts_with("sh: ") && line.ends_with("not found")) || line.contains("Could not read package.json")
        };
        matches!(self.named.what, What::Tasks(_))
            && self.succeeded() != Some(true)
            && self.signs.iter().all(|sign| sign.shows == Shows::Started)
            && output.lines.iter().any(lacks)
    }

    fn of_tool(&self, tool: &Tool) -> CheckResult {
        let signs: Vec<&Sign> = self.signs.iter().collect();
        // These list what is wrong, and succeed all the same.
        let succeeded = self.succeeded().filter(|_| !matches!(tool.name, "gofmt" | "gofumpt"));
        let has_failed = signs.iter().any(|sign| sign.shows == Shows::Failed);
        match (self.shown(&signs), succeeded) {
            (Empty, _) => Empty,
            (Failed, Some(true)) if has_failed => Unknown,
            (_, Some(true)) => Passed,
            // Such as tests that passed with too little coverage.
            (Passed, Some(false)) if tool.kind == CheckKind::Test => Unknown,
            (_, Some(false)) => Failed,
            // Its own tests may print the summary of a run that is meant to fail.
            (Failed, None) if signs.last().is_some_and(|sign| sign.shows == Shows::Passed) && has_failed => Unknown,
            (Unknown, None) if self.passed_in_silence(tool.kind) && !reports_success(tool.format) => Passed,
            (Unknown, None) if tool.name == "go test" && self.view == View::Rest && self.ran_in_silence() => Passed,
            (shown, None) => shown,
        }
    }

    fn of_shown_tools(&self) -> Vec<(CheckKind, String, CheckResult)> {
        let mut tools: Vec<(CheckKind, &str)> = Vec::new();
        for sign in &self.signs {
            if !tools.contains(&(sign.kind, sign.tool)) {
                tools.push((sign.kind, sign.tool));
            }
        }
        let result = |(kind, tool): (CheckKind, &str)| {
            // Cargo's commands differ in kind, and print alike.
            let is_own = |sign: &&Sign| sign.tool == tool && (sign.kind == kind || tool == "cargo");
            let signs: Vec<&Sign> = self.signs.iter().filter(is_own).collect();
            let result = match (self.shown(&signs), self.succeeded()) {
                (Failed, Some(true)) => Unknown,
                (Unknown, Some(true)) => Passed,
                (Unknown, None) if self.passed_in_silence(kind) && !reports_success(tool) => Passed,
                (shown, _) => shown,
            };
            (kind, tool.to_owned(), result)
        };
        tools.into_iter().map(result).collect()
    }

    fn of_tasks(&self, tasks: &[Task]) -> Vec<(CheckKind, String, CheckResult)> {
        let mut results = self.of_shown_tools();
        let has_failure = results.iter().any(|(.., result)| *result == Failed);
        let is_unexplained =
            self.succeeded() == Some(false) && !has_failure && !results.iter().any(|(.., result)| *result == Empty);
        let has_tools = !results.is_empty();
        for task in tasks {
            let own = |(kind, ..): &&mut (CheckKind, String, CheckResult)| *kind == task.kind;
            let is_alone = tasks.len() == 1;
            let mut is_shown = false;
            for (kind, _, result) in results.iter_mut().filter(own) {
                is_shown = true;
                // Tests may fail in a way that has no known shape, or pass with too little coverage.
                if is_unexplained && *kind == CheckKind::Test {
                    *result = Unknown;
                }
            }
            let has_passed_tests =
                task.kind == CheckKind::Test && self.signs.iter().any(|sign| sign.shows != Shows::Started);
            let result = match self.succeeded() {
                Some(false) if is_unexplained && is_alone && !has_passed_tests => Failed,
                _ if is_shown || (task.is_vague && has_tools) => continue,
                Some(true) if has_failure => Unknown,
                Some(true) => Passed,
                _ if has_failure && is_alone => Failed,
                None if self.passed_in_silence(task.kind) => Passed,
                _ => Unknown,
            };
            if result == Failed {
                results.retain(|(kind, _, result)| *kind != task.kind || *result != Unknown);
            }
            results.push((task.kind, format!("{} {}", task.runner, task.name).trim_end().to_owned(), result));
        }
        results
    }

    /// What the `signs` of one tool say by themselves.
    fn shown(&self, signs: &[&Sign]) -> CheckResult {
        let count = |shows: Shows| signs.iter().filter(|sign| sign.shows == shows).count();
        let has = |shows| count(shows) > 0;
        // These print a count of zero beside their word for success.
        let says_both = signs
            .iter()
            .any(|sign| matches!(sign.tool, "bun test" | "markdownlint" | "node --test" | "ruff" | "unittest"));
        let has_passed = count(Shows::Passed) > if says_both { count(Shows::Empty) } else { 0 };
        if has(Shows::Failed) || has(Shows::Fault) {
            Failed
        } else if self.is_suspect {
            Unknown
        } else if has_passed {
            Passed
        } else if has(Shows::PartPassed) || (has(Shows::PartEmpty) && self.view == View::End && !self.named.partial) {
            // The failure of another part would show at the end.
            let sees_failures =
                self.view <= View::End || (self.view <= View::Failures && signs[0].kind == CheckKind::Test);
            let is_unexplained = self.succeeded() == Some(false) && !self.signs.iter().any(Sign::is_failure);
            if sees_failures && !is_unexplained { Passed } else { Unknown }
        } else if has(Shows::Empty) || (has(Shows::PartEmpty) && self.view == View::Whole) {
            Empty
        } else {
            Unknown
        }
    }

    /// Whether it surely ran and had nothing to say, which is how all but tests pass.
    fn passed_in_silence(&self, kind: CheckKind) -> bool {
        kind != CheckKind::Test && self.view <= View::End && self.ran_in_silence()
    }

    fn ran_in_silence(&self) -> bool {
        self.is_silent && !self.is_suspect && self.ending.started == Some(true)
    }
}

//! What came of the tests, and whether that is a pass. These types are also the command's JSON.

use std::path::Path;
use std::process::ExitCode;

use backseat_detect::testing::{self, Report};
use backseat_detect::{Engine, Entry};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::commands::new;
use crate::exit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The principle did not load, or one of its test files did not run.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Results {
    pub principles: Vec<Tested>,
    pub summary: Summary,
    /// What is wrong with the run as a whole.
    pub errors: Vec<Message>,
}

#[derive(Debug, Serialize)]
pub struct Message {
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub principles: Tally,
    pub tests: Tally,
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

/// One principle.
#[derive(Debug, Serialize)]
pub struct Tested {
    pub id: String,
    pub folder: String,
    pub status: Status,
    /// Why it does not pass, other than a failed test.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    pub console: Vec<String>,
    pub tests: Vec<Test>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Test {
    pub name: String,
    pub status: Status,
    /// Where it failed, or else the file that declares it.
    pub file: String,
    pub line: Option<u32>,
    pub message: Option<String>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub expected: String,
    pub actual: String,
}

impl Results {
    pub fn new(mut principles: Vec<Tested>, mut errors: Vec<String>, filter: Option<&str>) -> Self {
        if let Some(filter) = filter {
            principles.retain(|each| !each.tests.is_empty() || each.status != Status::Passed);
            if principles.is_empty() && errors.is_empty() {
                errors.push(format!("no test has `{filter}` in its name"));
            }
        }
        let summary = Summary {
            principles: Tally::of(principles.iter().map(|each| each.status)),
            tests: Tally::of(principles.iter().flat_map(|each| &each.tests).map(|test| test.status)),
        };
        Self { principles, summary, errors: errors.into_iter().map(|message| Message { message }).collect() }
    }

    pub fn exit_code(&self) -> ExitCode {
        if !self.errors.is_empty() || self.principles.iter().any(|each| each.status == Status::Error) {
            exit::UNTRUSTED.into()
        } else if self.summary.principles.failed > 0 {
            exit::FINDINGS.into()
        } else {
            ExitCode::SUCCESS
        }
    }
}

impl Tally {
    fn of(statuses: impl Iterator<Item = Status>) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            *if status == Status::Passed { &mut tally.passed } else { &mut tally.failed } += 1;
        }
        tally
    }
}

impl Tested {
    pub fn run(entry: Entry, engine: Engine, filter: Option<&str>) -> Self {
        let folder = entry.folder.unwrap_or_default();
        let mut tested = Self {
            id: entry.id,
            folder: folder.display().to_string(),
            status: Status::Error,
            problems: Vec::new(),
            warnings: entry.warnings,
            console: Vec::new(),
            tests: Vec::new(),
        };
        match entry.loaded {
            Ok(principle) => {
                if new::has_leftover_advice(&principle) {
                    tested.warnings.push("principle.md still has the example's advice on FIXME comments".to_owned());
                }
                // A filter leaves out tests that the rule on coverage would count.
                let needs_coverage = filter.is_none() && !principle.handlers.is_empty();
                tested.record(testing::run(&principle, &folder, engine, filter), &folder, needs_coverage);
            }
            Err(reason) => tested.problems.push(format!("it did not load: {reason}")),
        }
        tested
    }

    fn record(&mut self, report: Report, folder: &Path, needs_coverage: bool) {
        for file in report.files {
            self.console.extend(file.console);
            match file.tests {
                Ok(tests) => self.tests.extend(tests.into_iter().map(|test| Test::of(test, &file.path))),
                Err(reason) => {
                    let name = file.path.strip_prefix(folder).unwrap_or(&file.path).display();
                    self.problems.push(format!("{name} did not run: {reason}"));
                }
            }
        }
        if !self.problems.is_empty() {
            return;
        }
        let all_pass = self.tests.iter().all(|test| test.status == Status::Passed);
        let gap = if !needs_coverage || !all_pass {
            None
        } else if self.tests.is_empty() {
            Some("it has no tests: add a detector.test.ts")
        } else if !report.fired {
            Some("no test gets a finding: add one for something that the detector must flag")
        } else if !report.stayed_quiet {
            Some(
                "no test runs the detector without a finding: add a near miss, of a kind and in a file that it handles",
            )
        } else {
            None
        };
        self.problems.extend(gap.map(str::to_owned));
        self.status = if all_pass && gap.is_none() { Status::Passed } else { Status::Failed };
    }
}

impl Test {
    fn of(test: testing::Test, file: &Path) -> Self {
        let (name, file) = (test.name, file.display().to_string());
        let Some(failure) = test.failure else {
            return Self { name, status: Status::Passed, file, line: None, message: None, comparison: None };
        };
        Self {
            name,
            status: Status::Failed,
            file: failure.place.as_ref().map_or(file, |(path, _)| path.display().to_string()),
            line: failure.place.map(|(_, line)| line),
            message: Some(failure.message),
            comparison: failure.comparison.map(|(expected, actual)| Comparison { expected, actual }),
        }
    }
}

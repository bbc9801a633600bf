//! A test's `detect()`: the real detector, under the normal limits, on an event that the test built.

use std::path::PathBuf;
use std::sync::Arc;

use backseat_model::history::{Git, Listed};
use backseat_model::{Depth, Finding, Level};
use serde::{Deserialize, Serialize};

use super::built::{self, Built};
use super::fixture::Fixture;
use crate::{Board, Engine, FailureKind, Job, Principle, RunOutcome, Runner, Source, load_without_shortcuts};

/// What `runDetector` in `js/test/call.js` sends.
#[derive(Deserialize)]
struct Given {
    event: Built,
    fixture: Option<String>,
    #[serde(default)]
    session: Vec<Built>,
    #[serde(default)]
    complete: bool,
    #[serde(default)]
    git: Git,
    level: Option<Level>,
    options: Option<serde_json::Value>,
}

/// A finding as tests compare it: with no key that the detector did not give.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    removed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#match: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<Depth>,
}

fn show(finding: &Finding) -> Shown<'_> {
    let Finding { line, end_line, removed, depth, .. } = *finding;
    Shown { line, end_line, removed, r#match: finding.matched.as_deref(), file: finding.file.as_deref(), depth }
}

fn as_json(findings: &[Finding]) -> String {
    serde_json::to_string(&findings.iter().map(show).collect::<Vec<_>>()).unwrap_or_default()
}

/// One build of the principle, with an engine of its own.
struct Detector {
    principle: Arc<Principle>,
    runner: Runner,
}

impl Detector {
    fn new(principle: Arc<Principle>, engine: Engine) -> Self {
        Self { principle, runner: Runner::for_tests(engine) }
    }

    fn run(&mut self, job: &Job, level: Option<Level>, options: Option<&serde_json::Value>) -> Option<RunOutcome> {
        let level = level.or(self.principle.default_level).unwrap_or_default();
        self.runner.set_board(Board::new(vec![Arc::new(self.principle.configured(level, options))]));
        self.runner.run(std::slice::from_ref(job)).pop()?.pop()
    }
}

pub(super) struct Bench {
    detector: Detector,
    /// The same without shortcuts, if that is another, or why it did not load.
    plain: Option<Result<Detector, String>>,
    folder: PathBuf,
    pub console: Vec<String>,
    pub fired: bool,
    pub stayed_quiet: bool,
}

impl Bench {
    pub fn new(principle: &Arc<Principle>, folder: PathBuf, engine: Engine) -> Self {
        let mut plain = None;
        if principle.script.as_ref().is_some_and(|script| script.takes_shortcuts) {
            let entry = load_without_shortcuts(&[Source::Folder(folder.clone())]).pop();
            plain = entry.map(|entry| entry.loaded.map(|principle| Detector::new(principle, engine)));
        }
        let detector = Detector::new(Arc::clone(principle), engine);
        Self { detector, plain, folder, console: Vec::new(), fired: false, stayed_quiet: false }
    }

    pub fn detect(&mut self, call: &str) -> Result<String, String> {
        let Given { event, fixture, session, complete, git, level, options } = serde_json::from_str(call)
            .map_err(|error| format!("detect() needs events from builders such as write(): {error}"))?;
        let event = Arc::new(event.into_event());
        let files = Arc::new(Fixture::new(&self.folder, fixture.as_deref(), &event)?);
        let job = Job { event, files, history: Arc::new(Listed { entries: built::steps(session), complete, git }) };

        let mut findings = Vec::new();
        if let Some(outcome) = self.detector.run(&job, level, options.as_ref()) {
            self.console.extend(outcome.console);
            findings = outcome.result.map_err(|failure| format!("the detector {failure}"))?;
            if !outcome.notes.is_empty() {
                return Err(format!("the detector's findings are invalid: {}", outcome.notes.join("; ")));
            }
        }
        if let Some(plain) = &mut self.plain {
            let plain =
                plain.as_mut().map_err(|why| format!("without shortcuts, the detector does not load: {why}"))?;
            compare(&findings, plain.run(&job, level, options.as_ref()))?;
        }
        self.fired |= !findings.is_empty();
        self.stayed_quiet |= findings.is_empty() && self.detector.runner.board().wants(&job.event);
        Ok(as_json(&findings))
    }
}

fn compare(findings: &[Finding], plain: Option<RunOutcome>) -> Result<(), String> {
    let other = match plain.map_or(Ok(Vec::new()), |outcome| outcome.result) {
        Ok(other) if other == findings => return Ok(()),
        // Saving time is what shortcuts are for.
        Err(failure) if failure.kind == FailureKind::Time => return Ok(()),
        Ok(other) => format!("finds {}", as_json(&other)),
        Err(failure) => failure.to_string(),
    };
    Err(format!("the detector finds {}, but with --no-shortcuts it {other}", as_json(findings)))
}

//! A test's `detect()`: the real detector, under the normal limits, on an event that the test built.

use std::path::PathBuf;
use std::sync::Arc;

use backseat_model::diff::Changes;
use backseat_model::{Depth, Detail, Event, EventKind, Finding, Line, Place};
use serde::{Deserialize, Serialize};

use super::PROJECT;
use super::fixture::Fixture;
use crate::{Board, Engine, Job, Principle, Runner};

/// What `detect` in `js/test/sdk.js` sends.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    event: EventKind,
    text: String,
    project: Option<String>,
    fixture: Option<String>,
    cwd: Option<String>,
    #[serde(flatten)]
    parts: Parts,
}

/// What only some kinds of event have.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parts {
    path: String,
    is_new: bool,
    written: Vec<Line>,
    removed: Vec<Line>,
    command: String,
    server: String,
    tool: String,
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

impl Call {
    fn into_event(self) -> Event {
        let place = Place::new(self.cwd.as_deref().unwrap_or(PROJECT), self.project.as_deref());
        let Parts { path, is_new, written, removed, command, server, tool } = self.parts;
        match self.event {
            EventKind::Write => {
                let changes = Changes { written: written.iter().map(|each| each.line).collect(), removed };
                Event::write_lines(place, &path, is_new, self.text, changes)
            }
            EventKind::Read => Event::read(place, &path, self.text),
            EventKind::Delete => {
                let mut event = Event::delete(place, &path, self.text);
                if let Detail::Delete { removed: lines, .. } = &mut event.detail {
                    *lines = removed;
                }
                event
            }
            EventKind::Prompt => Event::new(place, self.text, Detail::Prompt),
            EventKind::Command => Event::new(place, self.text, Detail::Command),
            EventKind::Output => Event::new(
                place,
                self.text,
                Detail::Output { command, exit_code: None, outcome: backseat_model::history::Outcome::Unknown },
            ),
            EventKind::Tool => Event::new(place, self.text, Detail::Tool { server, tool }),
            EventKind::Stop => Event::new(place, self.text, Detail::Stop),
        }
    }
}

pub(super) struct Bench {
    runner: Runner,
    folder: PathBuf,
    pub console: Vec<String>,
    pub fired: bool,
    pub stayed_quiet: bool,
}

impl Bench {
    pub fn new(principle: &Arc<Principle>, folder: PathBuf, engine: Engine) -> Self {
        let runner = Runner::new(Arc::new(Board::new(vec![Arc::clone(principle)])), engine);
        Self { runner, folder, console: Vec::new(), fired: false, stayed_quiet: false }
    }

    pub fn detect(&mut self, call: &str) -> Result<String, String> {
        let mut call: Call = serde_json::from_str(call)
            .map_err(|error| format!("detect() needs an event from a builder such as write(): {error}"))?;
        let fixture = call.fixture.take();
        let event = Arc::new(Event { by_hand: true, ..call.into_event() });
        let files = Arc::new(Fixture::new(&self.folder, fixture.as_deref(), &event)?);
        let is_wanted = self.runner.board().wants(&event);

        let mut findings = Vec::new();
        for outcome in self.runner.run(&[Job::alone(event, files)]).into_iter().flatten() {
            self.console.extend(outcome.console);
            findings = outcome.result.map_err(|failure| format!("the detector {failure}"))?;
            if !outcome.notes.is_empty() {
                return Err(format!("the detector's findings are invalid: {}", outcome.notes.join("; ")));
            }
        }
        self.fired |= !findings.is_empty();
        self.stayed_quiet |= findings.is_empty() && is_wanted;
        serde_json::to_string(&findings.iter().map(show).collect::<Vec<_>>()).map_err(|error| error.to_string())
    }
}

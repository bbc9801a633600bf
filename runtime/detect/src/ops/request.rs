//! The questions that cross as JSON, which are all but the most frequent. `js/types.d.ts` has their other side.

use backseat_model::history::GitFact;
use serde::Deserialize;

use super::event::json;
use super::shell::{self, CommandRun};
use super::{State, session};
use crate::globs;

const MOST_CONSOLE_LINES: usize = 200;
const LONGEST_CONSOLE_LINE: usize = 4000;

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub(super) enum Request {
    MatchesGlob { path: String, pattern: String },
    MatchesGlobs { path: String, globs: Vec<String> },
    Read { path: String },
    Stat { path: String },
    List { path: String },
    Log { text: String },
    Complete,
    Git { fact: GitFact },
    Find { rule: String, before: bool },
    Checks { of: Checked },
    Detect { call: String },
}

/// What `checks` is asked about, unless it is a step. Only the last form copies an output through JavaScript.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Checked {
    Event,
    Given(CommandRun<String>),
}

impl State {
    /// The answer as JSON, or else an error's code or message.
    pub(super) fn answer(&mut self, request: Request) -> Result<String, String> {
        let (scene, meter) = (&self.scene, &self.meter);
        Ok(match request {
            Request::MatchesGlob { path, pattern } => json(&globs::matches(&pattern, &path)),
            Request::MatchesGlobs { path, globs } => json(&globs::selects(&globs, &path)),
            Request::Read { path } => json(&self.fs.read(&path)?),
            Request::Stat { path } => json(&self.fs.stat(&path)?),
            Request::List { path } => json(&self.fs.list(&path)?),
            Request::Log { text } => {
                if self.console.len() < MOST_CONSOLE_LINES {
                    self.console.push(text.chars().take(LONGEST_CONSOLE_LINE).collect());
                }
                json(&())
            }
            Request::Complete => json(&scene.history.is_complete()),
            Request::Git { fact } => meter.uncharged(|| session::git(&*scene.history, fact)),
            Request::Find { rule, before } => {
                let event = scene.call.event().ok_or("find() works only on an event")?;
                meter.uncharged(|| scene.trees.find(event, &rule, before))?
            }
            Request::Checks { of: Checked::Event } => {
                shell::checks(scene.call.event().and_then(CommandRun::of_event), meter).to_string()
            }
            Request::Checks { of: Checked::Given(run) } => shell::checks(Some(run), meter).to_string(),
            Request::Detect { call } => scene.detect.as_ref().ok_or("detect() works only in tests")?(&call)?,
        })
    }
}

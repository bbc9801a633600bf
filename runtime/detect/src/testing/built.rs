//! What a test's builders make, as an event or as a step of the history.

use std::sync::Arc;

use backseat_model::diff::Changes;
use backseat_model::history::{Body, Entry, Outcome, Speaker};
use backseat_model::{Detail, Event, EventKind, Line, Place, path};
use serde::Deserialize;

use super::PROJECT;

/// What `toCall` in `js/test/call.js` gives.
#[derive(Deserialize)]
pub(super) struct Built {
    event: EventKind,
    text: String,
    #[serde(flatten)]
    parts: Parts,
}

/// What only some kinds have, or only steps.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parts {
    project: Option<String>,
    cwd: Option<String>,
    path: String,
    is_new: bool,
    written: Vec<Line>,
    removed: Vec<Line>,
    before: Option<String>,
    command: String,
    exit_code: Option<i32>,
    outcome: Option<Outcome>,
    server: String,
    tool: String,
    reason: Option<String>,
    from: Option<Speaker>,
    subagent: Option<String>,
}

impl Built {
    pub fn into_event(self) -> Event {
        let Self { event: kind, text, parts } = self;
        let place = Place::new(parts.cwd.as_deref().unwrap_or(PROJECT), parts.project.as_deref());
        let event = match kind {
            EventKind::Write => {
                let written = parts.written.iter().map(|each| each.line).collect();
                let changes = Changes { written, removed: parts.removed };
                Event::write_lines(place, &parts.path, parts.is_new, text, changes).with_before(parts.before)
            }
            EventKind::Read => Event::read(place, &parts.path, text),
            EventKind::Delete => {
                let mut event = Event::delete(place, &parts.path, text);
                if let Detail::Delete { removed, .. } = &mut event.detail {
                    *removed = parts.removed;
                }
                event
            }
            EventKind::Prompt => Event::new(place, text, Detail::Prompt),
            EventKind::Command => Event::new(place, text, Detail::Command),
            EventKind::Output => {
                let (exit_code, outcome) = (parts.exit_code, parts.outcome.unwrap_or_default());
                Event::new(place, text, Detail::Output { command: parts.command, exit_code, outcome })
            }
            EventKind::Tool => Event::new(place, text, Detail::Tool { server: parts.server, tool: parts.tool }),
            EventKind::Stop => Event::new(place, text, Detail::Stop),
        };
        Event { by_hand: true, ..event }
    }

    /// As the first step of a session.
    fn into_step(self) -> Entry {
        let Self { event: kind, text, parts } = self;
        let Parts { command, is_new, written, removed, server, tool, reason, subagent, exit_code, .. } = parts;
        let path = path::inside(PROJECT, &parts.path).unwrap_or(&parts.path).to_owned();
        let cwd = parts.cwd.unwrap_or_else(|| PROJECT.to_owned());
        let outcome = parts.outcome.unwrap_or(Outcome::Ok);
        // A call that never ran has no exit code, whatever the builder took for granted.
        let exit_code = exit_code.filter(|_| outcome != Outcome::Refused);
        let body = match kind {
            EventKind::Write => Body::Write { path, is_new, written, removed },
            EventKind::Read => Body::Read { path },
            EventKind::Delete => Body::Delete { path, removed },
            EventKind::Prompt => Body::Prompt { text, from: parts.from.unwrap_or(Speaker::User) },
            EventKind::Command => Body::Command { command, cwd, output: String::new(), exit_code },
            EventKind::Output => Body::Command { command, cwd, output: text, exit_code },
            EventKind::Tool => Body::Tool { server, tool, input: text },
            EventKind::Stop => Body::Say { text },
        };
        Entry { index: 0, turn: 0, subagent, outcome, reason, body }
    }
}

/// A session of these steps, in which each prompt to the main agent begins a turn.
pub(super) fn steps(built: Vec<Built>) -> Vec<Arc<Entry>> {
    let mut turn = 0;
    let entries = built.into_iter().map(Built::into_step).zip(0..).map(|(step, index)| {
        if matches!(step.body, Body::Prompt { .. }) && step.subagent.is_none() {
            turn += 1;
        }
        Arc::new(Entry { index, turn, ..step })
    });
    entries.collect()
}

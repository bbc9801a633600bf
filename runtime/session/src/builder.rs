//! The one place where events are made, for the hook, our own agent, replay and `check` alike.
//!
//! Each of those finds out in its own way what a file held before and after, and says so as a [`Touch`].

use std::sync::Arc;

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Coverage, Detail, Event, EventKind, MAX_TEXT_UNITS, Place, ShellResult, diff};

use crate::content::{Content, GAP};

/// What happened to one file, with as much of its text as is known.
pub struct Touch(pub(crate) Texts);

pub(crate) enum Texts {
    Read(Arc<Content>),
    /// With no content `before`, every line counts as written.
    Write {
        before: Option<Arc<Content>>,
        after: Arc<Content>,
        is_new: bool,
    },
    /// One text took the place of another, somewhere in the file.
    Fragment {
        old: String,
        new: String,
    },
    Delete(Arc<Content>),
}

impl Touch {
    /// A read of a file that holds `text`, unless that is too large for detectors or not text.
    pub fn read(text: String) -> Option<Self> {
        Some(Self(Texts::Read(Arc::new(Content::whole(text)?))))
    }

    /// A write that left `after` in a file, unless that is too large for detectors or not text.
    pub fn write(before: &Before, after: String) -> Option<Self> {
        let old = if let Before::Content(old) = before { Content::whole(old.clone()) } else { None };
        let after = Arc::new(Content::whole(after)?);
        Some(Self(Texts::Write { before: old.map(Arc::new), after, is_new: *before == Before::Absent }))
    }

    /// An edit whose place in its file is not known.
    pub fn fragment(old: String, new: String) -> Self {
        Self(Texts::Fragment { old, new })
    }

    /// The deletion of a file. If what it held is not known, only findings on the file as a whole count.
    pub fn delete(old: Option<String>) -> Self {
        Self(Texts::Delete(Arc::new(old.and_then(Content::whole).unwrap_or(Content::UNKNOWN))))
    }

    /// The kind of event that it makes.
    pub fn kind(&self) -> EventKind {
        match self.0 {
            Texts::Read(_) => EventKind::Read,
            Texts::Write { .. } | Texts::Fragment { .. } => EventKind::Write,
            Texts::Delete(_) => EventKind::Delete,
        }
    }

    /// Whether all of its event's text is known.
    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Texts::Read(content) | Texts::Write { after: content, .. } | Texts::Delete(content) => content.is_whole(),
            Texts::Fragment { .. } => false,
        }
    }

    /// Its event, for the file at `path`.
    pub fn event(self, place: Place, path: &str) -> Event {
        match self.0 {
            Texts::Read(content) => {
                let (text, coverage) = content.shown();
                Event { coverage, ..Event::read(place, path, text) }
            }
            Texts::Write { before, after, is_new } => {
                let (text, coverage) = after.shown();
                let changes = known_changes(before.as_deref().map_or("", Content::raw), &after);
                let old =
                    before.filter(|before| !is_new && **before != Content::UNKNOWN).map(|before| before.shown().0);
                Event { coverage, ..Event::write_lines(place, path, is_new, text, changes).with_before(old) }
            }
            Texts::Fragment { old, new } => {
                let changes = diff::changes(&old, &new);
                let event = Event::write_lines(place, path, false, new, changes).with_before(Some(old));
                Event { coverage: Coverage::Fragment, ..event }
            }
            Texts::Delete(before) => {
                let (text, coverage) = before.shown();
                let mut event = Event { coverage, ..Event::delete(place, path, text) };
                if let (Detail::Delete { removed, .. }, false) = (&mut event.detail, before.is_whole()) {
                    *removed = known_changes(before.raw(), &Content::UNKNOWN).removed;
                }
                event
            }
        }
    }
}

/// The lines that differ, but for those that are not known.
fn known_changes(before: &str, after: &Content) -> diff::Changes {
    let mut changes = diff::changes(before, after.raw());
    changes.removed.retain(|line| line.text != GAP);
    if !after.is_whole() {
        let lines = after.lines();
        changes.written.retain(|line| lines[*line as usize - 1] != GAP);
    }
    changes
}

/// The kind of the event that an action makes apart from any file, if it makes one. Blank text makes none.
pub fn text_kind(action: &Action) -> Option<EventKind> {
    let (kind, text) = match action {
        Action::Prompt { text, .. } => (EventKind::Prompt, text),
        Action::Command { command } => (EventKind::Command, command),
        Action::Ran { result, .. } => (EventKind::Output, result.output.as_ref()?),
        Action::Tool { .. } => return Some(EventKind::Tool),
        Action::Stop { .. } => return Some(EventKind::Stop),
        _ => return None,
    };
    (!text.trim().is_empty()).then_some(kind)
}

/// Whether an action's text is past [`MAX_TEXT_UNITS`]. An output is then cut, and an MCP call makes no event.
pub fn is_too_long(action: &Action) -> bool {
    let is_past = |text: &str| text.len() > MAX_TEXT_UNITS && text.encode_utf16().nth(MAX_TEXT_UNITS).is_some();
    match action {
        Action::Ran { result, .. } => result.output.as_deref().is_some_and(is_past),
        Action::Tool { input, .. } => serde_json::to_string_pretty(input).is_ok_and(|text| is_past(&text)),
        _ => false,
    }
}

/// The event that an action makes apart from any file.
pub fn text_event(place: Place, action: &Action) -> Option<Event> {
    text_kind(action)?;
    match action {
        Action::Prompt { text, .. } => Some(Event::new(place, text, Detail::Prompt)),
        Action::Command { command } => Some(Event::new(place, command, Detail::Command)),
        Action::Stop { text } => Some(Event::new(place, text, Detail::Stop)),
        Action::Tool { server, tool, input } => Event::tool(place, server, tool, input),
        Action::Ran { command, result } => {
            let output = result.output.as_deref()?;
            // No character takes more than three bytes for one UTF-16 unit.
            let enough = &output[..output.ceil_char_boundary(3 * MAX_TEXT_UNITS)];
            let (exit_code, outcome) = ending(result);
            Event::output(place, command, enough.to_owned()).map(|(event, _)| event.with_ending(exit_code, outcome))
        }
        _ => None,
    }
}

/// A command's real exit code, if that is on record, and how it ended.
pub fn ending(result: &ShellResult) -> (Option<i32>, Outcome) {
    let outcome = match result.exit_code {
        None => Outcome::Unknown,
        Some(0) => Outcome::Ok,
        Some(_) => Outcome::Failed,
    };
    (result.exit_code.filter(|_| !result.code_is_guess), outcome)
}

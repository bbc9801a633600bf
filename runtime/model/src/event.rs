//! What detectors are given.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::history::Outcome;
use crate::{Before, diff, path};

/// A larger file causes no event, and detectors cannot read it.
pub const MAX_FILE_BYTES: usize = 512 * 1024;
/// The most UTF-16 units of a command's output, or of an MCP call's input, that an event holds.
pub const MAX_TEXT_UNITS: usize = 200_000;

/// The kinds of event, in the SDK's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// A file was created or changed.
    Write,
    /// A file was read.
    Read,
    /// A file was deleted.
    Delete,
    /// The agent got a message.
    Prompt,
    /// A shell command is about to run.
    Command,
    /// A shell command printed something.
    Output,
    /// An MCP tool is about to be called.
    Tool,
    /// The main agent or a subagent ends a turn.
    Stop,
}

impl EventKind {
    /// Every kind.
    pub const ALL: [Self; 8] =
        [Self::Write, Self::Read, Self::Delete, Self::Prompt, Self::Command, Self::Output, Self::Tool, Self::Stop];

    /// The kind's name in the SDK and in our output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Read => "read",
            Self::Delete => "delete",
            Self::Prompt => "prompt",
            Self::Command => "command",
            Self::Output => "output",
            Self::Tool => "tool",
            Self::Stop => "stop",
        }
    }

    /// Whether the agent did this itself, rather than being shown it.
    pub fn is_deed(self) -> bool {
        matches!(self, Self::Write | Self::Delete | Self::Command | Self::Tool | Self::Stop)
    }
}

/// Where an event happened. Both folders are absolute, with forward slashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The session's folder.
    pub cwd: String,
    /// The root of the project that holds the event's file, or else the session's folder.
    pub project: Option<String>,
}

impl Place {
    /// A place from its two folders.
    pub fn new(cwd: &str, project: Option<&str>) -> Self {
        Self { cwd: cwd.to_owned(), project: project.map(str::to_owned) }
    }

    fn file(&self, path: &str, is_new: bool) -> File {
        let path = path::absolute(&self.cwd, path);
        let root = self.project.as_deref().unwrap_or(&self.cwd);
        let relative_path = path::inside(root, &path).unwrap_or_else(|| path::name(&path)).to_owned();
        File { path, relative_path, is_new }
    }
}

/// The file that an event is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// Absolute, with forward slashes.
    pub path: String,
    /// From the project, else from the session's folder; just the name if the file lies outside.
    pub relative_path: String,
    /// Whether this event created the file.
    pub is_new: bool,
}

/// A numbered line, with its `\r` if it has one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Counts from 1.
    pub line: u32,
    /// The whole line.
    pub text: String,
}

/// What each kind of event adds to its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// The text is the whole file afterwards.
    Write {
        /// The file.
        file: File,
        /// Ascending numbers of lines in the text.
        written: Vec<u32>,
        /// Ascending lines of the old file.
        removed: Vec<Line>,
        /// The old file, if there was one and it is known. It has the event's coverage, at its own line numbers.
        before: Option<String>,
    },
    /// The text is the whole file.
    Read {
        /// The file.
        file: File,
    },
    /// The text is the file as it was.
    Delete {
        /// The file.
        file: File,
        /// Its lines.
        removed: Vec<Line>,
    },
    /// The text is the message.
    Prompt,
    /// The text is the command.
    Command,
    /// The text is what was printed.
    Output {
        /// The command that printed it.
        command: String,
        /// Its exit code, if that is on record.
        exit_code: Option<i32>,
        /// How it ended.
        outcome: Outcome,
    },
    /// The text is the call's input, as indented JSON.
    Tool {
        /// The server's name.
        server: String,
        /// The tool's name.
        tool: String,
    },
    /// The text is the final message.
    Stop,
}

/// How much of an event's text is known. Only replay knows less than all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    /// All of it.
    #[default]
    Whole,
    /// These ascending ranges of lines, at their true numbers. The other lines are empty.
    Lines(Vec<RangeInclusive<u32>>),
    /// The text is a piece of the file at an unknown position, so its line numbers mean nothing to a reader.
    Fragment,
}

/// Something for detectors to look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// Where it happened.
    pub place: Place,
    /// Its text: see [`Detail`].
    pub text: String,
    /// Its kind, and what that kind adds.
    pub detail: Detail,
    /// How much of the text is known.
    pub coverage: Coverage,
    /// Whether it is known to be a change made with a file tool, rather than by a program that the agent ran.
    pub by_hand: bool,
}

impl Event {
    /// An event whose text is known whole.
    pub fn new(place: Place, text: impl Into<String>, detail: Detail) -> Self {
        Self { place, text: text.into(), detail, coverage: Coverage::Whole, by_hand: false }
    }

    /// A write, with its lines from a diff. Without old content, every line counts as written.
    pub fn write(place: Place, path: &str, before: &Before, after: impl Into<String>) -> Self {
        let after = after.into();
        let old = if let Before::Content(old) = before { Some(old.clone()) } else { None };
        let changes = diff::changes(old.as_deref().unwrap_or_default(), &after);
        Self::write_lines(place, path, *before == Before::Absent, after, changes).with_before(old)
    }

    /// The same write, of a file that held `old`.
    #[must_use]
    pub fn with_before(mut self, old: Option<String>) -> Self {
        if let Detail::Write { before, .. } = &mut self.detail {
            *before = old;
        }
        self
    }

    /// The same output, of a command that ended so.
    #[must_use]
    pub fn with_ending(mut self, code: Option<i32>, ending: Outcome) -> Self {
        if let Detail::Output { exit_code, outcome, .. } = &mut self.detail {
            (*exit_code, *outcome) = (code, ending);
        }
        self
    }

    /// A write whose changed lines are known already.
    pub fn write_lines(place: Place, path: &str, is_new: bool, after: String, changes: diff::Changes) -> Self {
        let file = place.file(path, is_new);
        Self::new(
            place,
            after,
            Detail::Write { file, written: changes.written, removed: changes.removed, before: None },
        )
    }

    /// A read of the file that holds `content`.
    pub fn read(place: Place, path: &str, content: impl Into<String>) -> Self {
        let file = place.file(path, false);
        Self::new(place, content, Detail::Read { file })
    }

    /// The deletion of the file that held `content`.
    pub fn delete(place: Place, path: &str, content: impl Into<String>) -> Self {
        let (file, content) = (place.file(path, false), content.into());
        let removed = diff::changes(&content, "").removed;
        Self::new(place, content, Detail::Delete { file, removed })
    }

    /// A command's output, cut to [`MAX_TEXT_UNITS`], and whether it was cut. Blank output is no event.
    pub fn output(place: Place, command: &str, mut text: String) -> Option<(Self, bool)> {
        if text.trim().is_empty() {
            return None;
        }
        let cut = past_text_limit(&text);
        text.truncate(cut.unwrap_or(text.len()));
        let detail = Detail::Output { command: command.to_owned(), exit_code: None, outcome: Outcome::Unknown };
        Some((Self::new(place, text, detail), cut.is_some()))
    }

    /// An MCP call. One whose input is longer than [`MAX_TEXT_UNITS`] is no event.
    pub fn tool(
        place: Place,
        server: &str,
        tool: &str,
        input: &serde_json::Map<String, serde_json::Value>,
    ) -> Option<Self> {
        let text = serde_json::to_string_pretty(input).ok().filter(|text| past_text_limit(text).is_none())?;
        Some(Self::new(place, text, Detail::Tool { server: server.to_owned(), tool: tool.to_owned() }))
    }

    /// The event's kind.
    pub fn kind(&self) -> EventKind {
        match self.detail {
            Detail::Write { .. } => EventKind::Write,
            Detail::Read { .. } => EventKind::Read,
            Detail::Delete { .. } => EventKind::Delete,
            Detail::Prompt => EventKind::Prompt,
            Detail::Command => EventKind::Command,
            Detail::Output { .. } => EventKind::Output,
            Detail::Tool { .. } => EventKind::Tool,
            Detail::Stop => EventKind::Stop,
        }
    }

    /// The file, for a write, a read or a delete.
    pub fn file(&self) -> Option<&File> {
        match &self.detail {
            Detail::Write { file, .. } | Detail::Read { file } | Detail::Delete { file, .. } => Some(file),
            _ => None,
        }
    }

    /// The command, for a command or its output.
    pub fn command(&self) -> Option<&str> {
        match &self.detail {
            Detail::Command => Some(&self.text),
            Detail::Output { command, .. } => Some(command),
            _ => None,
        }
    }

    /// The numbers of the written lines.
    pub fn written(&self) -> &[u32] {
        if let Detail::Write { written, .. } = &self.detail { written } else { &[] }
    }

    /// The removed lines.
    pub fn removed(&self) -> &[Line] {
        match &self.detail {
            Detail::Write { removed, .. } | Detail::Delete { removed, .. } => removed,
            _ => &[],
        }
    }

    /// The removed line that had this number.
    pub fn removed_line(&self, line: u32) -> Option<&str> {
        let removed = self.removed();
        removed.binary_search_by_key(&line, |each| each.line).ok().map(|at| removed[at].text.as_str())
    }

    /// The text as detectors get it in `lines`: split at `\n` only, so a final newline gives a last empty entry.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        crate::diff::pieces(&self.text)
    }

    /// Whether some of the text is unknown.
    pub fn is_partial(&self) -> bool {
        self.coverage != Coverage::Whole
    }
}

/// The offset of the first character that does not fit into [`MAX_TEXT_UNITS`].
fn past_text_limit(text: &str) -> Option<usize> {
    if text.len() <= MAX_TEXT_UNITS {
        return None;
    }
    let mut units = 0;
    text.char_indices().find_map(|(at, c)| {
        units += c.len_utf16();
        (units > MAX_TEXT_UNITS).then_some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relative(cwd: &str, project: Option<&str>, path: &str) -> String {
        Place::new(cwd, project).file(path, false).relative_path
    }

    #[test]
    fn relative_path_starts_at_the_project_then_the_session() {
        assert_eq!(relative("/r/sub", Some("/r"), "a.ts"), "sub/a.ts");
        assert_eq!(relative("/r/sub", None, "x/a.ts"), "x/a.ts");
        assert_eq!(relative("/r/sub", None, "../other/a.ts"), "a.ts");
        assert_eq!(relative("c:/proj", None, r"C:\proj\src\a.ts"), "src/a.ts");
    }

    #[test]
    fn only_a_file_that_was_absent_is_new() {
        let write = |before| Event::write(Place::new("/r", None), "a", &before, "x\ny\n");
        assert!(write(Before::Absent).file().unwrap().is_new);
        assert!(!write(Before::Unknown).file().unwrap().is_new);
        assert_eq!(write(Before::Present).written(), [1, 2]);
    }

    #[test]
    fn output_is_cut_between_characters_and_never_blank() {
        let output = |text: String| Event::output(Place::new("/r", None), "ls", text);
        assert_eq!(output(" \n".into()), None);
        let (event, cut) = output(format!("a{}", "🦀".repeat(MAX_TEXT_UNITS))).unwrap();
        assert!(cut);
        assert_eq!(event.text.encode_utf16().count(), MAX_TEXT_UNITS - 1);
    }
}

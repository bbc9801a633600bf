//! What an agent did, in no host's words.

use std::sync::Arc;

use crate::history::{Outcome, Speaker};

/// One action, with where and when it happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What was done.
    pub action: Action,
    /// The absolute folder that the action's relative paths start from, with forward slashes.
    pub cwd: Arc<str>,
    /// Where it is on record.
    pub origin: Origin,
}

/// One line of conversation: a session's main agent, or one of its subagents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    /// The host's name on our command line, such as `claude`.
    pub host: &'static str,
    /// The session's id. A subagent names its parent's.
    pub session: String,
    /// The subagent's id, unless this is the main agent.
    pub subagent: Option<String>,
    /// The file that records the thread.
    pub transcript: Option<String>,
}

/// Where an action is on record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Who acted.
    pub thread: Arc<Thread>,
    /// The model that was answering.
    pub model: Option<Arc<str>>,
    /// When, in RFC 3339.
    pub time: Option<Arc<str>>,
    /// The 1-based line of the transcript, or the item's place in another store.
    pub record: Option<u64>,
    /// Identifies the step among all sessions. A copy, fork or resume that repeats it has the same key.
    pub key: Arc<str>,
    /// The id of the tool call that it belongs to, as the host's hook payloads give it.
    pub call: Option<Arc<str>>,
    /// The git branch that was checked out.
    pub branch: Option<Arc<str>>,
    /// Whether it is a subagent's step as its parent's transcript passes it on. That is history, and no event.
    pub relayed: bool,
}

/// What an agent did. Paths are absolute, or relative to the step's folder.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A user's message, or the brief for a subagent.
    Prompt {
        /// The message.
        text: String,
        /// Who wrote it.
        from: Speaker,
    },
    /// Words that reach the agent without a prompt of their own: typed mid-turn, chosen in a question, approved as a
    /// plan, or a slash command's expansion. They are a step of the history and no event.
    Aside {
        /// The words.
        text: String,
        /// Who wrote them.
        from: Speaker,
    },
    /// The agent told the user something, or a subagent reported.
    Say {
        /// The message, without any thinking.
        text: String,
    },
    /// The thread tried to end its turn.
    Stop {
        /// Its final message, which is no [`Action::Say`] as well. It may be empty.
        text: String,
    },
    /// A file tool read a file.
    Read {
        /// The file.
        path: String,
        /// What the agent was shown, if that is on record.
        shown: Option<Excerpt>,
    },
    /// A write, an edit or a patch: one change per file, in the call's order.
    Change(Vec<FileChange>),
    /// A shell command is about to run.
    Command {
        /// Its text.
        command: String,
    },
    /// A shell command has run.
    Ran {
        /// Its text.
        command: String,
        /// What came of it.
        result: ShellResult,
    },
    /// An MCP tool is about to be called.
    Tool {
        /// The server's name.
        server: String,
        /// The tool's name.
        tool: String,
        /// The call's arguments.
        input: serde_json::Map<String, serde_json::Value>,
    },
    /// A call has ended in a way that no other action tells: an MCP call with any outcome, a read or a change that
    /// failed or was refused, or a command that was refused.
    Ended {
        /// What the call asked for.
        asked: Box<Action>,
        /// How it ended.
        outcome: Outcome,
        /// Why it failed or was refused, as the agent was told. Empty otherwise.
        reason: String,
    },
    /// The agent collected the result of a background command. [`Origin::call`] names the call that started it.
    Collected {
        /// What it has printed since it was last asked, and its exit code if it has ended.
        result: ShellResult,
    },
}

/// Consecutive lines of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The number of the first line.
    pub start: u32,
    /// The lines as in the file, with no numbers or notes added by the host. Only the file's last may lack its `\n`.
    pub text: String,
    /// Whether the text runs to the end of the file.
    pub reaches_end: bool,
}

/// What came of a shell command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellResult {
    /// What it printed, if that is on record.
    pub output: Option<String>,
    /// Whether the host cut the output.
    pub truncated: bool,
    /// Whether the host drops the indentation of the output's first line.
    pub unindented: bool,
    /// Its exit code, if it is known to have ended. A failure whose code is not on record counts as 1.
    pub exit_code: Option<i32>,
    /// Whether the exit code stands for a failure whose real code is not on record.
    pub code_is_guess: bool,
    /// The changes to files that the host recorded for it.
    pub changes: Vec<FileChange>,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// The file, by its name before the change.
    pub path: String,
    /// Its new name, if it was renamed.
    pub moved_to: Option<String>,
    /// What the host recorded of the file beforehand.
    pub before: Before,
    /// What was done to it.
    pub effect: Effect,
}

impl FileChange {
    /// The absolute path that the file has afterwards, where relative paths start from `cwd`.
    pub fn target(&self, cwd: &str) -> String {
        crate::path::absolute(cwd, self.moved_to.as_ref().unwrap_or(&self.path))
    }
}

/// A file before a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Before {
    /// Not even its existence is on record.
    Unknown,
    /// It did not exist.
    Absent,
    /// It existed, with content that is not on record.
    Present,
    /// It existed, and all that is on record is the host's diff from it to what was written. As with the hints of an
    /// edit, the numbers hold, but a host may alter the rows' whitespace.
    Diffed(Vec<Hunk>),
    /// It held this.
    Content(String),
}

/// What was done to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It now holds this.
    Write(String),
    /// Texts were replaced, one after the other.
    Edit {
        /// The replacements that the agent asked for.
        replacements: Vec<Replacement>,
        /// The host's own diff of the result, if any. Its numbers hold, but a host may alter the rows' whitespace.
        hints: Vec<Hunk>,
    },
    /// These hunks were applied, in order.
    Patch(Vec<Hunk>),
    /// It was deleted.
    Delete,
    /// It changed in a way that is not on record.
    Unknown,
}

/// One search and replace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replacement {
    /// The text to find.
    pub old: String,
    /// The text to put in its place.
    pub new: String,
    /// Whether every occurrence is replaced, rather than the only one.
    pub all: bool,
    /// Whether a newline after the text goes with it, if the file has one there.
    pub with_newline: bool,
}

/// One run of changed lines, with its context.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The number that its first kept or removed row has in the old file, or would have. Without it, the hunk is
    /// found by its context.
    pub old_start: Option<u32>,
    /// Lines that come before the hunk, in order, to help find it.
    pub anchors: Vec<String>,
    /// Whether the hunk is known to end at the end of the file.
    pub at_end: bool,
    /// Its rows.
    pub rows: Vec<Row>,
}

/// One line of a hunk, without its sign or its `\n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// In both files.
    Kept(String),
    /// In the old file only.
    Removed(String),
    /// In the new file only.
    Added(String),
}

impl Row {
    /// The line, whichever side it is on.
    pub fn text(&self) -> &str {
        let (Self::Kept(text) | Self::Removed(text) | Self::Added(text)) = self;
        text
    }
}

//! What happened in a session before an event, as detectors see it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Line;

/// The most characters of a command's output that a step keeps: half from its start and half from its end.
pub const MAX_OUTPUT_CHARS: usize = 16_000;

/// Who wrote a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    /// A person typed, chose or approved it.
    User,
    /// It is a brief, or a teammate's message.
    Agent,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It did its work.
    Ok,
    /// It ran and failed.
    Failed,
    /// The user, a permission rule or a hook kept it from running.
    Refused,
    /// It has not ended, or its end is not on record.
    #[default]
    Unknown,
}

/// The kinds of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Words to the agent.
    Prompt,
    /// Words from the agent.
    Say,
    /// A shell command.
    Command,
    /// An MCP call.
    Tool,
    /// A file was read.
    Read,
    /// A file was created or changed.
    Write,
    /// A file was deleted.
    Delete,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 7] =
        [Self::Prompt, Self::Say, Self::Command, Self::Tool, Self::Read, Self::Write, Self::Delete];
}

/// One step of a history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place among all steps of the session, from 0.
    pub index: u32,
    /// How many prompts had begun a turn of the main agent by then.
    pub turn: u32,
    /// The subagent's id, unless the step is the main agent's.
    pub subagent: Option<String>,
    /// How its call ended. Words are always [`Outcome::Ok`].
    pub outcome: Outcome,
    /// Why its call was refused, or why a call that is no command failed, as the agent was told.
    pub reason: Option<String>,
    /// Its kind, and what that kind adds.
    pub body: Body,
}

/// What each kind of step holds. A path is relative, like [`File::relative_path`](crate::File::relative_path), unless
/// the file lies outside the project: then it is absolute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    /// Words to the agent.
    Prompt {
        /// The words.
        text: String,
        /// Who wrote them.
        from: Speaker,
    },
    /// Words from the agent.
    Say {
        /// The words.
        text: String,
    },
    /// A shell command.
    Command {
        /// Its text.
        command: String,
        /// The absolute folder that it began in.
        cwd: String,
        /// What it printed, within [`MAX_OUTPUT_CHARS`]. Empty if that is not known.
        output: String,
        /// Its exit code, if that is on record.
        exit_code: Option<i32>,
    },
    /// An MCP call.
    Tool {
        /// The server's name.
        server: String,
        /// The tool's name.
        tool: String,
        /// The call's arguments, as a JSON object.
        input: String,
    },
    /// A file was read.
    Read {
        /// The file.
        path: String,
    },
    /// A file was created or changed.
    Write {
        /// The file.
        path: String,
        /// Whether the step created it.
        is_new: bool,
        /// The lines that it wrote.
        written: Vec<Line>,
        /// The lines that it removed.
        removed: Vec<Line>,
    },
    /// A file was deleted.
    Delete {
        /// The file.
        path: String,
        /// Its lines, as far as they are known.
        removed: Vec<Line>,
    },
}

impl Body {
    /// The step's kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Prompt { .. } => Kind::Prompt,
            Self::Say { .. } => Kind::Say,
            Self::Command { .. } => Kind::Command,
            Self::Tool { .. } => Kind::Tool,
            Self::Read { .. } => Kind::Read,
            Self::Write { .. } => Kind::Write,
            Self::Delete { .. } => Kind::Delete,
        }
    }

    /// The file, for a read, a write or a delete.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read { path } | Self::Write { path, .. } | Self::Delete { path, .. } => Some(path),
            _ => None,
        }
    }
}

/// Which steps are wanted. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// Only steps of these kinds.
    pub kinds: Option<Vec<Kind>>,
    /// Only steps on this file.
    pub path: Option<String>,
    /// Only steps with a greater index.
    pub after: Option<u32>,
    /// Only steps with a smaller index.
    pub before: Option<u32>,
    /// Only this many, the latest.
    pub last: Option<u32>,
}

/// A step that a query found, without its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// See [`Entry::index`].
    pub index: u32,
    /// Its kind.
    pub kind: Kind,
    /// See [`Entry::turn`].
    pub turn: u32,
    /// See [`Entry::outcome`].
    pub outcome: Outcome,
}

/// What is known of the project's repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Git {
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// The branch that work is merged into.
    pub default_branch: Option<String>,
    /// The relative paths with uncommitted changes.
    pub changed: Option<Vec<String>>,
    /// The relative paths that had uncommitted changes when the session began.
    pub changed_before: Option<Vec<String>>,
}

/// The names of the fields of [`Git`]. Each is looked up by itself, because some cost a run of git.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum GitFact {
    /// [`Git::branch`].
    Branch,
    /// [`Git::default_branch`].
    DefaultBranch,
    /// [`Git::changed`].
    Changed,
    /// [`Git::changed_before`].
    ChangedBefore,
}

/// A read-only view of a session as it was at one event.
///
/// Detectors run in batches and on other threads, so a view must keep showing its moment.
pub trait History: Send + Sync {
    /// The steps that a query finds, oldest first.
    fn select(&self, query: &Query) -> Vec<Head>;

    /// The step with this index, if the view has it.
    fn entry(&self, index: u32) -> Option<Arc<Entry>>;

    /// Whether every earlier step is known.
    fn is_complete(&self) -> bool;

    /// What is known of the repository. Fields other than the one asked for may be left empty.
    fn git(&self, fact: GitFact) -> Git;
}

/// A history that is a plain list, as a test gives it. The default is empty and incomplete.
#[derive(Clone, Debug, Default)]
pub struct Listed {
    /// The steps, by ascending index.
    pub entries: Vec<Arc<Entry>>,
    /// Whether there were no earlier steps.
    pub complete: bool,
    /// What is known of the repository.
    pub git: Git,
}

impl History for Listed {
    fn select(&self, query: &Query) -> Vec<Head> {
        let is_wanted = |entry: &&Arc<Entry>| {
            query.kinds.as_ref().is_none_or(|kinds| kinds.contains(&entry.body.kind()))
                && query.path.as_deref().is_none_or(|path| entry.body.path() == Some(path))
                && query.after.is_none_or(|after| entry.index > after)
                && query.before.is_none_or(|before| entry.index < before)
        };
        let count = query.last.map_or(usize::MAX, |last| last as usize);
        let mut heads: Vec<_> =
            self.entries.iter().rev().filter(is_wanted).take(count).map(|each| each.head()).collect();
        heads.reverse();
        heads
    }

    fn entry(&self, index: u32) -> Option<Arc<Entry>> {
        let at = self.entries.binary_search_by_key(&index, |entry| entry.index).ok()?;
        Some(Arc::clone(&self.entries[at]))
    }

    fn is_complete(&self) -> bool {
        self.complete
    }

    fn git(&self, _: GitFact) -> Git {
        self.git.clone()
    }
}

impl Entry {
    /// The step without its content.
    pub fn head(&self) -> Head {
        Head { index: self.index, kind: self.body.kind(), turn: self.turn, outcome: self.outcome }
    }
}

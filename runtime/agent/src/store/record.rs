//! The lines of a saved session. `backseat-hosts` reads them too, and old files must stay readable.

use backseat_tools::{Effect, Previous};
use serde::{Deserialize, Serialize};

use crate::message::{CallResult, Message, Reply};
use crate::observer::FileChange;

/// Raise it only for a change that an older release would misread. New keys and record types need no new version.
pub(super) const VERSION: u32 = 1;

/// One line. Each also has a `time`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Record {
    /// The first line.
    #[serde(rename = "backseat.session")]
    Header {
        version: u32,
        id: String,
        cwd: String,
    },
    /// The user's message, which starts a turn.
    Prompt {
        cwd: String,
        model: String,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        advice: Option<String>,
    },
    /// Our own message: a goal's reminder starts a turn, and advice that holds one open does not.
    Reminder {
        text: String,
        starts_turn: bool,
    },
    Reply(Reply),
    Result {
        #[serde(flatten)]
        result: CallResult,
        /// The model does not need it, so resuming does not read it.
        #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
        effect: Option<Deed>,
    },
    /// These messages stand for all before.
    Compaction {
        messages: Vec<Message>,
    },
    /// The latest turn failed and has left the conversation. What it did to files stays.
    Rollback,
    #[serde(other)]
    Unknown,
}

/// What a call did, exactly, for `lint`.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Deed {
    Read {
        path: String,
        first_line: usize,
        text: String,
        reaches_end: bool,
    },
    Wrote(FileChange),
    Ran {
        argv: Vec<String>,
        dir: String,
        exit_code: i32,
        stdout: String,
        stderr: String,
        truncated: bool,
        changes: Vec<FileChange>,
    },
}

impl Deed {
    pub fn of(effect: Effect, changes: Vec<FileChange>) -> Option<Self> {
        Some(match effect {
            Effect::Read { path, first_line, text, reaches_end, .. } => {
                Self::Read { path: path.display().to_string(), first_line, text, reaches_end }
            }
            Effect::Wrote(change) => Self::Wrote(FileChange {
                path: change.path.display().to_string(),
                moved_to: None,
                created: change.before == Previous::Absent,
                before: if let Previous::Text(text) = change.before { Some(text) } else { None },
                after: Some(change.after),
            }),
            Effect::Ran { argv, dir, exit_code, stdout, stderr, truncated, .. } => {
                Self::Ran { argv, dir: dir.display().to_string(), exit_code, stdout, stderr, truncated, changes }
            }
            _ => return None,
        })
    }
}

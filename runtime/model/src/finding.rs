//! What detectors answer.

use serde::{Deserialize, Serialize};

/// How much of its principle a finding calls for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    /// The summary.
    Pointer,
    /// The whole advice.
    #[default]
    Full,
}

/// A detector's finding, checked against its event. With no field set, it points at the event as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Finding {
    /// A line of the event's text, or a removed line.
    pub line: Option<u32>,
    /// The last line of a range; above `line`.
    pub end_line: Option<u32>,
    /// Whether the numbers name removed lines.
    pub removed: bool,
    /// Text that occurs in those lines, or anywhere in the event if there are none.
    pub matched: Option<String>,
    /// A file or folder that the finding is about, relative if it is in the project.
    pub file: Option<String>,
    /// Absent means [`Depth::Full`].
    pub depth: Option<Depth>,
    /// The ascending indexes of the steps that led to it. They hold only for its event's history, so none is stored.
    #[serde(skip)]
    pub because: Vec<u32>,
}

/// What a principle's findings lead to, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The detector does not run.
    Off,
    /// The agent gets the advice.
    #[default]
    Advise,
    /// The agent gets it once more at the end of the turn, if the finding is still open.
    Insist,
    /// The call is put to the user before it happens, or refused where the host cannot ask.
    Ask,
    /// The command or write is refused before it happens.
    Deny,
}

impl Level {
    /// The level's name in configuration and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Advise => "advise",
            Self::Insist => "insist",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

//! What reports and the journal alike say of a finding. The names in JSON are a contract.

use std::ops::Not;

use serde::{Deserialize, Serialize};

/// What a finding points at, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Flagged {
    /// The relative path of the event's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The first line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The last line of a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// Whether the numbers name removed lines.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub removed: bool,
    /// The text that the detector matched.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// A file or folder that the finding is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The text of the first line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Absent outside any session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// What more there is to say than the status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
}

impl Flagged {
    /// The line, or else the match.
    pub fn quote(&self) -> Option<&str> {
        self.text.as_deref().or(self.matched.as_deref())
    }

    /// What became of it. Outside any session it is open.
    pub fn fate(&self) -> Fate {
        Fate { status: self.status.unwrap_or_default(), resolution: self.resolution }
    }

    /// Says what became of it.
    pub fn settle(&mut self, fate: Fate) {
        (self.status, self.resolution) = (Some(fate.status), fate.resolution);
    }
}

/// Whether a finding still stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing on record undid it.
    #[default]
    Open,
    /// Its written line was taken away, or its removed line came back.
    Fixed,
}

impl Status {
    /// The status's name in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Fixed => "fixed",
        }
    }
}

/// What more there is to say than a finding's [`Status`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resolution {
    /// The call never ran, so the finding counts as fixed.
    Blocked,
    /// A comment silenced it afterwards. It stays open.
    Ignored,
}

/// What became of a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fate {
    /// Whether it still stands.
    pub status: Status,
    /// What more there is to say.
    pub resolution: Option<Resolution>,
}

impl Fate {
    /// It is still there.
    pub const OPEN: Self = Self { status: Status::Open, resolution: None };
    /// It was put right.
    pub const FIXED: Self = Self { status: Status::Fixed, resolution: None };
    /// A comment silenced it afterwards.
    pub const IGNORED: Self = Self { status: Status::Open, resolution: Some(Resolution::Ignored) };
    /// The call never ran.
    pub const BLOCKED: Self = Self { status: Status::Fixed, resolution: Some(Resolution::Blocked) };
}

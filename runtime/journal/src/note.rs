//! What the hook writes down.

use std::time::Duration;

use backseat_model::{EventKind, Finding, Level, blocklist};
use serde::{Deserialize, Serialize};

/// The most characters that are kept of a quote.
const MAX_QUOTE_CHARS: usize = 300;

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Note {
    /// A finding was brought up.
    Told(Told),
    /// Something became of a finding that was brought up earlier.
    Settled {
        /// Its [`Told::id`].
        id: u64,
        /// How it stands now.
        fate: StoredFate,
    },
    /// The agent's own call would weaken the rules, or did.
    Guarded(Guarded),
}

/// A finding that was brought up. Its secrets are masked already.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    /// The same whenever the session brings up this finding.
    pub id: u64,
    /// With what force.
    pub action: Action,
    /// The principle's id.
    pub principle: String,
    /// The principle's level.
    pub level: Level,
    /// What the finding is on.
    pub event: EventKind,
    /// The relative path of the event's file.
    pub path: Option<String>,
    /// Where in the event it is.
    pub finding: Finding,
    /// Its first line.
    pub text: Option<String>,
    /// The time that the detector took on the event.
    pub cpu: Duration,
}

/// A notice of the guard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guarded {
    /// The rule that was weakened, unless it was the hook itself.
    pub principle: Option<String>,
    /// The file through which, if that is known.
    pub path: Option<String>,
    /// What the user was told or asked.
    pub text: String,
}

/// What the hook did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It gave the advice.
    Advised,
    /// It held the turn open.
    Held,
    /// It put the call to the user.
    Asked,
    /// It refused the call.
    Denied,
    /// It kept the agent from weakening the rules. No [`Told`] has this action.
    Guarded,
}

impl Action {
    /// The action's name in our output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Advised => "advised",
            Self::Held => "held",
            Self::Asked => "asked",
            Self::Denied => "denied",
            Self::Guarded => "guarded",
        }
    }
}

/// How a finding stands, as it is stored. One that was asked about or denied starts as blocked, and any other as open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredFate {
    /// It is still there, or the call ran.
    Open,
    /// It was put right.
    Fixed,
    /// A comment silenced it afterwards.
    Ignored,
    /// The call never ran.
    Blocked,
}

impl From<StoredFate> for backseat_model::Fate {
    fn from(stored: StoredFate) -> Self {
        match stored {
            StoredFate::Open => Self::OPEN,
            StoredFate::Fixed => Self::FIXED,
            StoredFate::Ignored => Self::IGNORED,
            StoredFate::Blocked => Self::BLOCKED,
        }
    }
}

impl Note {
    /// The note as it may be kept: with short quotes, and none from a file whose path is shaped like a secret.
    pub(crate) fn fit_to_keep(mut self) -> Self {
        if let Self::Told(told) = &mut self {
            let is_secret = told.path.as_deref().is_some_and(blocklist::is_secret);
            for quote in [&mut told.text, &mut told.finding.matched] {
                *quote = quote.take().filter(|_| !is_secret).map(|text| text.chars().take(MAX_QUOTE_CHARS).collect());
            }
        }
        self
    }
}

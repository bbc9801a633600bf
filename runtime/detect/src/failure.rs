//! Why a run gave no findings.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most characters of a thrown text that are kept.
const LONGEST_DETAIL: usize = 1000;

/// The ways in which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FailureKind {
    /// It threw, or returned something other than findings.
    Threw,
    /// It ran past its time.
    Time,
    /// It ran past its heap.
    Memory,
    /// It ran past its stack.
    Stack,
    /// The engine could not run it, or died of it.
    Crashed,
    /// The detectors before it used up the event's time.
    NotStarted,
    /// It could not be stopped, or ran past its limits again and again, and is off for the rest of this process.
    Off,
}

impl FailureKind {
    /// What happened, in our own words, to follow "the detector". Safe to show to an agent.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Threw => "threw an error",
            Self::Time => "ran out of time",
            Self::Memory => "ran out of memory",
            Self::Stack => "overflowed its stack",
            Self::Crashed => "crashed its engine",
            Self::NotStarted => "was not started, because other detectors used up the event's time",
            Self::Off => "is switched off, because it kept running past its limits",
        }
    }
}

/// A failed run. All its findings are lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// How it failed.
    pub kind: FailureKind,
    /// What was thrown and where, or nothing. The detector composed this, so it must never reach an agent.
    pub detail: String,
}

impl Failure {
    pub(crate) fn thrown(message: &str, frames: &[String]) -> Self {
        let overflowed = message.starts_with("RangeError: Maximum call stack size exceeded");
        let mut detail: String = message.chars().take(LONGEST_DETAIL).collect();
        for frame in frames {
            detail += "\n    at ";
            detail += frame;
        }
        Self { kind: if overflowed { FailureKind::Stack } else { FailureKind::Threw }, detail }
    }
}

impl From<FailureKind> for Failure {
    fn from(kind: FailureKind) -> Self {
        Self { kind, detail: String::new() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.reason())?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}

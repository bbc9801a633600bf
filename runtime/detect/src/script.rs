//! A detector, linked into one script that either engine can run.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use bytes::Bytes;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::FailureKind;

/// The file name under which the engines know every script.
pub(crate) const SCRIPT_NAME: &std::ffi::CStr = c"backseat-script";
const MOST_FRAMES: usize = 8;
/// After this many runs in a row past a limit a detector is off, or it would hold a long lint up for minutes.
const MOST_OVERRUNS: u32 = 20;

/// An expression for a function that takes `start` of `js/runtime.js` and returns its `run`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Script {
    #[serde(with = "crate::load::shared_bytes")]
    pub code: Bytes,
    /// The code as QuickJS compiled it.
    #[serde(with = "crate::load::shared_bytes")]
    pub bytecode: Bytes,
    /// A list of [`Mapping`]s, decoded only when something is thrown.
    #[serde(with = "crate::load::shared_bytes")]
    pub map: Bytes,
    /// A hash of the code.
    pub digest: u64,
    /// Whether it was built with shortcuts, and an engine may take its own.
    pub takes_shortcuts: bool,
    #[serde(skip)]
    pub life: Life,
}

/// What this process knows of a script.
#[derive(Debug)]
pub(crate) struct Life {
    /// Unique in this process, even among scripts with the same code.
    pub id: u64,
    off: AtomicBool,
    /// How many of its latest runs in a row went past a limit.
    overruns: AtomicU32,
}

impl Default for Life {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), off: AtomicBool::new(false), overruns: AtomicU32::new(0) }
    }
}

impl Life {
    pub fn is_off(&self) -> bool {
        self.off.load(Ordering::Relaxed)
    }

    pub fn switch_off(&self) {
        self.off.store(true, Ordering::Relaxed);
    }

    /// Counts a run.
    pub fn record(&self, verdict: Result<(), FailureKind>) {
        if matches!(verdict, Err(FailureKind::Time | FailureKind::Memory | FailureKind::Crashed)) {
            if self.overruns.fetch_add(1, Ordering::Relaxed) + 1 >= MOST_OVERRUNS {
                self.switch_off();
            }
        } else if self.overruns.load(Ordering::Relaxed) > 0 {
            self.overruns.store(0, Ordering::Relaxed);
        }
    }
}

/// From this 0-based line and column of compiled code on, the source's 0-based line is `source_line`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub line: u32,
    pub column: u32,
    pub source_line: u32,
}

/// Where one of the user's modules stands in a script.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Mapping {
    pub file: String,
    pub first_line: u32,
    pub lines: u32,
    pub marks: Vec<Mark>,
}

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub file: String,
    pub line: u32,
}

impl Script {
    pub fn without_bytecode(&self) -> Self {
        let (code, map) = (self.code.clone(), self.map.clone());
        Self { code, map, bytecode: Bytes::new(), life: Life::default(), ..*self }
    }

    /// The places in the user's own files that an engine's stack trace names, innermost first.
    pub fn frames(&self, stack: &str) -> Vec<Frame> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            let name = SCRIPT_NAME.to_string_lossy();
            Regex::new(&format!("{name}:([0-9]+):([0-9]+)")).expect("the pattern is valid")
        });
        let mappings: Vec<Mapping> = postcard::from_bytes(&self.map).unwrap_or_default();
        let mut frames: Vec<_> = PLACE
            .captures_iter(stack)
            .filter_map(|place| {
                let number = |group: usize| place[group].parse::<u32>().ok()?.checked_sub(1);
                let (line, column) = (number(1)?, number(2)?);
                let mapping = mappings.iter().find(|m| (m.first_line..m.first_line + m.lines).contains(&line))?;
                let place = (line - mapping.first_line, column);
                let after = mapping.marks.partition_point(|mark| (mark.line, mark.column) <= place);
                let mark = mapping.marks.get(after.saturating_sub(1))?;
                Some(Frame { file: mapping.file.clone(), line: mark.source_line + 1 })
            })
            .collect();
        frames.dedup();
        frames.truncate(MOST_FRAMES);
        frames
    }
}

impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

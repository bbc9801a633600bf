//! What has to hold for a finding to be open.

use std::collections::HashMap;

use backseat_model::{Event, EventKind, Finding, diff};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::change::gist;

/// What keeps a finding open. A line is named by its [`hash`]. Live sessions store this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Standing {
    /// A command or a tool call cannot be taken back.
    Always,
    FileExists,
    FileIsGone,
    /// The file has more such lines than the `others` that were not flagged.
    LineExists {
        line: u64,
        others: usize,
    },
    /// The file has no more such lines than were `left`.
    LineIsGone {
        line: u64,
        left: usize,
    },
}

impl Standing {
    /// That of a finding on an event whose text has these `lines`. `is_flagged` tells which of them its principle
    /// points at.
    pub fn of(event: &Event, finding: &Finding, lines: &Lines, is_flagged: impl Fn(u32) -> bool) -> Self {
        let removed = |number| hash(event.removed_line(number).unwrap_or_default());
        match (event.kind(), finding.line) {
            (EventKind::Delete, None) => Self::FileIsGone,
            (EventKind::Delete, Some(number)) => Self::LineIsGone { line: removed(number), left: 0 },
            (EventKind::Write, None) => Self::FileExists,
            (EventKind::Write, Some(number)) if finding.removed => {
                let line = removed(number);
                // Lines that are not known may read the same, so no count shows that it is back.
                Self::LineIsGone { line, left: if event.is_partial() { usize::MAX } else { lines.like(line).len() } }
            }
            (EventKind::Write, Some(number)) => {
                let line = lines.at(number).unwrap_or_else(|| hash(""));
                Self::LineExists { line, others: lines.like(line).iter().filter(|each| !is_flagged(**each)).count() }
            }
            _ => Self::Always,
        }
    }

    /// Whether it holds for a file with these lines, or for one that is gone.
    pub fn holds(self, file: Option<&Lines>) -> bool {
        let count = |line| file.map_or(0, |lines| lines.like(line).len());
        match self {
            Self::Always => true,
            Self::FileExists => file.is_some(),
            Self::FileIsGone => file.is_none(),
            Self::LineExists { line, others } => count(line) > others,
            Self::LineIsGone { line, left } => count(line) <= left,
        }
    }
}

/// A text's lines by their [`hash`].
pub(crate) struct Lines {
    hashes: Vec<u64>,
    numbers: HashMap<u64, Vec<u32>>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let hashes: Vec<_> = diff::lines(text).map(hash).collect();
        let mut numbers = HashMap::<_, Vec<u32>>::new();
        hashes.iter().zip(1..).for_each(|(hash, number)| numbers.entry(*hash).or_default().push(number));
        Self { hashes, numbers }
    }

    /// The hash of the line with this number.
    pub fn at(&self, number: u32) -> Option<u64> {
        self.hashes.get((number as usize).checked_sub(1)?).copied()
    }

    /// The ascending numbers of the lines with this hash.
    pub fn like(&self, line: u64) -> &[u32] {
        self.numbers.get(&line).map_or(&[], Vec::as_slice)
    }

    /// Each line's hash, in order.
    pub fn hashes(&self) -> &[u64] {
        &self.hashes
    }
}

/// The same for lines that differ only in their indentation or ending.
pub(crate) fn hash(line: &str) -> u64 {
    xxh3_64(gist(line).as_bytes())
}

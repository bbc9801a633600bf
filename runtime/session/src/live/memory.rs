//! What a session remembers of its advice.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::advice::{Notice, Section, Told};
use super::insist::Concern;
use super::scan::now;

/// How long after one install has answered a call the other's copy of it may arrive.
const ECHO: Duration = Duration::from_secs(20);
/// The most findings that wait for the end of a turn, and the most calls whose advice waits for their result.
const MAX_CONCERNS: usize = 500;
const MAX_WAITING: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// By the hash of a subagent's id, or of none for the main agent.
    pub threads: BTreeMap<u64, ThreadMemory>,
    /// The concerns that have held a turn open. Compaction does not clear this.
    pub insisted: BTreeSet<u64>,
    /// What was said lately, by the hash of the call and the event, and when.
    pub answered: BTreeMap<u64, Duration>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ThreadMemory {
    pub told: Told,
    pub concerns: Vec<Concern>,
    /// What was found before a call and waits for its result, by the hash of the call's id.
    waiting: Vec<(u64, (Remarks, Vec<Concern>))>,
}

/// What there is to say about one call.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Remarks {
    pub sections: Vec<Section>,
    pub notices: Vec<Notice>,
}

impl Remarks {
    pub fn extend(&mut self, more: Self) {
        self.sections.extend(more.sections);
        self.notices.extend(more.notices);
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty() && self.notices.is_empty()
    }
}

impl Memory {
    /// Drops what another process has said about the same call. It goes event by event, because only one of the two
    /// is given a command's changes.
    pub fn drop_echoes(&mut self, occurrence: u64, sections: &mut Vec<Section>) {
        let now = now();
        self.answered.retain(|_, time| time.abs_diff(now) < ECHO);
        let key = |section: &Section| {
            let path = section.path.as_deref().unwrap_or_default();
            xxh3_64_with_seed(format!("{}:{path}", section.kind.name()).as_bytes(), occurrence)
        };
        sections.retain(|section| !self.answered.contains_key(&key(section)));
        self.answered.extend(sections.iter().map(|section| (key(section), now)));
    }

    pub fn add_concerns(&mut self, thread: u64, concerns: Vec<Concern>) {
        let open = &mut self.threads.entry(thread).or_default().concerns;
        open.retain(|old| concerns.iter().all(|new| new.id != old.id));
        open.extend(concerns);
        open.drain(..open.len().saturating_sub(MAX_CONCERNS));
    }
}

impl ThreadMemory {
    pub fn hold_back(&mut self, call: u64, remarks: Remarks, concerns: Vec<Concern>) {
        self.release(call);
        self.waiting.push((call, (remarks, concerns)));
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));
    }

    pub fn release(&mut self, call: u64) -> (Remarks, Vec<Concern>) {
        let at = self.waiting.iter().position(|(each, _)| *each == call);
        at.map(|at| self.waiting.remove(at).1).unwrap_or_default()
    }
}

//! The journal in numbers, rule by rule.

use std::collections::{BTreeMap, HashMap, HashSet};

use backseat_model::{Resolution, Status};
use serde::Serialize;

use crate::{Action, Entry};

/// What came of one rule. `blocked`, `fixed`, `ignored` and `open` add up to `said`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// The principle's id.
    pub principle: String,
    /// Its findings. One that was brought up again while it stood counts once, but each call counts.
    pub said: u64,
    /// Those whose call never ran.
    pub blocked: u64,
    /// Those that were put right.
    pub fixed: u64,
    /// Those that a comment silenced afterwards.
    pub ignored: u64,
    /// The rest.
    pub open: u64,
    /// The findings in a session that had heard of the rule at an earlier call.
    pub repeated: u64,
    /// The notices of the guard about it.
    pub guarded: u64,
    /// The milliseconds that its detector took on the events that it flagged.
    pub ms: f64,
}

/// Counts entries that are in order of time. The rule that said most comes first.
pub fn tally(entries: &[Entry]) -> Vec<Tally> {
    let mut tallies = BTreeMap::<&str, Tally>::new();
    let (mut runs, mut first_heard) = (HashSet::new(), HashMap::new());
    for entry in distinct(entries) {
        let Some(principle) = entry.principle.as_deref() else { continue };
        let tally =
            tallies.entry(principle).or_insert_with(|| Tally { principle: principle.to_owned(), ..Tally::default() });
        if entry.action == Action::Guarded {
            tally.guarded += 1;
            continue;
        }
        let thread = (principle, &entry.host, &entry.session, &entry.subagent);
        if runs.insert((thread, entry.time, entry.event, &entry.flagged.path)) {
            tally.ms += entry.ms.unwrap_or_default();
        }
        tally.said += 1;
        match (entry.flagged.resolution, entry.flagged.status) {
            (Some(Resolution::Blocked), _) => tally.blocked += 1,
            (Some(Resolution::Ignored), _) => tally.ignored += 1,
            (None, Some(Status::Fixed)) => tally.fixed += 1,
            (None, _) => tally.open += 1,
        }
        if *first_heard.entry(thread).or_insert(entry.time) < entry.time {
            tally.repeated += 1;
        }
    }
    let rounded = |tally: Tally| Tally { ms: (tally.ms * 1e3).round() / 1e3, ..tally };
    let mut tallies: Vec<_> = tallies.into_values().map(rounded).collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.said));
    tallies
}

/// The entries without those that only bring up a finding again. A call that is made again is a new finding.
pub fn distinct(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    let mut seen = HashSet::new();
    entries.iter().filter(move |entry| {
        let is_first = seen.insert(&entry.id);
        let is_reminder =
            entry.action == Action::Held || entry.action == Action::Advised && entry.flagged.path.is_some();
        is_first || !is_reminder
    })
}

//! The steps as one event sees them.

use std::sync::Arc;

use backseat_model::history::{Entry, Git, GitFact, Head, History, Kind, Query};

use super::{Slot, Steps, hash, kind_bit, path_bit};

/// Looks up what is known of the repository.
pub type GitFacts = Arc<dyn Fn(GitFact) -> Git + Send + Sync>;

/// A session at one event.
pub struct View {
    steps: Steps,
    /// The event's own step.
    own: Option<u32>,
    /// Steps from this index on came after the event.
    end: u32,
    git: GitFacts,
}

impl Steps {
    /// What an event sees: all but its `own` step.
    pub fn view(&self, own: Option<u32>, git: GitFacts) -> View {
        // A transcript may already name the calls that follow a command in the same reply.
        let is_announced = |index: &u32| self.slot(*index).is_some_and(|slot| slot.role == super::Role::Pending);
        let mut end = self.first_open + super::count(self.open.len());
        while own.is_some_and(|own| own + 1 < end) && is_announced(&(end - 1)) {
            end -= 1;
        }
        View { steps: self.clone(), own, end, git }
    }
}

impl View {
    /// Where a step is in its transcript.
    pub fn record(&self, index: u32) -> Option<u64> {
        self.steps.slot(index)?.record
    }
}

impl History for View {
    fn select(&self, query: &Query) -> Vec<Head> {
        let files = [Kind::Read, Kind::Write, Kind::Delete];
        let bits = |kinds: &[Kind]| kinds.iter().fold(0, |bits, kind| bits | kind_bit(*kind));
        let path = query.path.as_deref().map(hash);
        let kinds = bits(query.kinds.as_deref().unwrap_or(&Kind::ALL)) & path.map_or(u8::MAX, |_| bits(&files));
        let start = query.after.map_or(0, |after| after.saturating_add(1));
        let end = query.before.map_or(self.end, |before| before.min(self.end));

        let chunks = self.steps.chunks.iter().rev().take_while(|chunk| chunk.first + chunk.length > start);
        let chunks = chunks.filter(|chunk| {
            let may_hold = |(word, bit): (usize, u64)| chunk.paths[word] & bit != 0;
            chunk.first < end && chunk.kinds & kinds != 0 && path.map(path_bit).is_none_or(may_hold)
        });
        let open = std::iter::once((self.steps.first_open, self.steps.open.as_slice()));
        let runs = open.chain(chunks.map(|chunk| (chunk.first, self.steps.slots_of(chunk))));
        let latest_first =
            runs.flat_map(|(first, slots)| slots.iter().zip(first..first + super::count(slots.len())).rev());
        let is_wanted = |(slot, index): &(&Slot, u32)| {
            *index < end
                && Some(*index) != self.own
                && kind_bit(slot.kind) & kinds != 0
                && path.is_none_or(|path| path == slot.subject)
        };
        let mut heads: Vec<_> = latest_first
            .take_while(|(_, index)| *index >= start)
            .filter(is_wanted)
            .take(query.last.map_or(usize::MAX, |last| last as usize))
            .map(|(slot, index)| Head { index, kind: slot.kind, turn: slot.turn, outcome: slot.outcome })
            .collect();
        heads.reverse();
        heads
    }

    fn entry(&self, index: u32) -> Option<Arc<Entry>> {
        if index >= self.end || Some(index) == self.own { None } else { self.steps.entry(index) }
    }

    fn is_complete(&self) -> bool {
        self.steps.is_complete()
    }

    fn git(&self, fact: GitFact) -> Git {
        (self.git)(fact)
    }
}

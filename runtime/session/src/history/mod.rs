//! A session's steps, kept for the detectors of later events.
//!
//! [`Steps::record`] takes each action, from a hook's payload or from a transcript, and [`Steps::view`] shows the
//! result to one event. Replay keeps the steps in memory. A live session stores them between calls, their content in
//! [`Texts`]. Only the latest steps can still change; the others are sealed in chunks, which a query opens only if it
//! must. So neither a call nor a query costs more as the session grows.

mod diff;
mod merge;
mod note;
mod replayed;
#[cfg(test)]
mod tests;
mod texts;
mod view;

use std::io;
use std::sync::{Arc, OnceLock};

use backseat_model::history::{Entry, Kind, Outcome};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use self::diff::DiffHistory;
pub use self::merge::Source;
pub(crate) use self::note::{Act, Recorded, Surroundings};
pub use self::replayed::ReplayedHistory;
use self::texts::Place;
pub(crate) use self::texts::Texts;
pub use self::view::{GitFacts, View};

/// The most bytes that a history keeps. Beyond that the oldest steps go, and it is no longer complete.
pub const MAX_BYTES: u64 = 64 << 20;
/// What a step counts as besides its content.
const BYTES_PER_STEP: u64 = 128;
/// So many of the latest steps can still get a result, or be matched with their twin from the other source.
const OPEN_STEPS: usize = 256;
const CHUNK_STEPS: usize = 128;

/// The steps of one session. A clone is cheap, and never sees later changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Steps {
    /// The oldest first.
    chunks: Arc<Vec<Arc<Chunk>>>,
    /// The steps after the chunks.
    open: Arc<Vec<Slot>>,
    /// The index of the first open step.
    first_open: u32,
    /// How many turns had begun before the first open step.
    sealed_turns: u32,
    /// The bytes of all steps so far, dropped ones too.
    bytes: u64,
    /// Whether it is known that the first step is the session's first.
    pub has_start: bool,
    has_dropped: bool,
    /// Whether any step came from a payload.
    is_live: bool,
    #[serde(skip)]
    texts: Option<Arc<Texts>>,
}

/// A step without its content.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Slot {
    kind: Kind,
    outcome: Outcome,
    turn: u32,
    /// The hash of its subagent's id.
    thread: u64,
    /// The hash of its path, command or words.
    subject: u64,
    /// By [`Source`], the hash of its call's id. It is `None` until that source has told of the step.
    calls: [Option<u64>; 2],
    role: Role,
    /// Where it is in its transcript.
    record: Option<u64>,
    /// Where its content is stored, unless that is only in `entry` yet.
    place: Option<Place>,
    /// The value of [`Steps::bytes`] before it was added.
    bytes_before: u64,
    #[serde(skip)]
    entry: Option<Arc<Entry>>,
}

/// What decides a step's turn, and its place among steps that are told late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Role {
    /// A prompt that begins a turn of the main agent.
    Turn,
    /// A call that has not ended.
    Pending,
    /// What the thread's own transcript may never tell: a command's effect on a file, or a subagent's brief.
    Unrecorded,
    Plain,
}

/// Consecutive steps that no longer change.
#[derive(Debug, Serialize, Deserialize)]
struct Chunk {
    /// The index of its first step.
    first: u32,
    length: u32,
    /// A bit for each kind that it holds.
    kinds: u8,
    /// A bit for each path's hash, so that a query for another path mostly passes it over.
    paths: [u64; 8],
    bytes_before: u64,
    /// Where its slots are stored, unless they are only in `slots` yet.
    place: Option<Place>,
    #[serde(skip)]
    slots: OnceLock<Vec<Slot>>,
}

impl Chunk {
    fn new(first: u32, slots: Vec<Slot>) -> Self {
        let (mut kinds, mut paths) = (0, [0; 8]);
        for slot in &slots {
            kinds |= kind_bit(slot.kind);
            if matches!(slot.kind, Kind::Read | Kind::Write | Kind::Delete) {
                let (word, bit) = path_bit(slot.subject);
                paths[word] |= bit;
            }
        }
        let bytes_before = slots.iter().map(|slot| slot.bytes_before).min().unwrap_or_default();
        Self { first, length: count(slots.len()), kinds, paths, bytes_before, place: None, slots: slots.into() }
    }
}

impl Steps {
    /// Whether every step since the session began is here.
    pub fn is_complete(&self) -> bool {
        self.has_start && !self.has_dropped
    }

    /// Whether the agent has done nothing yet.
    pub fn is_fresh(&self) -> bool {
        self.first_open == 0 && self.open.iter().all(|slot| slot.kind == Kind::Prompt)
    }

    /// Says where the content of stored steps is.
    pub fn attach(&mut self, texts: Arc<Texts>) {
        self.texts = Some(texts);
    }

    /// Writes the content that is only in memory to the attached [`Texts`]. Then the rest can be serialised.
    pub fn store(&mut self) -> io::Result<()> {
        let Some(texts) = self.texts.clone() else { return Ok(()) };
        let mut writer = texts.writer();
        let store = |slots: &mut [Slot], writer: &mut texts::Writer<'_>| -> io::Result<()> {
            for slot in slots.iter_mut().filter(|slot| slot.place.is_none()) {
                slot.place = Some(writer.add(&slot.entry.as_deref())?);
            }
            Ok(())
        };
        if self.chunks.last().is_some_and(|chunk| chunk.place.is_none()) {
            for chunk in Arc::make_mut(&mut self.chunks).iter_mut().filter(|chunk| chunk.place.is_none()) {
                let mut slots = chunk.slots.get().cloned().unwrap_or_default();
                store(&mut slots, &mut writer)?;
                let place = Some(writer.add(&slots)?);
                *chunk = Arc::new(Chunk { place, ..Chunk::new(chunk.first, slots) });
            }
        }
        if self.open.iter().any(|slot| slot.place.is_none()) {
            store(Arc::make_mut(&mut self.open).as_mut_slice(), &mut writer)?;
        }
        let kept_from = writer.finish()?;
        self.drop_chunks(|chunk| chunk.place.is_some_and(|place| place.file < kept_from));
        Ok(())
    }

    /// Puts a step before the open one at `at`.
    fn insert(&mut self, at: usize, mut slot: Slot, entry: Entry) {
        slot.bytes_before = self.bytes;
        self.bytes += BYTES_PER_STEP + note::size(&entry);
        // With the right turn, reading it needs no copy.
        slot.entry = Some(Arc::new(Entry { turn: self.turn_before(at) + u32::from(slot.role == Role::Turn), ..entry }));
        if self.first_open == 0 && at == 0 && slot.role == Role::Turn {
            self.has_start = true;
        }
        Arc::make_mut(&mut self.open).insert(at, slot);
        self.count_turns(at);
    }

    /// Gives the open step at `at` new content.
    fn replace(&mut self, at: usize, entry: Entry) {
        let old = self.open[at].entry.as_deref().map_or(0, note::size);
        self.bytes += note::size(&entry).saturating_sub(old);
        let slot = &mut Arc::make_mut(&mut self.open)[at];
        (slot.outcome, slot.place, slot.entry) =
            (entry.outcome, None, Some(Arc::new(Entry { turn: slot.turn, ..entry })));
    }

    fn turn_before(&self, at: usize) -> u32 {
        at.checked_sub(1).map_or(self.sealed_turns, |before| self.open[before].turn)
    }

    fn count_turns(&mut self, from: usize) {
        let mut turn = self.turn_before(from);
        for slot in &mut Arc::make_mut(&mut self.open)[from..] {
            turn += u32::from(slot.role == Role::Turn);
            slot.turn = turn;
        }
    }

    /// Seals the oldest open steps if there are too many, and drops what is past the size limit.
    fn tidy(&mut self) {
        let is_heavy =
            |steps: &Self| steps.open.first().is_some_and(|slot| steps.bytes - slot.bytes_before > MAX_BYTES / 4);
        while self.open.len() >= OPEN_STEPS + CHUNK_STEPS || is_heavy(self) {
            let length = self.open.len().div_ceil(2).min(CHUNK_STEPS);
            let slots: Vec<_> = Arc::make_mut(&mut self.open).drain(..length).collect();
            self.sealed_turns = slots[length - 1].turn;
            Arc::make_mut(&mut self.chunks).push(Arc::new(Chunk::new(self.first_open, slots)));
            self.first_open += count(length);
        }
        let bytes = self.bytes;
        self.drop_chunks(|chunk| bytes - chunk.bytes_before > MAX_BYTES);
    }

    fn drop_chunks(&mut self, is_old: impl Fn(&Chunk) -> bool) {
        let old = self.chunks.iter().take_while(|chunk| is_old(chunk)).count();
        if old > 0 {
            Arc::make_mut(&mut self.chunks).drain(..old);
            self.has_dropped = true;
        }
    }

    /// A chunk's steps, or none if they cannot be read any more.
    fn slots_of<'a>(&self, chunk: &'a Chunk) -> &'a [Slot] {
        let read = || self.texts.as_ref()?.read(chunk.place?);
        chunk.slots.get_or_init(|| read().unwrap_or_default())
    }

    fn slot(&self, index: u32) -> Option<&Slot> {
        if let Some(at) = index.checked_sub(self.first_open) {
            return self.open.get(at as usize);
        }
        let chunk = &self.chunks[self.chunks.partition_point(|chunk| chunk.first <= index).checked_sub(1)?];
        self.slots_of(chunk).get((index - chunk.first) as usize)
    }

    /// A step with its content, unless that cannot be read any more.
    fn entry(&self, index: u32) -> Option<Arc<Entry>> {
        let slot = self.slot(index)?;
        let stored = || self.texts.as_ref()?.read::<Option<Entry>>(slot.place?)?.map(Arc::new);
        let mut entry = slot.entry.clone().or_else(stored).filter(|entry| entry.body.kind() == slot.kind)?;
        if (entry.index, entry.turn) != (index, slot.turn) {
            let entry = Arc::make_mut(&mut entry);
            (entry.index, entry.turn) = (index, slot.turn);
        }
        Some(entry)
    }
}

fn kind_bit(kind: Kind) -> u8 {
    1 << kind as u8
}

/// The word and the bit of [`Chunk::paths`] that stand for a path's hash.
fn path_bit(subject: u64) -> (usize, u64) {
    ((subject / 64 % 8) as usize, 1 << (subject % 64))
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

fn count(length: usize) -> u32 {
    u32::try_from(length).unwrap_or(u32::MAX)
}

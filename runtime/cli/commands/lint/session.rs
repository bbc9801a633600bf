//! One session: replayed as a stream, judged in batches, and each finding followed to the end.

use std::sync::Arc;

use backseat_detect::{Board, Job};
use backseat_hosts::transcript::{self, Session};
use backseat_model::Origin;
use backseat_session::fate::{Fates, Ticket};
use backseat_session::judge::{Secrets, Verdict};
use backseat_session::replay::{self, Replayed};

use crate::report::{Item, Provenance};
use crate::transcripts;

/// A batch is judged once it has this many events, or this much text.
const BATCH_EVENTS: usize = 128;
const BATCH_BYTES: usize = 1024 * 1024;

/// What one session gave. Whether another session repeats some of its steps is not known yet.
pub struct Linted {
    pub read: transcript::Report,
    pub items: Vec<Item>,
    /// Each step's key, and the session's counts once it was applied.
    pub steps: Vec<(u64, replay::Counts)>,
    /// Each verdict that holds more than findings, with its step's key and its place on record.
    pub remarks: Vec<(u64, String, Verdict)>,
}

/// Lints a session, with `judge` giving one verdict per job.
pub fn lint(session: &Session, board: &Board, no_disk: bool, judge: &mut dyn FnMut(&[Job]) -> Vec<Verdict>) -> Linted {
    let mut replay = transcripts::replay(no_disk).wanting(|kind| board.wants_kind(kind));
    let (mut reader, mut state, mut steps) = (transcript::open(session), State::default(), Vec::new());
    for step in reader.by_ref() {
        let (events, key) = (replay.apply(&step), transcripts::key(&step));
        steps.push((key, replay.counts()));
        for replayed in events {
            state.bytes += replayed.event.text.len();
            state.batch.push(Pending { replayed, origin: step.origin.clone(), key });
        }
        if state.batch.len() >= BATCH_EVENTS || state.bytes >= BATCH_BYTES {
            state.judge_batch(judge);
        }
    }
    state.judge_batch(judge);

    let State { fates, secrets, found, remarks, .. } = state;
    let items = found.into_iter().map(|(mut item, ticket)| {
        item.finding.status = Some(fates.status(ticket));
        item.mask(&secrets);
        item
    });
    Linted { read: reader.finish(), items: items.collect(), steps, remarks }
}

struct Pending {
    replayed: Replayed,
    origin: Origin,
    key: u64,
}

#[derive(Default)]
struct State {
    /// The events of whole steps that have not been judged yet.
    batch: Vec<Pending>,
    bytes: usize,
    fates: Fates,
    secrets: Secrets,
    found: Vec<(Item, Ticket)>,
    remarks: Vec<(u64, String, Verdict)>,
}

impl State {
    fn judge_batch(&mut self, judge: &mut dyn FnMut(&[Job]) -> Vec<Verdict>) {
        let batch = std::mem::take(&mut self.batch);
        self.bytes = 0;
        let job = |Replayed { event, files, .. }: &Replayed| Job::alone(Arc::clone(event), Arc::clone(files));
        let verdicts = judge(&batch.iter().map(|pending| job(&pending.replayed)).collect::<Vec<_>>());
        for (at, (pending, mut verdict)) in batch.iter().zip(verdicts).enumerate() {
            let Pending { replayed: Replayed { event, moved_from, .. }, origin, key } = pending;
            self.fates.observe(event, moved_from.as_deref());
            self.secrets.extend(std::mem::take(&mut verdict.secrets));
            if !verdict.flags.is_empty() {
                let event_key = event_key(pending, &batch[..at]);
                for flag in verdict.flags.drain(..) {
                    let mut item = Item::new(&flag, event, &event_key);
                    item.finding.provenance = origin.into();
                    self.found.push((item, self.fates.track(event, &flag.finding)));
                }
            }
            if !(verdict.ignored.is_empty() && verdict.failures.is_empty() && verdict.notes.is_empty()) {
                self.remarks.push((*key, Provenance::from(origin).place().unwrap_or_default(), verdict));
            }
        }
    }
}

/// Names an event by its step, kind and file. A command can write one file twice, so it is numbered among its like.
fn event_key(pending: &Pending, earlier: &[Pending]) -> String {
    fn name(Pending { replayed: Replayed { event, .. }, .. }: &Pending) -> (&'static str, &str) {
        (event.kind().name(), event.file().map_or("", |file| &file.path))
    }
    let same_step = earlier.iter().rev().take_while(|other| other.key == pending.key);
    let ordinal = same_step.filter(|other| name(other) == name(pending)).count();
    let (kind, path) = name(pending);
    format!("{}\0{kind}\0{path}\0{ordinal}", pending.origin.key)
}

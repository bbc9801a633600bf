//! One session: replayed as a stream, judged in batches, and each finding followed to the end.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use backseat_detect::Job;
use backseat_hosts::transcript::{self, SavedSession};
use backseat_model::history::Outcome;
use backseat_model::{Action, EventKind, Files, NoFiles, Origin, Step};
use backseat_session::fate::{Fates, Ticket};
use backseat_session::history::{ReplayedHistory, View};
use backseat_session::judge::{Judge, Secrets, Verdict};
use backseat_session::replay::{Replay, Replayed, Totals};

use crate::workers::Spare;
use crate::{Item, Options, Provenance, step_key};

/// A batch is judged once it has this many events, or this much text.
const BATCH_EVENTS: usize = 128;
const BATCH_BYTES: usize = 1024 * 1024;

/// What one session gave. Whether another session repeats some of its steps is not known yet.
pub struct Linted {
    pub read: transcript::Report,
    pub items: Vec<Item>,
    pub steps: Vec<Applied>,
    /// Each verdict that holds more than findings, with its step's key and its place on record.
    pub remarks: Vec<(u64, String, Verdict)>,
}

/// A step that was replayed.
pub struct Applied {
    pub key: u64,
    /// The session's totals afterwards.
    pub totals: Totals,
    pub time: Option<Arc<str>>,
    pub model: Option<Arc<str>>,
}

/// Lints a session with `judge`, and with any that are `spare`.
pub fn lint(session: &SavedSession, options: &Options<'_>, judge: &mut Judge, spare: &Spare) -> Linted {
    let (board, wants_history) = (options.rules.board(), options.rules.want_history());
    let start =
        || (options.replay)().wanting(|kind| board.wants_kind(kind) || (wants_history && kind == EventKind::Write));
    // Steps that are only passed on have files of their own, so that they change no event of the others.
    let (mut own, mut relayed) = (start(), None);
    let mut history = wants_history.then(ReplayedHistory::default);
    let (mut reader, mut state, mut steps) = (transcript::open(session), State::default(), Vec::new());
    for step in reader.by_ref() {
        let replay = if step.origin.relayed { relayed.get_or_insert_with(start) } else { &mut own };
        let (events, key) = (replay.apply(&step), step_key(&step));
        if let Some(history) = &mut history {
            keep(history, &step, &events, replay, judge);
        }
        if step.origin.relayed {
            continue;
        }
        let Origin { time, model, .. } = &step.origin;
        steps.push(Applied { key, totals: own.totals(), time: time.clone(), model: model.clone() });
        state.note_refusal(&step, key);
        for replayed in events {
            let view = history.as_ref().map(|history| Arc::new(history.view(&replayed.event)));
            state.bytes += replayed.event.text.len();
            state.batch.push(Pending { replayed, view, origin: step.origin.clone(), key });
        }
        if state.batch.len() >= BATCH_EVENTS || state.bytes >= BATCH_BYTES {
            state.judge_batch(judge, spare);
        }
    }
    state.judge_batch(judge, spare);

    let State { mut fates, secrets, found, remarks, refused, .. } = state;
    let items = found.into_iter().map(|(mut item, ticket, key)| {
        if refused.contains(&key) {
            fates.block(ticket);
        }
        item.settle(fates.fate(ticket));
        item.mask(&secrets);
        item
    });
    Linted { read: reader.finish(), items: items.collect(), steps, remarks }
}

fn keep(history: &mut ReplayedHistory, step: &Step, events: &[Replayed], replay: &mut Replay, judge: &mut Judge) {
    let files = events.first().map_or_else(|| Arc::new(NoFiles) as Arc<dyn Files>, |first| Arc::clone(&first.files));
    let events: Vec<_> = events.iter().map(|replayed| Arc::clone(&replayed.event)).collect();
    history.record(step, &events, replay, &mut |event| judge.secret_values(event, &files));
}

struct Pending {
    replayed: Replayed,
    view: Option<Arc<View>>,
    origin: Origin,
    key: u64,
}

impl Pending {
    fn job(&self) -> Job {
        let (event, files) = (Arc::clone(&self.replayed.event), Arc::clone(&self.replayed.files));
        match &self.view {
            Some(view) => Job { event, files, history: view.clone() },
            None => Job::alone(event, files),
        }
    }
}

#[derive(Default)]
struct State {
    /// The events of whole steps that have not been judged yet.
    batch: Vec<Pending>,
    bytes: usize,
    fates: Fates,
    secrets: Secrets,
    /// Each with its step's key.
    found: Vec<(Item, Ticket, u64)>,
    remarks: Vec<(u64, String, Verdict)>,
    /// The key of the step that began each call.
    begun: HashMap<Arc<str>, u64>,
    /// The keys of the steps that began a call which was refused.
    refused: HashSet<u64>,
}

impl State {
    fn note_refusal(&mut self, step: &Step, key: u64) {
        let Some(call) = &step.origin.call else { return };
        match step.action {
            Action::Command { .. } | Action::Tool { .. } => drop(self.begun.insert(Arc::clone(call), key)),
            Action::Ended { outcome: Outcome::Refused, .. } => self.refused.extend(self.begun.remove(call)),
            _ => {}
        }
    }

    fn judge_batch(&mut self, judge: &mut Judge, spare: &Spare) {
        let batch = std::mem::take(&mut self.batch);
        self.bytes = 0;
        let verdicts = spare.share(judge, &batch.iter().map(Pending::job).collect::<Vec<_>>());
        for (at, (pending, mut verdict)) in batch.iter().zip(verdicts).enumerate() {
            let Pending { replayed: Replayed { event, moved_from, .. }, view, origin, key } = pending;
            let flags = std::mem::take(&mut verdict.flags);
            let findings: Vec<_> = flags.iter().map(|flag| (&*flag.principle.id, &flag.finding)).collect();
            let tickets = self.fates.observe(event, moved_from.as_deref(), &findings);
            self.secrets.extend(std::mem::take(&mut verdict.secrets));
            let event_key = if flags.is_empty() { String::new() } else { event_key(pending, &batch[..at]) };
            for (flag, ticket) in flags.iter().zip(tickets) {
                let Some(ticket) = ticket else { continue };
                let mut item = Item::new(flag, event, &event_key);
                item.finding.provenance = origin.into();
                for step in &mut item.steps {
                    step.record = view.as_ref().and_then(|view| view.record(step.index));
                }
                self.found.push((item, ticket, *key));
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

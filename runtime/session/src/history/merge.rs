//! Making one step of what two sources tell.
//!
//! Live, a hook's payloads come at once but lack some facts, and the host's transcript has those but lags. So a step
//! may be told twice, in either order, and a step that only the transcript has may belong before others that are kept
//! already. Replay is the case with one source.

use std::sync::Arc;

use backseat_model::history::{Body, Entry, Kind, MAX_OUTPUT_CHARS, Outcome};

use super::note::{Act, ends, prints_secret_path};
use super::{Role, Slot, Steps, count, hash};
use crate::secret::MASK;

/// Where the hosts' ids do not tell, a step's twin is looked for among so many of the latest steps.
const NEAR: usize = 48;

/// Who tells of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A hook's payload, or our own agent.
    Payload,
    /// A transcript.
    Transcript,
}

/// What one source tells of one step.
pub(super) struct Note {
    pub body: Body,
    pub outcome: Outcome,
    pub reason: Option<String>,
    pub role: Role,
    /// Whether it is more of a background command's result, and does not name the command.
    pub is_collected: bool,
}

impl Note {
    pub fn new(body: Body, outcome: Outcome, role: Role) -> Self {
        Self { body, outcome, reason: None, role, is_collected: false }
    }
}

impl Slot {
    fn call(&self, source: Source) -> Option<u64> {
        self.calls[source as usize]
    }
}

impl Steps {
    /// Adds a step, or completes its twin. Returns its index.
    pub(super) fn merge(&mut self, act: &Act<'_>, note: Note) -> Option<u32> {
        self.is_live |= act.source == Source::Payload;
        let mut slot = Slot {
            kind: note.body.kind(),
            outcome: note.outcome,
            turn: 0,
            thread: hash(act.subagent.unwrap_or_default()),
            subject: subject(&note.body),
            calls: [None; 2],
            role: note.role,
            record: act.record,
            place: None,
            bytes_before: 0,
            entry: None,
        };
        slot.calls[act.source as usize] = Some(act.call.map_or(0, hash));
        let twin = match slot.kind {
            // The transcript tells it too, and it would be added twice.
            _ if note.is_collected && act.source == Source::Payload => return None,
            _ if note.is_collected => Some(self.same_call(&slot, act.source)?),
            Kind::Prompt | Kind::Say => self.twin_of_words(&slot, &note.body, act.source),
            Kind::Command | Kind::Tool => self.twin_of_call(&slot, act.source),
            Kind::Read | Kind::Write | Kind::Delete => self.twin_of_file(&slot, act.source),
        };
        let (subagent, outcome) = (act.subagent.map(str::to_owned), note.outcome);
        let at = twin.unwrap_or_else(|| self.place_for(&slot, act.source));
        let index = self.first_open + count(at);
        let entry = Entry { index, turn: 0, subagent, outcome, reason: note.reason, body: note.body };
        if twin.is_some() {
            self.complete(at, &slot, entry, act.source, note.is_collected);
        } else {
            self.insert(at, slot, entry);
        }
        Some(index)
    }

    /// The open steps of a new step's thread, the latest first.
    fn latest<'a>(&'a self, new: &Slot) -> impl Iterator<Item = (usize, &'a Slot)> + use<'a> {
        let thread = new.thread;
        self.open.iter().enumerate().rev().filter(move |(_, slot)| slot.thread == thread)
    }

    /// The steps of a new step's call and kind, the latest first.
    fn of_call<'a>(&'a self, new: &'a Slot, source: Source) -> impl Iterator<Item = (usize, &'a Slot)> {
        let call = new.call(source).filter(|call| *call != 0);
        self.latest(new).filter(move |(_, slot)| slot.kind == new.kind && call.is_some() && slot.calls.contains(&call))
    }

    fn same_call(&self, new: &Slot, source: Source) -> Option<usize> {
        self.of_call(new, source).next().map(|(at, _)| at)
    }

    /// The oldest step nearby that reads like the new one, and that `source` has not told of yet.
    fn untold(&self, new: &Slot, source: Source, fits: impl Fn(&Slot) -> bool) -> Option<usize> {
        let is_like = |slot: &Slot| (slot.kind, slot.subject) == (new.kind, new.subject) && slot.call(source).is_none();
        self.latest(new).take(NEAR).filter(|(_, slot)| is_like(slot) && fits(slot)).last().map(|(at, _)| at)
    }

    fn twin_of_call(&self, new: &Slot, source: Source) -> Option<usize> {
        let is_pending = |slot: &Slot| slot.role == Role::Pending;
        // Some hosts give a call that is repeated the same id again.
        let oldest = |fits: &dyn Fn(&Slot) -> bool| {
            self.of_call(new, source).filter(|(_, slot)| fits(slot)).last().map(|(at, _)| at)
        };
        if new.role != Role::Pending {
            let is_like = |(_, slot): &(usize, &Slot)| (slot.kind, slot.subject) == (new.kind, new.subject);
            let begun = || self.latest(new).filter(is_like).find(|(_, slot)| is_pending(slot)).map(|(at, _)| at);
            let told = self.of_call(new, source).find(|(_, slot)| slot.call(source).is_some()).map(|(at, _)| at);
            return told
                .or_else(|| self.same_call(new, source))
                .or_else(begun)
                .or_else(|| self.untold(new, source, |_| source == Source::Transcript));
        }
        if !self.is_live {
            return None;
        }
        if source == Source::Transcript {
            return oldest(&|slot| slot.call(source).is_none()).or_else(|| self.untold(new, source, |_| true));
        }
        // A second install of the hook is told of the same call, perhaps after the first has refused it.
        let last = self.latest(new).next().filter(|(_, slot)| slot.outcome == Outcome::Refused).map(|(at, _)| at);
        let refused = self.same_call(new, source).filter(|at| Some(*at) == last);
        oldest(&is_pending).or(refused).or_else(|| self.untold(new, source, is_pending))
    }

    fn twin_of_file(&self, new: &Slot, source: Source) -> Option<usize> {
        if !self.is_live {
            return None;
        }
        let same = || self.of_call(new, source).filter(|(_, slot)| slot.subject == new.subject);
        if source == Source::Transcript {
            let by_id = same().filter(|(_, slot)| slot.call(source).is_none()).last().map(|(at, _)| at);
            return by_id.or_else(|| {
                self.untold(new, source, |slot| (slot.role == Role::Unrecorded) == (new.role == Role::Unrecorded))
            });
        }
        // It is the same step only if no other call of the thread has been told of since.
        let is_other = |slot: &Slot| slot.call(source).is_some() && slot.call(source) != new.call(source);
        let since = self.latest(new).find(|(_, slot)| is_other(slot) || slot.kind == Kind::Command).map(|(at, _)| at);
        same().next().map(|(at, _)| at).filter(|at| Some(*at) > since)
    }

    fn twin_of_words(&self, new: &Slot, body: &Body, source: Source) -> Option<usize> {
        if !self.is_live {
            return None;
        }
        // The sources may differ in what they wrap round the words.
        let is_akin = |at: usize| {
            let old = self.entry(self.first_open + count(at));
            old.is_some_and(|old| words(&old.body).contains(words(body)) || words(body).contains(words(&old.body)))
        };
        if source == Source::Payload {
            let (at, last) = self.latest(new).next().filter(|(_, last)| last.kind == new.kind)?;
            return (last.subject == new.subject || (last.call(source).is_none() && is_akin(at))).then_some(at);
        }
        let awaits = |slot: &Slot| slot.kind == new.kind && slot.call(source).is_none();
        let brief = || {
            let is_brief = |slot: &Slot| awaits(slot) && slot.role == Role::Unrecorded && slot.subject == new.subject;
            self.open.iter().position(is_brief)
        };
        // Only the step that is due next may differ in its text. An earlier message may be a part of a later one.
        let due = self.place_for(new, source);
        let akin = || Some(due).filter(|at| self.open.get(*at).is_some_and(awaits) && is_akin(*at));
        self.untold(new, source, |_| true).or_else(brief).or_else(akin)
    }

    /// Where a step goes that has no twin.
    fn place_for(&self, new: &Slot, source: Source) -> usize {
        let mut place = self.open.len();
        if self.is_live && source == Source::Transcript {
            // It came before every step of its thread that the transcript has yet to reach.
            let ahead = self.latest(new).take_while(|(_, slot)| slot.call(source).is_none());
            place = ahead.filter(|(_, slot)| slot.role != Role::Unrecorded).last().map_or(place, |(at, _)| at);
        }
        if place == self.open.len() && matches!(new.kind, Kind::Read | Kind::Write | Kind::Delete) {
            // A transcript names all the calls of one reply before any has run. Results come in the order of running.
            let is_announced = |slot: &Slot| slot.role == Role::Pending && slot.call(Source::Payload).is_none();
            place = self.latest(new).take_while(|(_, slot)| is_announced(slot)).last().map_or(place, |(at, _)| at);
        }
        place
    }

    /// Adds what `source` tells to the open step at `at`.
    fn complete(&mut self, at: usize, told: &Slot, new: Entry, source: Source, is_collected: bool) {
        let old = self.entry(new.index);
        let slot = &mut Arc::make_mut(&mut self.open)[at];
        slot.calls[source as usize] = told.call(source);
        slot.record = slot.record.or(told.record);
        if source == Source::Transcript && slot.kind == Kind::Prompt {
            (slot.role, slot.thread) = (told.role, told.thread);
            self.count_turns(at);
        } else if slot.role == Role::Pending {
            slot.role = told.role;
        }
        let merged = match old.as_deref() {
            Some(_) if told.role == Role::Pending => return,
            Some(old) => merged(old, new, source, is_collected),
            None => new,
        };
        if old.is_none_or(|old| {
            (&old.body, old.outcome, &old.reason, &old.subagent)
                != (&merged.body, merged.outcome, &merged.reason, &merged.subagent)
        }) {
            self.replace(at, merged);
        }
    }
}

/// A step from two accounts. The transcript's holds for words and results, as it does in replay. The payload's holds
/// for files, which it saw on the disk.
fn merged(old: &Entry, new: Entry, source: Source, is_collected: bool) -> Entry {
    let is_transcript = source == Source::Transcript;
    let takes_outcome = new.outcome != Outcome::Unknown
        && old.outcome != Outcome::Refused
        && (is_transcript || old.outcome == Outcome::Unknown);
    let outcome = if takes_outcome { new.outcome } else { old.outcome };
    let reason = if is_transcript { new.reason.or(old.reason.clone()) } else { old.reason.clone().or(new.reason) };
    let body = match (old.body.clone(), new.body) {
        (Body::Command { command, cwd, output, exit_code }, Body::Command { output: more, exit_code: code, .. }) => {
            let output = if !is_collected {
                if more.is_empty() || !(is_transcript || output.is_empty()) { output } else { more }
            } else if !more.is_empty() && prints_secret_path(&command) {
                MASK.to_owned()
            } else if more.starts_with(&output) {
                more
            } else {
                ends([output, more].join("\n").trim(), MAX_OUTPUT_CHARS)
            };
            let exit_code =
                if takes_outcome { code.or(exit_code.filter(|_| outcome == old.outcome)) } else { exit_code };
            Body::Command { command, cwd, output, exit_code }
        }
        (_, words @ (Body::Prompt { .. } | Body::Say { .. })) if is_transcript => words,
        (_, file @ (Body::Write { .. } | Body::Delete { .. })) if !is_transcript => file,
        (old, _) => old,
    };
    Entry { outcome, reason, body, ..new }
}

fn words(body: &Body) -> &str {
    if let Body::Prompt { text, .. } | Body::Say { text } = body { text } else { "" }
}

fn subject(body: &Body) -> u64 {
    match body {
        Body::Prompt { text, .. } | Body::Say { text } => hash(text),
        Body::Command { command, .. } => hash(command),
        Body::Tool { tool, .. } => hash(tool),
        Body::Read { path } | Body::Write { path, .. } | Body::Delete { path, .. } => hash(path),
    }
}

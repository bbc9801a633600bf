//! A session's turns: judging events, and saying what comes of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use backseat_detect::{Disk, Job};
use backseat_model::{Action, Event, FileChange, Files, Level, Thread};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::{Block, Notice, OPENING, Occasion, Said, Section, Told};
use super::clock::Clock;
use super::events::Events;
use super::insist::{self, Concern};
use super::memory::{Memory, Remarks};
use super::record::Record;
use super::scan::{Site, Tracker};
use super::{Mishap, Options, Reply, Report, Skip, folder};
use crate::judge::{Judge, Verdict};

/// A detector that takes a quarter of its limit is felt on every call, and will fail on a larger file.
pub const SLOW: Duration = Duration::from_millis(25);

/// One thread of an agent's session. It does no I/O until it is used.
pub struct Session {
    pub(super) judge: Judge,
    pub(super) options: Options,
    /// The hash of the subagent's id, or of none.
    pub(super) thread: u64,
    is_subagent: bool,
    state: PathBuf,
    folder: PathBuf,
    /// What is remembered while the disk refuses to.
    spare: Memory,
    /// Memory that waits, locked, for [`Session::delivered`].
    unconfirmed: Option<Record<Memory>>,
}

/// What the board made of a call's events.
#[derive(Default)]
pub(super) struct Judged {
    pub remarks: Remarks,
    /// The findings at level `deny` on what the agent does.
    pub refusals: Vec<Section>,
    pub concerns: Vec<Concern>,
}

/// One call's work on a session.
pub(super) struct Work {
    pub clock: Clock,
    pub report: Report,
    pub changes: Vec<FileChange>,
}

impl Session {
    /// The session of `thread`, which keeps its state in a folder of its own below `state`.
    pub fn new(state: &Path, thread: &Thread, judge: Judge, options: Options) -> Self {
        Self {
            judge,
            options,
            thread: xxh3_64(thread.subagent.as_deref().unwrap_or_default().as_bytes()),
            is_subagent: thread.subagent.is_some(),
            state: state.to_owned(),
            folder: folder::of(state, thread),
            spare: Memory::default(),
            unconfirmed: None,
        }
    }

    /// The session begins or is resumed: the state of sessions long gone is removed.
    pub fn start(&self) {
        folder::sweep(&self.state);
    }

    /// A turn begins with this message.
    pub fn prompt(&mut self, cwd: &str, text: &str) -> Reply {
        let mut work = self.work();
        if text.trim_start().starts_with(OPENING) {
            return work.reply(None);
        }
        let rules = Arc::clone(self.judge.rules());
        let mut events = Events::new(rules.board(), cwd, self.options.home.as_deref(), &mut work.report);
        events.request(&Action::Prompt { text: text.to_owned(), from: backseat_model::history::Speaker::User });
        let judged = self.judge_all(events.list, &mut work);
        let said = self.advise(judged, None, &mut work);
        work.reply(said)
    }

    /// The turn is about to end. A reply with text holds it open, which never happens `again` in the same turn.
    pub fn stop(&mut self, again: bool) -> Reply {
        let (mut work, thread) = (self.work(), self.thread);
        self.track(false, &mut work, |tracker| tracker.end_turn(thread));
        if again {
            return work.reply(None);
        }
        let said = self.remember(false, true, &mut work.report, |session, memory| {
            let own = memory.threads.get_mut(&thread)?;
            let mut concerns = std::mem::take(&mut own.concerns);
            concerns.retain(|concern| !memory.insisted.contains(&concern.id));
            let (ids, sections) = insist::still_open(concerns, &mut session.judge);
            memory.insisted.extend(ids);
            session.render(Occasion::Hold, &Remarks { sections, notices: Vec::new() }, &mut own.told)
        });
        work.reply(said)
    }

    /// The context was compacted or cleared, so advice is due in full again. The main agent's takes its subagents' along.
    pub fn reset(&mut self) -> Report {
        let mut work = self.work();
        self.remember(false, false, &mut work.report, |session, memory| {
            let affected =
                memory.threads.iter_mut().filter(|(each, _)| !session.is_subagent || **each == session.thread);
            affected.for_each(|(_, thread)| thread.told = Told::default());
            memory.answered.clear();
        });
        work.report
    }

    /// The session is over: all that it kept is removed. A subagent's end removes nothing.
    pub fn end(&mut self) {
        if !self.is_subagent {
            // What cannot be removed now is swept later.
            std::fs::remove_dir_all(&self.folder).ok();
            self.spare = Memory::default();
        }
    }

    /// The last reply has reached the host. See [`Options::confirms_delivery`].
    pub fn delivered(&mut self, report: &mut Report) {
        if let Some(mut memory) = self.unconfirmed.take() {
            memory.save(report);
        }
    }

    pub(super) fn work(&mut self) -> Work {
        self.unconfirmed = None;
        Work { clock: Clock::start(self.options.time_limit), report: Report::default(), changes: Vec::new() }
    }

    /// Does something with the tracker, under its lock. Without `create`, only if it has been used before.
    pub(super) fn track<T>(&self, create: bool, work: &mut Work, task: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
        let site = Site { state: &self.state, folder: &self.folder, home: self.options.home.as_deref() };
        let mut tracker = Tracker::open(site, create, work.clock, &mut work.report)?;
        let result = task(&mut tracker);
        tracker.close();
        Some(result)
    }

    /// Does something with the memory, under its lock. If it `speaks`, the change may have to wait for its delivery.
    pub(super) fn remember<T>(
        &mut self,
        create: bool,
        speaks: bool,
        report: &mut Report,
        task: impl FnOnce(&mut Self, &mut Memory) -> T,
    ) -> T {
        let file = self.folder.join("memory");
        let record = if create { Record::open(&file, report) } else { Record::existing(&file, report) };
        let Some(mut record) = record else {
            let mut spare = std::mem::take(&mut self.spare);
            let result = task(self, &mut spare);
            self.spare = spare;
            return result;
        };
        let result = task(self, &mut record.value);
        if speaks && self.options.confirms_delivery {
            self.unconfirmed = Some(record);
        } else {
            record.save(report);
        }
        result
    }

    /// Runs the whole board on events that the disk now shows.
    pub(super) fn judge_all(&mut self, events: Vec<Event>, work: &mut Work) -> Judged {
        self.judge_with(Judge::run, events, &(Arc::new(Disk) as Arc<dyn Files>), work)
    }

    pub(super) fn judge_with(
        &mut self,
        run: fn(&mut Judge, &[Job]) -> Vec<Verdict>,
        events: Vec<Event>,
        files: &Arc<dyn Files>,
        work: &mut Work,
    ) -> Judged {
        let mut judged = Judged::default();
        for (at, event) in events.into_iter().map(Arc::new).enumerate() {
            if let Some(file) = event.file().filter(|_| at > 0 && work.clock.is_up()) {
                work.report.skip(&file.path, Skip::OutOfTime);
                continue;
            }
            for verdict in run(&mut self.judge, &[Job::alone(Arc::clone(&event), Arc::clone(files))]) {
                note_mishaps(&verdict, &mut work.report);
                judged.remarks.notices.extend(verdict.failures.iter().map(|(principle, failure)| Notice {
                    principle: principle.id.clone(),
                    reason: failure.kind.reason().to_owned(),
                }));
                let mut flags = verdict.flags;
                judged.remarks.sections.extend((!flags.is_empty()).then(|| Section::of(&event, &flags)));
                judged.concerns.extend(Concern::of(&event, &flags, &mut self.judge));
                flags.retain(|flag| flag.level == Level::Deny && event.kind().is_deed());
                judged.refusals.extend((!flags.is_empty()).then(|| Section::of(&event, &flags)));
            }
        }
        judged
    }

    /// Words the advice, after any that was held back for the result of a `finished` call.
    pub(super) fn advise(&mut self, judged: Judged, finished: Option<u64>, work: &mut Work) -> Option<Said> {
        let Judged { remarks: Remarks { mut sections, notices }, concerns, .. } = judged;
        let is_news = !sections.is_empty() || !notices.is_empty();
        if !is_news && finished.is_none() {
            return None;
        }
        self.remember(is_news, true, &mut work.report, |session, memory| {
            if let Some(occurrence) = session.options.occurrence.filter(|_| is_news) {
                memory.drop_echoes(occurrence, &mut sections);
            }
            let own = memory.threads.entry(session.thread).or_default();
            let (mut remarks, mut earlier) = finished.map(|call| own.release(call)).unwrap_or_default();
            earlier.extend(concerns);
            memory.add_concerns(session.thread, earlier);
            remarks.sections.extend(sections);
            remarks.notices.extend(notices);
            session.render(Occasion::Advice, &remarks, &mut memory.threads.entry(session.thread).or_default().told)
        })
    }

    pub(super) fn render(&self, occasion: Occasion, remarks: &Remarks, told: &mut Told) -> Option<Said> {
        let (Remarks { sections, notices }, principles) = (remarks, self.judge.rules().board().principles());
        Block { occasion, sections, notices, principles, budget: self.options.budget }.render(told)
    }
}

impl Work {
    pub fn reply(self, said: Option<Said>) -> Reply {
        let (text, principles) = said.map(|said| (Some(said.text), said.principles)).unwrap_or_default();
        Reply { text, denied: false, principles, changes: self.changes, report: self.report }
    }
}

fn note_mishaps(verdict: &Verdict, report: &mut Report) {
    for (principle, cpu) in &verdict.cpu {
        let failure = verdict.failures.iter().find(|(failed, _)| failed.id == principle.id);
        let failure = failure.map(|(_, failure)| format!("{}: {}", failure.kind.reason(), failure.detail));
        if (failure.is_some() || *cpu >= SLOW) && report.mishaps.iter().all(|each| each.principle != principle.id) {
            report.mishaps.push(Mishap { principle: principle.id.clone(), cpu: *cpu, failure });
        }
    }
    for (principle, note) in &verdict.notes {
        let note = format!("{}: {note}", principle.id);
        report.notes.extend(Some(note).filter(|note| !report.notes.contains(note)));
    }
}

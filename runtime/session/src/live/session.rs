//! One thread of a live session, and the state that it keeps between calls.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::Disk;
use backseat_journal::Note;
use backseat_model::{FileChange, Thread};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::{Said, Told};
use super::clock::Clock;
use super::events::Events;
use super::judging::Due;
use super::memory::Memory;
use super::record::Record;
use super::scan::{Site, Tracker};
use super::{LiveCall, Options, Reply, Report, Transcript, folder, history};
use crate::judge::Judge;
use crate::project::Projects;

/// One thread of an agent's session. It does no I/O until it is used.
pub struct Session {
    pub(super) judge: Judge,
    pub(super) options: Options,
    pub(super) thread: Thread,
    /// The hash of the subagent's id, or of none.
    pub(super) thread_key: u64,
    pub(super) transcript: Option<Transcript>,
    /// Whether the call in hand is the one that says that the session begins.
    pub(super) is_starting: bool,
    /// As the call in hand has found them.
    projects: Projects,
    state: PathBuf,
    pub(super) folder: PathBuf,
    /// What is remembered while the disk refuses to.
    spare: Memory,
    /// Memory that waits, locked, for [`Session::delivered`].
    unconfirmed: Option<Record<Memory>>,
}

/// One call's work on a session.
pub(super) struct Work {
    cwd: String,
    pub clock: Clock,
    pub report: Report,
    pub changes: Vec<FileChange>,
    /// For the journal.
    pub notes: Vec<Note>,
}

impl Session {
    /// The session of `thread`, which keeps its state in a folder of its own below `state`.
    pub fn new(state: &Path, thread: &Thread, judge: Judge, options: Options) -> Self {
        Self {
            judge,
            projects: Projects::new(Arc::new(Disk), options.home.as_deref()),
            options,
            thread: thread.clone(),
            thread_key: xxh3_64(thread.subagent.as_deref().unwrap_or_default().as_bytes()),
            transcript: None,
            is_starting: false,
            state: state.to_owned(),
            folder: folder::of(state, thread),
            spare: Memory::default(),
            unconfirmed: None,
        }
    }

    /// The same session, with its history completed from the thread's transcript.
    #[must_use]
    pub fn following(self, transcript: Transcript) -> Self {
        Self { transcript: Some(transcript), ..self }
    }

    /// From now on, this judge weighs the session's events.
    pub fn set_judge(&mut self, judge: Judge) {
        self.judge = judge;
    }

    /// From now on, the level `ask` puts a call to the user. See [`Options::can_ask`].
    pub fn allow_questions(&mut self) {
        self.options.can_ask = true;
    }

    /// The session begins or is resumed in the folder `cwd`. The state of sessions long gone is removed.
    pub fn start(&mut self, cwd: &str) -> Report {
        folder::sweep(&self.state);
        let mut work = self.work(cwd);
        self.is_starting = true;
        self.keep(&LiveCall { id: None, cwd, actions: &[] }, &[], &mut work);
        self.is_starting = false;
        work.report
    }

    /// The context was compacted or cleared, so advice is due in full again. The main agent's takes its subagents' along.
    pub fn reset(&mut self) -> Report {
        let mut report = Report::default();
        self.unconfirmed = None;
        self.remember(false, false, &mut report, |session, memory| {
            let is_main = session.thread.subagent.is_none();
            let affected = memory.threads.iter_mut().filter(|(each, _)| is_main || **each == session.thread_key);
            affected.for_each(|(_, thread)| thread.told = Told::default());
            memory.answered.clear();
        });
        report
    }

    /// The session is over. All that it kept is removed, but for what a resume needs: its history, and the advice that
    /// waits for the next prompt. A subagent's end removes nothing.
    pub fn end(&mut self) {
        if self.thread.subagent.is_some() {
            return;
        }
        let (key, report) = (Due::NEXT_PROMPT.key, &mut Report::default());
        let (waiting, _) = self.remember(false, false, report, |session, memory| {
            memory.threads.entry(session.thread_key).or_default().release(key)
        });
        history::remove_the_rest(&self.folder);
        self.spare = Memory::default();
        if !waiting.is_empty() {
            self.remember(true, false, report, |session, memory| {
                memory.threads.entry(session.thread_key).or_default().hold_back(key, waiting, Vec::new());
            });
        }
    }

    /// The last reply has reached the host. See [`Options::confirms_delivery`].
    pub fn delivered(&mut self, report: &mut Report) {
        if let Some(mut memory) = self.unconfirmed.take() {
            memory.save(report);
        }
    }

    pub(super) fn work(&mut self, cwd: &str) -> Work {
        self.unconfirmed = None;
        self.projects = Projects::new(Arc::new(Disk), self.options.home.as_deref());
        let (clock, cwd) = (Clock::start(self.options.time_limit), cwd.to_owned());
        Work { cwd, clock, report: Report::default(), changes: Vec::new(), notes: Vec::new() }
    }

    /// Ends a call's work: writes its notes to the journal, and answers with what was said.
    pub(super) fn reply(&self, work: Work, said: Option<Said>) -> Reply {
        let Work { cwd, mut report, changes, notes, .. } = work;
        if !notes.is_empty() {
            let project = self.projects().root(&cwd).unwrap_or(cwd);
            let written = backseat_journal::append(&self.state, &self.thread, &project, &notes);
            report.unless_failed(&backseat_journal::folder(&self.state), written);
        }
        let (text, principles) = said.map(|said| (Some(said.text), said.principles)).unwrap_or_default();
        Reply { text, principles, changes, report, ..Reply::default() }
    }

    /// The projects on the disk, as the last call found them.
    pub fn projects(&self) -> Projects {
        self.projects.clone()
    }

    pub(super) fn events<'a>(&'a self, call: &LiveCall<'a>, report: &'a mut Report) -> Events<'a> {
        Events::new(&self.judge, call.cwd, self.projects(), report)
    }

    /// Does something with the tracker, under its lock. Without `create`, only if it has been used before.
    pub(super) fn track<T>(&self, create: bool, work: &mut Work, task: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
        self.site().track(create, work.clock, &mut work.report, task)
    }

    pub(super) fn site(&self) -> Site {
        Site { state: self.state.clone(), folder: self.folder.clone(), projects: self.projects() }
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
}

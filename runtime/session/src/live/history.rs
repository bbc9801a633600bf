//! A live session's history: what its calls tell, completed from the host's transcript and stored between calls.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use backseat_detect::Disk;
use backseat_model::history::{History, Listed};
use backseat_model::{Action, Event, Files, Step};
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::session::Work;
use super::{LiveCall, Report, Session, repository};
use crate::history::{Act, GitFacts, Recorded, Source, Steps, Surroundings, Texts};
use crate::project::Projects;
use crate::replay::Replay;
use crate::secret::Masker;

const HISTORY: &str = "history";
const SECRETS: &str = "secrets";
/// The share of a call's time, in percent, that catching up with a long transcript may take.
const READING_SHARE: u32 = 10;

/// Reads on in a thread's transcript, from where these bytes say, until it ends or the time is up.
pub type Transcript = Box<dyn Fn(&[u8], Instant) -> Reading + Send>;

/// What was new in a transcript.
#[derive(Debug, Default)]
pub struct Reading {
    /// Its steps.
    pub steps: Vec<Step>,
    /// Where to go on next time.
    pub bookmark: Vec<u8>,
    /// Whether more is left to read.
    pub is_behind: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Stored {
    steps: Steps,
    /// By the hash of a subagent's id, or of none.
    bookmarks: BTreeMap<u64, Vec<u8>>,
    /// The threads whose transcripts have more to read.
    behind: BTreeSet<u64>,
}

/// The history as the events of one call see it. A board that cannot read one has none.
#[derive(Default)]
pub(super) struct Past(Option<(Steps, Recorded, GitFacts)>);

impl Past {
    pub fn view(&self, event: &Event) -> Arc<dyn History> {
        match &self.0 {
            Some((steps, recorded, git)) => Arc::new(steps.view(recorded.own_step(event), Arc::clone(git))),
            None => Arc::new(Listed::default()),
        }
    }
}

/// Whether a file in a session's folder belongs to its history, which outlives the session since it may be resumed.
pub(super) fn is_kept(name: &str) -> bool {
    [HISTORY, SECRETS, repository::CHANGED].contains(&name) || Texts::is_own(name)
}

impl Session {
    /// Adds a call's actions to the history, with the events that they made.
    pub(super) fn keep(&mut self, call: &LiveCall<'_>, events: &[Arc<Event>], work: &mut Work) -> Past {
        if !self.judge.rules().want_history() {
            self.recall_secrets(&mut work.report);
            return Past::default();
        }
        if let Some(event) = events.first() {
            self.judge.warm_up(event);
        }
        let mut record = Record::<Stored>::open(&self.folder.join(HISTORY), &mut work.report);
        self.recall_secrets(&mut work.report);
        let mut unstored = Stored::default();
        let stored = record.as_mut().map_or(&mut unstored, |record| &mut record.value);
        stored.steps.attach(Arc::new(Texts::new(self.folder.clone())));

        let mut secrets = self.follow(stored, work);
        let is_fresh = stored.steps.is_fresh();
        stored.steps.has_start |= is_fresh && self.is_starting;
        let mut recorded = Recorded::default();
        self.record(&mut stored.steps, call, events, &mut recorded);
        secrets.append(&mut recorded.new_secrets);

        let is_stored = work.report.unless_failed(&self.folder, stored.steps.store()).is_some();
        let mut steps = stored.steps.clone();
        steps.has_start &= stored.behind.is_empty();
        if let Some(record) = record.as_mut().filter(|_| is_stored) {
            record.save(&mut work.report);
        }
        self.learn_secrets(&secrets, &mut work.report);
        drop(record);

        let project = self.projects().root(call.cwd).unwrap_or_else(|| call.cwd.to_owned());
        if is_fresh && steps.is_fresh() && steps.has_start {
            repository::note_changed(&self.folder, &project, &mut work.report);
        }
        Past(Some((steps, recorded, repository::git_facts(Some(self.folder.clone()), project))))
    }

    /// The history as it would be if these changes were made. Nothing of them is stored.
    pub(super) fn foresee(&mut self, past: &Past, call: &LiveCall<'_>, events: &[Arc<Event>], work: &mut Work) -> Past {
        let Some((steps, _, git)) = &past.0 else { return Past::default() };
        let (mut steps, mut recorded) = (steps.clone(), Recorded::default());
        let actions = &[Action::Change(Vec::new())];
        self.record(&mut steps, &LiveCall { actions, ..*call }, events, &mut recorded);
        self.learn_secrets(&recorded.new_secrets, &mut work.report);
        Past(Some((steps, recorded, Arc::clone(git))))
    }

    /// Remembers values that are secret, and removes them from the steps that were stored before that was known.
    pub(super) fn learn_secrets(&mut self, values: &[String], report: &mut Report) {
        if values.is_empty() {
            return;
        }
        let Some(mut record) = Record::<Masker>::open(&self.folder.join(SECRETS), report) else { return };
        let new: Vec<_> = values.iter().filter(|value| record.value.learn(value)).cloned().collect();
        record.save(report);
        self.judge.masker = Arc::new(record.value.clone());
        if !new.is_empty() {
            report.unless_failed(&self.folder, Texts::new(self.folder.clone()).scrub(&new));
        }
    }

    fn recall_secrets(&mut self, report: &mut Report) {
        if let Some(record) = Record::<Masker>::existing(&self.folder.join(SECRETS), report) {
            self.judge.masker = Arc::new(record.value);
        }
    }

    fn record(&mut self, steps: &mut Steps, call: &LiveCall<'_>, events: &[Arc<Event>], recorded: &mut Recorded) {
        let (projects, subagent) = (self.projects(), self.thread.subagent.clone());
        // Only one action of a call changes files.
        let changing = call.actions.iter().position(|action| matches!(action, Action::Change(_) | Action::Ran { .. }));
        for (at, action) in call.actions.iter().enumerate() {
            let act = Act {
                source: Source::Payload,
                action,
                events: if at == changing.unwrap_or(0) { events } else { &[] },
                cwd: call.cwd,
                subagent: subagent.as_deref(),
                call: call.id,
                record: None,
            };
            self.record_act(steps, &act, &projects, recorded);
        }
    }

    /// Takes in what is new in the transcript. Returns the secrets that were new too.
    fn follow(&mut self, stored: &mut Stored, work: &Work) -> Vec<String> {
        let Some(transcript) = &self.transcript else { return Vec::new() };
        let bookmark = stored.bookmarks.entry(self.thread_key).or_default();
        let reading = transcript(bookmark, work.clock.share(READING_SHARE).deadline());
        *bookmark = reading.bookmark;
        if reading.is_behind {
            stored.behind.insert(self.thread_key);
        } else {
            stored.behind.remove(&self.thread_key);
        }
        let (mut replay, projects) = (Replay::on_disk(Arc::new(Disk), self.projects()), self.projects());
        let mut recorded = Recorded::default();
        // A subagent's own calls reach the hook, so what its parent's transcript passes on would count twice.
        for step in reading.steps.iter().filter(|step| !step.origin.relayed) {
            let events: Vec<_> = replay.apply(step).into_iter().map(|replayed| replayed.event).collect();
            self.record_act(&mut stored.steps, &Act::of(step, &events), &projects, &mut recorded);
        }
        recorded.new_secrets
    }

    fn record_act(&mut self, steps: &mut Steps, act: &Act<'_>, projects: &Projects, recorded: &mut Recorded) {
        let (mut masker, disk) = (std::mem::take(&mut self.judge.masker), Arc::new(Disk) as Arc<dyn Files>);
        let mut around = Surroundings {
            place: &mut |file| projects.place(act.cwd, Some(file)),
            secrets: &mut |event| self.judge.secret_values(event, &disk),
            masker: Arc::make_mut(&mut masker),
        };
        steps.record(act, &mut around, recorded);
        self.judge.masker = masker;
    }
}

/// Removes all that a session kept but its history.
pub(super) fn remove_the_rest(folder: &Path) {
    if !folder.join(HISTORY).exists() {
        // What cannot be removed now is swept later.
        std::fs::remove_dir_all(folder).ok();
    }
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if !entry.file_name().to_str().is_some_and(is_kept) {
            std::fs::remove_file(entry.path()).or_else(|_| std::fs::remove_dir_all(entry.path())).ok();
        }
    }
}

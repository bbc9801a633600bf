//! Running the board on a call's events, and saying what comes of it.

use std::sync::Arc;
use std::time::Duration;

use backseat_detect::{Disk, Job};
use backseat_journal::{Action, Note, StoredFate, Told};
use backseat_model::{Event, Files, Level};

use super::advice::{self, Block, Notice, Occasion, Said, Section};
use super::history::Past;
use super::insist::Concern;
use super::memory::Remarks;
use super::session::Work;
use super::{DetectorRun, Report, Session, Skip};
use crate::judge::{Flag, Rule, Verdict, is_notebook};

/// A detector that takes a quarter of its limit is felt on every call, and will fail on a larger file.
pub const SLOW: Duration = Duration::from_millis(25);

/// What the board made of a call's events.
#[derive(Default)]
pub(super) struct Judged {
    pub found: Vec<Found>,
    pub notices: Vec<Notice>,
}

/// The findings on one event.
pub(super) struct Found {
    pub event: Arc<Event>,
    pub flags: Vec<Flag>,
    /// The time that each principle took.
    cpu: Vec<(String, Duration)>,
}

impl Judged {
    pub fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.found.iter().flat_map(|found| &found.flags)
    }

    /// Takes out the findings that `is_wanted` picks.
    pub fn split_off(&mut self, is_wanted: impl Fn(&Event, &Flag) -> bool) -> Self {
        let mut taken = Vec::new();
        for Found { event, flags, cpu } in &mut self.found {
            let flags: Vec<_> = flags.extract_if(.., |flag| is_wanted(event, flag)).collect();
            taken.extend((!flags.is_empty()).then(|| Found { event: Arc::clone(event), flags, cpu: cpu.clone() }));
        }
        self.found.retain(|found| !found.flags.is_empty());
        Self { found: taken, notices: Vec::new() }
    }

    pub fn remarks(&self) -> Remarks {
        let sections = self.found.iter().map(|found| Section::of(&found.event, &found.flags)).collect();
        Remarks { sections, notices: self.notices.clone() }
    }

    /// The journal's notes on bringing these findings up.
    pub fn notes(&self, action: Action) -> Vec<Note> {
        let mut notes = Vec::new();
        for Found { event, flags, cpu } in &self.found {
            for (concern, flag) in Concern::all(event, flags).iter().zip(flags) {
                let cpu = cpu.iter().find(|(id, _)| *id == flag.principle.id).map(|(_, cpu)| *cpu);
                notes.push(Note::Told(Told { cpu: cpu.unwrap_or_default(), ..concern.told(action, flag.level) }));
            }
        }
        notes
    }
}

impl Session {
    /// Runs the whole board on events that the disk now shows.
    pub(super) fn judge_all(&mut self, events: Vec<Arc<Event>>, past: &Past, work: &mut Work) -> Judged {
        self.judge_with(|_| true, events, &(Arc::new(Disk) as Arc<dyn Files>), past, work)
    }

    pub(super) fn judge_with(
        &mut self,
        include: fn(&Rule) -> bool,
        mut events: Vec<Arc<Event>>,
        files: &Arc<dyn Files>,
        past: &Past,
        work: &mut Work,
    ) -> Judged {
        events.retain(|event| self.judge.rules_for(event).board().wakes(event) || is_notebook(event));
        let mut judged = Judged::default();
        for (at, event) in events.into_iter().enumerate() {
            if let Some(file) = event.file().filter(|_| at > 0 && work.clock.is_up()) {
                work.report.skip(&file.path, Skip::OutOfTime);
                continue;
            }
            let job = Job { event: Arc::clone(&event), files: Arc::clone(files), history: past.view(&event) };
            for verdict in self.judge.run_only(&[job], include) {
                note_runs(&verdict, &mut work.report);
                self.learn_secrets(&verdict.secrets.values().cloned().collect::<Vec<_>>(), &mut work.report);
                judged.notices.extend(verdict.failures.iter().map(|(principle, failure)| Notice {
                    principle: principle.id.clone(),
                    reason: failure.kind.reason().to_owned(),
                }));
                if !verdict.flags.is_empty() {
                    let cpu = verdict.cpu.iter().map(|(principle, cpu)| (principle.id.clone(), *cpu)).collect();
                    judged.found.push(Found { event: Arc::clone(&event), flags: verdict.flags, cpu });
                }
            }
        }
        judged
    }

    /// The findings to come back to at the end of the turn.
    pub(super) fn concerns(&mut self, judged: &Judged) -> Vec<Concern> {
        judged.found.iter().flat_map(|found| Concern::lasting(&found.event, &found.flags, &mut self.judge)).collect()
    }

    /// Words the advice, after any that was held back until this moment, and keeps the concerns.
    pub(super) fn advise(
        &mut self,
        mut judged: Judged,
        mut concerns: Vec<Concern>,
        due: Option<Due>,
        work: &mut Work,
    ) -> Option<Said> {
        let is_news = !judged.found.is_empty() || !judged.notices.is_empty();
        if !is_news && due.is_none() {
            return None;
        }
        let mut notes = Vec::new();
        let said = self.remember(is_news, true, &mut work.report, |session, memory| {
            let own = memory.threads.entry(session.thread_key).or_default();
            let (mut remarks, mut earlier) = due.map(|due| own.release(due.key)).unwrap_or_default();
            if due.is_some_and(|due| due.was_refused) {
                notes.extend(
                    earlier.drain(..).map(|concern| Note::Settled { id: concern.id, fate: StoredFate::Blocked }),
                );
                remarks.sections.clear();
            }
            // The user was asked and let the call run, so there is no more to say.
            let approved: Vec<_> = earlier.extract_if(.., |each| each.level(&session.judge) == Level::Ask).collect();
            let is_approved = |principle: &str| approved.iter().any(|each| each.principle == principle);
            notes.extend(approved.iter().map(|concern| Note::Settled { id: concern.id, fate: StoredFate::Open }));
            judged.split_off(|_, flag| is_approved(&flag.principle.id));
            concerns.retain(|concern| !is_approved(&concern.principle));

            let Remarks { mut sections, notices } = judged.remarks();
            if let Some(occurrence) = session.options.occurrence.filter(|_| is_news) {
                memory.drop_echoes(occurrence, &mut sections);
            }
            if !sections.is_empty() {
                notes.extend(judged.notes(Action::Advised));
            }
            earlier.extend(concerns);
            memory.add_concerns(session.thread_key, earlier);
            remarks.sections.extend(sections);
            remarks.notices.extend(notices);
            session.render(Occasion::Advice, &remarks, &mut memory.threads.entry(session.thread_key).or_default().told)
        });
        work.notes.extend(notes);
        said
    }

    pub(super) fn render(&self, occasion: Occasion, remarks: &Remarks, told: &mut advice::Told) -> Option<Said> {
        let Remarks { sections, notices } = remarks;
        let rules = &|id: &str| self.judge.rule(id);
        Block { occasion, sections, notices, rules, budget: self.options.budget }.render(told)
    }
}

/// A moment for which advice may have been held back: a call's result, or the next prompt.
#[derive(Clone, Copy)]
pub(super) struct Due {
    pub key: u64,
    /// Whether it is the end of a call that never ran.
    pub was_refused: bool,
}

impl Due {
    /// A call's key is a hash, which is as good as never 0.
    pub const NEXT_PROMPT: Self = Self { key: 0, was_refused: false };
}

fn note_runs(verdict: &Verdict, report: &mut Report) {
    for (principle, cpu) in &verdict.cpu {
        let failure = verdict.failures.iter().find(|(failed, _)| failed.id == principle.id);
        let failure = failure.map(|(_, failure)| format!("{}: {}", failure.kind.reason(), failure.detail));
        if (failure.is_some() || *cpu >= SLOW) && report.runs.iter().all(|each| each.principle != principle.id) {
            report.runs.push(DetectorRun { principle: principle.id.clone(), cpu: *cpu, failure });
        }
    }
    for (principle, note) in &verdict.notes {
        let note = format!("{}: {note}", principle.id);
        report.notes.extend(Some(note).filter(|note| !report.notes.contains(note)));
    }
}

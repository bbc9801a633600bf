//! From events to the findings that count.
//!
//! A [`Judge`] runs the board and applies what holds wherever findings are shown: levels, `backseat-ignore` comments,
//! the rules for partly known files, and the masking of secrets. So a hook, our agent, `check` and `lint` agree.

mod ignore;
mod quote;
mod secret;
mod view;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use backseat_detect::{Board, Engine, Failure, Job, Outcome, Principle, Runner};
use backseat_model::{Event, EventKind, Finding, Level};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::quote::Excerpt;
pub use self::secret::{MASK, Secrets};
use self::view::{Spot, View};

/// The principles that run, and their levels. Any number of judges can share them.
pub struct Rules {
    board: Arc<Board>,
    denying: Board,
    levels: HashMap<String, Level>,
}

impl Rules {
    /// Rules from principles in board order. Those that are off are left out.
    pub fn new(principles: impl IntoIterator<Item = (Arc<Principle>, Level)>) -> Self {
        let all: Vec<_> = principles.into_iter().filter(|(_, level)| *level != Level::Off).collect();
        let board = |least: Level| {
            Board::new(all.iter().filter(|(_, level)| *level >= least).map(|(each, _)| Arc::clone(each)).collect())
        };
        Self {
            board: Arc::new(board(Level::Advise)),
            denying: board(Level::Deny),
            levels: all.iter().map(|(principle, level)| (principle.id.clone(), *level)).collect(),
        }
    }

    /// Every principle that runs.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The principles at level `deny`.
    pub fn denying(&self) -> &Board {
        &self.denying
    }

    /// A principle's level. One that is not on the board is off.
    pub fn level(&self, id: &str) -> Level {
        self.levels.get(id).copied().unwrap_or(Level::Off)
    }
}

/// A finding that counts, with nothing secret left in it.
#[derive(Clone, Debug)]
pub struct Flag {
    /// Whose finding it is.
    pub principle: Arc<Principle>,
    /// The principle's level.
    pub level: Level,
    /// The finding. If its event is a fragment, its line numbers mean nothing to a reader.
    pub finding: Finding,
    /// The first line that it names or that holds its match, trimmed and cut at 300 characters. Never empty.
    pub text: Option<String>,
    /// That line among its neighbours.
    pub excerpt: Option<Excerpt>,
    /// Where it is in the event's text: that line, or the one that now stands where it was removed.
    pub anchor: Option<u32>,
    /// Tells it from the event's other findings, in any run and on any board.
    pub fingerprint: u64,
}

/// What the board made of one event. Each list is in board order.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The findings that count.
    pub flags: Vec<Flag>,
    /// The principle of each finding that a comment silenced.
    pub ignored: Vec<Arc<Principle>>,
    /// The detectors that gave no answer.
    pub failures: Vec<(Arc<Principle>, Failure)>,
    /// What was wrong with a detector's answer, for its author.
    pub notes: Vec<(Arc<Principle>, String)>,
    /// The time taken by each run that was slow or had something to say.
    pub cpu: Vec<(Arc<Principle>, Duration)>,
    /// What was masked, for a caller that shows other events too.
    pub secrets: Secrets,
}

/// Runs the rules on events. Use one per thread; it costs nothing until a detector is wanted.
pub struct Judge {
    rules: Arc<Rules>,
    runner: Runner,
}

impl Judge {
    /// A judge that runs detectors on this engine.
    pub fn new(rules: Arc<Rules>, engine: Engine) -> Self {
        Self { runner: Runner::new(Arc::clone(&rules.board), engine), rules }
    }

    /// Its rules.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// One verdict per job.
    pub fn run(&mut self, jobs: &[Job]) -> Vec<Verdict> {
        let outcomes = self.runner.run(jobs);
        jobs.iter().zip(outcomes).map(|(job, outcomes)| self.weigh(job, outcomes)).collect()
    }

    /// One verdict per job, from the principles at level `deny` alone.
    pub(crate) fn run_denying(&mut self, jobs: &[Job]) -> Vec<Verdict> {
        let outcomes = self.runner.run_only(jobs, |principle| self.rules.level(&principle.id) == Level::Deny);
        jobs.iter().zip(outcomes).map(|(job, outcomes)| self.weigh(job, outcomes)).collect()
    }

    fn weigh(&mut self, job: &Job, outcomes: Vec<Outcome>) -> Verdict {
        let mut verdict = Verdict::default();
        if outcomes.is_empty() {
            return verdict;
        }
        let view = View::new(&job.event);
        let mut spots = Vec::new();
        for Outcome { principle, result, .. } in &outcomes {
            let (level, findings) = (self.rules.level(&principle.id), result.as_deref().unwrap_or_default());
            for finding in findings {
                let spot = view.locate(finding);
                if !is_grounded(&job.event, &view, finding, spot) {
                    continue;
                }
                if principle.secret {
                    verdict.secrets.add(&view, finding);
                }
                if level < Level::Deny && ignore::is_ignored(&view, spot, &principle.id) {
                    verdict.ignored.push(Arc::clone(principle));
                    continue;
                }
                let (principle, finding) = (Arc::clone(principle), finding.clone());
                let anchor = spot.and_then(|spot| view.anchor(spot));
                verdict.flags.push(Flag {
                    principle,
                    level,
                    finding,
                    text: None,
                    excerpt: None,
                    anchor,
                    fingerprint: 0,
                });
                spots.push(spot.or_else(|| view.whole_text()));
            }
        }
        verdict.secrets.probe(&mut self.runner, job, &view, spots.iter().flatten().copied());
        for (flag, spot) in verdict.flags.iter_mut().zip(spots) {
            quote::quote(flag, &view, spot, &verdict.secrets);
        }
        fingerprint(&mut verdict.flags);
        for outcome in outcomes {
            verdict.keep_remarks(outcome);
        }
        verdict
    }
}

impl Verdict {
    /// Keeps all that a run said besides its findings. A detector may have put any part of its event there.
    fn keep_remarks(&mut self, Outcome { principle, result, notes, console, cpu }: Outcome) {
        let screen = |text: &str| {
            if principle.secret && !text.is_empty() {
                "(withheld, because the principle is secret; `backseat test` shows it)".to_owned()
            } else {
                self.secrets.screen(text)
            }
        };
        for line in console {
            tracing::debug!(name = principle.id, "{}", screen(&line));
        }
        self.notes.extend(notes.iter().map(|note| (Arc::clone(&principle), screen(note))));
        if let Err(mut failure) = result {
            failure.detail = screen(&failure.detail);
            self.failures.push((Arc::clone(&principle), failure));
        }
        self.cpu.push((principle, cpu));
    }
}

/// Whether a finding rests on something that is known, rather than on the blanks of a partly known file.
fn is_grounded(event: &Event, view: &View<'_>, finding: &Finding, spot: Option<Spot>) -> bool {
    match spot {
        _ if !event.is_partial() || event.file().is_none() => true,
        Some(spot) => view.is_known(spot.side, spot.first) && view.is_known(spot.side, spot.last),
        None => finding.matched.is_some() || event.kind() == EventKind::Delete,
    }
}

/// Gives each flag a fingerprint of what it shows.
///
/// Line numbers stay out of it, because two records of one edit may know different parts of the file. So do secrets,
/// since a short one could be guessed from its hash.
fn fingerprint(flags: &mut [Flag]) {
    let mut twins = HashMap::new();
    for Flag { principle, finding, text, fingerprint, .. } in flags {
        let identity = serde_json::json!([principle.id, finding.removed, finding.matched, finding.file, text]);
        let identity = identity.to_string();
        let ordinal = *twins.entry(identity.clone()).and_modify(|earlier| *earlier += 1).or_insert(0);
        *fingerprint = xxh3_64_with_seed(identity.as_bytes(), ordinal);
    }
}

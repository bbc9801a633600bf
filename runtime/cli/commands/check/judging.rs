//! Reads and judges the changes on every core.

use std::collections::HashSet;
use std::sync::Arc;

use backseat_detect::{Engine, Job};
use backseat_model::{Detail, Event, Files, Place};
use backseat_session::history::DiffHistory;
use backseat_session::judge::{Flag, Judge, Rulebook, Verdict};
use backseat_session::live::git_facts;
use rayon::prelude::*;

use super::Listing;
use super::baseline::Baseline;
use super::change::{Change, Loaded};
use crate::dirs;
use crate::report::Report;

/// How many files a thread holds in memory at once.
const BATCH: usize = 64;
/// A detector's findings on one event end at this many.
const MAX_FINDINGS: usize = 20;
/// How often a detector is asked for more of them.
const MAX_ROUNDS: u64 = 500;

/// What all the changes are judged with.
struct Surroundings<'a> {
    files: &'a Arc<dyn Files>,
    history: DiffHistory,
    /// Whether a file's findings are wanted past a detector's limit, since the first may all be known ones.
    wants_all: bool,
}

/// Adds to the report what the rules find in a listing, apart from what the baseline knows.
pub fn run(
    listing: &Listing,
    cwd: &str,
    rulebook: &Arc<dyn Rulebook>,
    engine: Engine,
    mut baseline: Option<&mut Baseline>,
    report: &mut Report,
) -> std::io::Result<()> {
    let cores = rayon::current_num_threads();
    let mut judges: Vec<_> =
        (0..cores).map(|_| Judge::new(rulebook.rules(cwd), engine).following(Arc::clone(rulebook))).collect();
    let projects = dirs::projects();
    let changes: Vec<_> =
        listing.changes.iter().map(|each| (each, projects.place(cwd, Some(&each.path.to_string_lossy())))).collect();

    let mut history = DiffHistory::new(git_facts(None, projects.root(cwd).unwrap_or_else(|| cwd.to_owned())));
    let reads_history = |each: &Change| judges[0].rules_at(Some(&each.path.to_string_lossy())).want_history();
    if listing.is_diff && listing.changes.iter().any(reads_history) {
        for (change, place) in &changes {
            if let Ok(Loaded::Event(event)) = change.load(place.clone()) {
                history.add(&event, &listing.files, &mut judges[0]);
            }
        }
    }

    let around = Surroundings { files: &listing.files, history, wants_all: baseline.is_some() };
    for round in changes.chunks(BATCH * cores) {
        let shares = judges.par_iter_mut().zip(round.par_chunks(round.len().div_ceil(cores)));
        let batches: Vec<_> = shares.map(|(judge, share)| Batch::judge(judge, share, &around)).collect();
        for batch in batches {
            batch.report(baseline.as_deref_mut(), report)?;
        }
    }
    Ok(())
}

/// What came of one thread's share of the files.
#[derive(Default)]
struct Batch<'a> {
    judged: Vec<(&'a Change, Arc<Event>, Verdict)>,
    skipped: Vec<&'a Change>,
    errors: Vec<String>,
}

impl<'a> Batch<'a> {
    fn judge(judge: &mut Judge, changes: &[(&'a Change, Place)], around: &Surroundings<'_>) -> Self {
        let (mut batch, mut loaded, mut jobs) = (Self::default(), Vec::new(), Vec::new());
        for (change, place) in changes {
            match change.load(place.clone()) {
                Ok(Loaded::Event(event)) => {
                    loaded.push(*change);
                    jobs.push(around.job(event));
                }
                Ok(Loaded::Unchanged) => {}
                Ok(Loaded::Skipped) => batch.skipped.push(change),
                Err(error) => batch.errors.push(format!("cannot read {}: {error:#}", change.path.display())),
            }
        }
        for (mut verdict, (change, job)) in judge.run(&jobs).into_iter().zip(loaded.into_iter().zip(jobs)) {
            if around.wants_all {
                for id in at_limit(&verdict) {
                    around.find_more(judge, &job.event, &id, &mut verdict);
                }
            }
            batch.judged.push((change, job.event, verdict));
        }
        batch
    }

    fn report(self, mut baseline: Option<&mut Baseline>, report: &mut Report) -> std::io::Result<()> {
        report.survey.events.whole += self.judged.len() as u64;
        report.survey.events.skipped += self.skipped.len() as u64;
        for change in self.skipped {
            tracing::debug!("skipped {}: too large, or not text", change.path.display());
        }
        self.errors.into_iter().for_each(|error| report.error(error));
        for (change, event, mut verdict) in self.judged {
            if let Some(baseline) = &mut baseline {
                report.survey.known += baseline.sift(change, &event, &mut verdict.flags);
            }
            report.add(&event, &verdict)?;
        }
        Ok(())
    }
}

impl Surroundings<'_> {
    fn job(&self, event: Arc<Event>) -> Job {
        Job { history: Arc::new(self.history.view(&event)), ..Job::alone(event, Arc::clone(self.files)) }
    }

    /// Asks a detector that reached its limit about the written lines that it has not flagged yet, until it is done.
    fn find_more(&self, judge: &mut Judge, event: &Event, id: &str, verdict: &mut Verdict) {
        let is_its = |flag: &Flag| flag.principle.id == id;
        let mut rest = event.clone();
        for round in 1..=MAX_ROUNDS {
            let flagged: HashSet<_> =
                verdict.flags.iter().filter(|flag| is_its(flag)).map(|flag| flag.anchor).collect();
            let Detail::Write { written, .. } = &mut rest.detail else { return };
            written.retain(|line| !flagged.contains(&Some(*line)));
            let Some(mut next) = judge.run(&[self.job(Arc::new(rest.clone()))]).pop() else { return };
            let has_more = at_limit(&next).iter().any(|each| each == id);
            next.flags.retain(|flag| is_its(flag) && !flagged.contains(&flag.anchor));
            let is_done = !has_more || next.flags.is_empty();
            // Equal lines are numbered afresh in each round.
            verdict
                .flags
                .extend(next.flags.into_iter().map(|flag| Flag { fingerprint: flag.fingerprint ^ round, ..flag }));
            if is_done {
                return;
            }
        }
    }
}

/// The principles whose detectors may have had more to say.
fn at_limit(verdict: &Verdict) -> Vec<String> {
    let all = verdict.flags.iter().map(|flag| &flag.principle).chain(&verdict.ignored);
    let mut ids: Vec<_> = all.map(|principle| &principle.id).collect();
    ids.sort();
    ids.chunk_by(|one, next| one == next)
        .filter(|same| same.len() >= MAX_FINDINGS)
        .map(|same| same[0].clone())
        .collect()
}

//! From events to the findings that count.
//!
//! A [`Judge`] runs the board and applies what holds wherever findings are shown: levels, `backseat-ignore` comments,
//! the rules for partly known files, and the masking of secrets. So a hook, our agent, `check` and `lint` agree.

mod cause;
mod ignore;
mod notebook;
mod quote;
mod rules;
mod secret;
mod view;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use backseat_detect::{Engine, Failure, Job, Principle, RunOutcome, Runner};
use backseat_model::{Event, EventKind, Files, Finding, Level, path};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::cause::Cause;
pub use self::ignore::ignored_ids;
pub use self::notebook::is_notebook;
pub use self::quote::Excerpt;
pub use self::rules::{Rule, Rulebook, Rules, Scope};
pub use self::secret::Secrets;
use self::view::{Spot, View};
pub use crate::secret::MASK;
use crate::secret::Masker;

/// The most sets of rules that one judge keeps an engine for.
const MOST_RUNNERS: usize = 8;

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
    /// The earlier steps that led to it, oldest first.
    pub causes: Vec<Cause>,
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
    rulebook: Option<Arc<dyn Rulebook>>,
    engine: Engine,
    /// The one that was used last comes first.
    runners: Vec<(Arc<Rules>, Runner)>,
    /// Secrets of earlier events, which are masked too.
    pub(crate) masker: Arc<Masker>,
}

impl Judge {
    /// A judge that runs detectors on this engine.
    pub fn new(rules: Arc<Rules>, engine: Engine) -> Self {
        Self { rules, rulebook: None, engine, runners: Vec::new(), masker: Arc::default() }
    }

    /// The same judge, but an event on a file goes by the rules of that file's folder.
    #[must_use]
    pub fn following(self, rulebook: Arc<dyn Rulebook>) -> Self {
        Self { rulebook: Some(rulebook), ..self }
    }

    /// Its rules for events that are about no file.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// Its rules for an event about this absolute file, or about none.
    pub fn rules_at(&self, file: Option<&str>) -> Arc<Rules> {
        match (&self.rulebook, file.and_then(path::parent)) {
            (Some(rulebook), Some(folder)) => rulebook.rules(folder),
            _ => Arc::clone(&self.rules),
        }
    }

    /// Its rules for an event.
    pub fn rules_for(&self, event: &Event) -> Arc<Rules> {
        self.rules_at(event.file().map(|file| &*file.path))
    }

    pub(crate) fn rulebook(&self) -> Option<&Arc<dyn Rulebook>> {
        self.rulebook.as_ref()
    }

    /// A principle's rule, from the rules that were used most lately among those that have it.
    pub(crate) fn rule(&self, id: &str) -> Option<&Rule> {
        self.runners.iter().map(|(rules, _)| rules).chain([&self.rules]).find_map(|rules| rules.rule(id))
    }

    /// Starts the engine if a detector wants this event, so that the caller can do other work meanwhile.
    pub(crate) fn warm_up(&mut self, event: &Event) {
        self.runner(&self.rules_for(event)).warm_up(event);
    }

    /// One verdict per job.
    pub fn run(&mut self, jobs: &[Job]) -> Vec<Verdict> {
        self.run_only(jobs, |_| true)
    }

    /// One verdict per job, from some of the rules.
    pub(crate) fn run_only(&mut self, jobs: &[Job], include: impl Fn(&Rule) -> bool) -> Vec<Verdict> {
        let rules: Vec<_> = jobs.iter().map(|job| self.rules_for(&job.event)).collect();
        let (mut verdicts, known) = (Vec::new(), Arc::clone(&self.masker));
        for alike in rules.chunk_by(Arc::ptr_eq) {
            let (rules, jobs) = (&alike[0], &jobs[verdicts.len()..][..alike.len()]);
            let runner = self.runner(rules);
            let outcomes = run_board(runner, jobs, &|principle| rules.rule(&principle.id).is_some_and(&include));
            verdicts.extend(jobs.iter().zip(outcomes).map(|(job, each)| weigh(rules, runner, &known, job, each)));
        }
        verdicts
    }

    /// The values that the secret principles flag in an event, so that they can be masked before it is kept.
    pub fn secret_values(&mut self, event: &Arc<Event>, files: &Arc<dyn Files>) -> Vec<String> {
        let rules = self.rules_for(event);
        if !rules.secret.wakes(event) && !is_notebook(event) {
            return Vec::new();
        }
        let job = Job::alone(Arc::clone(event), Arc::clone(files));
        let outcomes = run_board(self.runner(&rules), &[job], &|principle| principle.secret);
        let (view, mut secrets) = (View::new(event), Secrets::default());
        for finding in outcomes.iter().flatten().flat_map(|outcome| outcome.result.as_deref().unwrap_or_default()) {
            secrets.add(&view, finding);
        }
        secrets.values().cloned().collect()
    }

    /// Makes these the rules that were used last, and gives their runner.
    pub(crate) fn runner(&mut self, rules: &Arc<Rules>) -> &mut Runner {
        let known = self.runners.iter().position(|(each, _)| Arc::ptr_eq(each, rules));
        let runner = match known {
            Some(at) => self.runners.remove(at),
            None => (Arc::clone(rules), Runner::new(Arc::clone(&rules.board), self.engine)),
        };
        self.runners.truncate(MOST_RUNNERS - 1);
        self.runners.insert(0, runner);
        &mut self.runners[0].1
    }
}

/// For each job, what some of the board's principles answer, to the cells of a notebook too.
fn run_board(runner: &mut Runner, jobs: &[Job], include: &dyn Fn(&Principle) -> bool) -> Vec<Vec<RunOutcome>> {
    let mut outcomes = runner.run_only(jobs, include);
    for (job, outcomes) in jobs.iter().zip(&mut outcomes) {
        notebook::judge_cells(runner, job, include, outcomes);
    }
    outcomes
}

/// Makes a verdict of the detectors' answers to one job.
fn weigh(rules: &Rules, runner: &mut Runner, known: &Arc<Masker>, job: &Job, outcomes: Vec<RunOutcome>) -> Verdict {
    let mut verdict = Verdict { secrets: Secrets::new(Arc::clone(known)), ..Verdict::default() };
    if outcomes.is_empty() {
        return verdict;
    }
    let view = View::new(&job.event);
    let covering = |principle: &Principle| rules.rule(&principle.id).filter(|rule| rule.covers(&job.event));
    let mut spots = Vec::new();
    for RunOutcome { principle, result, .. } in &outcomes {
        let rule = covering(principle);
        let findings = result.as_deref().unwrap_or_default();
        for finding in findings {
            let spot = view.locate(finding);
            // The empty entry after a file's last line adds nothing to findings on real lines.
            let is_past_end = |spot: Spot| finding.file.is_none() && view.line(spot.side, spot.first).is_none();
            if !is_grounded(&job.event, &view, finding, spot) || (findings.len() > 1 && spot.is_some_and(is_past_end)) {
                continue;
            }
            // A secret is masked even in a file that its rule leaves out.
            if principle.secret {
                verdict.secrets.add(&view, finding);
            }
            let Some(rule) = rule else { continue };
            if rule.level < Level::Ask && ignore::is_ignored(&view, spot, rule) {
                verdict.ignored.push(Arc::clone(principle));
                continue;
            }
            verdict.flags.push(Flag {
                principle: Arc::clone(principle),
                level: rule.level,
                finding: finding.clone(),
                text: None,
                excerpt: None,
                anchor: spot.and_then(|spot| view.anchor(spot)),
                fingerprint: 0,
                causes: Vec::new(),
            });
            spots.push(spot.or_else(|| view.whole_text()));
        }
    }
    verdict.secrets.add_private_keys(&view);
    verdict.secrets.probe(runner, job, &view, spots.iter().flatten().copied());
    for (flag, spot) in verdict.flags.iter_mut().zip(spots) {
        quote::quote(flag, &view, spot, &verdict.secrets);
        flag.causes = cause::causes(&flag.finding.because, &*job.history, &verdict.secrets);
    }
    fingerprint(&mut verdict.flags);
    for outcome in outcomes.into_iter().filter(|outcome| covering(&outcome.principle).is_some()) {
        verdict.keep_remarks(outcome);
    }
    verdict
}

impl Verdict {
    /// Keeps all that a run said besides its findings. A detector may have put any part of its event there.
    fn keep_remarks(&mut self, RunOutcome { principle, result, notes, console, cpu }: RunOutcome) {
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

//! `backseat check`: the board over files, or over what changed in git.
//!
//! `files` and `diff` list what to check as [`Change`]s, which are read and judged on every core.

mod change;
mod diff;
mod files;
mod git;
mod stored;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use backseat_detect::{Job, Workload};
use backseat_model::{Event, Files, Level, Place};
use backseat_session::judge::{Judge, Verdict};
use clap::ValueEnum;
use rayon::prelude::*;

use self::change::{Change, Loaded};
use super::selection::Selection;
use crate::context::Context;
use crate::dirs;
use crate::report::{self, Report, Survey};

/// How many files a thread holds in memory at once.
const BATCH: usize = 64;
/// From this many files on, a faster engine makes up for its slower start.
const MANY_FILES: usize = 200;

/// Run the board over files, or over what changed in git
///
/// Exits 0 when clean, 1 for findings, and 2 when the run cannot be trusted.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files and folders, checked as if written whole [default: the current folder]. With --diff or --staged, only
    /// the changes in them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check what changed since a revision, untracked files included. `main...` is where HEAD left main
    #[arg(long, value_name = "REV", num_args = 0..=1, require_equals = true, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// Check the changes in git's index, as they would be committed
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    selection: Selection,
    /// Exit 1 only for findings at or above this level
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t)]
    fail_on: Threshold,
    #[command(flatten)]
    report: report::Args,
}

/// The value of `--fail-on`.
#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Threshold {
    #[default]
    Advise,
    Insist,
    Deny,
}

impl From<Threshold> for Level {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Advise => Self::Advise,
            Threshold::Insist => Self::Insist,
            Threshold::Deny => Self::Deny,
        }
    }
}

/// What there is to check.
struct Listing {
    changes: Vec<Change>,
    /// What a detector's `fs` sees.
    files: Arc<dyn Files>,
    /// Why something that was asked for is not among the changes.
    errors: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = dirs::current()?;
    let Listing { changes, files, errors } = if args.staged || args.diff.is_some() {
        diff::list(&folder, args.diff.as_deref().unwrap_or("HEAD"), args.staged, &args.paths)?
    } else {
        files::list(&folder, &args.paths)
    };
    let engine = context.engine(if changes.len() < MANY_FILES { Workload::Brief } else { Workload::Lasting })?;

    let (rules, mut report) = args.selection.open(context, &folder, Survey::default())?;
    for error in errors {
        report.error(error);
    }

    let cores = rayon::current_num_threads();
    let mut judges: Vec<_> = (0..cores).map(|_| Judge::new(Arc::clone(&rules), engine)).collect();
    let mut projects = dirs::projects();
    let cwd = folder.to_string_lossy();
    for round in changes.chunks(BATCH * cores) {
        let round: Vec<_> =
            round.iter().map(|each| (each, projects.place(&cwd, Some(&each.path.to_string_lossy())))).collect();
        let shares = judges.par_iter_mut().zip(round.par_chunks(round.len().div_ceil(cores)));
        let batches: Vec<_> = shares.map(|(judge, share)| Batch::judge(judge, share, &files)).collect();
        for batch in batches {
            batch.report(&mut report)?;
        }
    }
    let outcome = report.print(args.report.format(context.output))?;
    Ok(outcome.exit_code(outcome.highest >= Some(args.fail_on.into())))
}

/// What came of one thread's share of the files.
#[derive(Default)]
struct Batch {
    judged: Vec<(Arc<Event>, Verdict)>,
    skipped: Vec<PathBuf>,
    errors: Vec<String>,
}

impl Batch {
    fn judge(judge: &mut Judge, changes: &[(&Change, Place)], files: &Arc<dyn Files>) -> Self {
        let (mut batch, mut jobs) = (Self::default(), Vec::new());
        for (change, place) in changes {
            match change.load(place.clone()) {
                Ok(Loaded::Event(event)) => jobs.push(Job::alone(event, Arc::clone(files))),
                Ok(Loaded::Unchanged) => {}
                Ok(Loaded::Skipped) => batch.skipped.push(change.path.clone()),
                Err(error) => batch.errors.push(format!("cannot read {}: {error:#}", change.path.display())),
            }
        }
        let verdicts = judge.run(&jobs);
        batch.judged = jobs.into_iter().map(|job| job.event).zip(verdicts).collect();
        batch
    }

    fn report(self, report: &mut Report) -> std::io::Result<()> {
        report.survey.events.whole += self.judged.len() as u64;
        report.survey.events.skipped += self.skipped.len() as u64;
        self.skipped.iter().for_each(|path| tracing::debug!("skipped {}: too large, or not text", path.display()));
        self.errors.into_iter().for_each(|error| report.error(error));
        self.judged.iter().try_for_each(|(event, verdict)| report.add(event, verdict))
    }
}

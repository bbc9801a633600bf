//! `backseat check`: the board over files, or over what changed in git.
//!
//! `files`, `diff` and `pre_commit` list what to check as [`Change`]s, which `judging` reads and judges.

mod baseline;
mod change;
mod diff;
mod files;
mod judging;
mod pre_commit;
mod range;
mod stored;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use backseat_git::Repo;
use backseat_model::{Files, Level, path};
use backseat_session::judge::Rulebook;
use clap::ValueEnum;

use self::baseline::Baseline;
use self::change::Change;
use super::selection::Selection;
use crate::context::Context;
use crate::report::{self, Survey};
use crate::{confinement, dirs};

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
    /// Check what the pre-commit framework means by these paths: a commit, a range or whole files
    #[arg(long, conflicts_with_all = ["diff", "staged"])]
    pre_commit: bool,
    /// Leave out the findings that this file knows
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make all findings known, in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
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
    Ask,
    Deny,
}

impl From<Threshold> for Level {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Advise => Self::Advise,
            Threshold::Insist => Self::Insist,
            Threshold::Ask => Self::Ask,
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
    /// Whether the changes were made together, rather than being files taken whole.
    is_diff: bool,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = dirs::current()?;
    let cwd = path::absolute("/", &folder.to_string_lossy());
    let mut baseline = args.open_baseline(&folder, &cwd)?;
    let mut listing = args.list(&folder)?;
    if let Some(baseline) = &baseline {
        let file = files::locate(&folder, &baseline.file);
        listing.changes.retain(|change| change.path != file);
    }
    let engine = context.engine()?;

    let folders = listing.changes.iter().filter_map(|change| change.path.parent());
    let mut folders: Vec<_> = folders.map(|folder| path::absolute("/", &folder.to_string_lossy())).collect();
    folders.dedup();
    let (rulebook, mut report) =
        args.selection.follow(context, &folder, folders.iter().map(String::as_str), Survey::default())?;
    for error in listing.errors.drain(..) {
        report.error(error);
    }
    // The user's git may fetch objects and run filters for a diff, and a baseline is written beside the user's files.
    if !listing.is_diff && args.write_baseline.is_none() {
        confinement::confine();
    }
    judging::run(&listing, &cwd, &(rulebook as Arc<dyn Rulebook>), engine, baseline.as_mut(), &mut report)?;

    if let Some((baseline, file)) = baseline.zip(args.write_baseline.as_ref()) {
        let saved =
            if report.is_trusted() { baseline.save() } else { Err(std::io::Error::other("the run is incomplete")) };
        if let Err(error) = saved {
            report.error(format!("the baseline {} was not written: {error}", file.display()));
        }
    }
    let conclusion = report.print(args.report.format(context.output))?;
    Ok(conclusion.exit_code(conclusion.highest >= Some(args.fail_on.into())))
}

impl Args {
    fn list(&self, folder: &Path) -> anyhow::Result<Listing> {
        if self.pre_commit {
            return pre_commit::list(folder, &self.paths);
        }
        if !self.staged && self.diff.is_none() {
            return Ok(files::list(folder, &self.paths));
        }
        let repo = diff::repository(folder)?;
        let mut listing = diff::list(&repo, self.diff.as_deref().unwrap_or("HEAD"), self.staged)?;
        if !self.paths.is_empty() {
            diff::narrow(&mut listing, &repo, folder, &self.paths);
        }
        Ok(listing)
    }

    /// Its paths start at the top of the repository, or else of the project, so that it serves from any folder.
    fn open_baseline(&self, folder: &Path, cwd: &str) -> anyhow::Result<Option<Baseline>> {
        let root = || {
            let project = || dirs::projects().root(cwd).map_or_else(|| folder.to_owned(), PathBuf::from);
            Repo::holding(folder).map_or_else(project, |repo| repo.top().to_owned())
        };
        match (&self.baseline, &self.write_baseline) {
            (Some(file), _) => Baseline::read(file.clone(), &root()).map(Some),
            (_, Some(file)) => Baseline::new(file.clone(), &root()).map(Some),
            _ => Ok(None),
        }
    }
}

//! `backseat test`: runs the tests of principles.

mod results;
mod targets;
mod text;
mod watch;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use backseat_detect::{Engine, Entry, Source};
use rayon::prelude::*;

use self::results::{Results, Tested};
use self::targets::Targets;
use super::new::editor_types;
use crate::context::Context;
use crate::output::Output;
use crate::{confinement, dirs};

/// Run the tests of principles
///
/// A principle passes when all its tests pass, one of them gets a finding from the detector, and one runs the detector
/// and gets none. Exits 1 if a principle fails, and 2 if one cannot be tested.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Ids of principles on the board, or folders that hold principles at any depth [default: the project's
    /// .backseat/detectors]
    #[arg(value_name = "ID|DIR")]
    names: Vec<PathBuf>,
    /// Run only the tests whose name contains this text
    #[arg(long, short = 't', value_name = "TEXT")]
    filter: Option<String>,
    /// Run again whenever a principle, its tests or its imports change
    #[arg(long, short)]
    watch: bool,
    /// How to print the results [default: text, or json for an agent]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let engine = context.engine()?;
    let cwd = dirs::current()?;
    let targets = Targets::of(&args.names, context, &cwd)?;
    targets.folders.iter().for_each(|folder| editor_types::refresh(folder));
    let output = match args.format {
        Some(Format::Text) => Output::Human,
        Some(Format::Json) => Output::Agent,
        None => context.output,
    };
    let once = || {
        let entries = load(&targets.folders, context.global.no_shortcuts);
        // A watch goes on building, and needs the cache for that.
        if !args.watch {
            confinement::confine();
        }
        let results = test(&targets, entries, engine, args.filter.as_deref());
        results.errors.iter().for_each(|error| tracing::error!("{}", error.message));
        output.result(|| &results, |out| text::write(out, &results, &cwd, context.global.verbose))?;
        anyhow::Ok(results.exit_code())
    };
    if args.watch { watch::repeat(&targets.folders, output, once) } else { once() }
}

fn load(folders: &[PathBuf], no_shortcuts: bool) -> Vec<Entry> {
    let sources: Vec<_> = folders.iter().cloned().map(Source::Folder).collect();
    if no_shortcuts {
        backseat_detect::load_without_shortcuts(&sources)
    } else {
        backseat_detect::load(&sources, dirs::cache().as_deref())
    }
}

fn test(
    Targets { folders, errors }: &Targets,
    mut entries: Vec<Entry>,
    engine: Engine,
    filter: Option<&str>,
) -> Results {
    let barren = folders.iter().enumerate().filter(|(at, _)| !entries.iter().any(|entry| entry.source == *at));
    let barren = barren.map(|(_, folder)| match folder.read_dir() {
        Ok(_) => backseat_config::holds_none(folder),
        Err(error) => format!("{}: {error}", folder.display()),
    });
    let errors = errors.iter().cloned().chain(barren).collect();
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.folder.clone()));
    Results::new(entries.into_par_iter().map(|entry| Tested::run(entry, engine, filter)).collect(), errors, filter)
}

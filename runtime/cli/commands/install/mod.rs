//! `backseat install`.

pub mod outcome;
pub mod target;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_hosts::install::{PROGRAM, Scope};

use self::outcome::{Outcome, Verb};
use self::target::Target;
use crate::context::Context;

/// Connect a coding agent to Backseat, in this project or for all of yours
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: target::Args,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let Target { site, root, env } = args.target.resolve()?;
    let program = if on_path().is_some() { PROGRAM.to_owned() } else { own_path()? };
    let change = site.install(&program).map_err(outcome::left_alone)?;
    let mut outcome = Outcome::of(Verb::Install, &site, &change, args.target.dry_run)?;
    if program != PROGRAM {
        let reach = if site.scope == Scope::Project { ", which a colleague will not have" } else { "" };
        outcome.notes.push(format!(
            "`{PROGRAM}` is not on PATH, so the hook names {program}{reach}. Put it on PATH and install again."
        ));
    }
    let trust = site.trust(change.new.as_deref().unwrap_or_default(), &root, &env);
    outcome.steps = trust.obstacles.into_iter().map(|obstacle| obstacle.step).collect();
    outcome.print(context.output)?;
    Ok(ExitCode::SUCCESS)
}

/// The program that our bare name starts, in whichever folder a host runs.
pub fn on_path() -> Option<PathBuf> {
    which::which_global(PROGRAM).ok().filter(|path| path.is_absolute())
}

fn own_path() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own path")?;
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8, as settings must be", path.display()))
}

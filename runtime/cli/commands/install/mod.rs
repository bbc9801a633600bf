//! `backseat install`.

pub mod installation;
pub mod target;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_hosts::install::{PROGRAM, Program, Scope, Site};

use self::installation::{Installation, Verb};
use self::target::Target;
use crate::context::Context;

const SKILL: &str = include_str!("../../skill/SKILL.md");

/// Connect a coding agent to Backseat, in this project or for all of yours
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: target::Args,
    /// Leave out the skill that teaches the agent to write principles
    #[arg(long)]
    no_skill: bool,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let Target { site, root, env } = args.target.resolve()?;
    let found = on_path();
    let program = match &found {
        // These hooks run in every project, where a stranger's file could pose as our program.
        Some(path) if site.scope == Scope::User && site.searches_current_folder() => {
            path.to_string_lossy().as_ref().into()
        }
        // A project's file is committed, so it names no path of this machine.
        Some(path) if site.scope == Scope::User => {
            Program { fallback: path.to_str().map(str::to_owned), ..PROGRAM.into() }
        }
        Some(_) => PROGRAM.into(),
        None => own_path()?.as_str().into(),
    };
    let change = site.install(&program).map_err(installation::left_alone)?;
    let mut installation = Installation::of(Verb::Install, &site, &change, args.target.dry_run)?;
    if !args.no_skill {
        installation.add_skill(&site, Some(SKILL));
    }
    if found.is_none() {
        let reach = if site.scope == Scope::Project { ", which a colleague will not have" } else { "" };
        installation.notes.push(format!(
            "`{PROGRAM}` is not on PATH, so the hook names {}{reach}. Put it on PATH and install again.",
            program.name
        ));
    }
    if site.needs_start_at_root() {
        installation.notes.push(only_from_root(&site));
    }
    let trust = site.trust(change.new.as_deref().unwrap_or_default(), &root, &env);
    installation.steps = trust.obstacles.into_iter().map(|obstacle| obstacle.step).collect();
    installation.print(context.output)?;
    Ok(ExitCode::SUCCESS)
}

/// Says that a project's install is not read when the host is started below the root.
pub fn only_from_root(site: &Site) -> String {
    let (title, host) = (site.host.title(), site.host);
    format!(
        "{title} reads this only when it is started at the project's root. `backseat install {host} --user` covers every folder."
    )
}

/// The program that our bare name starts, in whichever folder a host runs.
pub fn on_path() -> Option<PathBuf> {
    which::which_global(PROGRAM).ok().filter(|path| path.is_absolute())
}

fn own_path() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own path")?;
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8, as settings must be", path.display()))
}

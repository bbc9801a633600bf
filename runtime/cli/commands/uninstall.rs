//! `backseat uninstall`.

use std::process::ExitCode;

use backseat_hosts::install::{Scope, Site};

use super::install::installation::{self, Installation, Verb};
use super::install::target::{self, Target};
use crate::context::Context;

/// Disconnect a coding agent from Backseat, and leave its other settings as they are
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: target::Args,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let Target { site, root, env } = args.target.resolve()?;
    let change = site.uninstall().map_err(installation::left_alone)?;
    let mut installation = Installation::of(Verb::Uninstall, &site, &change, args.target.dry_run)?;
    let (other, flag) = match site.scope {
        Scope::Project => (Site::user(site.host, &env), " --user"),
        Scope::User => ((!target::is_home(&root)).then(|| Site::project(site.host, &root)), ""),
    };
    if let Some(other) = other.filter(|other| other.inspect().is_ok_and(|installed| installed.is_some())) {
        let (path, host) = (other.path.display(), other.host);
        installation
            .notes
            .push(format!("It is still installed in {path}; `backseat uninstall {host}{flag}` removes that."));
    }
    if site.needs_approval() && !change.is_empty() && change.new.is_some() {
        let title = site.host.title();
        installation
            .notes
            .push(format!("{title} knows a hook by its place, so any that came after ours needs approval again."));
    }
    if site.scope == Scope::Project && !change.is_empty() && !args.target.dry_run {
        change.prune(site.base());
    }
    installation.add_skill(&site, None);
    installation.print(context.output)?;
    Ok(ExitCode::SUCCESS)
}

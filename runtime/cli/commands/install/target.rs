//! Which file `install` and `uninstall` work on.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use backseat_hosts::install::Site;
use backseat_hosts::{Env, Host};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::dirs;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The coding agent
    #[arg(value_parser = PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>()))]
    host: Host,
    /// Change your own settings, which apply to every project
    #[arg(long)]
    user: bool,
    /// Show the diff and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// A host's file, and what it was found from.
pub struct Target {
    pub site: Site,
    /// The project that we are in.
    pub root: PathBuf,
    pub env: Env,
}

impl Args {
    pub fn resolve(&self) -> anyhow::Result<Target> {
        let (root, env) = (dirs::project_root(&dirs::current()?), Env::of_process());
        let site = if self.user {
            Site::user(self.host, &env).context("cannot find your home folder; set HOME")?
        } else {
            anyhow::ensure!(
                !is_home(&root),
                "this is your home folder: go to a project, or pass --user for all of them"
            );
            Site::project(self.host, &root)
        };
        Ok(Target { site, root, env })
    }
}

/// Whether a project's settings in this folder would be the user's own.
pub fn is_home(folder: &Path) -> bool {
    dirs::home().and_then(|home| backseat_platform::real_path(home).ok()).is_some_and(|home| home == folder)
}

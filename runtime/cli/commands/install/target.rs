//! Which file `install` and `uninstall` work on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use backseat_detect::Disk;
use backseat_hosts::install::Site;
use backseat_hosts::{Env, Host};
use backseat_session::project::Projects;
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
        let (root, env) = (project_root()?, Env::of_process());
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

/// The root of the project that holds the current folder, or else that folder.
pub fn project_root() -> anyhow::Result<PathBuf> {
    let folder = std::env::current_dir().context("cannot find the current folder")?;
    let mut projects = Projects::new(Arc::new(Disk), dirs::home().as_deref().and_then(Path::to_str));
    Ok(folder.to_str().and_then(|folder| projects.root(folder)).map_or(folder, PathBuf::from))
}

/// Whether a project's settings in this folder would be the user's own.
pub fn is_home(folder: &Path) -> bool {
    dirs::home().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == folder)
}

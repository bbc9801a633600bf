//! Putting the hook into each host's settings, taking it out, and telling whether the host will run it.
//!
//! A [`Site`] is one file that a host reads: JSON settings that it shares with others, or a plugin of our own. Asking
//! it to install or uninstall gives a [`Change`], and nothing is written until that is applied.

mod change;
mod command;
mod events;
mod plugin;
mod settings;
mod trust;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::change::Change;
pub use self::command::{PROGRAM, shell_command};
use self::settings::Settings;
pub use self::trust::{Approval, Obstacle, Status, Trust};
use crate::{Env, Host};

/// Why a host's file could not be read or changed. It is as it was.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What can be wrong with a host's file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The host could not parse it either.
    #[error("not valid JSON: {0}")]
    Syntax(String),
    /// It parses, but has no place for a hook.
    #[error("{0}")]
    Shape(String),
    /// It stands where our plugin would.
    #[error("this file was not written by Backseat")]
    Foreign,
    /// It is a device or a folder, is too large, or is a link that leads nowhere.
    #[error("not a file of at most {} MiB, or a link to one", change::MAX_BYTES >> 20)]
    Unfit,
    /// Another program wrote it between our reading and our writing.
    #[error("it changed in the meantime; try again")]
    Raced,
}

impl Problem {
    fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}

/// Whom an install is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Everyone who works on one project.
    Project,
    /// One user, in every project.
    User,
}

/// The file that connects one host to the hook.
#[derive(Clone, Debug)]
pub struct Site {
    /// The host that reads it.
    pub host: Host,
    /// Whom it is for.
    pub scope: Scope,
    /// Where it is, or would be.
    pub path: PathBuf,
}

/// What a site holds of ours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Installed {
    /// The programs that it starts as `PROGRAM hook HOST`. They are only what the file says, so may be anything.
    pub programs: Vec<String>,
    /// Whether installing again, with the same program, would change nothing.
    pub is_current: bool,
    /// The whole file.
    pub text: String,
}

impl Site {
    /// The site in the project whose root is `root`.
    pub fn project(host: Host, root: &Path) -> Self {
        let folder = root.join(format!(".{}", host.name()));
        Self { host, scope: Scope::Project, path: folder.join(file_name(host)) }
    }

    /// The site for all of a user's projects, if the user has a home.
    pub fn user(host: Host, env: &Env) -> Option<Self> {
        let folder = std::path::absolute(host.home(env)?).ok()?;
        Some(Self { host, scope: Scope::User, path: folder.join(file_name(host)) })
    }

    /// Whether the host loads a plugin, rather than running a command through a shell.
    pub fn is_plugin(&self) -> bool {
        plugin::source(self.host).is_some()
    }

    /// The change that makes the host start `program`, which is a name on `PATH` or an absolute path.
    pub fn install(&self, program: &str) -> Result<Change, Error> {
        Change::plan(&self.path, |old| {
            if let Some(new) = plugin::render(self.host, program) {
                return plugin::claim(old).map(|()| Some(new));
            }
            let settings = Settings::parse(self.host, old.unwrap_or_default())?;
            settings.install(program)?;
            Ok(Some(settings.text()))
        })
    }

    /// The change that takes out all that [`Self::install`] put in.
    pub fn uninstall(&self) -> Result<Change, Error> {
        Change::plan(&self.path, |old| {
            let Some(text) = old else { return Ok(None) };
            if self.is_plugin() {
                return plugin::claim(old).map(|()| None);
            }
            let settings = Settings::parse(self.host, text)?;
            let is_spent = settings.uninstall() && settings.is_empty();
            Ok((!is_spent || self.path.is_symlink()).then(|| settings.text()))
        })
    }

    /// What is installed here, if anything.
    pub fn inspect(&self) -> Result<Option<Installed>, Error> {
        let Some(text) = change::read(&self.path)? else { return Ok(None) };
        let mut programs: Vec<String> = if self.is_plugin() {
            plugin::program(&text).into_iter().collect()
        } else {
            self.settings(&text)?.ours().into_iter().map(|handler| handler.program).collect()
        };
        programs.sort();
        programs.dedup();
        let Some(program) = programs.first() else { return Ok(None) };
        // Git may have checked a plugin out with other line endings.
        let is_current = self.install(program)?.new.is_some_and(|new| new.lines().eq(text.lines()));
        Ok(Some(Installed { programs, is_current, text }))
    }

    /// Whether the host will run the hook in `project`, once this site holds `text`.
    pub fn trust(&self, text: &str, project: &Path, env: &Env) -> Trust {
        trust::of(self, text, project, env)
    }

    /// What the site holds now.
    pub fn read(&self) -> Result<Option<String>, Error> {
        change::read(&self.path)
    }

    fn settings(&self, text: &str) -> Result<Settings, Error> {
        Settings::parse(self.host, text).map_err(|problem| problem.at(&self.path))
    }
}

fn file_name(host: Host) -> &'static str {
    match host {
        Host::Claude | Host::Gemini => "settings.json",
        Host::Codex => "hooks.json",
        Host::Pi => "extensions/backseat.js",
        Host::OpenCode => "plugins/backseat.js",
    }
}

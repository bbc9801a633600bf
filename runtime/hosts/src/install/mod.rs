//! Putting the hook into each host's settings, taking it out, and telling whether the host will run it.
//!
//! A [`Site`] is one file that a host reads: JSON settings that it shares with others, or a plugin of our own. Asking
//! it to install or uninstall gives a [`Change`], and nothing is written until that is applied.

pub(crate) mod change;
mod command;
mod plugin;
mod settings;
mod skill;
pub(crate) mod trust;
mod windows;
mod wiring;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

pub use self::change::Change;
pub use self::command::{PROGRAM, Program};
pub(crate) use self::settings::Handler;
use self::settings::Settings;
pub(crate) use self::trust::Circumstances;
pub use self::trust::{Approval, Obstacle, Status, Trust};
pub use self::wiring::wiring;
use crate::descriptor::{Connection, Lookup, Setup, WindowsShell};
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

/// The kind of system that runs a hook's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux, macOS and their like.
    Unix,
    /// Windows.
    Windows,
}

impl System {
    /// The one that we run on.
    pub const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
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
    /// The folder of the host's settings for the project or the user.
    folder: PathBuf,
}

/// What a site holds of ours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    /// The programs that it starts. They are only what the file says, so may be anything.
    pub programs: Vec<Program>,
    /// How it compares with what this release installs.
    pub version: Version,
    /// The whole file.
    pub text: String,
}

/// Which release's install a site holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Installing again, with the same program, would change nothing.
    Current,
    /// An earlier release's, which works but is not called before a read.
    WithoutReads,
    /// An earlier release's plugin, which works but does less.
    EarlierPlugin,
    /// It is no release's.
    Altered,
}

/// The main checkout, if `root` is a linked worktree of one.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let link = change::read(&root.join(".git")).ok()??;
    let own = backseat_platform::real_path(root.join(link.strip_prefix("gitdir:")?.trim())).ok()?;
    let common = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}

impl Site {
    /// The site that the host reads in the project whose root is `root`.
    pub fn project(host: Host, root: &Path) -> Self {
        let setup = &host.descriptor().setup;
        let main = (setup.lookup == Lookup::MainCheckout).then(|| main_checkout(root)).flatten();
        let path = main.as_deref().unwrap_or(root).join(setup.folder).join(setup.file);
        Self { host, scope: Scope::Project, path, folder: root.join(setup.folder) }
    }

    /// The site for all of a user's projects, if the user has a home.
    pub fn user(host: Host, env: &Env) -> Option<Self> {
        let folder = std::path::absolute(host.home(env)?).ok()?;
        Some(Self { host, scope: Scope::User, path: folder.join(host.descriptor().setup.file), folder })
    }

    fn setup(&self) -> &'static Setup {
        &self.host.descriptor().setup
    }

    fn is_plugin(&self) -> bool {
        matches!(self.setup().connection, Connection::Plugin { .. })
    }

    /// The folder that has to stay when all that we put in is taken out.
    pub fn base(&self) -> &Path {
        self.folder.parent().filter(|_| self.scope == Scope::Project).unwrap_or(&self.folder)
    }

    /// Whether the host reads it only when it is started at the project's root.
    pub fn needs_start_at_root(&self) -> bool {
        self.scope == Scope::Project && self.setup().lookup == Lookup::StartFolder
    }

    /// Whether the user approves each hook by its text and its place in the file.
    pub fn needs_approval(&self) -> bool {
        matches!(&self.setup().connection, Connection::Commands(commands) if commands.needs_approval)
    }

    /// What the host runs, as a user would type it.
    pub fn command_line(&self, program: &Program) -> String {
        match self.windows_shell() {
            None => format!("{} hook {}", program.name, self.host),
            Some(shell) if cfg!(windows) => windows::shell_command(self.host, shell, &program.name),
            Some(_) => command::shell_command(self.host, program),
        }
    }

    /// Starts `program` as the host would.
    pub fn command(&self, program: &str) -> Command {
        let (start, arguments) = match &self.setup().connection {
            Connection::Commands(commands) if cfg!(windows) => {
                return windows::start(self.host, commands.windows_shell, program);
            }
            Connection::Commands(commands) => ((commands.shell)(), ["-c".into(), self.command_line(&program.into())]),
            Connection::Plugin { .. } => (program.into(), ["hook".into(), self.host.name().to_owned()]),
        };
        let mut command = Command::new(start);
        command.args(arguments);
        command
    }

    /// Whether, on Windows, the host takes a program of the current folder before one on `PATH`.
    pub fn searches_current_folder(&self) -> bool {
        cfg!(windows) && self.windows_shell().is_none_or(|shell| shell == WindowsShell::Cmd)
    }

    fn windows_shell(&self) -> Option<WindowsShell> {
        match &self.setup().connection {
            Connection::Commands(commands) => Some(commands.windows_shell),
            Connection::Plugin { .. } => None,
        }
    }

    /// The change that makes the host start `program`.
    pub fn install(&self, program: &Program) -> Result<Change, Error> {
        self.install_on(System::THIS, program)
    }

    /// The same, as it would be made on a system.
    pub fn install_on(&self, system: System, program: &Program) -> Result<Change, Error> {
        Change::plan(&self.path, |old| {
            if let Connection::Plugin { source, .. } = self.setup().connection {
                return plugin::claim(old).map(|()| Some(plugin::render(source, program)));
            }
            let settings = Settings::parse(self.host, old.unwrap_or_default())?.on(system);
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
        let mut programs: Vec<Program> = if self.is_plugin() {
            plugin::program(&text).into_iter().collect()
        } else {
            self.settings(&text)?.ours().into_iter().map(|handler| handler.program).collect()
        };
        programs.sort();
        programs.dedup();
        let Some(program) = programs.first() else { return Ok(None) };
        // Git Bash runs what was installed on Unix, too.
        let is_from_unix = self.windows_shell() == Some(WindowsShell::GitBash)
            && text.contains(&command::shell_command(self.host, program))
            && (cfg!(unix) || backseat_platform::programs::git_bash().is_some());
        let system = if is_from_unix { System::Unix } else { System::THIS };
        let new = self.install_on(system, program)?.new.unwrap_or_default();
        let version = match self.setup().connection {
            // Git may have checked a plugin out with other line endings.
            _ if new.lines().eq(text.lines()) => Version::Current,
            Connection::Plugin { earlier, .. } if earlier.contains(&plugin::hash(&text)) => Version::EarlierPlugin,
            Connection::Commands(_) if self.settings(&text).is_ok_and(|old| old.widen() && old.text() == new) => {
                Version::WithoutReads
            }
            _ => Version::Altered,
        };
        Ok(Some(Installed { programs, version, text }))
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

//! What a front end may configure.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, io};

use crate::{Blocklist, Executor, LocalExecutor};

/// The programs that `shell_exec` may start when [`Options::allowed_binaries`] names none.
pub const DEFAULT_BINARIES: &[&str] = &["go", "git", "make", "node", "npm", "python", "python3"];

/// How the tools behave. A field that is empty or zero takes its default when the options are resolved.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether there are any tools. When off, nothing else is validated.
    pub enabled: bool,
    /// The workspace; by default the current folder. A leading `~`, `$HOME` or `${HOME}` is expanded.
    pub workdir: PathBuf,
    /// Bare names of the programs that `shell_exec` may start; by default [`DEFAULT_BINARIES`].
    pub allowed_binaries: Vec<String>,
    /// Whether `write_file` may replace a file when the call asks to.
    pub allow_overwrite: bool,
    /// What runs commands, the git tools' included; by default [`LocalExecutor`].
    pub executor: Option<Arc<dyn Executor>>,
    /// The paths that the file tools refuse or hide.
    pub blocklist: Blocklist,
    /// A command's whole environment. Nothing is inherited.
    pub env: BTreeMap<OsString, OsString>,
    /// The most that one `read_file` returns; by default 80 KiB.
    pub max_read_bytes: usize,
    /// The largest file that may be written or edited; by default 1 MiB.
    pub max_write_bytes: usize,
    /// How long a command may run; by default 30 s.
    pub shell_timeout: Duration,
    /// How much is kept of each of a command's streams; by default 64 KiB.
    pub max_output_bytes: usize,
    /// The revision that the git tools compare with; by default `main`.
    pub git_base: String,
    /// The most that `git_diff_branch` returns; by default 200 KiB.
    pub max_diff_bytes: usize,
    /// The most commits that `git_log_branch` lists; by default 50.
    pub max_log_commits: usize,
    /// How long git may run for a git tool; by default 15 s.
    pub git_timeout: Duration,
}

/// Why options cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// The workspace is missing, or is not a folder.
    #[error("cannot use {} as the workspace", path.display())]
    #[non_exhaustive]
    Workdir {
        /// The folder that was asked for.
        path: PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },
    /// An allowed binary is a path.
    #[error("the allowed binary {0:?} must be a bare name, without / or \\")]
    Binary(String),
    /// A blocklist pattern is not a glob.
    #[error("invalid blocklist pattern: {0}")]
    Pattern(String),
}

impl Options {
    /// Validates the options and fills in every default. [`Toolbox::new`](crate::Toolbox::new) does this itself.
    pub fn resolve(self) -> Result<Self, OptionsError> {
        if !self.enabled {
            return Ok(self);
        }
        Ok(Self {
            workdir: workdir(&self.workdir).map_err(|source| OptionsError::Workdir { path: self.workdir, source })?,
            allowed_binaries: binaries(&self.allowed_binaries)?,
            executor: self.executor.or_else(|| Some(Arc::new(LocalExecutor))),
            max_read_bytes: set_or(self.max_read_bytes, 80 << 10),
            max_write_bytes: set_or(self.max_write_bytes, 1 << 20),
            shell_timeout: set_or(self.shell_timeout, Duration::from_secs(30)),
            max_output_bytes: set_or(self.max_output_bytes, 64 << 10),
            git_base: set_or(self.git_base.trim(), "main").to_owned(),
            max_diff_bytes: set_or(self.max_diff_bytes, 200 << 10),
            max_log_commits: set_or(self.max_log_commits, 50),
            git_timeout: set_or(self.git_timeout, Duration::from_secs(15)),
            ..self
        })
    }

    pub(crate) fn executor(&self) -> &dyn Executor {
        self.executor.as_deref().unwrap_or(&LocalExecutor)
    }
}

/// Leaves out the environment's values, which may be secrets.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("enabled", &self.enabled)
            .field("workdir", &self.workdir)
            .field("allowed_binaries", &self.allowed_binaries)
            .field("allow_overwrite", &self.allow_overwrite)
            .field("env", &self.env.keys())
            .finish_non_exhaustive()
    }
}

fn set_or<T: Default + PartialEq>(value: T, default: T) -> T {
    if value == T::default() { default } else { value }
}

fn workdir(given: &Path) -> io::Result<PathBuf> {
    let trimmed = given.to_str().map_or(given, |text| Path::new(set_or(text.trim(), ".")));
    let expanded = match ["~", "$HOME", "${HOME}"].iter().find_map(|home| trimmed.strip_prefix(home).ok()) {
        Some(rest) => env::home_dir().ok_or_else(|| io::Error::other("the home folder is unknown"))?.join(rest),
        None => trimmed.to_owned(),
    };
    let real = backseat_platform::real_path(expanded)?;
    if real.is_dir() { Ok(real) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

fn binaries(given: &[String]) -> Result<Vec<String>, OptionsError> {
    let mut names = Vec::new();
    for name in given.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        if name.contains(['/', '\\']) {
            return Err(OptionsError::Binary(name.to_owned()));
        }
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(set_or(names.as_slice(), DEFAULT_BINARIES).iter().map(|&name| name.to_owned()).collect())
}

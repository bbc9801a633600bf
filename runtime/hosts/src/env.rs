//! The variables that say where a host keeps its files.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use backseat_platform::programs::variable_name;

use crate::Host;

/// A home folder and a set of environment variables.
#[derive(Clone, Debug, Default)]
pub struct Env {
    home: Option<PathBuf>,
    variables: HashMap<OsString, OsString>,
    /// What stands in for the root of the file system.
    root: Option<PathBuf>,
}

impl Env {
    /// Those of this process.
    pub fn of_process() -> Self {
        let variables = std::env::vars_os().map(|(name, value)| (variable_name(name), value)).collect();
        Self { home: std::env::home_dir(), variables, root: None }
    }

    /// A home folder with no variables.
    pub fn with_home(home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..Self::default() }
    }

    /// The same, with one more variable.
    #[must_use]
    pub fn and(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// The same, with the machine's own settings looked for below `root`.
    #[must_use]
    pub fn rooted(self, root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// An absolute path to settings of the whole machine.
    pub(crate) fn system(&self, path: &str) -> PathBuf {
        self.root.as_ref().map_or_else(|| path.into(), |root| root.join(path.trim_start_matches('/')))
    }

    /// These folders in the user's settings for a host.
    pub(crate) fn below(&self, host: Host, folders: &[&str]) -> Vec<PathBuf> {
        host.home(self).iter().flat_map(|home| folders.iter().map(|folder| home.join(folder))).collect()
    }

    /// A path below the home folder.
    pub(crate) fn in_home(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// The path in a variable, unless it is empty. A leading `~` is the home folder.
    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty())?);
        path.strip_prefix("~").map_or_else(|_| Some(path.to_owned()), |rest| self.in_home(rest))
    }
}

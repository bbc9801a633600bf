//! Confinement: every path from a model becomes a real path here, or is refused.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use backseat_platform::{names, real_path};
use parking_lot::Mutex;

use crate::call::refuse;
use crate::{CallError, Options};

/// Linux's `PATH_MAX`. Checking a path costs its length times its depth, so longer ones are refused unseen.
const MAX_PATH_BYTES: usize = 4096;

/// The state that all calls share.
#[derive(Debug)]
pub(crate) struct Workspace {
    pub options: Options,
    /// The files that hold commands' full output: the only ones outside the workspace that may be read.
    pub spools: Mutex<HashSet<PathBuf>>,
}

/// A path that is inside the workspace and not blocked. It need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Confined {
    /// The path as given, normalised, for messages.
    pub shown: String,
    /// The absolute path, with no symlink in it.
    pub real: PathBuf,
}

impl Workspace {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, spools: Mutex::default() }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.options.workdir
    }

    pub(crate) fn confine(&self, given: &str) -> Result<Confined, CallError> {
        let relative = normalize(given)?;
        let shown = if relative.as_os_str().is_empty() { ".".to_owned() } else { names::slashed(&relative) };
        self.refuse_blocked(&shown, &relative)?;
        let real = match resolve_links(&self.root().join(&relative)) {
            Ok(real) => real,
            Err(error) if error.kind() == io::ErrorKind::NotFound => refuse!("{shown} leads through a broken symlink"),
            Err(error) => return Err(CallError::io("resolve", &shown, &error)),
        };
        let Ok(target) = real.strip_prefix(self.root()) else {
            refuse!("{shown} leads outside the workspace through a symlink");
        };
        self.refuse_blocked(&shown, target)?;
        Ok(Confined { shown, real })
    }

    /// Confines a folder that must exist; by default the workspace itself.
    pub(crate) fn confine_dir(&self, given: Option<&str>) -> Result<Confined, CallError> {
        let dir = self.confine(given.unwrap_or("."))?;
        if !dir.real.metadata().map_err(|error| CallError::io("open", &dir.shown, &error))?.is_dir() {
            refuse!("{} is not a directory", dir.shown);
        }
        Ok(dir)
    }

    /// Confines a file to write, which must not itself be a symlink.
    pub(crate) fn confine_target(&self, given: &str) -> Result<Confined, CallError> {
        let file = self.confine(given)?;
        if self.root().join(&file.shown).is_symlink() {
            refuse!("{} is a symlink; change the file that it points to", file.shown);
        }
        if given.ends_with(std::path::is_separator) {
            refuse!("{given} names a directory");
        }
        Ok(file)
    }

    /// Whether listings leave out an absolute path. Of one outside the workspace, every component counts.
    pub(crate) fn hides(&self, path: &Path) -> bool {
        self.options.blocklist.matching(path.strip_prefix(self.root()).unwrap_or(path)).is_some()
    }

    fn refuse_blocked(&self, shown: &str, relative: &Path) -> Result<(), CallError> {
        if let Some(pattern) = self.options.blocklist.matching(relative) {
            refuse!("{shown} is blocked by the pattern {pattern:?}, as it may hold secrets. Do not retry.");
        }
        Ok(())
    }
}

/// Applies `.` and `..` to the text alone. Only the result is ever opened, so a `..` never follows a symlink.
fn normalize(given: &str) -> Result<PathBuf, CallError> {
    if given.len() > MAX_PATH_BYTES {
        refuse!("the path is longer than {MAX_PATH_BYTES} bytes");
    }
    let mut relative = PathBuf::new();
    for component in Path::new(given).components() {
        match component {
            Component::Normal(name) if names::is_alias(name) => refuse!("{given} is not a plain name on this system"),
            Component::Normal(name) => relative.push(name),
            Component::CurDir => {}
            Component::ParentDir if relative.pop() => {}
            Component::ParentDir => refuse!("{given} is outside the workspace"),
            Component::RootDir | Component::Prefix(_) => {
                refuse!("{given} is absolute; give a path relative to the workspace")
            }
        }
    }
    Ok(relative)
}

/// Resolves the nearest ancestor that exists, and appends the rest.
fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    for ancestor in path.ancestors() {
        match ancestor.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            found => {
                found?;
                let mut real = real_path(ancestor)?;
                real.extend(path.components().skip(ancestor.components().count()));
                return Ok(real);
            }
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

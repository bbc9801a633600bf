//! Getting a pack's files with the user's own git.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::{Error, PackTable, stored_at};
use crate::dirs;

const WORK_PREFIX: &str = ".fetch-";
/// A work folder of this age was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);
/// What a git hook that calls us has set for its own repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// A copy of a pack's repository, which is removed when this is dropped.
pub(super) struct Download<'a> {
    table: &'a PackTable,
    /// Where a relative URL starts.
    base: &'a Path,
    work: TempDir,
}

impl<'a> Download<'a> {
    pub fn new(table: &'a PackTable, base: &'a Path) -> Result<Self, Error> {
        table.check().map_err(Error)?;
        let store = dirs::packs().ok_or_else(|| Error("there is no home folder to keep packs in".into()))?;
        let work = fs::create_dir_all(&store).and_then(|()| TempDir::with_prefix_in(WORK_PREFIX, &store));
        let download = Self { table, base, work: work.map_err(|error| Error::at(&store, error))? };
        sweep(&store);
        let arguments = ["clone", "--quiet", "--bare", "--no-local", "--", &table.git];
        run(git(base).args(arguments).arg(download.repository()))
            .map_err(|why| Error(format!("cannot fetch {}: {why}", table.git)))?;
        Ok(download)
    }

    /// The full hash of the commit that a revision stands for.
    pub fn commit(&self, rev: &str) -> Result<String, Error> {
        let find = || self.git(["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{rev}^{{commit}}")]);
        // A commit that no branch or tag leads to is not in a clone, but most servers give it when asked.
        let ask = |_| self.git(["fetch", "--quiet", "--", &self.table.git, rev]).and_then(|_| find());
        find().or_else(ask).map_err(|_| Error(format!("{} has no revision `{rev}`", self.table.git)))
    }

    /// Puts a commit's files into the store, whole or not at all, and returns their folder.
    pub fn store(&self, name: &str, commit: &str) -> Result<PathBuf, Error> {
        let target = stored_at(name, commit).ok_or_else(|| Error("there is no home folder to keep packs in".into()))?;
        if target.is_dir() {
            return Ok(target);
        }
        let files = self.work.path().join("files");
        fs::create_dir(&files).map_err(|error| Error::at(&files, error))?;
        let checkout = ["read-tree", "--reset", "-u", commit].map(OsStr::new);
        self.git([OsStr::new("--work-tree"), files.as_os_str()].into_iter().chain(checkout))
            .map_err(|why| Error(format!("cannot check out {commit} of {}: {why}", self.table.git)))?;
        let moved = target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(&files, &target));
        match moved {
            // Another process may have stored the same commit meanwhile.
            Err(error) if !target.is_dir() => Err(Error::at(&target, error)),
            _ => Ok(target),
        }
    }

    fn repository(&self) -> PathBuf {
        self.work.path().join("repository")
    }

    fn git(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, String> {
        run(git(self.base).arg("--git-dir").arg(self.repository()).args(arguments))
    }
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // The URL may be from a stranger's clone, and this transport runs any command.
    command.current_dir(folder).args(["-c", "protocol.ext.allow=never"]).stdin(Stdio::null());
    // A pack's files are the same bytes on every system.
    command.args(["-c", "core.autocrlf=false"]);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// What git printed, or why it failed.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn sweep(store: &Path) {
    for entry in fs::read_dir(store).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(WORK_PREFIX)
            && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

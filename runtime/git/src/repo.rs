//! Where a repository is, and how git is run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use backseat_platform::{Stamp, names};

use crate::Result;
use crate::process::Process;

/// Variables by which whoever started us may have pointed git at parts of another repository.
const REDIRECTIONS: [&str; 5] =
    ["GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];
/// Variables that change what a pathspec means.
const PATHSPEC_MODES: [&str; 4] =
    ["GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS", "GIT_NOGLOB_PATHSPECS"];

/// A repository with a working tree.
///
/// Unless it was opened [for the user](Self::for_user), git takes no lock in it, fetches nothing, and starts none of
/// the programs that its configuration names.
#[derive(Clone, Debug)]
pub struct Repo {
    top: PathBuf,
    /// Holds this worktree's `HEAD` and index.
    pub(crate) git_dir: PathBuf,
    /// Holds what all worktrees share.
    pub(crate) common_dir: PathBuf,
    pub(crate) deadline: Option<Instant>,
    /// Where the user stands. Git runs there, since a git hook's variables may hold relative paths.
    user_folder: Option<PathBuf>,
}

impl Repo {
    /// The repository whose `.git`, be it a folder or a pointer to one, is in `top`. This runs no git.
    pub fn at(top: &Path) -> Self {
        let git_dir = follow(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
        Self::new(top.to_owned(), git_dir, None)
    }

    /// The nearest repository at or above an absolute folder. This runs no git.
    pub fn holding(folder: &Path) -> Option<Self> {
        folder.ancestors().find(|each| each.join(".git").exists()).map(Self::at)
    }

    /// The repository that the user's own git finds from a folder. It follows their environment, runs their filters and
    /// fetches what a partial clone lacks.
    pub fn for_user(folder: &Path) -> Result<Self> {
        let asker = Self::new(PathBuf::new(), PathBuf::new(), Some(folder.to_owned()));
        let path = |option| asker.run(&["rev-parse", option]).map(|line| names::from_bytes(without_newline(&line)));
        Ok(Self::new(path("--show-toplevel")?, path("--absolute-git-dir")?, Some(folder.to_owned())))
    }

    fn new(top: PathBuf, git_dir: PathBuf, user_folder: Option<PathBuf>) -> Self {
        let common_dir = follow(&git_dir, "commondir", "").unwrap_or_else(|| git_dir.clone());
        Self { top, git_dir, common_dir, deadline: None, user_folder }
    }

    /// The same repository, in which all questions together may take this long from now.
    #[must_use]
    pub fn within(&self, limit: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(limit), ..self.clone() }
    }

    /// The same repository, in which git is stopped at this moment.
    #[must_use]
    pub fn until(&self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self.clone() }
    }

    /// The top folder of its files.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Where a path of the repository is on the disk.
    pub fn file(&self, path: &str) -> PathBuf {
        self.top.join(names::from_text(path))
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The stamp of its index.
    pub fn index_stamp(&self) -> Option<Stamp> {
        Stamp::at(self.git_dir.join("index"))
    }

    /// What git prints.
    pub(crate) fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        self.output(&mut self.command(args))
    }

    /// What git prints, as one line of text.
    pub(crate) fn line(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(without_newline(&self.run(args)?)).into_owned())
    }

    /// The paths that git prints, with a NUL after each.
    pub(crate) fn paths(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(fields(&self.run(args)?).map(|path| names::to_text(path).into_owned()).collect())
    }

    pub(crate) fn output(&self, command: &mut Command) -> Result<Vec<u8>> {
        Process::start(command, self.deadline)?.output()
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["--no-pager", "--no-optional-locks"]).stdin(Stdio::null()).stderr(Stdio::null());
        for name in PATHSPEC_MODES {
            git.env_remove(name);
        }
        if let Some(folder) = &self.user_folder {
            git.current_dir(folder).stderr(Stdio::piped());
        } else {
            git.current_dir(&self.top).arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(&self.top);
            git.args(["-c", "core.fsmonitor=false"]).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
            for name in REDIRECTIONS {
                git.env_remove(name);
            }
        }
        git.args(args);
        git
    }
}

/// The folder that a file of git's points to.
fn follow(from: &Path, pointer: &str, prefix: &str) -> Option<PathBuf> {
    let pointer = Some(from.join(pointer)).filter(|pointer| pointer.is_file())?;
    Some(from.join(names::from_bytes(fs::read(pointer).ok()?.strip_prefix(prefix.as_bytes())?.trim_ascii())))
}

pub(crate) fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// The fields of what git prints with `-z`.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

//! A git repository, which is only ever read.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use backseat_model::MAX_FILE_BYTES;

use super::index::Index;
use super::stamp::Stamp;

#[derive(Debug)]
pub(super) struct Repo {
    /// The top folder of its files.
    pub top: String,
    /// Holds this worktree's `HEAD` and index.
    pub git_dir: PathBuf,
    /// Holds what all worktrees share.
    pub common_dir: PathBuf,
    index: OnceLock<Index>,
}

impl Repo {
    /// The repository whose `.git`, be it a folder or a pointer to one, is in `top`.
    pub fn at(top: &str) -> Self {
        let follow = |from: &Path, pointer: &str, prefix: &str| {
            Some(from.join(fs::read_to_string(from.join(pointer)).ok()?.strip_prefix(prefix)?.trim()))
        };
        let git_dir = follow(Path::new(top), ".git", "gitdir:").unwrap_or_else(|| Path::new(top).join(".git"));
        let common_dir = follow(&git_dir, "commondir", "").unwrap_or_else(|| git_dir.clone());
        Self { top: top.to_owned(), git_dir, common_dir, index: OnceLock::new() }
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The index, which is read when it is first needed: a scan that finds nothing new never does.
    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let path = self.git_dir.join("index");
            let read = || {
                let written = Stamp::at(&path)?.modified;
                Index::parse(fs::read(&path).ok()?, if self.uses_sha256() { 32 } else { 20 }, written)
            };
            read().unwrap_or_default()
        })
    }

    fn uses_sha256(&self) -> bool {
        let config = fs::read_to_string(self.common_dir.join("config")).unwrap_or_default();
        config
            .lines()
            .any(|line| line.split_whitespace().collect::<String>().eq_ignore_ascii_case("objectformat=sha256"))
    }

    /// The id of the tree with no files, which git knows without storing it.
    pub fn empty_tree(&self) -> &'static str {
        if self.uses_sha256() {
            "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
        } else {
            "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
        }
    }

    /// Git, kept from writing, from fetching and from starting the repository's programs.
    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&self.git_dir).current_dir(&self.top);
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]);
        git.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).stderr(Stdio::null());
        git
    }

    /// The files that differ between two revisions, each with its blob in the second. Unknown revisions have none.
    pub fn differences(&self, from: &str, to: &str) -> Vec<(String, Option<String>)> {
        let Ok(output) = self.git().args(["diff-tree", "-r", "-z", "--no-renames", from, to, "--"]).output() else {
            return Vec::new();
        };
        let listing = String::from_utf8_lossy(&output.stdout);
        let mut fields = listing.split('\0');
        std::iter::from_fn(|| {
            let (summary, path) = (fields.next()?, fields.next()?);
            let blob = summary.split(' ').nth(3).filter(|id| !is_null(id));
            Some((path.to_owned(), blob.map(str::to_owned)))
        })
        .collect()
    }

    /// Starts a git that hands out blobs.
    pub fn blobs(&self) -> io::Result<Blobs> {
        let mut git = self.git().args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Blobs { git, answers })
    }
}

/// Whether an object id is git's way of saying "none".
pub(super) fn is_null(id: &str) -> bool {
    id.bytes().all(|digit| digit == b'0')
}

/// A running `git cat-file`.
pub(super) struct Blobs {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// The blob's content, unless it is missing or too large for an event.
    pub fn get(&mut self, id: &str) -> Option<Vec<u8>> {
        self.git.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        let mut header = String::new();
        self.answers.read_line(&mut header).ok()?;
        let size: usize = header.split_whitespace().nth(2)?.parse().ok()?;
        let mut body = (&mut self.answers).take(size as u64 + 1);
        if size > MAX_FILE_BYTES {
            io::copy(&mut body, &mut io::sink()).ok();
            return None;
        }
        let mut content = Vec::with_capacity(size + 1);
        body.read_to_end(&mut content).ok()?;
        content.pop();
        (content.len() == size).then_some(content)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends. A long-lived session must not collect zombies.
        self.git.wait().ok();
    }
}

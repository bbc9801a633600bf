//! Asks git, and adds nothing to the repository.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use backseat_model::{MAX_FILE_BYTES, decode_file};
use parking_lot::Mutex;
use tempfile::TempDir;

/// The repository that holds a folder.
#[derive(Clone)]
pub struct Git {
    pub root: PathBuf,
    /// Git runs where we were started, since a hook's variables may hold paths that are relative to there.
    folder: PathBuf,
    /// Holds an index and objects to use in place of the repository's.
    scratch: Option<Arc<TempDir>>,
    objects: Arc<Mutex<Option<Objects>>>,
}

/// A line of `git diff --raw`.
pub struct Entry {
    pub old: Side,
    pub new: Side,
    pub unmerged: bool,
}

pub struct Side {
    /// Absolute.
    pub path: PathBuf,
    /// Whether there is a regular file, rather than nothing, a link or a submodule.
    pub is_file: bool,
    pub blob: Blob,
}

impl Git {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let mut git = Self { root: PathBuf::new(), folder: folder.to_owned(), scratch: None, objects: Arc::default() };
        git.root = git.path(&["rev-parse", "--show-toplevel"]).context("--diff and --staged need a git repository")?;
        Ok(git)
    }

    /// What git prints, as one line of text.
    pub fn line(&self, args: &[&str]) -> anyhow::Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim().to_owned())
    }

    /// The files that `git diff` finds with these arguments, in all the repository.
    pub fn diff(&self, args: &[&str]) -> anyhow::Result<Vec<Entry>> {
        let options = ["diff", "--raw", "-z", "--no-abbrev", "--no-relative", "--find-renames", "--ignore-submodules"];
        let output = self.run(&[&options, args, &["--"]].concat())?;
        let (mut fields, mut entries) = (output.split(|byte| *byte == 0), Vec::new());
        while let Some(header) = fields.next().and_then(|header| header.strip_prefix(b":")) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, new_mode, old_id, new_id, status] = header.split(' ').collect::<Vec<_>>()[..] else {
                anyhow::bail!("git diff printed `{header}`, which is not understood");
            };
            let mut path =
                || fields.next().map(|path| self.root.join(OsStr::from_bytes(path))).context("git diff was cut short");
            let old_path = path()?;
            let new_path = if status.starts_with('R') { path()? } else { old_path.clone() };
            let side = |path, mode: &str, id: &str| Side {
                path,
                is_file: mode.starts_with("100"),
                blob: Blob { id: id.to_owned(), git: self.clone() },
            };
            let (old, new) = (side(old_path, old_mode, old_id), side(new_path, new_mode, new_id));
            entries.push(Entry { old, new, unmerged: status == "U" });
        }
        Ok(entries)
    }

    /// The regular files that are neither tracked nor ignored.
    pub fn untracked(&self) -> anyhow::Result<Vec<PathBuf>> {
        let output = self.run(&["ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"])?;
        let paths = output.split(|byte| *byte == 0).map(|path| self.root.join(OsStr::from_bytes(path)));
        Ok(paths.filter(|path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())).collect())
    }

    /// The repository as if its untracked files were about to be added, which lets git pair them with deleted ones.
    pub fn with_untracked(&self) -> anyhow::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let (index, copy) = (self.path(&["rev-parse", "--git-path", "index"])?, scratch.path().join("index"));
        if let Ok(modified) = index.metadata().and_then(|metadata| metadata.modified()) {
            fs::copy(&index, &copy)?;
            // Git trusts the times of files only if they are older than the index.
            fs::File::options().write(true).open(&copy)?.set_modified(modified)?;
        }
        let objects = self.path(&["rev-parse", "--git-path", "objects"])?;
        fs::create_dir(scratch.path().join("info"))?;
        fs::write(scratch.path().join("info/alternates"), objects.as_os_str().as_bytes())?;

        let git = Self { scratch: Some(Arc::new(scratch)), ..self.clone() };
        // A nested repository with no commit makes this fail, though it adds all the rest.
        let added = git.run(&["-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", ":/"]);
        if let Err(error) = added {
            tracing::debug!("{error}");
        }
        Ok(git)
    }

    fn path(&self, args: &[&str]) -> anyhow::Result<PathBuf> {
        let output = self.run(args)?;
        Ok(self.folder.join(OsStr::from_bytes(output.strip_suffix(b"\n").unwrap_or(&output))))
    }

    fn run(&self, args: &[&str]) -> anyhow::Result<Vec<u8>> {
        let output = self.command(args).stdin(Stdio::null()).output().context("cannot run git")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env_remove("GIT_LITERAL_PATHSPECS").args(args);
        if let Some(scratch) = &self.scratch {
            command.env("GIT_INDEX_FILE", scratch.path().join("index")).env("GIT_OBJECT_DIRECTORY", scratch.path());
        }
        command
    }
}

/// A file's content in git.
pub struct Blob {
    id: String,
    git: Git,
}

pub struct BlobContent {
    pub size: u64,
    /// Unless it is too large, or not text.
    pub text: Option<String>,
}

impl Blob {
    pub fn read(&self) -> anyhow::Result<BlobContent> {
        let mut objects = self.git.objects.lock();
        let Objects { requests, replies, .. } = match &mut *objects {
            Some(objects) => objects,
            None => objects.insert(Objects::start(&self.git)?),
        };
        requests.write_all(format!("{}\n", self.id).as_bytes())?;
        let mut header = String::new();
        replies.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.with_context(|| format!("git does not have the object {}", self.id))?;

        let kept = size.min(MAX_FILE_BYTES as u64 + 1);
        let mut bytes = Vec::new();
        replies.take(kept).read_to_end(&mut bytes)?;
        let rest = size - kept + 1;
        ensure!(
            io::copy(&mut replies.take(rest), &mut io::sink())? == rest,
            "git stopped within the object {}",
            self.id
        );
        Ok(BlobContent { size, text: decode_file(&bytes) })
    }
}

/// One `git cat-file` for all the blobs of a run.
struct Objects {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    fn start(git: &Git) -> anyhow::Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).context("git has no pipes")?;
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

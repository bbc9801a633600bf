//! The content of blobs.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use backseat_model::MAX_FILE_BYTES;
use backseat_platform::names;

use crate::process::Process;
use crate::{Error, Repo, Result};

/// How many paths go on one command line. Windows allows it 32,000 characters.
const PATHS_PER_RUN: usize = if cfg!(windows) { 100 } else { 1000 };

/// A file's content in git.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    /// In bytes. What a filter makes is counted only until it is too large.
    pub size: u64,
    /// Its bytes, unless it is too large for an event.
    pub bytes: Option<Vec<u8>>,
}

/// One running git that hands out any number of blobs.
pub struct Blobs {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    _process: Process,
}

impl Repo {
    /// Starts a git that hands out blobs.
    pub fn blobs(&self) -> Result<Blobs> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut process = Process::start(command.stdin(Stdio::piped()).stderr(Stdio::null()), self.deadline)?;
        let (requests, answers) = process.pipes()?;
        Ok(Blobs { requests, answers: BufReader::new(answers), _process: process })
    }

    /// Those of these paths whose text a filter or a change of encoding makes from the blob, tracked or not.
    pub fn converted_among(&self, paths: &[&str]) -> Result<HashSet<String>> {
        let mut converted = HashSet::new();
        for paths in paths.chunks(PATHS_PER_RUN) {
            let mut command = self.command(&["check-attr", "-z", "filter", "ident", "working-tree-encoding", "--"]);
            let output = self.output(command.args(paths.iter().map(|path| self.file(path))))?;
            // For each path and attribute, git prints both and the value.
            let values: Vec<_> = output.split(|byte| *byte == 0).skip(2).step_by(3).collect();
            for (path, values) in paths.iter().zip(values.chunks(3)) {
                if values.iter().any(|value| !matches!(*value, b"unspecified" | b"unset")) {
                    converted.insert((*path).to_owned());
                }
            }
        }
        Ok(converted)
    }

    /// A blob as a checkout would write it to a path. This runs the repository's filters.
    pub fn checked_out(&self, id: &str, path: &str) -> Result<Blob> {
        self.smudge(self.command(&[]), id, path)
    }

    /// A file on the disk as it would come back from a commit. This runs the repository's filters.
    pub fn round_trip(&self, path: &str) -> Result<Blob> {
        let objects = tempfile::tempdir()?;
        let git = || {
            let mut git = self.command(&[]);
            git.env("GIT_OBJECT_DIRECTORY", objects.path());
            git
        };
        let id = self.output(git().args(["hash-object", "-w", "--"]).arg(self.file(path)))?;
        self.smudge(git(), String::from_utf8_lossy(&id).trim(), path)
    }

    fn smudge(&self, mut git: Command, id: &str, path: &str) -> Result<Blob> {
        let mut option = OsString::from("--path=");
        option.push(&*names::from_text(path));
        // With `--batch`, git tells the size that a blob has before its filter.
        git.args(["cat-file", "--filters"]).arg(option).arg(id).stderr(Stdio::null());
        let bytes = Process::start(&mut git, self.deadline)?.first_bytes(MAX_FILE_BYTES + 1)?;
        Ok(Blob { size: bytes.len() as u64, bytes: Some(bytes).filter(|bytes| bytes.len() <= MAX_FILE_BYTES) })
    }

    /// The id that each of these files would have as a blob, with no conversion. Nothing is stored.
    pub fn ids_of(&self, paths: &[&str]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for paths in paths.chunks(PATHS_PER_RUN) {
            let mut command = self.command(&["hash-object", "--no-filters", "--"]);
            let output = self.output(command.args(paths.iter().map(|path| self.file(path))))?;
            ids.extend(String::from_utf8_lossy(&output).lines().map(str::to_owned));
        }
        Ok(ids)
    }
}

impl Blobs {
    /// The blob of this name, which is an id or `REVISION:PATH`, if git has it.
    pub fn get(&mut self, name: &str) -> Result<Option<Blob>> {
        if name.contains('\n') {
            return Ok(None);
        }
        self.requests.write_all(&[names::from_text(name).as_os_str().as_encoded_bytes(), b"\n"].concat())?;
        let mut header = Vec::new();
        self.answers.read_until(b'\n', &mut header)?;
        let stopped = || Error::Refused(format!("it stopped at the object {name}"));
        let header = String::from_utf8_lossy(header.strip_suffix(b"\n").ok_or_else(stopped)?);
        let Some((kind, Ok(size))) = header.rsplit_once(' ').map(|(kind, size)| (kind, size.parse::<u64>())) else {
            return Ok(None);
        };

        let fits = size <= MAX_FILE_BYTES as u64;
        let mut bytes = Vec::new();
        (&mut self.answers).take(if fits { size } else { 0 }).read_to_end(&mut bytes)?;
        // A newline follows the content.
        let rest = size + 1 - bytes.len() as u64;
        if io::copy(&mut (&mut self.answers).take(rest), &mut io::sink())? != rest {
            return Err(stopped());
        }
        Ok(kind.ends_with(" blob").then(|| Blob { size, bytes: fits.then_some(bytes) }))
    }
}

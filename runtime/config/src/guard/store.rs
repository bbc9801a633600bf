//! What the guard remembers of a session: one locked file of state, and snapshots and principles by their digests.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::Principle;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::comments::Comment;
use super::hold::Hold;
use super::snapshot::Snapshot;

/// The most calls that wait for their end. One that was refused never gets it.
const MAX_PENDING: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub holds: Vec<Hold>,
    /// The agent's comments, which silence nothing.
    pub comments: Vec<Comment>,
    /// The folders with configuration that the session has worked in, the latest last.
    pub scopes: Vec<PathBuf>,
    pending: Vec<Pending>,
}

/// A call that has begun.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    pub call: String,
    /// The digest of the snapshot from before it.
    pub snapshot: u64,
    /// The comments that it was seen to bring.
    pub comments: Vec<Comment>,
    /// The rules of which the user heard before it.
    pub raised: Vec<Option<String>>,
}

impl State {
    pub fn await_call(&mut self, pending: Pending) {
        self.take_call(&pending.call);
        self.pending.push(pending);
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
    }

    pub fn take_call(&mut self, call: &str) -> Option<Pending> {
        let at = self.pending.iter().position(|each| each.call == call)?;
        Some(self.pending.remove(at))
    }
}

pub(super) struct Store {
    folder: PathBuf,
    restored: Mutex<HashMap<u64, Option<Arc<Principle>>>>,
    problems: Mutex<Vec<String>>,
}

/// The file of state, and its lock for as long as this lives.
pub(super) struct Locked<'a> {
    store: &'a Store,
    file: File,
    /// What it holds.
    bytes: Vec<u8>,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, restored: Mutex::default(), problems: Mutex::default() }
    }

    /// What could not be kept or read back.
    pub fn problems(&self) -> Vec<String> {
        self.problems.lock().clone()
    }

    /// Waits for the lock. Without `create`, a session that has no state gets none.
    pub fn lock(&self, create: bool) -> Option<Locked<'_>> {
        let path = self.folder.join("state");
        if !create && !path.exists() {
            return None;
        }
        let open = || {
            let (mut file, mut bytes) = (backseat_platform::open_private(&path)?, Vec::new());
            file.lock()?;
            file.read_to_end(&mut bytes)?;
            Ok(Locked { store: self, file, bytes })
        };
        self.unless_failed(open())
    }

    /// Stores a snapshot with its principles, unless it is there, and returns its digest. The lock must be held.
    pub fn keep_snapshot(&self, snapshot: &Snapshot) -> u64 {
        let digest = snapshot.digest();
        let path = self.path("snapshot", digest);
        if !path.exists() {
            self.keep_principles(snapshot);
            self.unless_failed(
                serde_json::to_vec(snapshot).map_err(io::Error::from).and_then(|bytes| put(&path, &bytes)),
            );
        }
        digest
    }

    pub fn keep_principles(&self, snapshot: &Snapshot) {
        for principle in &snapshot.principles {
            let path = self.path("principle", principle.digest());
            if !path.exists() {
                self.unless_failed(put(&path, &principle.save()));
            }
        }
    }

    pub fn snapshot(&self, digest: u64) -> Option<Snapshot> {
        self.unless_failed(
            fs::read(self.path("snapshot", digest)).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        )
    }

    /// A principle as it was when a snapshot was kept.
    pub fn principle(&self, id: &str, digest: u64) -> Option<Arc<Principle>> {
        let restore = || {
            let restored = fs::read(self.path("principle", digest)).ok().and_then(|bytes| Principle::restore(&bytes));
            let lost = || io::Error::other(format!("the old `{id}` cannot be read back"));
            self.unless_failed(restored.map(Arc::new).ok_or_else(lost))
        };
        self.restored.lock().entry(digest).or_insert_with(restore).clone()
    }

    fn path(&self, kind: &str, digest: u64) -> PathBuf {
        self.folder.join(format!("{kind}-{digest:016x}"))
    }

    /// The hook goes on without the guard's state, so a failure is only noted.
    fn unless_failed<T>(&self, result: io::Result<T>) -> Option<T> {
        let note = |error| {
            let problem = format!("the guard cannot keep its state in {}: {error}", self.folder.display());
            let mut problems = self.problems.lock();
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        };
        result.map_err(note).ok()
    }
}

/// Writes a new file under another name first, so that one which exists is whole.
fn put(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_extension(std::process::id().to_string());
    backseat_platform::open_private(&partial)?.write_all(bytes)?;
    fs::rename(partial, path)
}

impl Locked<'_> {
    pub fn read(&self) -> State {
        if self.bytes.is_empty() {
            return State::default();
        }
        self.store.unless_failed(serde_json::from_slice(&self.bytes).map_err(io::Error::from)).unwrap_or_default()
    }

    /// Writes in place, as the session's other records are, and only what has changed.
    pub fn write(mut self, state: &State) {
        let mut write = || {
            let mut bytes = serde_json::to_vec(state)?;
            // Blanks cover the end of a longer state, so that one call writes it all.
            bytes.resize(bytes.len().max(self.bytes.len()), b' ');
            if bytes == self.bytes {
                return Ok(());
            }
            self.file.rewind()?;
            self.file.write_all(&bytes)
        };
        let written = write();
        self.store.unless_failed(written);
    }
}

//! One mapped file for each source, with its built principles and the stamps of all they were built from.
//!
//! The file holds bytecode, which QuickJS trusts. So it lives only in the user's own cache folder, counts only for
//! the binary that wrote it, and has a checksum.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use backseat_platform::{OpenFolder, create_private_folder, lock_within, names, open_private};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cache_file::{self, CacheFile};
use super::seen::Seen;
use super::{Entry, Source};
use crate::build::Prelude;

/// A file that was not rewritten for this long is removed; if it is still wanted, it is built again.
const LIFETIME: Duration = Duration::from_hours(30 * 24);
/// For another process that builds the same source. One that is suspended must not outlast a hook's time.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// From here on, checking a file takes long enough to share with a second thread.
const MANY_STAMPS: usize = 150;
const STAMPS_AT_A_TIME: usize = 8;

static PROBLEM: OnceLock<String> = OnceLock::new();

/// What to tell the user, if this process has built principles and could not cache them.
pub fn cache_problem() -> Option<&'static str> {
    PROBLEM.get().map(String::as_str)
}

/// What comes before the prelude and the entries.
#[derive(Serialize, Deserialize)]
struct Inputs<'a> {
    /// The paths below this folder are relative to it, because most of a `stat` is following the path.
    root: &'a [u8],
    #[serde(borrow)]
    stamps: Vec<(&'a [u8], Seen)>,
}

pub(super) struct Cache {
    file: PathBuf,
    /// It also holds the note that the file is whole.
    lock: PathBuf,
    /// The hash of this binary's stamp.
    binary: u64,
}

/// What a cache file holds.
pub(super) struct Cached {
    pub entries: Vec<Entry>,
    /// Whether no input has changed since.
    pub is_current: bool,
}

impl Cache {
    pub fn new(folder: &Path, source: &Source) -> Option<Self> {
        let binary = std::env::current_exe().ok()?;
        let mut key = binary.as_os_str().as_encoded_bytes().to_vec();
        match source {
            Source::Folder(path) => key.extend(std::path::absolute(path).ok()?.as_os_str().as_encoded_bytes()),
            Source::Embedded(files) => key.extend(files.iter().flat_map(|(path, _)| path.bytes())),
        }
        let name = format!("{:016x}", xxh3_64(&key));
        let binary = Some(Seen::of_content(&binary)).filter(|seen| *seen != Seen::Unsettled)?;
        let binary = xxh3_64(&postcard::to_stdvec(&binary).ok()?);
        Some(Self { file: folder.join("boards").join(&name), lock: folder.join("locks").join(name), binary })
    }

    /// Waits until no other process builds this source, and keeps the others waiting until the file is dropped. Many
    /// hooks at once would otherwise each build the board, and all run out of time.
    pub fn lock(&self) -> Option<fs::File> {
        let file = open_private(&self.lock).ok()?;
        lock_within(&file, LONGEST_WAIT).ok()?.then_some(file)
    }

    /// Keeps for [`cache_problem`] why the file could not be written.
    pub fn report(&self, error: &io::Error) {
        let folder = self.file.parent().unwrap_or(&self.file).display();
        PROBLEM.get_or_init(|| {
            format!("cannot write the cache in {folder}, so every call compiles the principles again: {error}")
        });
    }

    pub fn read(&self) -> Option<Cached> {
        let file = CacheFile::open(&self.file, &self.lock, self.binary)?;
        let (Inputs { root, stamps }, built) = postcard::take_from_bytes(&file.values).ok()?;
        let root = OpenFolder::at(names::from_bytes(root));
        let is_current = |(path, stamp): &(&[u8], Seen)| {
            root.as_ref().is_some_and(|root| stamp.is_current(root.stamp_at(names::from_bytes(path))))
        };
        let chunks = Mutex::new(stamps.chunks(STAMPS_AT_A_TIME));
        let check = || std::iter::from_fn(|| chunks.lock().next()).flatten().all(is_current);

        std::thread::scope(|scope| {
            let helper = (stamps.len() >= MANY_STAMPS).then(|| std::thread::Builder::new().spawn_scoped(scope, check));
            let (prelude, entries): (Prelude, _) = file.decode(built)?;
            prelude.adopt();
            let is_current = check() && helper.and_then(Result::ok).is_none_or(|helper| helper.join().unwrap_or(false));
            Some(Cached { entries, is_current })
        })
    }

    pub fn write(&self, root: &Path, stamps: &[(PathBuf, Seen)], entries: &[Entry]) -> io::Result<()> {
        let stamps = stamps.iter().map(|(path, stamp)| {
            let relative = path.strip_prefix(root).ok().filter(|_| path != root);
            (relative.unwrap_or(path).as_os_str().as_encoded_bytes(), *stamp)
        });
        let inputs = Inputs { root: root.as_os_str().as_encoded_bytes(), stamps: stamps.collect() };
        let prelude = Prelude::get().ok_or(io::ErrorKind::InvalidData)?;
        let bytes = cache_file::encode(&(inputs, prelude, entries), self.binary)?;
        let folder = self.file.parent().unwrap_or(&self.file);
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&bytes)?;
        backseat_platform::persist(file, &self.file)?;
        for other in fs::read_dir(folder)?.flatten() {
            let modified = other.metadata().and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                // Another process may be removing it too.
                let _ = fs::remove_file(other.path());
            }
        }
        Ok(())
    }
}

//! One mapped file for each source, with its built principles and the stamps of all they were built from.
//!
//! The file holds bytecode, which QuickJS trusts. So it lives only in the user's own cache folder, counts only for
//! the binary that wrote it, and starts with a checksum of the rest.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use backseat_platform::{OpenFolder, create_private_folder, lock_within, names, open_private};
use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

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

thread_local! {
    /// The file being decoded, for [`shared_bytes`] to point into.
    #[cfg_attr(windows, allow(clippy::missing_const_for_thread_local, reason = "MinGW's macro hides the `const`"))]
    static DECODING: RefCell<Bytes> = const { RefCell::new(Bytes::new()) };
}

/// Decodes bytes as a view of the mapped file, so that the code of a detector that is not run is never copied.
pub(crate) mod shared_bytes {
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        let slice = <&[u8]>::deserialize(deserializer)?;
        Ok(super::DECODING.with_borrow(|file| {
            if file.as_ptr_range().contains(&slice.as_ptr()) { file.slice_ref(slice) } else { slice.to_vec().into() }
        }))
    }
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
    binary: Seen,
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
        let file = folder.join("boards").join(format!("{:016x}", xxh3_64(&key)));
        Some(Self { file, binary: Seen::of_content(&binary) }).filter(|cache| cache.binary != Seen::Unsettled)
    }

    /// Waits until no other process builds this source, and keeps the others waiting until the file is dropped. Many
    /// hooks at once would otherwise each build the board, and all run out of time.
    pub fn lock(&self) -> Option<fs::File> {
        let file = open_private(&self.file.parent()?.with_file_name("locks").join(self.file.file_name()?)).ok()?;
        lock_within(&file, LONGEST_WAIT).ok()?.then_some(file)
    }

    /// Keeps for [`cache_problem`] why the file could not be written.
    pub fn report(&self, error: &io::Error) {
        let folder = self.file.parent().unwrap_or(&self.file).display();
        PROBLEM.get_or_init(|| {
            format!("cannot write the cache in {folder}, so every call compiles the principles again: {error}")
        });
    }

    fn checksum(&self, body: &[u8]) -> [u8; 8] {
        let binary = xxh3_64(&postcard::to_stdvec(&self.binary).unwrap_or_default());
        (xxh3_64(body) ^ binary).to_le_bytes()
    }

    #[expect(unsafe_code, reason = "a hook cannot afford to copy the file")]
    fn bytes(&self) -> io::Result<Bytes> {
        // Windows would not let anyone replace the file while it is mapped.
        if cfg!(windows) {
            return fs::read(&self.file).map(Bytes::from);
        }
        let file = fs::File::open(&self.file)?;
        // SAFETY: a cache file is replaced by a rename, and never changed in place.
        unsafe { memmap2::MmapOptions::new().populate().map(&file) }.map(Bytes::from_owner)
    }

    pub fn read(&self) -> Option<Cached> {
        let file = self.bytes().ok()?;
        let (sum, body) = file.split_first_chunk()?;
        let (Inputs { root, stamps }, built) = postcard::take_from_bytes(body).ok()?;
        let root = OpenFolder::at(names::from_bytes(root));
        let is_current = |(path, stamp): &(&[u8], Seen)| {
            root.as_ref().is_some_and(|root| stamp.is_current(root.stamp_at(names::from_bytes(path))))
        };
        let chunks = Mutex::new(stamps.chunks(STAMPS_AT_A_TIME));
        let check = || std::iter::from_fn(|| chunks.lock().next()).flatten().all(is_current);

        std::thread::scope(|scope| {
            let helper = (stamps.len() >= MANY_STAMPS).then(|| std::thread::Builder::new().spawn_scoped(scope, check));
            if *sum != self.checksum(body) {
                return None;
            }
            DECODING.set(file.clone());
            let built = postcard::from_bytes::<(Prelude, _)>(built);
            DECODING.set(Bytes::new());
            let (prelude, entries) = built.ok()?;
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
        let body = postcard::to_stdvec(&(inputs, prelude, entries)).map_err(io::Error::other)?;
        let folder = self.file.parent().unwrap_or(&self.file);
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&self.checksum(&body))?;
        file.write_all(&body)?;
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

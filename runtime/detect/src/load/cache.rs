//! One mapped file for each source, with its built principles and the stamps of all they were built from.
//!
//! The file holds bytecode, which QuickJS trusts. So it lives only in the user's own cache folder, counts only for
//! the binary that wrote it, and starts with a checksum of the rest.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stamp::Stamp;
use super::{Entry, Source};

/// A file that was not rewritten for this long is removed; if it is still wanted, it is built again.
const LIFETIME: Duration = Duration::from_hours(30 * 24);
/// From here on, checking a file takes long enough to share with a second thread.
const MANY_STAMPS: usize = 150;

thread_local! {
    /// The file being decoded, for [`shared_bytes`] to point into.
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

#[derive(Serialize, Deserialize)]
struct Content<'a, Entries> {
    /// The paths below this folder are relative to it, because most of a `stat` is following the path.
    root: &'a [u8],
    #[serde(borrow)]
    stamps: Vec<(&'a [u8], Stamp)>,
    entries: Entries,
}

pub(super) struct Cache {
    file: PathBuf,
    binary: Stamp,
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
        let mut key = binary.as_os_str().as_bytes().to_vec();
        match source {
            Source::Folder(path) => key.extend(std::path::absolute(path).ok()?.as_os_str().as_bytes()),
            Source::Embedded(files) => key.extend(files.iter().flat_map(|(path, _)| path.bytes())),
        }
        let file = folder.join("boards").join(format!("{:016x}", xxh3_64(&key)));
        Some(Self { file, binary: Stamp::of_content(&binary) }).filter(|cache| cache.binary != Stamp::Unsettled)
    }

    fn checksum(&self, body: &[u8]) -> [u8; 8] {
        let binary = xxh3_64(&postcard::to_stdvec(&self.binary).unwrap_or_default());
        (xxh3_64(body) ^ binary).to_le_bytes()
    }

    pub fn read(&self) -> Option<Cached> {
        let file = fs::File::open(&self.file).ok()?;
        #[expect(unsafe_code, reason = "a hook cannot afford to copy the file")]
        // SAFETY: a cache file is replaced by a rename, and never changed in place.
        let file = Bytes::from_owner(unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok()?);
        let (sum, body) = file.split_first_chunk()?;
        DECODING.set(file.clone());
        let content = postcard::from_bytes(body);
        DECODING.set(Bytes::new());
        let Content { root, stamps, entries } = content.ok()?;
        let root = rustix::fs::open(root, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).ok();
        let are_current = |stamps: &[(&[u8], Stamp)]| {
            let is_current = |(path, stamp): &(&[u8], Stamp)| {
                root.as_ref().is_some_and(|root| stamp.is_current(root.as_fd(), Path::new(OsStr::from_bytes(path))))
            };
            stamps.iter().all(is_current)
        };

        let (first, rest) = stamps.split_at(stamps.len() * 2 / 5);
        let check = || (*sum == self.checksum(body)).then(|| are_current(first));
        let is_current = std::thread::scope(|scope| {
            let thread = (stamps.len() >= MANY_STAMPS).then(|| std::thread::Builder::new().spawn_scoped(scope, check));
            let is_rest_current = are_current(rest);
            let checked = thread.and_then(Result::ok).map_or_else(check, |thread| thread.join().ok().flatten());
            Some(checked? && is_rest_current)
        })?;
        Some(Cached { entries, is_current })
    }

    pub fn write(&self, root: &Path, stamps: &[(PathBuf, Stamp)], entries: &[Entry]) -> io::Result<()> {
        let stamps = stamps.iter().map(|(path, stamp)| {
            let relative = path.strip_prefix(root).ok().filter(|_| path != root);
            (relative.unwrap_or(path).as_os_str().as_bytes(), *stamp)
        });
        let content = Content { root: root.as_os_str().as_bytes(), stamps: stamps.collect(), entries };
        let body = postcard::to_stdvec(&content).map_err(io::Error::other)?;
        let folder = self.file.parent().unwrap_or(&self.file);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&self.checksum(&body))?;
        file.write_all(&body)?;
        file.persist(&self.file)?;
        for other in fs::read_dir(folder)?.flatten() {
            if other.metadata()?.modified()?.elapsed().is_ok_and(|age| age > LIFETIME) {
                fs::remove_file(other.path())?;
            }
        }
        Ok(())
    }
}

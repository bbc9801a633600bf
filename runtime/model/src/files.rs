//! The disk as a detector sees it.

use serde::{Deserialize, Serialize};

use crate::MAX_FILE_BYTES;

/// What is at a path, after following symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    /// A folder rather than a file.
    pub is_dir: bool,
    /// In bytes.
    pub size: u64,
}

/// A file or folder in a folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DirEntry {
    /// Its name.
    pub name: String,
    /// A folder rather than a file.
    pub is_dir: bool,
}

/// A read-only view of files: the real disk, a replayed one, or a test's fixtures.
///
/// Paths are absolute and normalised, with forward slashes. Detectors run in batches and on other threads, so a view
/// that belongs to a moment must keep showing that moment.
pub trait Files: Send + Sync {
    /// What is at `path`, if it is a file or a folder.
    fn stat(&self, path: &str) -> Option<Stat>;

    /// The file's text, unless it is missing, unreadable, or refused by [`decode_file`].
    fn read(&self, path: &str) -> Option<String>;

    /// The folder's files and folders in any order, if it can be listed.
    fn list(&self, path: &str) -> Option<Vec<DirEntry>>;

    /// The path with its symbolic links resolved, where the view has any.
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }
}

/// A view in which nothing exists.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Files for NoFiles {
    fn stat(&self, _: &str) -> Option<Stat> {
        None
    }

    fn read(&self, _: &str) -> Option<String> {
        None
    }

    fn list(&self, _: &str) -> Option<Vec<DirEntry>> {
        None
    }
}

/// A file's text for detectors, unless it is larger than [`MAX_FILE_BYTES`] or holds a NUL.
pub fn decode_file(bytes: &[u8]) -> Option<String> {
    (bytes.len() <= MAX_FILE_BYTES && memchr::memchr(0, bytes).is_none())
        .then(|| String::from_utf8_lossy(bytes).into_owned())
}

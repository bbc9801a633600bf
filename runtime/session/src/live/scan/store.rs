//! The private store: old content that git does not have, in one file that only grows.
//!
//! A project without git is copied here whole, and appending is many times faster than creating a file for each.
//! The ledger's lock guards it.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use backseat_model::MAX_FILE_BYTES;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::snapshot::Content;
use crate::live::record::open_private;

/// The most that a session's store holds.
pub(super) const CAPACITY: u64 = 64 << 20;

/// Where one content lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Slot {
    offset: u64,
    pub length: u64,
    pub checksum: u64,
}

pub(super) struct Store {
    file: BufWriter<File>,
    size: u64,
    /// Whether the file's position is its end.
    at_end: bool,
}

impl Store {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open_private(path)?;
        let size = file.metadata()?.len();
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), size, at_end: false })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Copies a file of `size` bytes in, if it is text and the store stays within `limit` bytes.
    pub fn keep(&mut self, file: &str, size: u64, limit: u64) -> io::Result<Content> {
        if size > MAX_FILE_BYTES as u64 {
            return Ok(Content::TooLarge);
        }
        if self.size + size > limit {
            return Ok(Content::Lost);
        }
        let mut content = Vec::with_capacity(usize::try_from(size).unwrap_or(0));
        Ok(match File::open(file).and_then(|file| file.take(size).read_to_end(&mut content)) {
            Ok(_) if memchr::memchr(0, &content).is_some() => Content::Binary,
            Ok(_) => self.put(&content, limit)?.map_or(Content::Lost, Content::Stored),
            Err(_) => Content::Lost,
        })
    }

    fn put(&mut self, content: &[u8], limit: u64) -> io::Result<Option<Slot>> {
        let slot = Slot { offset: self.size, length: content.len() as u64, checksum: xxh3_64(content) };
        if slot.offset + slot.length > limit {
            return Ok(None);
        }
        if !std::mem::replace(&mut self.at_end, true) {
            self.file.seek(SeekFrom::Start(self.size))?;
        }
        self.file.write_all(content)?;
        self.size += slot.length;
        Ok(Some(slot))
    }

    /// The content, unless it was lost or damaged.
    pub fn get(&mut self, slot: Slot) -> Option<Vec<u8>> {
        self.at_end = false;
        self.file.seek(SeekFrom::Start(slot.offset)).ok()?;
        let mut content = vec![0; usize::try_from(slot.length).ok()?];
        self.file.get_mut().read_exact(&mut content).ok()?;
        (xxh3_64(&content) == slot.checksum).then_some(content)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.flush()?;
        (self.size, self.at_end) = (0, false);
        self.file.get_ref().set_len(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_what_fits_and_notices_what_was_lost() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("store")).unwrap();
        let first = store.put(b"first", 12).unwrap().unwrap();
        assert_eq!(store.get(first).unwrap(), b"first");
        let second = store.put(b"second", 12).unwrap().unwrap();
        assert_eq!(store.put(b"third", 12).unwrap(), None);
        assert_eq!(store.get(second).unwrap(), b"second");
        store.clear().unwrap();
        store.put(b"other", 12).unwrap();
        assert_eq!((store.get(first), store.get(second)), (None, None));
    }
}

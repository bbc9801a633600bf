//! The private store: old content that git does not have, [sealed](super::seal), in one file that only grows.
//!
//! A project without git is copied here whole, and appending is many times faster than creating a file for each.
//! The ledger's lock guards it.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use backseat_model::MAX_FILE_BYTES;
use backseat_platform::{names, open_private};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::seal::{Key, OVERHEAD};
use super::snapshot::Content;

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
    /// Without one, nothing is kept.
    key: Option<Key>,
    size: u64,
    /// Whether the file's position is its end.
    at_end: bool,
}

impl Store {
    pub fn open(path: &Path, key: Option<Key>) -> io::Result<Self> {
        let file = open_private(path)?;
        let size = file.metadata()?.len();
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), key, size, at_end: false })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn key_id(&self) -> Option<u64> {
        self.key.as_ref().map(Key::id)
    }

    /// A number that only the key's holder knows.
    pub fn seed(&self) -> u64 {
        // No content in the store has a NUL, so this is no checksum of one.
        self.key.as_ref().map_or(0, |key| key.checksum(&[0]))
    }

    /// Copies a file of `size` bytes in, if it is text and the store stays within `limit` bytes.
    pub fn keep(&mut self, file: &str, size: u64, limit: u64) -> io::Result<Content> {
        if size > MAX_FILE_BYTES as u64 {
            return Ok(Content::TooLarge);
        }
        if self.size + size > limit {
            return Ok(Content::Lost);
        }
        let mut content = Vec::with_capacity(usize::try_from(size + OVERHEAD).unwrap_or(0));
        Ok(match File::open(names::from_text(file)).and_then(|file| file.take(size).read_to_end(&mut content)) {
            Ok(_) if memchr::memchr(0, &content).is_some() => Content::Binary,
            Ok(_) => self.put(content, limit)?.map_or(Content::Lost, Content::Stored),
            Err(_) => Content::Lost,
        })
    }

    fn put(&mut self, content: Vec<u8>, limit: u64) -> io::Result<Option<Slot>> {
        let length = content.len() as u64 + OVERHEAD;
        let Some(key) = self.key.as_ref().filter(|_| self.size + length <= limit) else { return Ok(None) };
        let slot = Slot { offset: self.size, length, checksum: key.checksum(&content) };
        if !std::mem::replace(&mut self.at_end, true) {
            self.file.seek(SeekFrom::Start(self.size))?;
        }
        self.file.write_all(&key.seal(content)?)?;
        self.size += length;
        Ok(Some(slot))
    }

    /// The content, unless it was lost or damaged.
    pub fn get(&mut self, slot: Slot) -> Option<Vec<u8>> {
        self.at_end = false;
        self.file.seek(SeekFrom::Start(slot.offset)).ok()?;
        let mut bytes = vec![0; usize::try_from(slot.length).ok()?];
        self.file.get_mut().read_exact(&mut bytes).ok()?;
        // The first release kept plain text.
        if xxh3_64(&bytes) == slot.checksum {
            return Some(bytes);
        }
        let key = self.key.as_ref()?;
        key.open(bytes).filter(|content| key.checksum(content) == slot.checksum)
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
    fn holds_what_fits_for_its_key_alone_and_notices_what_was_lost() {
        let folder = tempfile::tempdir().unwrap();
        let open = |key| Store::open(&folder.path().join("store"), Key::new(&[key; 64]).ok()).unwrap();
        let (mut store, limit) = (open(1), 12 + 2 * OVERHEAD);
        let first = store.put(b"first".into(), limit).unwrap().unwrap();
        assert_eq!(store.get(first).unwrap(), b"first");
        let second = store.put(b"second".into(), limit).unwrap().unwrap();
        assert_eq!(store.put(b"third".into(), limit).unwrap(), None);
        assert_eq!(store.get(second).unwrap(), b"second");
        assert_eq!((open(1).get(first).is_some(), open(2).get(first)), (true, None));
        store.clear().unwrap();
        store.put(b"other".into(), limit).unwrap();
        assert_eq!((store.get(first), store.get(second)), (None, None));
    }
}

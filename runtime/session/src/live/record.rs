//! A value in a file that many processes update.
//!
//! The file is its own lock, which the system releases when a process dies. It is rewritten in place with one call and
//! never synced: a temporary file and a rename would cost more than the rest of a hook. The checksum catches the rare
//! write that was cut short, and all that is kept here can be rebuilt.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub use backseat_platform::open_private;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::Report;

const MAGIC: &[u8; 8] = b"backseat";
/// Raised whenever a stored type changes. A record of another version is started afresh.
const FORMAT: u32 = 2;
const HEADER_BYTES: usize = MAGIC.len() + size_of::<u32>() + 2 * size_of::<u64>();

/// A value, and the lock on its file for as long as this lives.
#[derive(Debug)]
pub(super) struct Record<T> {
    pub value: T,
    path: PathBuf,
    file: File,
    /// The checksum of what the file holds, if that is sound.
    stored: Option<u64>,
}

impl<T: Default + Serialize + DeserializeOwned> Record<T> {
    /// Waits for the lock and reads the value, creating the file if need be.
    pub fn open(path: &Path, report: &mut Report) -> Option<Self> {
        let opened = open_private(path).and_then(|file| Self::load(path, file, report));
        report.unless_failed(path, opened)
    }

    /// The same, but creates nothing.
    pub fn existing(path: &Path, report: &mut Report) -> Option<Self> {
        let file = OpenOptions::new().read(true).write(true).open(path).ok()?;
        let loaded = Self::load(path, file, report);
        report.unless_failed(path, loaded)
    }

    fn load(path: &Path, mut file: File, report: &mut Report) -> io::Result<Self> {
        file.lock()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let (value, stored) = match decode(&bytes) {
            Stored::Sound(value, checksum) => (value, Some(checksum)),
            Stored::Nothing => (T::default(), None),
            Stored::Damaged => {
                report.problem(format!("{} was damaged and has been rebuilt", path.display()));
                file.set_len(0)?;
                (T::default(), None)
            }
        };
        Ok(Self { value, path: path.to_owned(), file, stored })
    }

    /// Writes the value, if it has changed. Tells whether the file now holds it.
    pub fn save(&mut self, report: &mut Report) -> bool {
        let written = self.write();
        if written.is_err() {
            // Half a record would be reported as damage on every later call.
            self.file.set_len(0).ok();
        }
        report.unless_failed(&self.path, written).is_some()
    }

    fn write(&mut self) -> io::Result<()> {
        let mut bytes = postcard::to_extend(&self.value, vec![0; HEADER_BYTES]).map_err(io::Error::other)?;
        let (mut header, body) = bytes.split_at_mut(HEADER_BYTES);
        let checksum = xxh3_64(body);
        if self.stored == Some(checksum) {
            return Ok(());
        }
        for field in [&MAGIC[..], &FORMAT.to_le_bytes(), &(body.len() as u64).to_le_bytes(), &checksum.to_le_bytes()] {
            header.write_all(field)?;
        }
        self.file.rewind()?;
        self.stored = None;
        self.file.write_all(&bytes)?;
        self.stored = Some(checksum);
        Ok(())
    }
}

enum Stored<T> {
    Sound(T, u64),
    Nothing,
    Damaged,
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Stored<T> {
    let read = || {
        let (format, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        if u32::from_le_bytes(*format) != FORMAT {
            return Some(Stored::Nothing);
        }
        let (length, rest) = rest.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let body = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
        let checksum = Some(u64::from_le_bytes(*checksum)).filter(|checksum| *checksum == xxh3_64(body))?;
        Some(Stored::Sound(postcard::from_bytes(body).ok()?, checksum))
    };
    if bytes.is_empty() { Stored::Nothing } else { read().unwrap_or(Stored::Damaged) }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn push(path: &Path, item: u32) -> (Vec<u32>, Report) {
        let mut report = Report::default();
        let mut record = Record::<Vec<u32>>::open(path, &mut report).unwrap();
        record.value.push(item);
        let value = record.value.clone();
        assert!(record.save(&mut report));
        (value, report)
    }

    #[test]
    fn no_update_is_lost() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("a/b/record");
        std::thread::scope(|scope| (0..32).for_each(|item| drop(scope.spawn(move || push(path, item)))));
        let (mut all, report) = push(path, 32);
        all.sort_unstable();
        assert_eq!(all, (0..=32).collect::<Vec<_>>());
        assert!(report.problems.is_empty());
    }

    #[test]
    fn a_write_cut_anywhere_is_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("record");
        push(&path, 1);
        let whole = fs::read(&path).unwrap();
        for cut in 1..whole.len() {
            fs::write(&path, &whole[..cut]).unwrap();
            let (value, report) = push(&path, 2);
            assert_eq!((value, report.problems.len()), (vec![2], 1), "cut at {cut}");
            assert!(push(&path, 3).1.problems.is_empty());
        }
    }

    #[test]
    fn another_format_is_not_damage() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("record");
        fs::write(&path, [&MAGIC[..], &(FORMAT + 1).to_le_bytes(), b"anything"].concat()).unwrap();
        let (value, report) = push(&path, 1);
        assert_eq!((value, report.problems), (vec![1], vec![]));
    }
}

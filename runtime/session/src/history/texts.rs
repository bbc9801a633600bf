//! The content of a live session's steps, in a few files that only grow at their end.
//!
//! Writing needs the lock of the session's history. Reading needs none, since what is written never moves.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::MAX_BYTES;
use crate::live::open_private;

/// A file is full at this size, and the next one is begun.
const FILE_BYTES: u64 = MAX_BYTES / 4;
/// The files that are kept. They hold a little more than the steps count for, as a step that changes is written again.
const FILES: u32 = 6;
const PREFIX: &str = "steps.";

/// Where one value is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    pub file: u32,
    offset: u64,
    length: u32,
}

/// The files in one session's folder.
#[derive(Debug)]
pub(crate) struct Texts {
    folder: PathBuf,
    /// The file that was read last, with its number.
    reading: Mutex<Option<(u32, File)>>,
}

impl Texts {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, reading: Mutex::default() }
    }

    /// Whether a file in a session's folder is one of these.
    pub fn is_own(name: &str) -> bool {
        name.starts_with(PREFIX)
    }

    /// Overwrites values that turned out to be secret after they were stored.
    pub fn scrub(&self, values: &[String]) -> io::Result<()> {
        let finder = aho_corasick::AhoCorasick::new(values).map_err(io::Error::other)?;
        for number in self.numbers() {
            let (mut file, mut bytes) = (open_private(&self.path(number))?, Vec::new());
            file.read_to_end(&mut bytes)?;
            for found in finder.find_overlapping_iter(&bytes) {
                file.seek(SeekFrom::Start(found.start() as u64))?;
                file.write_all(&vec![b'*'; found.len()])?;
            }
        }
        Ok(())
    }

    pub(super) fn read<T: DeserializeOwned>(&self, place: Place) -> Option<T> {
        let mut reading = self.reading.lock();
        if reading.as_ref().is_none_or(|(number, _)| *number != place.file) {
            *reading = Some((place.file, File::open(self.path(place.file)).ok()?));
        }
        let (_, file) = reading.as_mut()?;
        file.seek(SeekFrom::Start(place.offset)).ok()?;
        let mut bytes = vec![0; place.length as usize];
        file.read_exact(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()
    }

    pub(super) fn writer(&self) -> Writer<'_> {
        Writer { texts: self, open: None, waiting: Vec::new(), kept_from: 0 }
    }

    fn numbers(&self) -> impl Iterator<Item = u32> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| name.to_str()?.strip_prefix(PREFIX)?.parse().ok())
    }

    fn path(&self, number: u32) -> PathBuf {
        self.folder.join(format!("{PREFIX}{number}"))
    }
}

/// Adds values to the last file. It opens nothing until there is one to add.
pub(super) struct Writer<'a> {
    texts: &'a Texts,
    /// The file, its number, and its size without what is waiting.
    open: Option<(File, u32, u64)>,
    waiting: Vec<u8>,
    kept_from: u32,
}

impl Writer<'_> {
    pub fn add(&mut self, value: &impl Serialize) -> io::Result<Place> {
        let (file, size) = match &self.open {
            Some((_, number, size)) => (*number, *size),
            None => self.begin(self.texts.numbers().max().unwrap_or(0))?,
        };
        let offset = size + self.waiting.len() as u64;
        if offset >= FILE_BYTES {
            self.flush()?;
            self.begin(file + 1)?;
            return self.add(value);
        }
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
        self.waiting.extend(&bytes);
        Ok(Place { file, offset, length: super::count(bytes.len()) })
    }

    /// Returns the number of the oldest file that is left, if this writer removed any.
    pub fn finish(mut self) -> io::Result<u32> {
        self.flush()?;
        Ok(self.kept_from)
    }

    fn begin(&mut self, number: u32) -> io::Result<(u32, u64)> {
        let mut file = open_private(&self.texts.path(number))?;
        let size = file.seek(SeekFrom::End(0))?;
        if let Some(old) = number.checked_sub(FILES).filter(|_| size == 0) {
            // One that cannot be removed goes with the session's folder.
            fs::remove_file(self.texts.path(old)).ok();
            self.kept_from = old + 1;
        }
        self.open = Some((file, number, size));
        Ok((number, size))
    }

    fn flush(&mut self) -> io::Result<()> {
        let waiting = std::mem::take(&mut self.waiting);
        self.open.as_mut().map_or(Ok(()), |(file, ..)| file.write_all(&waiting))
    }
}

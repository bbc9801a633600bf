//! Reads changes a batch at a time, and keeps the others for later calls.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use backseat_model::Effect;

use super::changes::{Difference, Reader};
use super::tracker::Tracker;
use super::{Batch, renames};
use crate::live::Skip;
use crate::live::record::Record;

/// A batch is full at this many changes or bytes. Its events are built and recorded whatever the time, so it is small.
const BATCH_FILES: usize = 100;
const BATCH_BYTES: u64 = 1 << 20;

/// The file exists only while something waits. The ledger's lock guards it.
fn file(folder: &Path) -> PathBuf {
    folder.join("waiting")
}

/// Whether any change waits in the session that has this folder.
pub(super) fn exists(folder: &Path) -> bool {
    file(folder).exists()
}

impl Tracker<'_> {
    /// The first batch of a command's differences. The others go before those that wait already.
    pub(super) fn first_batch(&mut self, mut files: Vec<Difference>) -> Batch {
        let batch = self.read_batch(&mut files);
        let mut earlier = self.load_waiting();
        if files.is_empty() && earlier.is_empty() {
            return batch;
        }
        let renamed = files.iter().chain(&batch.sources);
        let renamed: HashMap<_, _> = renamed.filter_map(|to| Some((&to.origin.as_ref()?.path, &to.path))).collect();
        for file in earlier.iter_mut().filter(|file| file.is.is_some()) {
            if let Some(path) = renamed.get(&file.path) {
                file.path.clone_from(path);
            }
        }
        files.extend(earlier);
        self.save_waiting(files);
        batch
    }

    /// The next batch of what waits for one thread, or else for any.
    pub(super) fn take_waiting(&mut self, thread: Option<u64>) -> Option<Batch> {
        let (mut files, others): (Vec<_>, _) =
            self.load_waiting().into_iter().partition(|file| thread.is_none_or(|thread| file.call.thread == thread));
        let batch = (!files.is_empty()).then(|| self.read_batch(&mut files));
        files.extend(others);
        self.save_waiting(files);
        batch
    }

    pub(super) fn leave_waiting(&mut self, mut files: Vec<Difference>) {
        files.extend(self.load_waiting());
        self.save_waiting(files);
    }

    /// Takes from the front of `files` as many as there is time for, and at least one.
    fn read_batch(&mut self, files: &mut Vec<Difference>) -> Batch {
        let seed = self.store.seed();
        let mut reader = Reader::new(&mut self.store, self.clock);
        let deletions_are_real = renames::join(files, &mut reader, seed, self.clock.share(60));
        let (clock, mut read, mut rest, mut bytes) = (self.clock.share(40), Vec::new(), Vec::new(), 0);
        for (at, file) in files.drain(..).enumerate() {
            let is_ready = if file.is.is_none() { deletions_are_real } else { file.is_compared };
            let is_full = read.len() >= BATCH_FILES || bytes >= BATCH_BYTES;
            if !is_ready || is_full || at > rest.len() && clock.is_up() {
                rest.push(file);
                continue;
            }
            match reader.change(&file) {
                _ if reader.is_late() => rest.push(file),
                Ok(None) => {}
                Ok(Some(change)) => {
                    bytes += file.is.as_ref().or(file.was.as_ref()).map_or(0, |version| version.size);
                    read.push((change, file));
                }
                Err(why) => self.report.skip(&file.shown_path(), why),
            }
        }
        self.ledger.spoiled |= reader.store_failed;
        *files = rest;
        read.sort_by_key(|(change, _)| change.effect == Effect::Delete);
        let (changes, sources) = read.into_iter().unzip();
        Batch { changes, sources }
    }

    pub(super) fn load_waiting(&mut self) -> Vec<Difference> {
        Record::existing(&file(&self.site.folder), self.report).map(|record| record.value).unwrap_or_default()
    }

    fn save_waiting(&mut self, files: Vec<Difference>) {
        let path = file(&self.site.folder);
        // Opening a record reads it, so the old one goes first.
        std::fs::remove_file(&path).ok();
        if files.is_empty() {
            return;
        }
        let lost = match Record::open(&path, self.report) {
            Some(mut record) => {
                record.value = files;
                if record.save(self.report) { Vec::new() } else { record.value }
            }
            None => files,
        };
        for file in lost {
            self.report.skip(&file.shown_path(), Skip::OutOfTime);
        }
    }
}

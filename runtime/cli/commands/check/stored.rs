//! The tracked files as the index or a commit has them, for detectors that look beyond their event.

use std::collections::BTreeMap;

use backseat_detect::Disk;
use backseat_model::{DirEntry, Files, Stat, path};

use super::git::{Blob, Entry};

/// The disk, but for the tracked files that differ there. `None` is a file that only the disk has.
pub struct Stored(BTreeMap<String, Option<Blob>>);

impl Stored {
    /// From a diff that leads to the disk.
    pub fn new(differences: Vec<Entry>) -> Self {
        let files = differences.into_iter().filter(|entry| !entry.unmerged && (entry.old.is_file || entry.new.is_file));
        let stored =
            |Entry { old, .. }| (path::absolute("/", &old.path.to_string_lossy()), old.is_file.then_some(old.blob));
        Self(files.map(stored).collect())
    }

    /// The files below a folder, by their paths from it, and whether each is stored.
    fn below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
        let files = self.0.range(format!("{}/", folder.trim_end_matches('/'))..);
        files.map_while(move |(file, blob)| Some((path::inside(folder, file)?, blob.is_some())))
    }
}

impl Files for Stored {
    fn stat(&self, path: &str) -> Option<Stat> {
        match self.0.get(path) {
            Some(blob) => Some(Stat { is_dir: false, size: blob.as_ref()?.read().ok()?.size }),
            None => Disk
                .stat(path)
                .or_else(|| self.below(path).any(|(_, stored)| stored).then_some(Stat { is_dir: true, size: 0 })),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        match self.0.get(path) {
            Some(blob) => blob.as_ref()?.read().ok()?.text,
            None => Disk.read(path),
        }
    }

    fn list(&self, path: &str) -> Option<Vec<DirEntry>> {
        self.stat(path).filter(|stat| stat.is_dir)?;
        let mut entries: BTreeMap<_, _> =
            Disk.list(path).into_iter().flatten().map(|each| (each.name, each.is_dir)).collect();
        for (file, stored) in self.below(path) {
            let (name, is_dir) = file.split_once('/').map_or((file, false), |(folder, _)| (folder, true));
            if stored {
                entries.insert(name.to_owned(), is_dir);
            } else if !is_dir {
                entries.remove(name);
            }
        }
        Some(entries.into_iter().map(|(name, is_dir)| DirEntry { name, is_dir }).collect())
    }

    fn real_path(&self, path: &str) -> String {
        Disk.real_path(path)
    }
}

//! What a tree of files looked like at the last scan.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::store::Slot;

/// The folders that were listed, by their path from the root. The root's is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub folders: BTreeMap<String, Folder>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Folder {
    /// The digest of the ignore rules under which the entries were judged.
    pub rules: u64,
    /// The digest of the folder's own stamp, unless that was so new that it may hide another change.
    pub stamp: Option<u64>,
    /// Whether it holds a `.git`.
    pub is_repo: bool,
    /// Sorted by name.
    pub entries: Vec<(String, Entry)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Entry {
    File(Version),
    /// One that is ignored, yet holds tracked files, is listed for those only.
    Folder {
        tracked_only: bool,
    },
    /// An ignored file or folder. It is listed so that the rules need not be asked again.
    Ignored {
        is_folder: bool,
    },
}

/// A file at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Version {
    /// The digest of its stamp.
    pub stamp: u64,
    pub size: u64,
    /// It was so new that its stamp may hide another write, so the next scan reads it again.
    pub recent: bool,
    pub content: Content,
}

/// Where a version's content can be had, or why it cannot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Content {
    /// In the repository, as this blob.
    Git(String),
    Stored(Slot),
    /// It was not read yet, or there was no time to.
    Unread,
    Binary,
    TooLarge,
    Secret,
    /// The store was full, or the file could not be read.
    Lost,
}

/// What a snapshot knows of a path.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Known<'a> {
    File(&'a Version),
    Absent,
    /// It is ignored, or lies in a folder that was not listed.
    Hidden,
}

impl Content {
    pub fn stored_bytes(&self) -> u64 {
        if let Self::Stored(slot) = self { slot.length } else { 0 }
    }
}

impl Version {
    /// Whether the two surely hold the same content.
    pub fn same_as(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::Stored(ours), Content::Stored(theirs)) => ours.checksum == theirs.checksum,
            (Content::Git(ours), Content::Git(theirs)) => ours == theirs,
            (Content::Stored(_), _) if self.recent => false,
            _ => self.stamp == other.stamp,
        }
    }
}

impl Folder {
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|(each, _)| each.as_str().cmp(name)).ok().map(|at| &self.entries[at].1)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &Version)> {
        self.entries.iter().filter_map(|(name, entry)| match entry {
            Entry::File(version) => Some((name.as_str(), version)),
            _ => None,
        })
    }
}

impl Snapshot {
    pub fn get(&self, path: &str) -> Known<'_> {
        lookup(path, |folder| self.folders.get(folder))
    }

    /// Takes in the folders that have changed or gone, and returns how the files that differ were before.
    ///
    /// A file that is hidden on either side has not changed: only the rules have.
    pub fn update(&mut self, changed: Vec<(String, Option<Folder>)>) -> Vec<(String, Option<Version>)> {
        let is_first = self.folders.is_empty();
        let mut replaced = BTreeMap::new();
        for (path, folder) in changed {
            let old = match folder {
                Some(folder) => self.folders.insert(path.clone(), folder),
                None => self.folders.remove(&path),
            };
            replaced.insert(path, old);
        }
        if is_first {
            return Vec::new();
        }
        let old_folder = |path: &str| replaced.get(path).map_or_else(|| self.folders.get(path), Option::as_ref);
        let mut before = Vec::new();
        for (folder, old) in &replaced {
            let new = self.folders.get(folder);
            for (name, was) in old.iter().flat_map(Folder::files) {
                let differs = match new.and_then(|new| new.get(name)) {
                    Some(Entry::File(is)) => was != is,
                    _ => self.get(&join(folder, name)) == Known::Absent,
                };
                before.extend(differs.then(|| (join(folder, name), Some(was.clone()))));
            }
            for (name, _) in new.into_iter().flat_map(Folder::files) {
                let existed = matches!(old.as_ref().and_then(|old| old.get(name)), Some(Entry::File(_)));
                if !existed && lookup(&join(folder, name), old_folder) == Known::Absent {
                    before.push((join(folder, name), None));
                }
            }
        }
        before
    }
}

fn lookup<'a>(path: &str, folder_at: impl Fn(&str) -> Option<&'a Folder>) -> Known<'a> {
    let mut below = path;
    while !below.is_empty() {
        let (folder, name) = split(below);
        if let Some(listed) = folder_at(folder) {
            return match (listed.get(name), below == path) {
                (Some(Entry::File(version)), true) => Known::File(version),
                (Some(Entry::Ignored { .. }), _) | (Some(Entry::Folder { .. }), false) => Known::Hidden,
                _ => Known::Absent,
            };
        }
        below = folder;
    }
    Known::Hidden
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Joins two parts of a path, of which either may be empty.
pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { [folder, name].concat() } else { [folder, "/", name].concat() }
}

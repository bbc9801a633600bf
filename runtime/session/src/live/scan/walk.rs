//! Lists a tree and compares it with its snapshot: one `stat` for each file, and no file read.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backseat_model::{MAX_FILE_BYTES, path};
use backseat_platform::{OpenFolder, Stamp, names, now};
use rayon::prelude::*;

use super::ledger::Answers;
use super::repo::{self, Repo};
use super::rules::{Rules, is_tool_folder};
use super::snapshot::{Content, Entry, Folder, Snapshot, Version, join};
use crate::live::clock::Clock;

/// The most files and folders in a tree that is watched.
const MAX_ENTRIES: usize = 500_000;
/// From this many folders on, one whose stamp is unchanged is taken to hold the same names. A few file systems do not
/// date their folders, so a tree that is cheap to list is always listed.
const LARGE_TREE: usize = 256;
/// Below these numbers, starting threads costs more than it saves.
const MANY_FOLDERS: usize = 48;
const MANY_FILES: usize = 1024;

/// The outcome of a walk.
#[derive(Default)]
pub(super) struct Walked {
    /// The folders that differ from the snapshot. One that is gone, or can no longer be seen, has no listing.
    pub changed: Vec<(String, Option<Folder>)>,
    /// The repositories in the tree, outer ones first.
    pub repos: Vec<Arc<Repo>>,
}

/// Why a walk was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Overrun {
    #[error("it holds more than {MAX_ENTRIES} files")]
    Size,
    #[error("listing its files took too long")]
    Time,
}

pub(super) struct Walk<'a> {
    root: &'a str,
    snapshot: &'a Snapshot,
    answers: &'a BTreeMap<String, Answers>,
    /// Our own state, in case it lies in the tree.
    state: &'a Path,
    clock: Clock,
    began: Duration,
    seen: AtomicUsize,
}

/// A folder to list, and what it inherits.
#[derive(Clone, Default)]
struct Visit {
    path: String,
    repo: Option<Arc<Repo>>,
    rules: Arc<Rules>,
    /// The folder is ignored, and is visited only for the tracked files in it.
    tracked_only: bool,
}

struct Listing {
    visit: Visit,
    is_repo: bool,
    /// The folder, if it differs from the snapshot's.
    changed: Option<Folder>,
    inner: Vec<Visit>,
}

/// A name in a folder. A file has a stamp, unless it was ignored at the last scan and still is.
struct Found<'a> {
    name: Cow<'a, str>,
    is_folder: bool,
    stamp: Option<Stamp>,
    /// What the snapshot has under this name, if that still holds.
    standing: Option<&'a Entry>,
}

impl<'a> Walk<'a> {
    pub fn new(
        root: &'a str,
        snapshot: &'a Snapshot,
        answers: &'a BTreeMap<String, Answers>,
        state: &'a Path,
        clock: Clock,
    ) -> Self {
        Self { root, snapshot, answers, state, clock, began: now(), seen: AtomicUsize::new(0) }
    }

    pub fn run(&self) -> Result<Walked, Overrun> {
        let (mut walked, mut listed) = (Walked::default(), HashSet::new());
        let mut level = vec![Visit::default()];
        while !level.is_empty() {
            let listings = spread(std::mem::take(&mut level), MANY_FOLDERS, |visit| self.list(visit));
            self.overrun().map_or(Ok(()), Err)?;
            for Listing { visit, is_repo, changed, inner } in listings {
                walked.repos.extend(visit.repo.filter(|_| is_repo));
                walked.changed.extend(changed.map(|folder| (visit.path.clone(), Some(folder))));
                listed.insert(visit.path);
                level.extend(inner);
            }
        }
        let gone = self.snapshot.folders.keys().filter(|path| !listed.contains(*path));
        walked.changed.extend(gone.map(|path| (path.clone(), None)));
        Ok(walked)
    }

    fn overrun(&self) -> Option<Overrun> {
        if self.seen.load(Ordering::Relaxed) > MAX_ENTRIES {
            return Some(Overrun::Size);
        }
        self.clock.is_up().then_some(Overrun::Time)
    }

    fn list(&self, mut visit: Visit) -> Option<Listing> {
        let path = join(self.root, &visit.path);
        if self.overrun().is_some() || Path::new(&path) == self.state {
            return None;
        }
        let (open, old) = (OpenFolder::at(names::from_text(&path))?, self.snapshot.folders.get(&visit.path));
        let stamp = (!open.stamp.is_recent(self.began)).then(|| open.stamp.digest());
        let is_large = self.snapshot.folders.len() >= LARGE_TREE;
        let (entries, is_repo) = match old {
            Some(old) if is_large && stamp.is_some() && old.stamp == stamp => (known_names(old), old.is_repo),
            _ => read_names(&path, old)?,
        };
        self.seen.fetch_add(entries.len(), Ordering::Relaxed);

        if is_repo {
            let git = repo::open(&path);
            // Another agent may be at work in there. It is a project of its own.
            if git.is_linked_worktree() && !visit.path.is_empty() {
                return None;
            }
            let repo = Repo::new(&path, git, self.answers.get(&path).map(|known| &known.settings), self.clock);
            visit = Visit { rules: Rules::of_repo(&repo), repo: Some(Arc::new(repo)), tracked_only: false, ..visit };
        }
        if entries.iter().any(|each| each.name == ".gitignore") {
            visit.rules = visit.rules.and(&path, names::from_text(&path).join(".gitignore"));
        }

        let same_rules = old.is_some_and(|old| old.rules == visit.rules.digest && old.is_repo == is_repo);
        let found = spread(entries, MANY_FILES, |found| found.look(&open, same_rules));
        let unchanged = old.filter(|old| {
            let same_entries = old.entries.len() == found.len() && found.iter().all(|each| each.standing.is_some());
            same_rules && same_entries && (!is_large || old.stamp == stamp)
        });
        let changed = unchanged.is_none().then(|| {
            let entries = spread(found, MANY_FILES, |found| {
                let entry = match found.standing {
                    Some(standing) if same_rules => standing.clone(),
                    _ => self.entry(&visit, &path, &found),
                };
                Some((found.name.into_owned(), entry))
            });
            Folder { rules: visit.rules.digest, stamp, is_repo, entries }
        });
        let subfolders = changed.as_ref().or(unchanged)?.entries.iter().filter_map(|(name, entry)| match entry {
            Entry::Folder { tracked_only } => {
                Some(Visit { path: join(&visit.path, name), tracked_only: *tracked_only, ..visit.clone() })
            }
            _ => None,
        });
        Some(Listing { inner: subfolders.collect(), visit, is_repo, changed })
    }

    /// What the snapshot is to hold for a name that is new, has changed or has to be judged by new rules.
    fn entry(&self, visit: &Visit, folder: &str, found: &Found<'_>) -> Entry {
        let (path, repo) = (join(folder, &found.name), visit.repo.as_deref());
        let is_ignored = visit.tracked_only || visit.rules.ignores(&names::from_text(&path), found.is_folder);
        let Some(stamp) = found.stamp else {
            let has_tracked = |repo: &Repo| {
                path::inside(&repo.top, &path).is_some_and(|path| repo.index(self.clock).has_folder(path))
            };
            let is_seen = !(is_ignored || is_tool_folder(&names::from_text(&path))) || repo.is_some_and(has_tracked);
            return if is_seen {
                Entry::Folder { tracked_only: is_ignored }
            } else {
                Entry::Ignored { is_folder: true }
            };
        };
        if is_ignored && repo.is_none_or(|repo| repo.staged(&path, self.clock).is_empty()) {
            return Entry::Ignored { is_folder: false };
        }
        if let Some(standing @ Entry::File(_)) = found.standing {
            return standing.clone();
        }
        let content = if stamp.size > MAX_FILE_BYTES as u64 {
            Content::TooLarge
        } else {
            repo.and_then(|repo| repo.blob_of(&path, &stamp, self.clock)).map_or(Content::Unread, Content::Git)
        };
        let recent = content == Content::Unread && stamp.is_recent(self.began);
        Entry::File(Version { stamp: stamp.digest(), size: stamp.size, recent, content })
    }
}

impl Found<'_> {
    /// Stamps a file, and drops the snapshot's entry unless it still holds.
    fn look(self, folder: &OpenFolder, same_rules: bool) -> Option<Self> {
        let Self { name, is_folder, standing, .. } = self;
        let stays_ignored = same_rules && standing == Some(&Entry::Ignored { is_folder });
        let stamp = if is_folder || stays_ignored { None } else { Some(folder.stamp_of(names::from_text(&name))?) };
        let standing = standing.filter(|old| match old {
            Entry::File(version) => {
                let is_settled = !version.recent && version.content != Content::Unread;
                is_settled && stamp.is_some_and(|stamp| stamp.digest() == version.stamp)
            }
            Entry::Folder { .. } => is_folder,
            Entry::Ignored { .. } => stays_ignored,
        });
        Some(Self { name, is_folder, stamp, standing })
    }
}

fn known_names(old: &Folder) -> Vec<Found<'_>> {
    let names = old.entries.iter().map(|(name, entry)| {
        let is_folder = matches!(entry, Entry::Folder { .. } | Entry::Ignored { is_folder: true });
        Found { name: name.into(), is_folder, stamp: None, standing: Some(entry) }
    });
    names.collect()
}

/// A folder's sorted files and folders, without links and special files, and whether it also holds a `.git`.
fn read_names<'a>(folder: &str, old: Option<&'a Folder>) -> Option<(Vec<Found<'a>>, bool)> {
    let (mut found, mut is_repo) = (Vec::new(), false);
    for entry in fs::read_dir(names::from_text(folder)).ok()?.flatten().take(MAX_ENTRIES + 1) {
        let Ok(kind) = entry.file_type() else { continue };
        let name = names::to_text(entry.file_name().as_encoded_bytes()).into_owned();
        if name == ".git" {
            is_repo = true;
        } else if kind.is_dir() || kind.is_file() {
            let standing = old.and_then(|old| old.get(&name));
            found.push(Found { name: name.into(), is_folder: kind.is_dir(), stamp: None, standing });
        }
    }
    found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Some((found, is_repo))
}

/// Maps items in order, on every core if there are `many`.
fn spread<T: Send, U: Send>(items: Vec<T>, many: usize, work: impl Fn(T) -> Option<U> + Send + Sync) -> Vec<U> {
    if items.len() < many {
        items.into_iter().filter_map(work).collect()
    } else {
        items.into_par_iter().filter_map(work).collect()
    }
}

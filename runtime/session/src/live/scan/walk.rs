//! Lists a tree and compares it with its snapshot: one `stat` for each file, and no file read.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use backseat_model::{MAX_FILE_BYTES, path};
use rayon::prelude::*;

use super::index::Part;
use super::repo::Repo;
use super::rules::{Rules, is_tool_folder};
use super::snapshot::{Content, Entry, Folder, Snapshot, Version, join};
use super::stamp::{self, OpenFolder, Stamp};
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
    pub fn new(root: &'a str, snapshot: &'a Snapshot, state: &'a Path, clock: Clock) -> Self {
        Self { root, snapshot, state, clock, began: stamp::now(), seen: AtomicUsize::new(0) }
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
        let (open, old) = (OpenFolder::at(&path)?, self.snapshot.folders.get(&visit.path));
        let stamp = (!open.stamp.is_recent(self.began)).then(|| open.stamp.digest());
        let is_large = self.snapshot.folders.len() >= LARGE_TREE;
        let (names, is_repo) = match old {
            Some(old) if is_large && stamp.is_some() && old.stamp == stamp => (known_names(old), old.is_repo),
            _ => read_names(&path, old)?,
        };
        self.seen.fetch_add(names.len(), Ordering::Relaxed);

        if is_repo {
            let repo = Repo::at(&path);
            // Another agent may be at work in there. It is a project of its own.
            if repo.is_linked_worktree() && !visit.path.is_empty() {
                return None;
            }
            visit = Visit { rules: Rules::of_repo(&repo), repo: Some(Arc::new(repo)), tracked_only: false, ..visit };
        }
        if names.iter().any(|each| each.name == ".gitignore") {
            visit.rules = visit.rules.and(&path, Path::new(&path).join(".gitignore"));
        }

        let same_rules = old.is_some_and(|old| old.rules == visit.rules.digest && old.is_repo == is_repo);
        let found = spread(names, MANY_FILES, |found| found.look(&open, same_rules));
        let unchanged = old.filter(|old| {
            let same_entries = old.entries.len() == found.len() && found.iter().all(|each| each.standing.is_some());
            same_rules && same_entries && (!is_large || old.stamp == stamp)
        });
        let changed = unchanged.is_none().then(|| {
            let tracked = OnceLock::new();
            let entries = spread(found, MANY_FILES, |found| {
                let entry = match found.standing {
                    Some(standing) if same_rules => standing.clone(),
                    _ => self.entry(&visit, &path, *tracked.get_or_init(|| visit.tracked(&path)), &found),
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
    fn entry(&self, visit: &Visit, folder: &str, index: Option<Part<'_>>, found: &Found<'_>) -> Entry {
        let path = join(folder, &found.name);
        let in_repo = index.zip(visit.repo.as_ref().and_then(|repo| path::inside(&repo.top, &path)));
        let is_ignored = || visit.tracked_only || visit.rules.ignores(Path::new(&path), found.is_folder);
        let Some(stamp) = found.stamp else {
            let tracked_only = is_ignored();
            let is_seen = in_repo.is_some_and(|(index, path)| index.has_folder(path))
                || !(tracked_only || is_tool_folder(Path::new(&path)));
            return if is_seen { Entry::Folder { tracked_only } } else { Entry::Ignored { is_folder: true } };
        };
        let tracked = in_repo.and_then(|(index, path)| index.get(path));
        if tracked.is_none() && is_ignored() {
            return Entry::Ignored { is_folder: false };
        }
        if let Some(standing @ Entry::File(_)) = found.standing {
            return standing.clone();
        }
        let content = match tracked.filter(|tracked| tracked.describes(&stamp)).and_then(|tracked| tracked.blob()) {
            _ if stamp.size > MAX_FILE_BYTES as u64 => Content::TooLarge,
            Some(blob) => Content::Git(blob),
            None => Content::Unread,
        };
        let recent = content == Content::Unread && stamp.is_recent(self.began);
        Entry::File(Version { stamp: stamp.digest(), size: stamp.size, recent, content })
    }
}

impl Visit {
    /// What the index holds below this folder, whose absolute path is given.
    fn tracked(&self, folder: &str) -> Option<Part<'_>> {
        let repo = self.repo.as_ref()?;
        Some(repo.index().below(path::inside(&repo.top, folder).unwrap_or_default()))
    }
}

impl Found<'_> {
    /// Stamps a file, and drops the snapshot's entry unless it still holds.
    fn look(self, folder: &OpenFolder, same_rules: bool) -> Option<Self> {
        let Self { name, is_folder, standing, .. } = self;
        let stays_ignored = same_rules && standing == Some(&Entry::Ignored { is_folder });
        let stamp = if is_folder || stays_ignored { None } else { Some(folder.stamp_of(&name)?) };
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
    let (mut names, mut is_repo) = (Vec::new(), false);
    for entry in fs::read_dir(folder).ok()?.flatten().take(MAX_ENTRIES + 1) {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        if name == ".git" {
            is_repo = true;
        } else if kind.is_dir() || kind.is_file() {
            let standing = old.and_then(|old| old.get(&name));
            names.push(Found { name: name.into(), is_folder: kind.is_dir(), stamp: None, standing });
        }
    }
    names.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Some((names, is_repo))
}

/// Maps items in order, on every core if there are `many`.
fn spread<T: Send, U: Send>(items: Vec<T>, many: usize, work: impl Fn(T) -> Option<U> + Send + Sync) -> Vec<U> {
    if items.len() < many {
        items.into_iter().filter_map(work).collect()
    } else {
        items.into_par_iter().filter_map(work).collect()
    }
}

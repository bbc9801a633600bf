//! Lists a tree and compares it with its snapshot: one `stat` for each file, and no file read.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backseat_model::{MAX_FILE_BYTES, path};
use rayon::prelude::*;

use super::repo::Repo;
use super::rules::Rules;
use super::snapshot::{Content, Entry, Folder, Snapshot, Version, join};
use super::stamp::{self, Stamp};
use crate::live::clock::Clock;

/// The most files and folders in a tree that is watched.
const MAX_ENTRIES: usize = 500_000;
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
    name: String,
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
        let folder = join(self.root, &visit.path);
        if self.overrun().is_some() || Path::new(&folder) == self.state {
            return None;
        }
        let named = |entry: DirEntry| Some((entry.file_name().into_string().ok()?, entry));
        let entries = fs::read_dir(&folder).ok()?.flatten().take(MAX_ENTRIES + 1);
        let mut entries: Vec<_> = entries.filter_map(named).collect();
        self.seen.fetch_add(entries.len(), Ordering::Relaxed);
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let position = |name: &str| entries.binary_search_by(|(each, _)| each.as_str().cmp(name)).ok();

        let (dot_git, has_rules) = (position(".git"), position(".gitignore").is_some());
        if let Some(at) = dot_git {
            entries.remove(at);
            let repo = Repo::at(&folder);
            // Another agent may be at work in there. It is a project of its own.
            if repo.is_linked_worktree() && !visit.path.is_empty() {
                return None;
            }
            visit = Visit { rules: Rules::of_repo(&repo), repo: Some(Arc::new(repo)), tracked_only: false, ..visit };
        }
        if has_rules {
            visit.rules = visit.rules.and(&folder, Path::new(&folder).join(".gitignore"));
        }

        let old = self.snapshot.folders.get(&visit.path);
        let same_rules = old.is_some_and(|old| old.rules == visit.rules.digest);
        let found = spread(entries, MANY_FILES, |(name, entry)| look(name, &entry, old, same_rules));
        let unchanged = old.filter(|old| {
            same_rules && old.entries.len() == found.len() && found.iter().all(|each| each.standing.is_some())
        });
        let changed = unchanged.is_none().then(|| Folder {
            rules: visit.rules.digest,
            entries: spread(found, MANY_FILES, |found| {
                let entry = self.entry(&visit, &folder, &found, same_rules);
                Some((found.name, entry))
            }),
        });
        let subfolders = changed.as_ref().or(unchanged)?.entries.iter().filter_map(|(name, entry)| match entry {
            Entry::Folder { tracked_only } => {
                Some(Visit { path: join(&visit.path, name), tracked_only: *tracked_only, ..visit.clone() })
            }
            _ => None,
        });
        Some(Listing { inner: subfolders.collect(), visit, is_repo: dot_git.is_some(), changed })
    }

    /// What the snapshot is to hold for a name.
    fn entry(&self, visit: &Visit, folder: &str, found: &Found, same_rules: bool) -> Entry {
        if let Some(standing) = found.standing.filter(|_| same_rules) {
            return standing.clone();
        }
        let path = join(folder, &found.name);
        let in_repo = visit.repo.as_ref().and_then(|repo| Some((repo.index(), path::inside(&repo.top, &path)?)));
        let is_ignored = || visit.tracked_only || visit.rules.ignores(Path::new(&path), found.is_folder);
        let Some(stamp) = found.stamp else {
            let tracked_only = is_ignored();
            let is_seen = !tracked_only || in_repo.is_some_and(|(index, path)| index.has_folder(path));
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

/// Looks at one name. Links and special files are passed over.
fn look<'a>(name: String, entry: &DirEntry, old: Option<&'a Folder>, same_rules: bool) -> Option<Found<'a>> {
    let is_folder = entry.file_type().ok().filter(|kind| kind.is_dir() || kind.is_file())?.is_dir();
    let old = old.and_then(|old| old.get(&name));
    let stays_ignored = same_rules && old == Some(&Entry::Ignored { is_folder });
    let stamp = if is_folder || stays_ignored { None } else { Some(Stamp::of(&entry.metadata().ok()?)) };
    let standing = old.filter(|old| match old {
        Entry::File(version) => {
            !version.recent
                && version.content != Content::Unread
                && stamp.is_some_and(|is| is.digest() == version.stamp)
        }
        Entry::Folder { .. } => is_folder,
        Entry::Ignored { .. } => stays_ignored,
    });
    Some(Found { name, is_folder, stamp, standing })
}

/// Maps items in order, on every core if there are `many`.
fn spread<T: Send, U: Send>(items: Vec<T>, many: usize, work: impl Fn(T) -> Option<U> + Send + Sync) -> Vec<U> {
    if items.len() < many {
        items.into_iter().filter_map(work).collect()
    } else {
        items.into_par_iter().filter_map(work).collect()
    }
}

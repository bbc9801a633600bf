//! From files whose stamps differ to the changes that are the agent's own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use backseat_model::{Before, Effect, FileChange, decode_file, diff, path};

use super::history::{Brought, Mark};
use super::renames::join_renames;
use super::repo::{Blobs, Repo};
use super::snapshot::{Content, Version};
use super::store::Store;
use crate::live::clock::Clock;
use crate::live::disk::{self, OnDisk};
use crate::live::{Report, Skip};

/// Files by absolute path, as they were and as they are.
pub(super) type Versions = BTreeMap<String, (Option<Version>, Option<Version>)>;

/// What is needed to compare the files of one command.
pub(super) struct Comparison<'a> {
    repos: &'a [Arc<Repo>],
    marks: &'a BTreeMap<String, Mark>,
    checks_out: bool,
    store: &'a mut Store,
    /// By each repository's top folder, and only once a file in it has changed.
    brought: HashMap<&'a str, Brought>,
    blobs: HashMap<&'a str, Option<Blobs>>,
    pub store_failed: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        repos: &'a [Arc<Repo>],
        marks: &'a BTreeMap<String, Mark>,
        checks_out: bool,
        store: &'a mut Store,
    ) -> Self {
        Self { repos, marks, checks_out, store, brought: HashMap::new(), blobs: HashMap::new(), store_failed: false }
    }

    /// The writes and then the deletions, each with the exact content on both sides.
    pub fn changes(&mut self, files: &Versions, clock: Clock, report: &mut Report) -> Vec<FileChange> {
        let deleted = files.values().filter(|(_, is)| is.is_none());
        let deleted_blobs: HashSet<_> = deleted.filter_map(|(was, _)| blob_of(was.as_ref())).collect();
        let mut changes = Vec::new();
        for (path, (was, is)) in files {
            let (was, is) = (was.as_ref(), is.as_ref());
            if was.zip(is).map_or(was == is, |(was, is)| was.same_as(is)) {
                continue;
            }
            let Some(from_git) = self.blobs_from_git(path, is, &deleted_blobs) else { continue };
            match if clock.is_up() { Err(Skip::OutOfTime) } else { self.change(path, was, is, &from_git) } {
                Ok(change) => changes.extend(change),
                Err(why) => report.skip(path, why),
            }
        }
        let mut changes = join_renames(changes);
        changes.sort_by_key(|change| change.effect == Effect::Delete);
        changes
    }

    /// The blobs that git may have put in a file during the command, or nothing if the file is as git left it.
    fn blobs_from_git(&mut self, path: &str, is: Option<&Version>, deleted: &HashSet<&str>) -> Option<Vec<String>> {
        let Some((repo, path)) = self.repo_of(path) else { return Some(Vec::new()) };
        let brought = self.brought.entry(&repo.top).or_insert_with(|| {
            Brought::since(&self.marks.get(&repo.top).cloned().unwrap_or_default(), repo, self.checks_out)
        });
        let versions = brought.versions(path);
        if is.is_none() {
            return (!versions.contains(&None)).then(|| versions.iter().flatten().cloned().collect());
        }
        // What `git mv` stages is old content too, but the agent put it there.
        let restored = brought.restored(repo, path).filter(|blob| !deleted.contains(blob.as_str()));
        let blobs: Vec<_> = restored.into_iter().chain(versions.iter().flatten().cloned()).collect();
        (!blobs.iter().any(|blob| Some(blob.as_str()) == blob_of(is))).then_some(blobs)
    }

    fn change(
        &mut self,
        path: &str,
        was: Option<&Version>,
        is: Option<&Version>,
        from_git: &[String],
    ) -> Result<Option<FileChange>, Skip> {
        let change = |before, effect| Some(FileChange { path: path.to_owned(), moved_to: None, before, effect });
        if is.is_none() {
            let before = self.old_content(path, was)?;
            return Ok(matches!(before, Before::Content(_)).then(|| change(before, Effect::Delete)).flatten());
        }
        let new = match disk::read(path) {
            OnDisk::Text(new) => new,
            OnDisk::TooLarge if from_git.is_empty() => return Err(Skip::TooLarge),
            _ => return Ok(None),
        };
        // After `git checkout x && sed -i …`, the agent wrote only what neither version explains.
        let mut starts: Vec<_> =
            from_git.iter().rev().filter_map(|blob| self.blob(path, blob)).map(Before::Content).collect();
        match self.old_content(path, was) {
            Ok(before) => starts.push(before),
            Err(why) if starts.is_empty() => return Err(why),
            Err(_) => {}
        }
        if starts.iter().any(|start| matches!(start, Before::Content(old) if old.lines().eq(new.lines()))) {
            return Ok(None);
        }
        if starts.len() > 1 {
            starts.sort_by_cached_key(|start| distance(start, &new));
        }
        Ok(starts.into_iter().next().and_then(|before| change(before, Effect::Write(new))))
    }

    fn old_content(&mut self, path: &str, was: Option<&Version>) -> Result<Before, Skip> {
        let Some(Version { content, size, .. }) = was else { return Ok(Before::Absent) };
        let bytes = match content {
            Content::Git(blob) => self.blob_bytes(path, blob).filter(|bytes| could_be_checked_out(bytes, *size)),
            Content::Stored(slot) => {
                let bytes = self.store.get(*slot);
                self.store_failed |= bytes.is_none();
                bytes
            }
            Content::Binary => return Ok(Before::Present),
            Content::TooLarge => return Err(Skip::TooLarge),
            Content::Secret => return Err(Skip::Secret),
            Content::Unread | Content::Lost => None,
        };
        Ok(decode_file(&bytes.ok_or(Skip::NotKept)?).map_or(Before::Present, Before::Content))
    }

    fn blob(&mut self, path: &str, blob: &str) -> Option<String> {
        decode_file(&self.blob_bytes(path, blob)?)
    }

    fn blob_bytes(&mut self, path: &str, blob: &str) -> Option<Vec<u8>> {
        let (repo, _) = self.repo_of(path)?;
        self.blobs.entry(&repo.top).or_insert_with(|| repo.blobs().ok()).as_mut()?.get(blob)
    }

    /// The innermost repository that holds a file, and the file's path in it.
    fn repo_of<'p>(&self, path: &'p str) -> Option<(&'a Repo, &'p str)> {
        let holding = self.repos.iter().filter_map(|repo| Some((&**repo, path::inside(&repo.top, path)?)));
        holding.min_by_key(|(_, inner)| inner.len())
    }
}

fn blob_of(version: Option<&Version>) -> Option<&str> {
    if let Content::Git(blob) = &version?.content { Some(blob) } else { None }
}

/// Whether a blob differs from a file of this size by line endings at most. With a filter such as LFS, it is not the
/// file's content at all.
fn could_be_checked_out(blob: &[u8], size: u64) -> bool {
    let longest = blob.len() + memchr::memchr_iter(b'\n', blob).count();
    (blob.len() as u64..=longest as u64).contains(&size)
}

fn distance(start: &Before, new: &str) -> usize {
    let old = if let Before::Content(old) = start { old.as_str() } else { "" };
    diff::splices(old, new).iter().map(|splice| splice.old.len() + splice.new.len()).sum()
}

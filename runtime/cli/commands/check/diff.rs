//! What changed in git.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use backseat_detect::Disk;
use backseat_git::renames::{self, Sketch};
use backseat_git::{Difference, End, Repo};
use backseat_model::{MAX_FILE_BYTES, path};
use rayon::prelude::*;

use super::change::{Change, Version};
use super::files::locate;
use super::stored::Objects;
use super::{Listing, range};

/// The repository that the user's git finds from a folder.
pub fn repository(folder: &Path) -> anyhow::Result<Repo> {
    Repo::for_user(folder).context("--diff and --staged need a git repository")
}

/// Lists the changes in `range`, which ends at the index if `staged`.
pub fn list(repo: &Repo, range: &str, staged: bool) -> anyhow::Result<Listing> {
    let (base, last) = range::resolve(repo, range)?;
    ensure!(!(staged && last.is_some()), "--staged ends at the index, so --diff={range} cannot name another end");
    let end = last.as_deref().map_or(if staged { End::Index } else { End::Disk }, End::Revision);

    // While a merge is concluded, what is not committed yet starts at all its parents.
    let merged = if range == "HEAD" { repo.merge_heads() } else { Vec::new() };
    let untracked = if end == End::Disk { repo.untracked()? } else { Vec::new() };
    let from = |start: &String| anyhow::Ok(with_untracked(repo.diff(Some(start), end)?, &untracked));
    let (first, others) = (from(&base)?, merged.iter().map(from).collect::<anyhow::Result<Vec<_>>>()?);
    let unlike_disk = if end == End::Disk { Vec::new() } else { repo.diff(last.as_deref(), End::Disk)? };

    let all = others.iter().chain([&first, &unlike_disk]).flatten();
    let objects = Objects::open(repo, &all.map(|each| each.path.as_str()).collect::<Vec<_>>())?;
    let mut changes = changes(&objects, &first, end);
    for other in &others {
        keep_unlike(&mut changes, self::changes(&objects, other, end));
    }
    let conflict = |each: &Difference| {
        format!("{} has an unresolved conflict, so nothing of it is staged", repo.file(&each.path).display())
    };
    Ok(Listing {
        changes,
        files: if end == End::Disk { Arc::new(Disk) } else { Arc::new(objects.overlay(&unlike_disk)) },
        errors: first.iter().filter(|each| each.unmerged).map(conflict).collect(),
        is_diff: true,
    })
}

/// Adds the untracked files. Git calls one deleted that was taken out of the index and is still there.
fn with_untracked(differences: Vec<Difference>, untracked: &[String]) -> Vec<Difference> {
    let mut all: BTreeMap<_, _> = differences.into_iter().map(|each| (each.path.clone(), each)).collect();
    for path in untracked {
        let created = Difference { path: path.clone(), old: None, new: None, unmerged: false };
        all.entry(path.clone()).or_insert(created).new = Some(String::new());
    }
    all.into_values().collect()
}

/// The changes, sorted by path.
fn changes(objects: &Arc<Objects>, differences: &[Difference], end: End<'_>) -> Vec<Change> {
    let change = |Difference { path, old, new, .. }: &Difference| {
        let (file, in_git) = (objects.repo.file(path), |blob: &String| Version::InGit(objects.file(path, blob)));
        let after = match new {
            None => Version::Absent,
            // A filter is spared the large files that it is most often used for.
            Some(_) if end == End::Disk => {
                let is_small = |_: &_| file.metadata().is_ok_and(|metadata| metadata.len() <= MAX_FILE_BYTES as u64);
                objects
                    .filtered(path)
                    .filter(|each| old.is_some() && is_small(each))
                    .map_or(Version::OnDisk, Version::InGit)
            }
            Some(blob) => in_git(blob),
        };
        Change::new(file, old.as_ref().map_or(Version::Absent, in_git), after)
    };
    let mut changes = join_renames(differences.iter().filter(|each| !each.unmerged).map(change).collect());
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

fn join_renames(changes: Vec<Change>) -> Vec<Change> {
    let (mut deleted, mut others): (Vec<_>, Vec<_>) = changes.into_iter().partition(Change::is_deletion);
    let mut created: Vec<_> = others.iter_mut().filter(|each| matches!(each.before, Version::Absent)).collect();
    if !deleted.is_empty() && !created.is_empty() {
        // What cannot be read is reported when its turn comes.
        let sketch = |at, file: &Path, version: &Version| {
            Some((at, Sketch::new(&path::absolute("/", &file.to_string_lossy()), &version.text(file).ok()??)))
        };
        let (from, old): (Vec<_>, Vec<_>) =
            deleted.par_iter().enumerate().filter_map(|(at, each)| sketch(at, &each.path, &each.before)).unzip();
        let (to, new): (Vec<_>, Vec<_>) =
            created.par_iter().enumerate().filter_map(|(at, each)| sketch(at, &each.path, &each.after)).unzip();
        let mut sources: Vec<_> = deleted.into_iter().map(Some).collect();
        for (source, to) in renames::pair(&old, &new).into_iter().zip(to) {
            if let Some(source) = source.and_then(|source| sources[from[source]].take()) {
                (created[to].renamed_from, created[to].before) = (Some(source.path), source.before);
            }
        }
        deleted = sources.into_iter().flatten().collect();
    }
    others.extend(deleted);
    others
}

/// Keeps the files that differ from another parent too, and adds what they were there.
fn keep_unlike(changes: &mut Vec<Change>, other: Vec<Change>) {
    let mut other: HashMap<_, _> = other.into_iter().map(|each| (each.path, each.before)).collect();
    changes.retain_mut(|change| other.remove(&change.path).map(|before| change.merged.push(before)).is_some());
}

/// Keeps the changes in `paths`. Git is not asked to, since it would then miss a file that was moved into them.
pub fn narrow(listing: &mut Listing, repo: &Repo, folder: &Path, paths: &[PathBuf]) {
    let located: Vec<_> = paths.iter().map(|named| locate(folder, named)).collect();
    for (named, path) in paths.iter().zip(&located) {
        let next = listing.changes.get(listing.changes.partition_point(|change| change.path < *path));
        let named = named.to_string_lossy();
        if !path.starts_with(repo.top()) && !repo.top().starts_with(path) {
            listing.errors.push(format!("{named} is outside the repository at {}", repo.top().display()));
        } else if !path.exists() && !next.is_some_and(|change| change.path.starts_with(path)) {
            let hint = if range::resolve(repo, &named).is_ok() {
                format!("; for a revision, write --diff={named}")
            } else {
                String::new()
            };
            listing.errors.push(format!("there is no file or folder {named}{hint}"));
        }
    }
    let located: HashSet<_> = located.iter().map(PathBuf::as_path).collect();
    listing.changes.retain(|change| change.path.ancestors().any(|each| located.contains(each)));
}

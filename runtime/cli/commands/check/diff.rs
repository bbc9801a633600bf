//! What changed in git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use backseat_detect::Disk;

use super::Listing;
use super::change::{Change, Version};
use super::files::locate;
use super::git::{Entry, Git};
use super::stored::Stored;

/// Lists the changes in `range`, which ends at the index if `staged`. If there are `paths`, only those in them.
pub fn list(folder: &Path, range: &str, staged: bool, paths: &[PathBuf]) -> anyhow::Result<Listing> {
    let git = Git::open(folder)?;
    let (base, end) = resolve(&git, range)?;
    ensure!(!(staged && end.is_some()), "--staged ends at the index, so --diff={range} cannot name another end");

    let on_disk = !staged && end.is_none();
    let mut listing = Listing { changes: Vec::new(), files: Arc::new(Disk), errors: Vec::new() };
    let entries = if on_disk {
        let (mut entries, mut untracked) = (git.diff(&[&base])?, git.untracked()?);
        if !untracked.is_empty() && entries.iter().any(|entry| entry.old.is_file && !entry.new.is_file) {
            let git = git.with_untracked()?;
            (entries, untracked) = (git.diff(&[&base])?, git.untracked()?);
        }
        let created = |path| Change { path, before: Version::Absent, after: Version::OnDisk, renamed: false };
        listing.changes.extend(untracked.into_iter().map(created));
        entries
    } else {
        listing.files = Arc::new(Stored::new(git.diff(&[&["--no-renames"], end.as_deref().as_slice()].concat())?));
        git.diff(&[&base, end.as_deref().unwrap_or("--cached")])?
    };

    for Entry { old, new, unmerged } in entries {
        if unmerged {
            listing
                .errors
                .push(format!("{} has an unresolved conflict, so nothing of it is staged", new.path.display()));
        } else if old.is_file || new.is_file {
            let before = if old.is_file { Version::InGit(old.blob) } else { Version::Absent };
            let after = match (new.is_file, on_disk) {
                (false, _) => Version::Absent,
                (true, true) => Version::OnDisk,
                (true, false) => Version::InGit(new.blob),
            };
            listing.changes.push(Change { renamed: old.path != new.path, path: new.path, before, after });
        }
    }
    listing.changes.sort_by(|a, b| a.path.cmp(&b.path));
    if !paths.is_empty() {
        narrow(&mut listing, &git, folder, paths);
    }
    Ok(listing)
}

/// Keeps the changes in `paths`. Git is not asked to, since it would then miss a file that was moved into them.
fn narrow(listing: &mut Listing, git: &Git, folder: &Path, paths: &[PathBuf]) {
    let located: Vec<_> = paths.iter().map(|named| locate(folder, named)).collect();
    for (named, path) in paths.iter().zip(&located) {
        let next = listing.changes.get(listing.changes.partition_point(|change| change.path < *path));
        let named = named.to_string_lossy();
        if !path.starts_with(&git.root) && !git.root.starts_with(path) {
            listing.errors.push(format!("{named} is outside the repository at {}", git.root.display()));
        } else if !path.exists() && !next.is_some_and(|change| change.path.starts_with(path)) {
            let hint = if resolve(git, &named).is_ok() {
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

/// The object that a range starts at, and the one that it ends at if it names one.
fn resolve(git: &Git, range: &str) -> anyhow::Result<(String, Option<String>)> {
    ensure!(!range.is_empty(), "--diff= needs a revision");
    let hint = || match git.line(&["rev-parse", "--is-shallow-repository"]).as_deref() {
        Ok("true") => ". This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`",
        _ => "",
    };
    let object = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        let id = git.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok();
        id.with_context(|| format!("git does not know the revision `{name}`{}", hint()))
    };
    let Some((start, end)) = range.split_once("..") else {
        let is_unborn = || range == "HEAD" && git.line(&["symbolic-ref", "--quiet", "HEAD"]).is_ok();
        let empty_tree =
            |error| if is_unborn() { git.line(&["hash-object", "-t", "tree", "--stdin"]) } else { Err(error) };
        return Ok((object(range).or_else(empty_tree)?, None));
    };
    let (forked, end) = end.strip_prefix('.').map_or((false, end), |end| (true, end));
    let (mut base, tip) = (object(start)?, object(end)?);
    if forked {
        let fork = git.line(&["merge-base", &base, &tip]).ok();
        base = fork.with_context(|| format!("the two sides of `{range}` have no commit in common{}", hint()))?;
    }
    Ok((base, (!end.is_empty()).then_some(tip)))
}

//! What the pre-commit framework means by the files that it names.
//!
//! It tells of `--from-ref` in its environment. `--all-files` and `--files` show only in the names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use backseat_git::{End, Repo};

use super::files::{self, locate};
use super::{Listing, diff, range};

/// The changes of the range or of the commit in the `named` files, or else those files whole.
pub fn list(folder: &Path, named: &[PathBuf]) -> anyhow::Result<Listing> {
    let repo = diff::repository(folder)?;
    let located: HashSet<_> = named.iter().map(|each| locate(folder, each)).collect();
    let end = |name| std::env::var(name).ok().filter(|end| !end.is_empty());
    let mut listing = match end("PRE_COMMIT_FROM_REF").zip(end("PRE_COMMIT_TO_REF")) {
        Some((from, to)) => {
            // Like pre-commit, compare the two themselves if they have no commit in common.
            let are_unrelated = repo.merge_base(&from, &to).is_none() && !repo.is_shallow();
            diff::list(&repo, &format!("{from}{}{to}", if are_unrelated { ".." } else { "..." }), false)?
        }
        None if located.is_subset(&staged(&repo)?) => diff::list(&repo, "HEAD", true)?,
        None => return Ok(files::list(folder, named)),
    };
    // It names no deleted file, and none that its `exclude` matches.
    listing.changes.retain(|change| change.is_deletion() || located.contains(&change.path));
    Ok(listing)
}

/// The files that it may name for a commit.
fn staged(repo: &Repo) -> anyhow::Result<HashSet<PathBuf>> {
    let mut files = HashSet::new();
    for parent in repo.merge_heads().into_iter().chain([range::resolve(repo, "HEAD")?.0]) {
        files.extend(repo.diff(Some(&parent), End::Index)?.iter().map(|each| repo.file(&each.path)));
    }
    Ok(files)
}

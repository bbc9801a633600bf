//! From the value of `--diff` to git's objects.

use anyhow::{Context as _, ensure};
use backseat_git::Repo;

/// The object that a range starts at, and the one that it ends at if it names one.
pub fn resolve(repo: &Repo, range: &str) -> anyhow::Result<(String, Option<String>)> {
    ensure!(!range.is_empty(), "--diff= needs a revision");
    let hint = || {
        let advice = ". This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`";
        if repo.is_shallow() { advice } else { "" }
    };
    let object = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        repo.object(name).with_context(|| format!("git does not know the revision `{name}`{}", hint()))
    };
    let Some((start, end)) = range.split_once("..") else {
        return match object(range) {
            // A branch with no commit yet.
            Err(_) if range == "HEAD" && repo.branch().is_some() => Ok((repo.empty_tree()?, None)),
            start => Ok((start?, None)),
        };
    };
    let (forked, end) = end.strip_prefix('.').map_or((false, end), |end| (true, end));
    let (mut base, tip) = (object(start)?, object(end)?);
    if forked {
        let fork = repo.merge_base(&base, &tip);
        base = fork.with_context(|| format!("the two sides of `{range}` have no commit in common{}", hint()))?;
    }
    Ok((base, (!end.is_empty()).then_some(tip)))
}

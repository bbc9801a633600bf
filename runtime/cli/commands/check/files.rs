//! The files in the paths that the user named.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use backseat_detect::Disk;
use backseat_git::Repo;
use ignore::WalkBuilder;

use super::Listing;
use super::change::{Change, Version};

/// Lists each file once, by name. In a folder, what git ignores and symbolic links are passed over.
pub fn list(folder: &Path, paths: &[PathBuf]) -> Listing {
    let (mut files, mut errors) = (BTreeSet::new(), Vec::new());
    let here = [PathBuf::from(".")];
    for named in if paths.is_empty() { &here } else { paths } {
        let path = locate(folder, named);
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => files.extend([path]),
            Ok(metadata) if metadata.is_dir() => walk(&path, &mut files, &mut errors),
            Ok(_) => errors.push(format!("{} is neither a file nor a folder", named.display())),
            Err(error) => errors.push(format!("cannot read {}: {error}", named.display())),
        }
    }
    let whole = |path| Change::new(path, Version::Unknown, Version::OnDisk);
    Listing { changes: files.into_iter().map(whole).collect(), files: Arc::new(Disk), errors, is_diff: false }
}

fn walk(folder: &Path, files: &mut BTreeSet<PathBuf>, errors: &mut Vec<String>) {
    let repo = Repo::holding(folder);
    let mut walker = WalkBuilder::new(folder);
    // Outside a repository, as in an unpacked archive, `.gitignore` still says what is not source.
    walker.hidden(false).ignore(false).require_git(repo.is_some());
    if let Some((settings, repo)) = repo.and_then(|repo| Some((repo.settings().ok()?, repo))) {
        walker
            .git_global(false)
            .git_exclude(false)
            .ignore_case_insensitive(settings.ignore_case)
            .current_dir(repo.top());
        for file in settings.ignore_files() {
            // Like git, pass over a missing file and a bad pattern.
            walker.add_ignore(file);
        }
    }
    // A repository inside the folder has settings of its own.
    let (sender, inner) = mpsc::channel();
    walker.filter_entry(move |entry| {
        let is_repo = entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join(".git").exists();
        if is_repo {
            sender.send(entry.path().to_owned()).ok();
        }
        !is_repo && entry.file_name() != ".git"
    });
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => files.extend([entry.into_path()]),
            Err(error) if error.is_io() => errors.push(format!("cannot read {error}")),
            Ok(_) | Err(_) => {}
        }
    }
    for repo in inner.try_iter() {
        walk(&repo, files, errors);
    }
}

/// A path from `folder` in the spelling that git and the current folder have, so that the two can be compared. A file
/// keeps its own name, even if it is a link or is gone.
pub fn locate(folder: &Path, named: &Path) -> PathBuf {
    let path = folder.join(named);
    let real = |each: &Path| {
        Some(backseat_platform::real_path(each).ok()?.join(path.strip_prefix(each).ok()?).components().collect())
    };
    path.ancestors().filter(|each| each.is_dir()).find_map(real).unwrap_or(path)
}

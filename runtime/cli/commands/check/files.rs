//! The files in the paths that the user named.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::Disk;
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
            Ok(metadata) if metadata.is_dir() => {
                // Outside a repository, as in an unpacked archive, `.gitignore` still says what is not source.
                let in_git = path.ancestors().any(|each| each.join(".git").exists());
                let mut walk = WalkBuilder::new(&path);
                walk.hidden(false).ignore(false).require_git(in_git).filter_entry(|entry| entry.file_name() != ".git");
                for entry in walk.build() {
                    match entry {
                        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                            files.insert(entry.into_path());
                        }
                        Err(error) if error.is_io() => errors.push(format!("cannot read {error}")),
                        Ok(_) | Err(_) => {}
                    }
                }
            }
            Ok(_) => errors.push(format!("{} is neither a file nor a folder", named.display())),
            Err(error) => errors.push(format!("cannot read {}: {error}", named.display())),
        }
    }
    let whole = |path| Change { path, before: Version::Unknown, after: Version::OnDisk, renamed: false };
    Listing { changes: files.into_iter().map(whole).collect(), files: Arc::new(Disk), errors }
}

/// A path from `folder` in the spelling that git and the current folder have, so that the two can be compared. A file
/// keeps its own name, even if it is a link or is gone.
pub fn locate(folder: &Path, named: &Path) -> PathBuf {
    let path = folder.join(named);
    let real = |each: &Path| Some(each.canonicalize().ok()?.join(path.strip_prefix(each).ok()?).components().collect());
    path.ancestors().filter(|each| each.is_dir()).find_map(real).unwrap_or(path)
}

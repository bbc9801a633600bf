//! Which files are ignored.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use backseat_platform::{Stamp, names};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::repo::Repo;

/// Folders that tools fill, and that a project without a `.gitignore` has no way to disown.
const TOOL_FOLDERS: [&str; 6] = [".git", ".hg", ".jj", ".svn", "__pycache__", "node_modules"];
/// Files by which a cache or a Python environment declares its folder.
const TOOL_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether a folder is some tool's own. It is ignored unless it holds tracked files.
pub(super) fn is_tool_folder(path: &Path) -> bool {
    TOOL_FOLDERS.iter().any(|name| path.ends_with(name)) || TOOL_MARKERS.iter().any(|name| path.join(name).exists())
}

/// The ignore files that apply in a folder, nearest first. They are compiled only when a new name has to be judged.
#[derive(Debug, Default)]
pub(super) struct Rules {
    /// Changes whenever one of the files does.
    pub digest: u64,
    folder: PathBuf,
    file: PathBuf,
    ignore_case: bool,
    compiled: OnceLock<Gitignore>,
    outer: Option<Arc<Rules>>,
}

impl Rules {
    /// What applies throughout a repository: `core.excludesFile`, and `info/exclude`.
    pub fn of_repo(repo: &Repo) -> Arc<Self> {
        let ignore_case = repo.settings.ignore_case;
        let none = Arc::new(Self { digest: ignore_case.into(), ignore_case, ..Self::default() });
        repo.settings.ignore_files().fold(none, |rules, file| rules.and(&repo.top, file))
    }

    /// These rules, and over them an ignore file whose patterns start at `folder`.
    pub fn and(self: Arc<Self>, folder: &str, file: PathBuf) -> Arc<Self> {
        let Some(stamp) = Stamp::at(&file) else { return self };
        let digest = xxh3_64_with_seed(&stamp.digest().to_le_bytes(), self.digest);
        let (folder, ignore_case) = (names::from_text(folder).into_owned(), self.ignore_case);
        Arc::new(Self { digest, folder, file, ignore_case, compiled: OnceLock::new(), outer: Some(self) })
    }

    /// Whether the rules ignore a file or folder.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(Some(self), |rules| rules.outer.as_deref());
        let mut verdicts =
            layers.filter(|rules| rules.outer.is_some()).map(|rules| rules.compiled().matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn compiled(&self) -> &Gitignore {
        self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(&self.folder);
            builder.case_insensitive(self.ignore_case).ok();
            // Like git, pass over a bad pattern and keep the others.
            builder.add(&self.file);
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }
}

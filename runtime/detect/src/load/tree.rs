//! The files that a build reads, on disk or embedded, and a record of what it saw.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use parking_lot::Mutex;
use walkdir::WalkDir;

use super::seen::Seen;

/// Where embedded files appear to be.
pub(crate) const EMBEDDED_ROOT: &str = "/built-in";
const LARGEST_INPUT: u64 = 16 * 1024 * 1024;

#[derive(Clone, Default)]
pub(crate) struct Tree {
    embedded: Option<Arc<BTreeMap<PathBuf, &'static str>>>,
    seen: Arc<Mutex<BTreeMap<PathBuf, Seen>>>,
}

/// Whether a walk passes over an entry of this name.
fn is_skipped(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

impl Tree {
    pub fn embedded(files: &[(&str, &'static str)]) -> Self {
        let files = files.iter().map(|(path, text)| (Path::new(EMBEDDED_ROOT).join(path), *text)).collect();
        Self { embedded: Some(Arc::new(files)), ..Self::default() }
    }

    /// Records a path's state before its content is used, so that a change during the build is seen by the next.
    fn note_content(&self, path: &Path) {
        let stamp = Seen::of_content(path);
        let mut seen = self.seen.lock();
        if !seen.get(path).is_some_and(Seen::covers_content) {
            seen.insert(path.to_owned(), stamp);
        }
    }

    fn note_kind(&self, path: &Path) {
        self.seen.lock().entry(path.to_owned()).or_insert_with(|| Seen::of_kind(path));
    }

    /// Has the next process build again, since this build met a fault that may not last.
    pub fn mark_unsettled(&self, path: &Path) {
        self.seen.lock().insert(path.to_owned(), Seen::Unsettled);
    }

    /// Everything that the build depends on. A folder's own stamp tells when an entry comes or goes.
    pub fn stamps(&self) -> Vec<(PathBuf, Seen)> {
        let seen = self.seen.lock();
        let listed = |path: &Path| path.parent().and_then(|parent| seen.get(parent)).is_some_and(Seen::covers_content);
        let needed = seen.iter().filter(|(path, stamp)| stamp.covers_content() || !listed(path) || path.is_symlink());
        needed.map(|(path, stamp)| (path.clone(), *stamp)).collect()
    }

    /// A file's text, without a byte order mark.
    pub fn text(&self, path: &Path) -> io::Result<String> {
        let bytes = self.read(path)?;
        Ok(String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).into_owned())
    }

    /// A JSON file, or `null` if there is no such file.
    pub fn json(&self, path: &Path) -> Result<serde_json::Value, String> {
        if !self.is_file(path) {
            return Ok(serde_json::Value::Null);
        }
        let text = self.text(path).map_err(|error| format!("{}: {error}", path.display()))?;
        serde_json::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(FileMetadata::is_file)
    }

    /// The files down to `depth` levels below `root`, sorted, but for hidden ones, installed packages, and folders
    /// that `enter` refuses. A folder that cannot be listed is an error in its place.
    pub fn walk(
        &self,
        root: &Path,
        depth: usize,
        enter: impl Fn(&Path) -> bool,
    ) -> Vec<Result<PathBuf, (PathBuf, String)>> {
        if let Some(files) = &self.embedded {
            let reached = |path: &&PathBuf| {
                path.strip_prefix(root).is_ok_and(|rest| rest.iter().count() <= depth && !rest.iter().any(is_skipped))
                    && path.ancestors().skip(1).take_while(|folder| *folder != root).all(&enter)
            };
            return files.keys().filter(reached).cloned().map(Ok).collect();
        }
        self.note_content(root);
        let walk = WalkDir::new(root).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| {
            let is_dir = entry.file_type().is_dir();
            let wanted = entry.depth() == 0 || (!is_skipped(entry.file_name()) && (!is_dir || enter(entry.path())));
            if wanted && is_dir {
                self.note_content(entry.path());
            }
            wanted
        });
        let found = entries.filter_map(|entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
            Err(error) => {
                let (path, cause) = (error.path()?, error.io_error()?);
                self.note_content(path);
                // A dead link, like a loop of links, hides no principle.
                (cause.kind() != io::ErrorKind::NotFound).then(|| Err((path.to_owned(), cause.to_string())))
            }
        });
        found.collect()
    }

    fn embedded_metadata(&self, path: &Path) -> Option<io::Result<FileMetadata>> {
        let first = self.embedded.as_ref()?.range(path.to_owned()..).next();
        Some(match first.filter(|(file, _)| file.starts_with(path)) {
            Some((file, _)) => Ok(FileMetadata::new(file == path, file != path, false)),
            None => Err(io::ErrorKind::NotFound.into()),
        })
    }
}

impl FileSystem for Tree {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(files) = &self.embedded {
            return files.get(path).map(|text| text.as_bytes().to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into());
        }
        self.note_content(path);
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() > LARGEST_INPUT {
            return Err(io::Error::other("not a file of at most 16 MiB"));
        }
        fs::read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.text(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.embedded_metadata(path).unwrap_or_else(|| {
            self.note_kind(path);
            fs::metadata(path).map(FileMetadata::from)
        })
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.embedded_metadata(path).unwrap_or_else(|| {
            self.note_kind(path);
            fs::symlink_metadata(path).map(FileMetadata::from)
        })
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.note_kind(path);
        Ok(fs::read_link(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        if self.embedded.is_some() { Ok(path.to_owned()) } else { backseat_platform::real_path(path) }
    }
}

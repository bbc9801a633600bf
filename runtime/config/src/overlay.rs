//! The files that configuration is read from: the disk, with planned changes over it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// A file of configuration is refused past this size.
const MAX_BYTES: u64 = 4 << 20;

/// The disk with some paths replaced. One without content is gone, with all below it. The default is the disk as it is.
#[derive(Debug, Default)]
pub(crate) struct Overlay(BTreeMap<PathBuf, Option<String>>);

impl Overlay {
    /// Gives a file this content or, with none, removes a file or a folder.
    pub fn set(&mut self, path: PathBuf, content: Option<String>) {
        if content.is_none() {
            self.0.retain(|each, _| !each.starts_with(&path));
        }
        self.0.insert(path, content);
    }

    /// Whether the plan takes a path away.
    pub fn removes(&self, path: &Path) -> bool {
        self.planned(path).is_some_and(Option::is_none)
    }

    /// A file's text without a byte order mark, unless there is no such file.
    pub fn read(&self, path: &Path) -> io::Result<Option<String>> {
        let text = match self.planned(path) {
            Some(content) => content.clone(),
            None => read(path)?,
        };
        Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.planned(path).map_or_else(|| path.is_file(), Option::is_some)
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        let gets_a_file =
            self.0.iter().any(|(file, content)| content.is_some() && file.starts_with(path) && file != path);
        gets_a_file || self.planned(path).is_none() && path.is_dir()
    }

    /// What the plan puts at a path, if it has a say there.
    fn planned(&self, path: &Path) -> Option<&Option<String>> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(path).or_else(|| path.ancestors().filter_map(|each| self.0.get(each)).find(|each| each.is_none()))
    }
}

/// A file's text as it is on the disk, unless there is no such file.
pub(crate) fn read(path: &Path) -> io::Result<Option<String>> {
    match std::fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        // A clone may hold a link to a device that never ends.
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("not a file")),
        Ok(metadata) if metadata.len() > MAX_BYTES => Err(io::Error::other(format!("over {} MiB", MAX_BYTES >> 20))),
        _ => std::fs::read_to_string(path).map(Some),
    }
}

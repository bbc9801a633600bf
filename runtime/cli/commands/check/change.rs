//! One file to check, and the event that it makes.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_git::merge;
use backseat_model::{Before, Event, MAX_FILE_BYTES, Place, decode_file};
use backseat_session::builder::Touch;

use super::stored::Stored;

/// Where one version of a file is.
#[derive(Clone)]
pub enum Version {
    /// There is none.
    Absent,
    /// There may be one, but all the file counts as written.
    Unknown,
    OnDisk,
    InGit(Stored),
}

/// A file, before and after.
pub struct Change {
    /// Absolute. For a renamed file, the new one.
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    pub before: Version,
    /// What it was in the other parents of a merge.
    pub merged: Vec<Version>,
    pub after: Version,
}

pub enum Loaded {
    Event(Arc<Event>),
    /// Only its mode or its time differs.
    Unchanged,
    /// Too large, or not text.
    Skipped,
}

impl Change {
    pub fn new(path: PathBuf, before: Version, after: Version) -> Self {
        Self { path, renamed_from: None, before, merged: Vec::new(), after }
    }

    pub fn is_deletion(&self) -> bool {
        matches!(self.after, Version::Absent)
    }

    pub fn load(&self, place: Place) -> anyhow::Result<Loaded> {
        let Some(after) = self.after.read(&self.path)?.filter(|after| *after != Before::Present) else {
            return Ok(Loaded::Skipped);
        };
        let Some(before) = self.before.read(&self.path)? else { return Ok(Loaded::Skipped) };
        let touch = match (before, after) {
            (Before::Content(old), Before::Content(new)) if old == new && self.renamed_from.is_none() => {
                return Ok(Loaded::Unchanged);
            }
            (before, Before::Content(new)) => {
                let mut others = Vec::new();
                for version in &self.merged {
                    others.extend(version.text(&self.path)?);
                }
                if others.contains(&new) {
                    return Ok(Loaded::Unchanged);
                }
                Touch::write(&before_merge(before, &others, &new), new)
            }
            (Before::Content(old), _) => Some(Touch::delete(Some(old))),
            _ => None,
        };
        Ok(touch
            .map_or(Loaded::Skipped, |touch| Loaded::Event(Arc::new(touch.event(place, &self.path.to_string_lossy())))))
    }
}

/// The old text against which only the lines that came from no parent are new.
fn before_merge(first: Before, others: &[String], result: &str) -> Before {
    let mut parents: Vec<_> = others.iter().map(String::as_str).collect();
    if let Before::Content(first) = &first {
        parents.insert(0, first);
    }
    match parents.split_first() {
        Some((first, rest)) if !others.is_empty() => Before::Content(merge::before_merge(first, rest, result)),
        _ => first,
    }
}

impl Version {
    /// Its text, if it has any.
    pub fn text(&self, path: &Path) -> anyhow::Result<Option<String>> {
        Ok(if let Some(Before::Content(text)) = self.read(path)? { Some(text) } else { None })
    }

    /// Nothing if a filter failed.
    fn read(&self, path: &Path) -> anyhow::Result<Option<Before>> {
        let bytes = match self {
            Self::Absent => return Ok(Some(Before::Absent)),
            Self::Unknown => return Ok(Some(Before::Unknown)),
            Self::OnDisk => {
                let mut bytes = Vec::new();
                fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                Some(bytes)
            }
            Self::InGit(stored) => match stored.read()? {
                Some(blob) => blob.bytes,
                None => return Ok(None),
            },
        };
        Ok(Some(bytes.as_deref().and_then(decode_file).map_or(Before::Present, Before::Content)))
    }
}

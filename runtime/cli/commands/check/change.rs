//! One file to check, and the event that it makes.

use std::fs;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use backseat_model::{Before, Event, MAX_FILE_BYTES, Place, decode_file};

use super::git::Blob;

/// Where one version of a file is.
pub enum Version {
    /// There is none.
    Absent,
    /// There may be one, but all the file counts as written.
    Unknown,
    OnDisk,
    InGit(Blob),
}

/// A file, before and after.
pub struct Change {
    /// Absolute. For a renamed file, the new one.
    pub path: PathBuf,
    pub before: Version,
    pub after: Version,
    pub renamed: bool,
}

pub enum Loaded {
    Event(Arc<Event>),
    /// Only its mode or its time differs.
    Unchanged,
    /// Too large, or not text.
    Skipped,
}

impl Change {
    pub fn load(&self, place: Place) -> anyhow::Result<Loaded> {
        let path = self.path.to_string_lossy();
        let event = match (self.read(&self.before)?, self.read(&self.after)?) {
            (Before::Content(old), Before::Content(new)) if old == new && !self.renamed => {
                return Ok(Loaded::Unchanged);
            }
            (before, Before::Content(new)) => Event::write(place, &path, &before, new),
            (Before::Content(old), Before::Absent) => Event::delete(place, &path, old),
            _ => return Ok(Loaded::Skipped),
        };
        Ok(Loaded::Event(Arc::new(event)))
    }

    fn read(&self, version: &Version) -> anyhow::Result<Before> {
        let text = match version {
            Version::Absent => return Ok(Before::Absent),
            Version::Unknown => return Ok(Before::Unknown),
            Version::OnDisk => {
                let mut bytes = Vec::new();
                fs::File::open(&self.path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                decode_file(&bytes)
            }
            Version::InGit(blob) => blob.read()?.text,
        };
        Ok(text.map_or(Before::Present, Before::Content))
    }
}

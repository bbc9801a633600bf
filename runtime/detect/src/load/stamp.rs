//! Telling by one `stat` whether a build's input has changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The state of a path, after following links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stamp {
    Missing,
    /// It was looked for and not read. The inode tells when a link leads elsewhere.
    Exists {
        inode: u64,
    },
    /// It was read or listed. The change time also moves when the modification time is put back.
    Content {
        inode: u64,
        size: u64,
        changed: (i64, i64),
    },
    /// It changed so recently that another change could get the same time. Never current.
    Unsettled,
}

impl Stamp {
    pub fn of_kind(path: &Path) -> Self {
        path.metadata().map_or(Self::Missing, |metadata| Self::Exists { inode: metadata.ino() })
    }

    pub fn of_content(path: &Path) -> Self {
        let stamp = Self::read(path);
        let Self::Content { changed: (seconds, nanos), .. } = stamp else { return stamp };
        let changed = Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0));
        // File times advance once a kernel tick, and on some file systems once in two seconds.
        let grain = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(12) };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if now.abs_diff(changed) < grain { Self::Unsettled } else { stamp }
    }

    fn read(path: &Path) -> Self {
        path.metadata().map_or(Self::Missing, |metadata| Self::Content {
            inode: metadata.ino(),
            size: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    pub fn covers_content(&self) -> bool {
        matches!(self, Self::Content { .. } | Self::Unsettled)
    }

    pub fn is_current(self, path: &Path) -> bool {
        self == if self.covers_content() { Self::read(path) } else { Self::of_kind(path) }
    }
}

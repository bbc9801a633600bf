//! Telling by one `stat` whether a build's input has changed.

use std::os::fd::BorrowedFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, CWD, statat};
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
        size: i64,
        changed: (i128, i128),
    },
    /// It changed so recently that another change could get the same time. Never current.
    Unsettled,
}

impl Stamp {
    pub fn of_kind(path: &Path) -> Self {
        Self::Missing.read_alike(CWD, path)
    }

    pub fn of_content(path: &Path) -> Self {
        let stamp = Self::Unsettled.read_alike(CWD, path);
        let Self::Content { changed: (seconds, nanos), .. } = stamp else { return stamp };
        let changed = Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0));
        // File times advance once a kernel tick, and on some file systems once in two seconds.
        let grain = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(12) };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if now.abs_diff(changed) < grain { Self::Unsettled } else { stamp }
    }

    /// A stamp that covers as much as this one does.
    fn read_alike(&self, folder: BorrowedFd<'_>, path: &Path) -> Self {
        let Ok(stat) = statat(folder, path, AtFlags::empty()) else { return Self::Missing };
        let (inode, size, changed) = (stat.st_ino, stat.st_size, (stat.st_ctime.into(), stat.st_ctime_nsec.into()));
        if self.covers_content() { Self::Content { inode, size, changed } } else { Self::Exists { inode } }
    }

    pub fn covers_content(&self) -> bool {
        matches!(self, Self::Content { .. } | Self::Unsettled)
    }

    /// A relative path starts in `folder`.
    pub fn is_current(self, folder: BorrowedFd<'_>, path: &Path) -> bool {
        self == self.read_alike(folder, path)
    }
}

//! Telling by one `stat` whether a build's input has changed.

use std::path::Path;

use backseat_platform::{CLOCK_LAG, Stamp, now};
use serde::{Deserialize, Serialize};

/// What a build saw of a path, after following links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Seen {
    Missing,
    /// It was looked for and not read. The inode tells when a link leads elsewhere.
    Exists {
        inode: u64,
    },
    /// It was read or listed, and its stamp had this digest.
    Content(u64),
    /// It changed so recently that another change could leave the same stamp. Never current.
    Unsettled,
}

impl Seen {
    pub fn of_kind(path: &Path) -> Self {
        Stamp::at(path).map_or(Self::Missing, |stamp| Self::Exists { inode: stamp.inode })
    }

    pub fn of_content(path: &Path) -> Self {
        match Stamp::at(path) {
            None => Self::Missing,
            // A date in the future, as on a network drive with a fast clock, is not that of a write just now.
            Some(stamp) if stamp.is_recent(now()) && stamp.changed < now() + CLOCK_LAG => Self::Unsettled,
            Some(stamp) => Self::Content(stamp.digest()),
        }
    }

    pub fn covers_content(&self) -> bool {
        matches!(self, Self::Content(_) | Self::Unsettled)
    }

    /// Whether it still holds of a path that has this stamp now.
    pub fn is_current(self, stamp: Option<Stamp>) -> bool {
        match (self, stamp) {
            (Self::Missing, None) => true,
            (Self::Exists { inode }, Some(stamp)) => inode == stamp.inode,
            (Self::Content(digest), Some(stamp)) => digest == stamp.digest(),
            _ => false,
        }
    }
}

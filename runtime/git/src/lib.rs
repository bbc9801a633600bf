//! Backseat's one client of git. Internal: its interface may change in any release.
//!
//! A [`Repo`] answers by running git, so every format of refs and of the index is understood. It never writes to the
//! repository. A run costs about 2 ms, so what a hook needs on every call comes with a stamp that tells, without git,
//! whether the last answer still holds: see [`Settings`] and [`Mark`].
//!
//! Paths in a repository start at its top, have forward slashes, and are text as [`backseat_platform::names`] makes it.
//!
//! ```no_run
//! use std::{path::Path, time::Duration};
//!
//! let repo = backseat_git::Repo::holding(Path::new("/project/src")).unwrap().within(Duration::from_millis(200));
//! println!("{:?} has changes in {:?}", repo.branch(), repo.uncommitted());
//! ```

mod diff;
mod index;
mod mark;
pub mod merge;
mod moves;
mod objects;
mod process;
pub mod renames;
mod repo;
mod revisions;
mod settings;
mod status;
#[cfg(test)]
mod tests;

pub use self::diff::{Difference, End};
pub use self::index::{Index, Staged};
pub use self::mark::Mark;
pub use self::moves::{Cause, Moves, Step};
pub use self::objects::{Blob, Blobs};
pub use self::repo::Repo;
pub use self::settings::Settings;

/// Why git gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be started, or its pipes failed.
    #[error("cannot run git: {0}")]
    Run(#[from] std::io::Error),
    /// It was stopped at the limit that [`Repo::within`] set.
    #[error("git took too long")]
    Late,
    /// It failed, in these words.
    #[error("git: {0}")]
    Refused(String),
}

/// An answer from git.
pub type Result<T> = std::result::Result<T, Error>;

//! The words that every other Backseat crate shares. Internal: its interface may change in any release.
//!
//! An [`Action`] is what an agent did, in no host's words. Together with the state of the files it becomes one or
//! more [`Event`]s, which detectors answer with [`Finding`]s. While a detector runs, it sees the world through
//! [`Files`]. This crate does no I/O.
//!
//! ```
//! use backseat_model::{Before, Event, Place};
//!
//! let place = Place::new("/repo", Some("/repo"));
//! let event = Event::write(place, "/repo/a.ts", &Before::Content("a\nb\n".into()), "a\nc\n");
//! assert_eq!(event.written(), [2]);
//! assert_eq!(event.removed()[0].text, "b");
//! ```

mod action;
pub mod blocklist;
mod counts;
pub mod diff;
mod event;
mod files;
mod finding;
pub mod glob;
pub mod history;
pub mod patch;
pub mod path;
mod report;

pub use action::{
    Action, Before, Effect, Excerpt, FileChange, Hunk, Origin, Replacement, Row, ShellResult, Step, Thread,
};
pub use counts::Counts;
pub use event::{Coverage, Detail, Event, EventKind, File, Line, MAX_FILE_BYTES, MAX_TEXT_UNITS, Place};
pub use files::{DirEntry, Files, NoFiles, Stat, decode_file};
pub use finding::{Depth, Finding, Level};
pub use report::{Fate, Flagged, Resolution, Status};

//! What the hook told agents, and what came of it. Internal: its interface may change in any release.
//!
//! The hook [`append`]s [`Note`]s as things happen, and never reads them. [`read`] joins them into [`Entry`]s, which
//! are the lines of `backseat log`, and [`tally`] counts those by rule.
//!
//! ```
//! use backseat_journal::{Action, Guarded, Note, append, read};
//! use backseat_model::Thread;
//!
//! let state = tempfile::tempdir().unwrap();
//! let note = Note::Guarded(Guarded { principle: None, path: None, text: "took the hook out".into() });
//! append(state.path(), &Thread::default(), "/repo", &[note]).unwrap();
//! assert_eq!(read(state.path(), |project| project == "/repo").unwrap().entries[0].action, Action::Guarded);
//! ```

mod entry;
mod note;
mod store;
mod tally;

pub use entry::{Entry, Log, read};
pub use note::{Action, Guarded, Note, StoredFate, Told};
pub use store::{MAX_BYTES, append, folder};
pub use tally::{Tally, distinct, tally};

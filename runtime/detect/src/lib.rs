//! Principles, and running their detectors. Internal: its interface may change in any release.
//!
//! [`load`] finds the principles in some [`Source`]s, links each detector into one script and caches the result. A
//! [`Board`] is the set that the caller decided to use, and a [`Runner`] runs it over batches of events on one
//! [`Engine`]. [`testing`] runs a principle's own tests.
//!
//! ```
//! use std::sync::Arc;
//!
//! use backseat_detect::{Board, Engine, Job, Runner, Source, load};
//! use backseat_model::{Detail, Event, NoFiles, Place};
//!
//! let source = Source::Embedded(vec![
//!     ("no-sudo/principle.md", "# No sudo\n\nAsk first.\n"),
//!     (
//!         "no-sudo/detector.ts",
//!         "import { mentioned, onCommand } from '@wellactually/sdk/v5';
//!          onCommand({ detect: (event) => mentioned(event, ['sudo']) });",
//!     ),
//! ]);
//! let board = Board::new(load(&[source], None).into_iter().filter_map(|entry| entry.loaded.ok()).collect());
//! let event = Event::new(Place::new("/repo", None), "sudo make install", Detail::Command);
//! let job = Job::alone(Arc::new(event), Arc::new(NoFiles));
//! let outcomes = Runner::new(Arc::new(board), Engine::QuickJs).run(&[job]);
//! assert_eq!(outcomes[0][0].result.as_ref().unwrap()[0].matched.as_deref(), Some("sudo"));
//! ```

mod board;
mod build;
mod disk;
mod engine;
mod failure;
mod globs;
mod load;
mod ops;
mod principle;
mod runner;
mod script;
mod sdk;
pub mod testing;
mod triggers;
mod validate;
mod whole_file;

pub use board::Board;
pub use disk::Disk;
pub use engine::{Engine, require_confinement, serve_if_worker};
pub use failure::{Failure, FailureKind};
pub use load::{Entry, Source, cache_problem, is_valid_id, load, load_without_shortcuts, uncached_folders};
pub use principle::{Handler, PassedOver, Principle};
pub use runner::{Job, RunOutcome, Runner};
pub use sdk::Sdk;

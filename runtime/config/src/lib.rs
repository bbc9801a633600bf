//! Which rules hold in a folder. Internal: its interface may change in any release.
//!
//! A [`Config`] is the user's `config.toml` and that of each `.backseat/` down to a folder, merged by the rules of
//! trust. An [`Assembly`] adds the principles that those lead to, and gives the rules for a judge. [`Boards`] does so for
//! many folders, and the [`guard`] for a live session, in which the agent must not weaken them.
//!
//! Loading never fails and prints nothing. What is wrong is left out and named in [`Problems`].

mod assembly;
mod boards;
mod candidate;
mod config;
pub mod dirs;
mod file;
pub mod guard;
mod layer;
mod overlay;
pub mod packs;
mod problems;
mod settings;
mod sources;

pub use assembly::{Assembly, whereabouts};
pub use boards::Boards;
pub use candidate::{Candidate, Standing};
pub use config::{Config, SectionError};
pub use layer::{Layer, Owner};
pub use problems::Problems;
pub use settings::{RuleSettings, Setting};
pub use sources::{Origin, Setup, holds_none};

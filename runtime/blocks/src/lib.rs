//! Runnable Markdown. Internal to Backseat: its interface may change in any release.
//!
//! A [`Document`] holds named fences, its [`Block`]s, and declares the [`Variable`]s that they use.
//! [`Document::plan`] puts blocks after their dependencies, and [`Values`] settles every variable before anything
//! runs. A [`Runner`] then runs one block at a time, and [`cache::save`] writes a [`Step`] back below its fence.
//!
//! ```
//! use backseat_blocks::Document;
//!
//! let document = Document::parse("```sh name=test deps=build\nmake test\n```\n\n```sh name=build\nmake\n```\n")?;
//! let plan = document.plan(&["test".to_owned()], true)?;
//! assert_eq!([&plan[0].name, &plan[1].name], ["build", "test"]);
//! # Ok::<(), backseat_blocks::Error>(())
//! ```

mod attributes;
mod block;
pub mod cache;
mod document;
mod error;
mod interpolate;
mod output;
mod process;
mod provider;
mod runner;
mod scan;
mod values;

pub use block::{Block, Cached, Export, Interpreter};
pub use document::Document;
pub use error::Error;
pub use provider::Provider;
pub use runner::{Runner, Step};
pub use values::{Values, Variable};

//! Nine coding tools for an agent, confined to a workspace.
//!
//! [`Options`] configure a [`Toolbox`]. Its [`Tool`]s describe themselves to a model, and [`system_prompt`] turns
//! them into instructions. When the model calls one, [`Toolbox::prepare`] checks the arguments and changes nothing.
//! The [`Call`] that it returns tells what it would do, so you can ask a user or a policy first: drop it to refuse,
//! or [run](Call::run) it. The [`Output`] holds the text for the model, and the [`Effect`] for you.
//!
//! ```
//! use backseat_tools::{Cancel, Intent, Options, Toolbox};
//! use serde_json::json;
//!
//! # let folder = tempfile::tempdir()?;
//! let mut options = Options::default();
//! options.enabled = true;
//! options.workdir = folder.path().into();
//! let toolbox = Toolbox::new(options)?;
//!
//! let call = toolbox.prepare("write_file", &json!({"path": "notes/a.txt", "content": "hello\n"}))?;
//! assert_eq!(call.permission(), Some("notes/a.txt"));
//! assert!(matches!(call.intent(), Intent::Write(change) if change.after == "hello\n"));
//! assert_eq!(call.run(&Cancel::new()).text, "wrote 6 bytes to notes/a.txt");
//!
//! assert!(toolbox.prepare("read_file", &json!({"path": "../elsewhere"})).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything blocks. From async code, prepare and run on a blocking thread, and stop a call through its [`Cancel`].
//! The crate needs a Unix system.
//!
//! # The allowlist is no sandbox
//!
//! The file tools stay inside the workspace and away from the [`Blocklist`]. A program that `shell_exec` starts does
//! not: `python`, `node`, `make` and `git` can each do whatever the user can. To contain them, supply an
//! [`Executor`] that runs commands in a container.

#![deny(missing_docs)]

mod args;
mod blocklist;
mod call;
mod edit;
mod exec;
mod files;
mod options;
mod prompt;
mod tool;
mod toolbox;
mod tools;
mod workspace;

pub use blocklist::Blocklist;
pub use call::{Call, CallError, Cancel, Change, Effect, Intent, Output, Previous};
pub use exec::{Captured, ExecError, Execution, Executor, LocalExecutor, Request};
pub use options::{DEFAULT_BINARIES, Options, OptionsError};
pub use prompt::{PromptStyle, system_prompt};
pub use tool::Tool;
pub use toolbox::Toolbox;

//! The hooks, transcripts and settings of each coding agent. Internal to Backseat: its interface may change in any
//! release.
//!
//! Each [`Host`] has a folder that fills in one descriptor: its tool vocabulary, which turns a tool call into an
//! [`Action`](backseat_model::Action) for its hooks and its transcripts alike, its hook protocol, its transcript
//! formats and its settings. The rest names no host. [`discover`] finds saved sessions, and [`transcript`] reads one as
//! a stream of steps. [`hook`] reads a payload and words the answer, and [`install`] edits a host's settings.
//!
//! ```
//! use backseat_hosts::transcript::{self, SavedSession, Source};
//! use backseat_model::Action;
//!
//! let line = br#"{"type":"user","sessionId":"s","cwd":"/repo","message":{"content":"Fix the build."}}"#;
//! let session = SavedSession::of(Source::Memory { name: "example".into(), bytes: line[..].into() });
//! let mut steps = transcript::open(&session);
//! assert!(matches!(steps.next().unwrap().action, Action::Prompt { text, .. } if text == "Fix the build."));
//! assert_eq!(steps.finish().host, "claude");
//! ```

mod atif;
mod call;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod descriptor;
pub mod discover;
mod env;
mod gemini;
pub mod hook;
mod host;
mod inspect;
pub mod install;
mod json;
mod names;
mod opencode;
pub mod own;
mod pi;
mod qwen;
mod shown;
pub mod transcript;

use call::{Meaning, Response, ToolCall};
pub use env::Env;
pub use host::{Host, UnknownHost};

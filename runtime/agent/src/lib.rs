//! The core of Backseat's own agent. Internal: its interface may change in any release.
//!
//! An [`Agent`] joins a [`Provider`], a toolbox and a [`Conversation`]. Each [`Agent::run`] sends a prompt and runs the
//! tools that the model calls until it stops, and gives a [`RunEnd`]. Two traits connect it to the rest:
//!
//! - A [`Frontend`] is shown every [`Event`] and is asked when a call needs permission.
//! - An [`Observer`] sees each prompt and call, and may refuse it or add advice. Detectors come in here, so this
//!   crate knows nothing of them.
//!
//! Tools and the observer block, so they run on tokio's blocking threads. A current-thread runtime is enough.

mod agent;
mod compact;
mod error;
mod event;
mod goal;
mod keys;
mod message;
mod observer;
mod permission;
mod provider;
mod retry;
mod store;

pub use tokio_util::sync::CancellationToken;

pub use self::agent::{Agent, RunEnd, Setup, Task};
pub use self::error::Error;
pub use self::event::{Decider, Decision, Event, Frontend, Purpose, StopReason};
pub use self::keys::Redactor;
pub use self::observer::{Advice, FileChange, Observer, Review};
pub use self::permission::{Answer, Sandbox};
pub use self::provider::{Provider, ProviderSettings, Usage, Vendor};
pub use self::store::Conversation;

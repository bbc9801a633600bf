//! Codex.

mod items;
mod polled;
pub(crate) mod rollout;
mod script;
pub(crate) mod stream;
pub(crate) mod tools;
mod unlisted;

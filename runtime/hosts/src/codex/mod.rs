//! Codex.

mod items;
pub(crate) mod rollout;
pub(crate) mod stream;
pub(crate) mod tools;

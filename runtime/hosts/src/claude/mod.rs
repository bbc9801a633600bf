//! Claude Code.

mod shell;
pub(crate) mod tools;
pub(crate) mod transcript;

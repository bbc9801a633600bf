//! Claude Code.

mod asides;
mod background;
mod record;
mod shell;
pub(crate) mod tools;
pub(crate) mod transcript;

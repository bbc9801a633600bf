//! `OpenCode`.

pub(crate) mod export;
mod parts;
pub(crate) mod store;
pub(crate) mod tools;

//! Gemini CLI.

pub(crate) mod project;
pub(crate) mod tools;
pub(crate) mod transcript;

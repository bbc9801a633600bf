//! Pi.

pub(crate) mod tools;
pub(crate) mod transcript;

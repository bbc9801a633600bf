//! The real binary, end to end. Each module covers a command, in a [`support::Sandbox`] of its own per test.

mod support;
mod usage;

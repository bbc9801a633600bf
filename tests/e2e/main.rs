//! The real binary, end to end. Each module covers a command, in a [`support::Sandbox`] of its own per test.

mod authoring;
mod built_ins;
mod support;
mod usage;

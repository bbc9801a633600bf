//! The real binary, end to end. Each module covers a command, in a [`support::Sandbox`] of its own per test.

mod authoring;
mod built_ins;
mod config;
mod install;
mod lint;
#[cfg(any(feature = "blocks", feature = "mcp"))]
mod processes;
#[cfg(feature = "blocks")]
mod run;
mod support;
mod usage;

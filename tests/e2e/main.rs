//! The real binary, end to end. Each module covers a command, in a [`support::Sandbox`] of its own per test.

#[cfg(feature = "oneshot")]
mod agent;
mod agents;
mod authoring;
mod built_ins;
mod catalog;
mod check;
mod config;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
mod doctor;
mod engines;
mod events;
mod hook;
mod install;
mod lint;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "oneshot")]
mod model_server;
#[cfg(any(feature = "blocks", feature = "mcp", feature = "oneshot", feature = "v8"))]
#[cfg_attr(not(feature = "blocks"), allow(dead_code, reason = "a lean build leaves out the tests that use the rest"))]
mod processes;
#[cfg(feature = "blocks")]
mod run;
mod support;
mod team;
mod usage;
#[cfg(windows)]
mod windows;

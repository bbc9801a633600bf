//! One module per command, each with its own clap `Args` and a `run(args, &Context) -> anyhow::Result<ExitCode>`.
//!
//! An `Err` is logged, and ends the process with the code from [`crate::exit::failure`].

#[cfg(any(feature = "oneshot", feature = "repl"))]
pub mod agent;
pub mod catalog;
pub mod check;
pub mod completions;
pub mod doctor;
pub mod events;
pub mod explain;
pub mod guide;
pub mod hook;
pub mod install;
pub mod journal;
pub mod lint;
pub mod list;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod new;
pub mod packs;
#[cfg(feature = "blocks")]
pub mod run;
mod selection;
pub mod test;
pub mod trial;
pub mod uninstall;

use std::process::ExitCode;

use crate::args::Command;
use crate::context::Context;

/// Runs a command.
pub fn run(command: Command, context: &Context) -> anyhow::Result<ExitCode> {
    match command {
        Command::Lint(args) => lint::run(&args, context),
        Command::Events(args) => events::run(&args),
        Command::Check(args) => check::run(&args, context),
        Command::New(args) => new::run(&args, context),
        Command::Test(args) => test::run(&args, context),
        Command::Guide(guide::Args) => guide::run(context),
        Command::List(args) => list::run(&args, context),
        Command::Explain(args) => explain::run(&args, context),
        Command::Try(args) => trial::run(&args, context),
        Command::Log(args) => journal::log::run(&args, context),
        Command::Stats(args) => journal::stats::run(&args, context),
        Command::Add(args) => packs::add(&args, context),
        Command::Update(args) => packs::update(&args, context),
        Command::Remove(args) => packs::remove(&args, context),
        Command::Sync(packs::Sync) => packs::sync(context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Install(args) => install::run(&args, context),
        Command::Uninstall(args) => uninstall::run(&args, context),
        Command::Doctor(args) => doctor::run(&args, context),
        #[cfg(any(feature = "oneshot", feature = "repl"))]
        Command::Agent(args) => agent::run(&args, context),
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => mcp::run(&args, context),
        #[cfg(feature = "blocks")]
        Command::Run(args) => run::run(&args, context),
        Command::Catalog(catalog::Args) => catalog::run(),
        Command::Completions(args) => completions::run(&args),
    }
}

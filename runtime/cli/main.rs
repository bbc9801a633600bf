//! The `backseat` command: arguments, a module per command and a module per output format.
//!
//! A hook starts this program on every tool call, so nothing is set up before a command asks for it.

mod args;
mod board;
mod commands;
mod confinement;
mod context;
mod exit;
mod output;
mod report;
mod transcripts;
#[cfg(any(feature = "oneshot", feature = "repl", feature = "mcp"))]
mod workbench;

use std::ffi::OsString;
use std::process::ExitCode;

use backseat_config::{self as config, dirs};

use crate::args::{Cli, Glance};
use crate::context::Context;
use crate::output::Output;

fn main() -> ExitCode {
    backseat_detect::serve_if_worker();
    backseat_detect::require_confinement();
    let mut words: Vec<OsString> = std::env::args_os().take(1).collect();
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    words.extend_from_slice(backseat_confine::self_check::take_arguments(&arguments));
    let cli = match Cli::read(&words) {
        Ok(cli) => cli,
        Err(error) => return bad_usage(&error, &words),
    };
    let context = Context::new(start_output(cli.global.agent, cli.global.verbose), cli.global);
    commands::run(cli.command, &context).unwrap_or_else(|error| {
        if output::pipe_closed() { ExitCode::SUCCESS } else { fail(context.output, &format!("{error:#}"), &words) }
    })
}

fn start_output(agent_flag: bool, verbose: bool) -> Output {
    let output = Output::detect(agent_flag, |name| std::env::var_os(name));
    output::log::start(output, verbose);
    output
}

/// Handles all that clap answers by itself, which includes `--help` and `--version`.
fn bad_usage(error: &clap::Error, words: &[OsString]) -> ExitCode {
    let glance = Glance::at(words);
    let output = start_output(glance.agent, false);
    if error.use_stderr() && output.is_agent() {
        let message = error.render().to_string();
        return fail(output, message.trim_start_matches("error: ").trim_end(), words);
    }
    // With the stream closed there is nobody left to tell.
    let _ = error.print();
    if error.use_stderr() { exit::failure(glance.command.as_deref()) } else { ExitCode::SUCCESS }
}

fn fail(output: Output, message: &str, words: &[OsString]) -> ExitCode {
    let glance = Glance::at(words);
    tracing::error!("{message}");
    if glance.expects_json(output.is_agent()) {
        output::failure(message);
    }
    exit::failure(glance.command.as_deref())
}

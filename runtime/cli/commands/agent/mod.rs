//! `agent`: our own coding agent. Its two front ends share only the core and how that is set up.

mod guidance;
mod observer;
#[cfg(feature = "oneshot")]
mod oneshot;
#[cfg(feature = "repl")]
mod repl;
mod setup;
mod signals;

use std::process::ExitCode;

use anyhow::bail;
use clap::ValueEnum;

use crate::context::Context;
use crate::workbench::settings::{ProviderName, SandboxName};

/// Run our own coding agent, with the detectors inside its loop
///
/// With --message or --goal it runs once and never waits for input. With neither it opens a REPL.
/// Keys come from `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The REPL's first message
    #[arg(conflicts_with_all = ["message", "goal"])]
    prompt: Option<String>,
    /// Run once on this message; `-` reads it from stdin
    #[arg(long, value_name = "TEXT", conflicts_with = "goal", allow_hyphen_values = true)]
    message: Option<String>,
    /// Run until the model declares this goal met; `-` reads it from stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: Option<String>,
    /// What a one-shot run prints on stdout [default: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The permission mode [default: ask-writes]
    #[arg(long, value_enum, value_name = "MODE")]
    sandbox: Option<SandboxName>,
    /// The same as --sandbox open
    #[arg(long, conflicts_with = "sandbox")]
    yolo: bool,
    /// How often a model that stops short of the goal is sent back to work
    #[arg(long, value_name = "N", default_value_t = 3)]
    max_turns: u32,
    /// How many requests one turn may make
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    max_requests: u32,
    /// The API; `openai` also serves any server that speaks Chat Completions [default: anthropic]
    #[arg(long, value_enum)]
    provider: Option<ProviderName>,
    /// The model's name
    #[arg(long)]
    model: Option<String>,
    /// The server, if not the provider's own
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// How hard the model thinks: none, minimal, low, medium, high, xhigh or max, as far as it has these levels
    #[arg(long, value_name = "LEVEL")]
    reasoning_effort: Option<String>,
    /// Leave the project's AGENTS.md out of the system prompt
    #[arg(long)]
    no_agents_md: bool,
    /// Continue a saved session; without an id, this folder's latest
    #[arg(long, value_name = "ID")]
    #[expect(clippy::option_option, reason = "clap's form for a flag whose value is optional")]
    resume: Option<Option<String>>,
    #[command(flatten)]
    tools: crate::workbench::Args,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The answer as it streams, and a line for each tool call
    #[default]
    Text,
    /// A JSON line for each event
    Json,
    /// Nothing
    Quiet,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    if args.message.is_some() || args.goal.is_some() {
        return run_once(args, context);
    }
    if !cfg!(feature = "repl") {
        bail!("this build has no REPL (the cargo feature `repl`); use --message or --goal");
    }
    // With no terminal there is nobody to talk to, so the prompt, or what is piped in, is the one message.
    #[cfg(feature = "repl")]
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        anyhow::ensure!(args.format.is_none(), "--format needs --message or --goal");
        return repl::run(args, context);
    }
    run_once(args, context)
}

#[cfg(feature = "oneshot")]
use self::oneshot::run as run_once;

#[cfg(not(feature = "oneshot"))]
fn run_once(_: &Args, _: &Context) -> anyhow::Result<ExitCode> {
    bail!(
        "this build has no one-shot runs (the cargo feature `oneshot`), so it needs a terminal and no --message or --goal"
    )
}

//! One run on a message or a goal: content on stdout, diagnostics on stderr, and the outcome in the exit code.

mod exit;
mod printer;

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use backseat_agent::{RunEnd, Task};

use self::printer::Printer;
use super::signals::Signal;
use super::{Args, setup, signals};
use crate::context::Context;
use crate::output;

/// More than any model can take in. An endless pipe must not fill the memory.
const MAX_PIPED_BYTES: u64 = 16 << 20;

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let mut printer = Printer::new(output::stdout(), args.format.unwrap_or_default());
    let outcome = work(args, context, &mut printer).unwrap_or_else(|error| RunEnd {
        end: Err(format!("{error:#}")),
        denied: false,
        goal_unmet: false,
    });
    exit::explain(&outcome, args.max_requests);
    let code = exit::code(&outcome);
    // A reader that has seen enough, such as `head`, changes nothing about how the work went.
    if let Err(error) = printer.finish(&outcome, code)
        && !output::pipe_closed()
    {
        return Err(error).context("cannot write to stdout");
    }
    Ok(code.into())
}

fn work(args: &Args, context: &Context, printer: &mut Printer<impl io::Write>) -> anyhow::Result<RunEnd> {
    let mut agent = setup::agent(args, context, false)?;
    let given = [&args.message, &args.goal, &args.prompt].into_iter().find_map(Option::as_deref);
    let task =
        Task { text: text(given.unwrap_or_default())?, continuations: args.goal.as_ref().map(|_| args.max_turns) };
    let runtime = signals::runtime()?;
    let outcome = runtime.block_on(async {
        let cancel = signals::quit_on(&[Signal::Interrupt, Signal::Terminate, Signal::Hangup])?;
        Ok(agent.run(task, printer, &cancel).await)
    });
    // A name lookup that was cancelled may still be waiting on its thread.
    runtime.shutdown_background();
    outcome
}

/// The message as given, or from stdin.
fn text(given: &str) -> anyhow::Result<String> {
    let mut text = given.to_owned();
    if given == "-" || (given.is_empty() && !io::stdin().is_terminal()) {
        let mut piped = Vec::new();
        io::stdin().take(MAX_PIPED_BYTES + 1).read_to_end(&mut piped).context("cannot read the message from stdin")?;
        ensure!(piped.len() as u64 <= MAX_PIPED_BYTES, "the message on stdin is over {} MiB", MAX_PIPED_BYTES >> 20);
        let piped = String::from_utf8_lossy(&piped);
        piped.trim_start_matches('\u{feff}').trim_end().clone_into(&mut text);
    }
    ensure!(!text.trim().is_empty(), "the message is empty; give one with --message or --goal, or on stdin");
    Ok(text)
}

//! `completions`: a shell's completion script, from the clap definitions.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use crate::args::Cli;
use crate::output;

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

/// The script is the same in agent mode: a shell that an agent starts must still be able to load it.
pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (mut cli, mut out) = (Cli::command().bin_name("backseat"), output::stdout());
    cli.build();
    args.shell.try_generate(&cli, &mut out)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

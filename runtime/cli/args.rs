//! The command line: the flags that every command takes, and the list of commands.

use std::ffi::OsString;
use std::path::PathBuf;

use backseat_detect::Engine;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::commands;

/// Runs TypeScript detectors on what a coding agent does, and advises it at that moment.
#[derive(Debug, Parser)]
#[command(name = "backseat", version = version(), max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

impl Cli {
    /// Parses a command line. The one that `install` writes skips clap, which would first build every command.
    pub fn read(words: &[OsString]) -> Result<Self, clap::Error> {
        if let [_, command, host] = words
            && command == "hook"
            && let Some(host) = host.to_str().and_then(|host| host.parse().ok())
        {
            return Ok(Self { command: Command::Hook(commands::hook::Args { host }), global: Global::default() });
        }
        Self::try_parse_from(words)
    }
}

/// The release, and the engines that are built in.
fn version() -> &'static str {
    if Engine::BUILT_IN.contains(&Engine::V8) {
        concat!(env!("CARGO_PKG_VERSION"), " (engines: quickjs, v8)")
    } else {
        concat!(env!("CARGO_PKG_VERSION"), " (engines: quickjs)")
    }
}

/// The flags that every command takes.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Print results and logs as JSON, for an agent or a script
    #[arg(long, global = true)]
    pub agent: bool,
    /// Also log details, and what detectors print with `console`
    #[arg(long, short, global = true)]
    pub verbose: bool,
    /// The JavaScript engine; `auto` takes QuickJS
    #[arg(long, global = true, value_enum, default_value_t)]
    pub engine: EngineChoice,
    /// Build and run detectors the slow, plain way, which must give the same findings
    #[arg(long, global = true)]
    pub no_shortcuts: bool,
    /// Use only the principles in this folder (repeatable)
    #[arg(long, global = true, value_name = "DIR")]
    pub detectors: Vec<PathBuf>,
}

/// The value of `--engine`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum EngineChoice {
    #[default]
    Auto,
    V8,
    Quickjs,
}

/// Every command, in the order of `--help`. The doc comment of each `Args` is its help.
#[derive(Debug, Subcommand)]
pub enum Command {
    Lint(commands::lint::Args),
    Events(commands::events::Args),
    Check(commands::check::Args),
    New(commands::new::Args),
    Test(commands::test::Args),
    Guide(commands::guide::Args),
    List(commands::list::Args),
    Explain(commands::explain::Args),
    Try(commands::trial::Args),
    Log(commands::journal::log::Args),
    Stats(commands::journal::stats::Args),
    Add(commands::packs::Add),
    Update(commands::packs::Update),
    Remove(commands::packs::Remove),
    Sync(commands::packs::Sync),
    Hook(commands::hook::Args),
    Install(commands::install::Args),
    Uninstall(commands::uninstall::Args),
    Doctor(commands::doctor::Args),
    #[cfg(any(feature = "oneshot", feature = "repl"))]
    Agent(commands::agent::Args),
    #[cfg(feature = "mcp")]
    Mcp(commands::mcp::Args),
    #[cfg(feature = "blocks")]
    Run(commands::run::Args),
    Catalog(commands::catalog::Args),
    Completions(commands::completions::Args),
}

/// What can be told from a command line that clap may have refused.
#[derive(Debug, Default)]
pub struct Glance {
    /// The command's name.
    pub command: Option<String>,
    /// Whether `--agent` is given.
    pub agent: bool,
    /// The value of `--format`.
    format: Option<String>,
}

impl Glance {
    /// Looks at the words up to `--`.
    pub fn at(words: &[OsString]) -> Self {
        let (cli, mut glance) = (Cli::command(), Self::default());
        let mut words = words.iter().skip(1).map(|word| word.to_string_lossy()).take_while(|word| word != "--");
        while let Some(word) = words.next() {
            match &*word {
                "--agent" => glance.agent = true,
                "--format" => glance.format = words.next().map(String::from),
                "--detectors" => drop(words.next()),
                _ if word.starts_with("--format=") => glance.format = word.strip_prefix("--format=").map(String::from),
                _ if glance.command.is_none() && cli.find_subcommand(&*word).is_some() => {
                    glance.command = Some(word.into_owned());
                }
                _ => {}
            }
        }
        glance
    }

    /// Whether stdout is to hold one JSON value, rather than text, a protocol or a stream.
    pub fn expects_json(&self, agent_mode: bool) -> bool {
        match (self.command.as_deref(), self.format.as_deref()) {
            (Some("hook" | "mcp" | "agent" | "events" | "completions"), _)
            | (_, Some("text" | "jsonl" | "sarif" | "github" | "html")) => false,
            (_, format) => agent_mode || format == Some("json"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definitions_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn a_hook_is_read_as_clap_would_read_it() {
        let words = ["backseat", "hook", "codex"].map(OsString::from);
        assert_eq!(format!("{:?}", Cli::read(&words)), format!("{:?}", Cli::try_parse_from(&words)));
    }

    #[test]
    fn the_agent_flag_counts_only_before_pass_through_arguments() {
        let agent = |line: &str| Glance::at(&line.split(' ').map(OsString::from).collect::<Vec<_>>()).agent;
        assert!(agent("backseat run --agent -- x"));
        assert!(!agent("backseat run -- --agent"));
    }
}

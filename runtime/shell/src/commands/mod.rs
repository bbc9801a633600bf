//! The programs that a command line really runs, as opposed to those that it mentions.

mod flow;
mod listing;
mod loose;
mod spelling;
#[cfg(test)]
mod tests;
mod tree;

use serde::Serialize;

pub(crate) use self::flow::{Flow, Link};
use self::listing::Listing;

/// One run of a program, with its wrappers looked through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Command {
    /// The program, without its folder, `.exe` or `@version`. Empty where there are only variables or redirections.
    pub name: String,
    /// Without their quotes. Nothing is expanded: `$HOME` stays `$HOME`.
    pub args: Vec<String>,
    /// The `NAME=value` words before it.
    pub env: Vec<String>,
    /// The programs through which it is run, such as `sudo` and `npx`, outermost first.
    pub wrappers: Vec<String>,
    /// A literal part of the command line: this command, or else the nearest one around it.
    pub text: String,
    /// Its folder if the text tells: absolute, from `~`, or from the folder in which the command line starts.
    pub cwd: Option<String>,
    /// What a here-document or a here-string feeds it.
    pub input: Option<String>,
    /// The files to which its output or its errors are redirected.
    pub outputs: Vec<String>,
    /// The index of the command whose output it reads.
    pub piped: Option<usize>,
    /// The indexes of the commands in its `$(…)`, backticks and `<(…)`.
    pub inner: Vec<usize>,
}

/// Lists what `text` runs, in order. The commands in a substitution come before the one that uses it, and those in a
/// script after the shell that is given it.
///
/// PowerShell, and text that is not valid, give the programs that can be told.
///
/// ```
/// let commands = backseat_shell::commands("cd web && CI=1 npx vitest run 2>&1 | tail -5");
/// assert_eq!(commands[1].name, "vitest");
/// assert_eq!(commands[1].cwd.as_deref(), Some("web"));
/// assert_eq!(commands[2].piped, Some(1));
/// ```
pub fn commands(text: &str) -> Vec<Command> {
    Line::parse(text).commands
}

/// A command line's programs, and how they depend on each other.
pub(crate) struct Line {
    pub commands: Vec<Command>,
    /// Where each command's standard output goes.
    pub sinks: Vec<Sink>,
    pub flow: Flow,
}

/// Where a command's standard output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sink {
    /// To whoever runs the command line.
    Shown,
    /// To the command with this index.
    Piped(usize),
    /// To a file or a substitution.
    Diverted,
}

impl Line {
    pub fn parse(text: &str) -> Self {
        Listing::of(text)
    }
}

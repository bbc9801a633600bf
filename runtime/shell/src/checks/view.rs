//! How much of a check's output is shown, after the pipes and redirections around it.

use super::output::Output;
use crate::Command;
use crate::commands::{Line, Sink};
use crate::wrappers::is_among;

/// From the most to the least that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum View {
    Whole,
    /// Its last lines.
    End,
    /// All but the lines that a filter takes out, which are not those of failures.
    Rest,
    /// The lines that pass a filter which lets failures through.
    Failures,
    /// Its first lines.
    Start,
    /// Some lines, or none.
    Some,
}

/// The programs that print the files that they are given.
const READERS: &str = "awk bat cat egrep grep head less rg sed tail";

impl View {
    /// Of the command at `at`. `shown` is the number of lines that it may have printed.
    pub fn of(line: &Line, at: usize, shown: usize, output: &Output) -> Self {
        let command = &line.commands[at];
        let mut view = if output.has_end { Self::Whole } else { Self::Start };
        let mut source = at;
        if line.sinks[at] == Sink::Diverted {
            let reads_it = |reader: &Command| is_among(READERS, &reader.name) && shares_file(command, reader);
            let Some(reader) = line.commands[at..].iter().position(reads_it) else { return Self::Some };
            source = at + reader;
            view = view.max(Self::through(&line.commands[source], shown));
        } else if command.outputs.iter().any(|file| file == "/dev/null") {
            view = view.max(Self::Some);
        }
        while let Sink::Piped(next) = line.sinks[source] {
            view = view.max(Self::through(&line.commands[next], shown));
            source = next;
        }
        if line.sinks[source] == Sink::Diverted { Self::Some } else { view }
    }

    fn through(filter: &Command, shown: usize) -> Self {
        let is_cut = || {
            let numbers = filter.args.iter().map(|word| word.trim_start_matches(['-', 'n']).parse::<usize>());
            let count = numbers.flatten().next().unwrap_or(10);
            shown >= count || filter.args.iter().any(|word| word.starts_with("-c") || word.starts_with('+'))
        };
        let flags = || filter.args.iter().filter(|word| word.starts_with('-') && !word.starts_with("--"));
        match &*filter.name {
            "cat" | "tee" | "Out-String" => Self::Whole,
            "head" | "tail" | "Select-Object" if !is_cut() => Self::Whole,
            "Select-Object" if filter.args.iter().any(|word| word == "-Last") => Self::End,
            "head" => Self::Start,
            "tail" => Self::End,
            "egrep" | "grep" | "rg" if !flags().any(|flags| flags.contains(['c', 'o', 'q', 'l', 'm'])) => {
                let names_failures = filter.args.iter().any(|word| word.contains("FAIL"))
                    || (flags().any(|flags| flags.contains('i'))
                        && filter.args.iter().any(|word| word.contains("fail")));
                match (names_failures, flags().any(|flags| flags.contains('v'))) {
                    (true, false) => Self::Failures,
                    (false, true) => Self::Rest,
                    _ => Self::Some,
                }
            }
            _ => Self::Some,
        }
    }
}

fn shares_file(writer: &Command, reader: &Command) -> bool {
    let written = if writer.name == "tee" { &writer.args } else { &writer.outputs };
    written.iter().any(|file| !file.starts_with('-') && reader.args.contains(file))
}

/// Whether the command line prints the record of some other run, whose lines look like those of its own.
pub(super) fn prints_a_log(line: &Line) -> bool {
    let is_log = |word: &String| {
        word.rsplit_once('.').is_some_and(|(_, ending)| is_among("log out output txt", ending))
            || word.contains("/tmp/")
    };
    let writers: Vec<_> =
        line.commands.iter().filter(|each| each.name == "tee" || !each.outputs.is_empty()).take(64).collect();
    line.commands.iter().zip(&line.sinks).any(|(command, sink)| {
        let reads = is_among(READERS, &command.name)
            && command.piped.is_none()
            && command.args.iter().any(is_log)
            && !command
                .args
                .iter()
                .any(|word| is_among("-c -q", word) || (command.name == "sed" && word.starts_with("-i")));
        let fetches = command.args.iter().any(|word| is_among("logs --log --log-failed", word));
        *sink != Sink::Diverted && (fetches || (reads && !writers.iter().any(|writer| shares_file(writer, command))))
    })
}

//! What a command line's own `echo`s show: that they ran, where one program's output ends, and exit codes.

use std::collections::HashMap;

use super::output::Output;
use crate::commands::{Line, Sink};

/// Of the `echo`s in one command line. The output is searched for each.
const MAX_ECHOES: usize = 64;

/// What became of one `echo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Echo {
    /// It printed this line of the output.
    Printed { line: usize, code: Option<Code> },
    /// Its text is not in the output, of which nothing is missing.
    Absent,
}

/// An exit code that an `echo` printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Code {
    pub is_zero: bool,
    /// Whether it is that of the first stage of the pipeline before, and not `$?`.
    pub of_first_stage: bool,
}

/// For each command, what the output shows of it if it is an `echo`.
pub(super) fn find(line: &Line, output: &Output) -> Vec<Option<Echo>> {
    let mut by_text: HashMap<String, Vec<usize>> = HashMap::new();
    let shown = |at: &usize| line.commands[*at].name == "echo" && line.sinks[*at] == Sink::Shown;
    for at in (0..line.commands.len()).filter(shown).take(MAX_ECHOES) {
        let words = line.commands[at].args.iter().flat_map(|word| word.split_whitespace());
        by_text.entry(words.collect::<Vec<_>>().join(" ")).or_default().push(at);
    }
    let mut echoes = vec![None; line.commands.len()];
    for (text, commands) in by_text {
        let variable =
            ["$?", "${PIPESTATUS[0]}", "${pipestatus[1]}"].into_iter().find(|variable| text.contains(variable));
        let (before, after) = variable.and_then(|variable| text.split_once(variable)).unwrap_or((&text, ""));
        let is_literal = |text: &str| !text.contains(['$', '`', '\\', '*', '~']);
        if text.is_empty()
            || text.starts_with("-n ")
            || text.starts_with("-e ")
            || !is_literal(before)
            || !is_literal(after)
        {
            continue;
        }
        let printed = output.lines.iter().enumerate().filter_map(|(line, printed)| {
            let value = printed.strip_prefix(before)?.strip_suffix(after)?;
            let code = match variable {
                Some(variable) => {
                    Some(Code { is_zero: value.parse::<u8>().ok()? == 0, of_first_stage: variable != "$?" })
                }
                None if value.is_empty() => None,
                None => return None,
            };
            Some(Echo::Printed { line, code })
        });
        let printed: Vec<_> = printed.collect();
        if printed.len() == commands.len() {
            commands.iter().zip(printed).for_each(|(at, echo)| echoes[*at] = Some(echo));
        } else if output.is_whole && !output.lines.iter().any(|line| line.contains(before.trim_end())) {
            for at in commands {
                echoes[at] = Some(Echo::Absent);
            }
        }
    }
    echoes
}

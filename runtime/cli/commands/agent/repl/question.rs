//! Asking the user whether a call may run.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use backseat_agent::Answer;
use backseat_tools::{Call, Change, Intent, Previous};
use similar::{ChangeTag, TextDiff};

use super::keyboard;
use crate::output::style::{BOLD, DIM, WARNING};
use crate::output::{one_line, plain};

/// After this long a diff settles for a less tidy answer.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Shows all that the call would do, and a principle's `question` about it, and waits for the answer.
pub async fn ask(out: &mut impl Write, call: &Call, question: Option<&str>) -> io::Result<Answer> {
    let subject = one_line(call.permission().unwrap_or_default());
    let always = match call.intent() {
        Intent::Run { argv, dir, stdin, .. } => {
            writeln!(out, "  {BOLD}$ {subject}{BOLD:#}  {DIM}in {}{DIM:#}", one_line(&dir.to_string_lossy()))?;
            // For an interpreter, this is the program.
            for line in stdin.lines() {
                writeln!(out, "  {DIM}<{DIM:#} {}", plain(line))?;
            }
            argv.first().map_or("this program", String::as_str)
        }
        Intent::Write(change) => {
            diff(out, change)?;
            "this tool"
        }
        _ => "this tool",
    };
    let mut choices = format!("[y] once, [a] always for {}, [n] no", one_line(always));
    if let Some(question) = question {
        writeln!(out, "{WARNING}{}{WARNING:#}", plain(question.trim_end()))?;
        "[y] yes, [n] no".clone_into(&mut choices);
    }
    // What was typed while the model worked was not meant as an answer.
    keyboard::discard()?;
    loop {
        write!(out, "{BOLD}Allow?{BOLD:#} {choices}: ")?;
        out.flush()?;
        let Some(line) = keyboard::read_line().await? else { return writeln!(out).map(|()| Answer::Cancel) };
        match line.trim().to_lowercase().as_str() {
            "y" | "yes" | "o" | "once" => return Ok(Answer::Once),
            "a" | "always" if question.is_none() => return Ok(Answer::Always),
            "n" | "no" => return Ok(Answer::No),
            _ => {}
        }
    }
}

fn diff(out: &mut impl Write, change: &Change) -> io::Result<()> {
    let before = match &change.before {
        Previous::Text(text) => text.as_str(),
        Previous::Absent => writeln!(out, "  {DIM}new file{DIM:#}").map(|()| "")?,
        _ => writeln!(out, "  {DIM}replaces a file that cannot be shown{DIM:#}").map(|()| "")?,
    };
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, change.after.as_str());
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "  {DIM}{}{DIM:#}", hunk.header())?;
        for row in hunk.iter_changes() {
            let style = match row.tag() {
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Insert => AnsiColor::Green.on_default(),
                ChangeTag::Equal => Style::new(),
            };
            writeln!(out, "  {style}{}{}{style:#}", row.tag(), plain(row.value().trim_end_matches(['\r', '\n'])))?;
        }
    }
    Ok(())
}

//! Asking the user whether a call may run.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use backseat_agent::Answer;
use backseat_tools::{Call, Change, Intent, Previous};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::termios::{QueueSelector, tcflush};
use similar::{ChangeTag, TextDiff};

use crate::output::style::{BOLD, DIM};
use crate::output::{one_line, plain};

/// After this long a diff settles for a less tidy answer.
const DIFF_TIME: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Shows all that the call would do, and waits for the answer.
pub async fn ask(out: &mut impl Write, call: &Call) -> io::Result<Answer> {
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
    // What was typed while the model worked was not meant as an answer.
    tcflush(io::stdin(), QueueSelector::IFlush)?;
    loop {
        write!(out, "{BOLD}Allow?{BOLD:#} [y] once, [a] always for {}, [n] no: ", one_line(always))?;
        out.flush()?;
        let Some(line) = read_line().await? else { return writeln!(out).map(|()| Answer::Cancel) };
        match line.trim().to_lowercase().as_str() {
            "y" | "yes" | "o" | "once" => return Ok(Answer::Once),
            "a" | "always" => return Ok(Answer::Always),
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

/// A line from the terminal, or `None` after Ctrl-D. Unlike a blocking read, this can be given up on Ctrl-C.
async fn read_line() -> io::Result<Option<String>> {
    let stdin = io::stdin();
    // A terminal is readable once it holds a whole line, and gives no more than that.
    while retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default())))? == 0 {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let mut line = [0; 4096];
    let length = rustix::io::read(&stdin, &mut line)?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&line[..length]).into_owned()))
}

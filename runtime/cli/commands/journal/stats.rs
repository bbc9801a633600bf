//! `backseat stats`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_config::{Assembly, dirs};
use backseat_journal::{Entry, Log, Tally};
use clap::ValueEnum;
use serde_json::json;

use super::Period;
use crate::context::Context;
use crate::output::{self, Output, Table, count};
use crate::report;

/// Count, for each rule, what the hook said and what came of it
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files of `log --format jsonl`, such as colleagues'; `-` is stdin [default: this project's journal]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    period: Period,
    /// How to print it [default: text, or json in agent mode]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// A table
    Text,
    /// One object: rules, sessions and errors
    Json,
    /// One self-contained page, with charts and filters
    Html,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let log = args.period.select(if args.files.is_empty() { super::read_own()? } else { read_files(&args.files)? });
    let output = match args.format {
        None => context.output,
        Some(Format::Text) => Output::Human,
        Some(Format::Json) => Output::Agent,
        Some(Format::Html) => {
            let (rules, mut out) = (Assembly::load(context, &dirs::current()?).rules(), output::stdout());
            report::write_journal_page(&mut out, &log.entries, &rules, &log.errors)?;
            out.flush()?;
            return Ok(super::exit_code(&log));
        }
    };
    let tallies = backseat_journal::tally(&log.entries);
    let sessions = log.entries.iter().map(|entry| (&entry.host, &entry.session)).collect::<HashSet<_>>().len();
    output.result(
        || json!({ "rules": tallies, "sessions": sessions, "errors": super::errors(&log) }),
        |out| {
            if tallies.is_empty() { writeln!(out, "{}", args.period.nothing()) } else { write(out, &tallies, sessions) }
        },
    )?;
    Ok(super::exit_code(&log))
}

/// The entries of exported logs. Where two hold the same entry, the later file's counts.
fn read_files(files: &[PathBuf]) -> anyhow::Result<Log> {
    let (mut log, mut seen) = (Log::default(), HashSet::new());
    for file in files.iter().rev() {
        let text = if file == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(file) };
        let text = text.with_context(|| format!("cannot read {}", file.display()))?;
        let (mut entries, mut unread) = (Vec::new(), Vec::new());
        // Files that were joined may have a byte order mark on any line.
        for (number, line) in (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim())) {
            match serde_json::from_str::<Entry>(line) {
                Ok(entry) => entries.push(entry),
                Err(_) if line.is_empty() => {}
                Err(_) => unread.push(number),
            }
        }
        if let Some(number) = unread.first() {
            let (file, count) = (file.display(), unread.len());
            log.errors
                .push(format!("{file}:{number}: this is no line of `log --format jsonl` (lines left out: {count})"));
        }
        let key = |entry: &Entry| (entry.id.clone(), entry.time, entry.action);
        entries.retain(|entry| !seen.contains(&key(entry)));
        seen.extend(entries.iter().map(key));
        log.entries.extend(entries);
    }
    Ok(log)
}

fn write(out: &mut dyn Write, tallies: &[Tally], sessions: usize) -> io::Result<()> {
    let header = ["Principle", "Said", "Blocked", "Fixed", "Ignored", "Open", "Repeated", "Guarded", "Time (ms)"];
    let mut table = Table::new(&header);
    for Tally { principle, said, blocked, fixed, ignored, open, repeated, guarded, ms } in tallies {
        let counts = [said, blocked, fixed, ignored, open, repeated, guarded].map(u64::to_string);
        table.row([principle.clone()].into_iter().chain(counts).chain([format!("{ms:.0}")]));
    }
    table.write(out)?;
    let said: u64 = tallies.iter().map(|tally| tally.said).sum();
    writeln!(out, "\n{} in {}", count(said, "finding"), count(sessions, "session"))
}

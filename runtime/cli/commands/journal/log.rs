//! `backseat log`.

use std::io::{self, Write};
use std::process::ExitCode;

use backseat_journal::Entry;
use backseat_model::{Resolution, Status};
use clap::ValueEnum;
use jiff::tz::TimeZone;
use serde_json::json;

use super::Period;
use crate::context::Context;
use crate::output::{self, Output, Table};

/// The most characters of a quote in the table.
const QUOTE_CHARS: usize = 100;

/// Show what the hook told agents in this project, refused or asked, and what came of it
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    period: Period,
    /// How to print it [default: text, or json in agent mode]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// A table, oldest first
    Text,
    /// One object: entries and errors
    Json,
    /// One entry per line, which `stats` reads
    Jsonl,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let log = args.period.select(super::read_own()?);
    let output = match args.format {
        None => context.output,
        Some(Format::Text) => Output::Human,
        Some(Format::Json) => Output::Agent,
        Some(Format::Jsonl) => {
            let mut out = output::stdout();
            log.entries.iter().try_for_each(|entry| output::json_line(&mut out, entry))?;
            out.flush()?;
            return Ok(super::exit_code(&log));
        }
    };
    output.result(
        || json!({ "entries": log.entries, "errors": super::errors(&log) }),
        |out| {
            if log.entries.is_empty() { writeln!(out, "{}", args.period.nothing()) } else { write(out, &log.entries) }
        },
    )?;
    Ok(super::exit_code(&log))
}

fn write(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    let zone = TimeZone::system();
    let mut table = Table::new(&["Time", "Agent", "Action", "Principle", "Outcome", "On"]);
    for entry in entries {
        let time = zone.to_datetime(entry.time).strftime("%F %R").to_string();
        let principle = entry.principle.as_deref().unwrap_or_default();
        table.row([&time, &entry.host, entry.action.name(), principle, outcome(entry), &subject(entry)]);
    }
    table.write(out)
}

fn outcome(entry: &Entry) -> &'static str {
    match (entry.flagged.resolution, entry.flagged.status) {
        (Some(Resolution::Blocked), _) => "blocked",
        (Some(Resolution::Ignored), _) => "ignored",
        (None, Some(Status::Fixed)) => "fixed",
        (None, Some(Status::Open)) => "open",
        (None, None) => "",
    }
}

/// Where a finding is and what it quotes, or a notice of the guard.
fn subject(entry: &Entry) -> String {
    let text = entry.flagged.quote().unwrap_or_default();
    if entry.event.is_none() {
        return text.to_owned();
    }
    let quote = text.char_indices().nth(QUOTE_CHARS).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]));
    match (&entry.flagged.path, entry.flagged.line) {
        (Some(path), Some(line)) => format!("{path}:{line}  {quote}"),
        (Some(path), None) => format!("{path}  {quote}"),
        (None, _) => quote,
    }
}

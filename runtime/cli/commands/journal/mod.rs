//! `backseat log` and `backseat stats`: what the hook told agents, and what came of it.

pub mod log;
pub mod stats;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use backseat_config::dirs;
use backseat_journal::Log;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};

use super::lint::since;
use crate::exit;

// A doc comment here would replace the help of the command that flattens this.
#[derive(Debug, clap::Args)]
struct Period {
    /// Take only what happened since then: a span such as 12h, 7d or 1mo, or a date such as 2026-01-31
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| since(text, &ZonedDateTime::now()))]
    since: Option<Timestamp>,
}

impl Period {
    /// Cuts a log to this period, puts it in order of time, and logs its errors.
    fn select(&self, mut log: Log) -> Log {
        log.entries.retain(|entry| self.since.is_none_or(|since| entry.time >= since));
        log.entries.sort_by_key(|entry| entry.time);
        for error in &log.errors {
            tracing::error!("{error}");
        }
        log
    }

    /// What to say of a log without entries.
    fn nothing(&self) -> &'static str {
        if self.since.is_some() {
            "The hook has told agents nothing in that time."
        } else {
            "The hook has told agents nothing here. `backseat doctor` shows whether it is live."
        }
    }
}

/// The journal of the current project, and of any project inside it.
fn read_own() -> io::Result<Log> {
    let root = dirs::project_root(&dirs::current()?);
    let Some(state) = dirs::state() else { return Ok(Log::default()) };
    backseat_journal::read(&state, |project| Path::new(project).starts_with(&root))
}

fn errors(log: &Log) -> Vec<Value> {
    log.errors.iter().map(|message| json!({ "message": message })).collect()
}

fn exit_code(log: &Log) -> ExitCode {
    if log.errors.is_empty() { ExitCode::SUCCESS } else { exit::UNTRUSTED.into() }
}

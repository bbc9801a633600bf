//! Which sessions to lint.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use backseat_hosts::Env;
use backseat_hosts::discover::{self, Filter, Found};
use backseat_hosts::transcript::{SavedSession, Source};
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use crate::dirs;

#[derive(Debug, clap::Args)]
pub struct Inputs {
    /// Transcripts, or folders to search for them; `-` is stdin [default: this project's sessions, from every host]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the sessions of every project on this machine
    #[arg(long, conflicts_with_all = ["paths", "files_from"])]
    all: bool,
    /// Take only sessions that were active since then: a span such as 12h, 7d or 1mo, or a date such as 2026-01-31
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| since(text, &ZonedDateTime::now()))]
    since: Option<Timestamp>,
    /// Read more paths from this file, one per line; `-` is stdin
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Lint a sample session that comes with Backseat (implies --exit-zero)
    #[arg(long, conflicts_with_all = ["paths", "files_from", "all", "since"])]
    pub demo: bool,
}

impl Inputs {
    /// The sessions that the flags select, seen from the current folder.
    pub fn find(&self, folder: &Path) -> anyhow::Result<Found> {
        if self.demo {
            let demo = Source::Memory { name: "demo.jsonl".into(), bytes: include_bytes!("demo.jsonl")[..].into() };
            return Ok(Found { sessions: vec![SavedSession::of(demo)], ..Found::default() });
        }
        if !self.names_paths() {
            let filter = Filter { project: (!self.all).then(|| dirs::project_root(folder)), since: self.since };
            return Ok(discover::usual(&Env::of_process(), &filter));
        }
        let mut paths = self.paths.clone();
        if let Some(list) = &self.files_from {
            let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
            anyhow::ensure!(
                !(is_stdin(list) && paths.iter().any(is_stdin)),
                "stdin cannot be both a list and a transcript"
            );
            let text =
                if is_stdin(list) { std::io::read_to_string(std::io::stdin()) } else { std::fs::read_to_string(list) };
            let text = text.with_context(|| format!("--files-from {}", list.display()))?;
            let lines = text.trim_start_matches('\u{feff}').lines();
            paths.extend(lines.filter(|line| !line.trim().is_empty()).map(PathBuf::from));
        }
        Ok(discover::named(&paths, self.since))
    }

    /// How to select more sessions, if the flags leave any out.
    pub fn wider(&self) -> Option<&'static str> {
        if self.since.is_some() {
            Some("Older sessions were left out by --since.")
        } else {
            (!self.all && !self.names_paths())
                .then_some("Only this project's sessions count; --all takes every project's.")
        }
    }

    fn names_paths(&self) -> bool {
        !self.paths.is_empty() || self.files_from.is_some()
    }
}

/// A date or time without an offset is on the user's clock.
pub fn since(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(now.time_zone().clone());
    let ago = |_| now.checked_sub(text.parse::<Span>()?.abs());
    let time = text.parse().or_else(|_| local().or_else(ago).map(|time| time.timestamp()));
    time.map_err(|_| "give a span such as 12h, 7d or 1mo, or a date such as 2026-01-31")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_takes_spans_dates_and_times() {
        let now = "2026-03-10T12:00:00+02:00[+02:00]".parse().unwrap();
        for (text, time) in [
            ("7d", "2026-03-03T10:00:00Z"),
            ("2 weeks ago", "2026-02-24T10:00:00Z"),
            ("1mo", "2026-02-10T10:00:00Z"),
            ("2026-01-31", "2026-01-30T22:00:00Z"),
            ("2026-01-31 08:30", "2026-01-31T06:30:00Z"),
            ("2026-01-31T08:30:00Z", "2026-01-31T08:30:00Z"),
        ] {
            assert_eq!(since(text, &now).unwrap().to_string(), time, "{text}");
        }
        for text in ["7", "01/02/2026", "2026-02-30", ""] {
            assert!(since(text, &now).is_err(), "{text}");
        }
    }
}

//! What `lint` and `check` found, and a module for each format that it can be printed in.

mod github;
mod html;
mod json;
mod repository;
mod sarif;
mod spool;
mod summary;
mod text;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use backseat_detect::Principle;
use backseat_lint::Sink;
pub use backseat_lint::{Item, Provenance, Survey};
use backseat_model::{Event, Fate, Level};
use backseat_session::judge::{Rules, Verdict};
use clap::ValueEnum;
use serde::Serialize;
use serde_with::skip_serializing_none;

pub use self::html::write_journal_page;
use self::spool::Spool;
use self::summary::Summary;
use crate::config::Problems;
use crate::output::{self, Output};

/// The value of `--format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Each finding with its code, then a table
    Text,
    /// One object: findings, summary and errors
    Json,
    /// One finding per line
    Jsonl,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// One self-contained page, with charts and filters
    Html,
}

/// The flag that chooses a format, for a command to flatten into its own.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "report")]
pub struct Args {
    /// How to print the findings [default: text, or json in agent mode]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

impl Args {
    /// The format that was asked for, or else the one that suits the reader.
    pub fn format(&self, output: Output) -> Format {
        self.format.unwrap_or(if output.is_agent() { Format::Json } else { Format::Text })
    }
}

/// A reason not to trust the run.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
pub struct Error {
    message: String,
    principle: Option<String>,
    /// The events on which the principle's detector failed.
    events: Option<u64>,
}

/// Findings in the order they were added, and what else there is to say about the run.
pub struct Report {
    /// What was looked at.
    pub survey: Survey,
    rules: Arc<Rules>,
    principles: HashMap<String, Arc<Principle>>,
    items: Spool,
    errors: Vec<Error>,
    ignored: u64,
    /// The principles whose notes have been logged.
    noted: BTreeSet<String>,
}

impl Report {
    /// An empty report on the principles of these rules.
    pub fn new(rules: Arc<Rules>, survey: Survey) -> Self {
        let principles = rules.board().principles().iter().map(|each| (each.id.clone(), Arc::clone(each))).collect();
        let (items, errors, noted) = (Spool::default(), Vec::new(), BTreeSet::new());
        Self { survey, rules, principles, items, errors, ignored: 0, noted }
    }

    /// Logs an error and keeps it.
    pub fn error(&mut self, message: String) {
        tracing::error!("{message}");
        self.errors.push(Error { message, ..Error::default() });
    }

    /// Logs what went wrong with the board, and keeps the errors.
    pub fn problems(&mut self, problems: Problems) {
        problems.log();
        self.errors.extend(problems.errors.into_iter().map(|message| Error { message, ..Error::default() }));
    }

    /// Adds all of a verdict on a file's event, outside any session.
    pub fn add(&mut self, event: &Event, verdict: &Verdict) -> io::Result<()> {
        let path = event.file().map_or("", |file| &file.relative_path);
        self.remarks(verdict, path);
        self.items.mask(verdict.secrets.clone());
        verdict.flags.iter().try_for_each(|flag| self.push(&Item::new(flag, event, path)))
    }

    /// Adds one finding. Here and in [`Self::remarks`], principles that the report is not about are passed over.
    pub fn push(&mut self, item: &Item) -> io::Result<()> {
        if self.principles.contains_key(&item.finding.principle) { self.items.push(item) } else { Ok(()) }
    }

    /// Adds all of a verdict but its findings. A principle's first failure and first note are logged, with `place`.
    pub fn remarks(&mut self, verdict: &Verdict, place: &str) {
        let is_ours = |principle: &Principle| self.principles.contains_key(&principle.id);
        self.ignored += verdict.ignored.iter().filter(|principle| is_ours(principle)).count() as u64;
        for (principle, note) in verdict.notes.iter().filter(|(principle, _)| is_ours(principle)) {
            if self.noted.insert(principle.id.clone()) {
                tracing::warn!(name = principle.id, "{note} (at {place})");
            } else {
                tracing::debug!(name = principle.id, "{note} (at {place})");
            }
        }
        for (principle, failure) in verdict.failures.iter().filter(|(principle, _)| is_ours(principle)) {
            let id = &principle.id;
            let message = format!("at {place}, the detector of `{id}` {failure}");
            if let Some(error) = self.errors.iter_mut().find(|error| error.principle.as_ref() == Some(id)) {
                tracing::debug!("{message}");
                *error.events.get_or_insert(0) += 1;
            } else {
                tracing::error!("{message}");
                self.errors.push(Error { message, principle: Some(id.clone()), events: Some(1) });
            }
        }
    }

    /// Prints the report on stdout.
    pub fn print(&self, format: Format) -> io::Result<Conclusion> {
        let summary = Summary::of(self)?;
        let mut out: Box<dyn Write> =
            if format == Format::Text { Box::new(output::styled_stdout()) } else { Box::new(output::stdout()) };
        let write = match format {
            Format::Text => text::write,
            Format::Json => json::write,
            Format::Jsonl => json::write_lines,
            Format::Sarif => sarif::write,
            Format::Github => github::write,
            Format::Html => html::write,
        };
        write(&mut out, self, &summary)?;
        out.flush()?;
        Ok(Conclusion { is_trusted: self.is_trusted(), highest: summary.highest, open_deeds: summary.open_deeds })
    }

    /// Whether there was no error.
    pub fn is_trusted(&self) -> bool {
        self.errors.is_empty()
    }

    fn principle(&self, item: &Item) -> &Principle {
        &self.principles[&item.finding.principle]
    }
}

impl Sink for Report {
    fn survey(&mut self) -> &mut Survey {
        &mut self.survey
    }

    fn error(&mut self, message: String) {
        Self::error(self, message);
    }

    fn remarks(&mut self, verdict: &Verdict, place: &str) {
        Self::remarks(self, verdict, place);
    }

    fn push(&mut self, item: &Item) -> io::Result<()> {
        Self::push(self, item)
    }

    fn settle(&mut self, id: String, fate: Fate) {
        self.items.settle(id, fate);
    }
}

/// A principle's advice in Markdown, with what configuration adds to it.
fn full_advice(principle: &Principle, rules: &Rules) -> String {
    match rules.rule(&principle.id).and_then(|rule| rule.advice.as_ref()) {
        Some(added) => format!("{}\n\n{added}\n", principle.advice.trim_end()),
        None => principle.advice.clone(),
    }
}

/// What decides a command's exit code.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion {
    is_trusted: bool,
    /// The highest level of any finding.
    pub highest: Option<Level>,
    /// The open findings on what an agent did.
    pub open_deeds: u64,
}

impl Conclusion {
    /// The exit code, given whether the findings are reason to fail.
    pub fn exit_code(self, fails: bool) -> std::process::ExitCode {
        match (self.is_trusted, fails) {
            (false, _) => crate::exit::UNTRUSTED.into(),
            (true, true) => crate::exit::FINDINGS.into(),
            (true, false) => std::process::ExitCode::SUCCESS,
        }
    }
}

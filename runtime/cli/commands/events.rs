//! `backseat events`: what detectors would get from saved sessions.

use std::collections::HashSet;
use std::io::Write;
use std::ops::Not;
use std::path::PathBuf;
use std::process::ExitCode;

use backseat_hosts::{discover, transcript};
use backseat_model::history::{Outcome, Speaker};
use backseat_model::{Action, Counts, Detail, Event, EventKind, Line, Origin, Step};
use backseat_session::builder::ending;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::report::Provenance;
use crate::{exit, output, transcripts};

/// Print the events that detectors would get from saved sessions, as JSON lines
///
/// No detector runs, so nothing is masked: the lines hold whatever the transcripts do.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Transcript files, or folders to search for them; `-` is stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Use only what the transcripts hold, and none of this machine's files
    #[arg(long)]
    no_disk: bool,
    /// Also print what rules see as history: the agent's words, the ends of turns, and how calls ended
    #[arg(long)]
    all_steps: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let found = discover::named(&args.paths, None);
    let mut errors = found.errors;
    if found.sessions.is_empty() && errors.is_empty() {
        tracing::warn!("no sessions found");
    }
    let (mut out, mut seen) = (output::stdout(), HashSet::new());
    for session in &found.sessions {
        let (mut reader, mut replay) = (transcript::open(session), transcripts::replay(args.no_disk));
        for step in reader.by_ref() {
            if step.origin.relayed {
                continue;
            }
            if !seen.insert(backseat_lint::step_key(&step)) {
                replay.recall(&step);
                continue;
            }
            for replayed in replay.apply(&step) {
                if args.all_steps {
                    output::json_line(&mut out, &Row::new(&replayed.event, &step.origin).with_facts_of(&step.action))?;
                } else if replayed.event.kind() != EventKind::Stop {
                    output::json_line(&mut out, &Row::new(&replayed.event, &step.origin))?;
                }
            }
            if let Some(row) = Row::of_step(&step).filter(|_| args.all_steps) {
                output::json_line(&mut out, &row)?;
            }
        }
        let read = reader.finish();
        read.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        errors.extend(read.errors);
        let Counts { unseen, skipped, .. } = replay.totals().events;
        if unseen + skipped > 0 {
            tracing::info!("{}: {unseen} unseen, {skipped} skipped", read.transcript);
        }
    }
    out.flush()?;
    for error in &errors {
        tracing::error!("{error}");
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { exit::UNTRUSTED.into() })
}

/// One line of output. Its keys are a contract.
#[skip_serializing_none]
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    event: &'static str,
    path: Option<&'a str>,
    is_new: Option<bool>,
    command: Option<&'a str>,
    server: Option<&'a str>,
    tool: Option<&'a str>,
    #[serde(skip_serializing_if = "Not::not")]
    partial: bool,
    written: Option<Vec<Line>>,
    removed: Option<&'a [Line]>,
    from: Option<Speaker>,
    exit_code: Option<i32>,
    outcome: Option<Outcome>,
    text: &'a str,
    #[serde(flatten)]
    provenance: Provenance,
}

impl<'a> Row<'a> {
    fn new(event: &'a Event, origin: &Origin) -> Self {
        let is_write = event.kind() == EventKind::Write;
        let written = event.lines().zip(1..).filter(|(_, line)| event.written().binary_search(line).is_ok());
        let call = if let Detail::Tool { server, tool } = &event.detail { Some((&**server, &**tool)) } else { None };
        let (server, tool) = call.unzip();
        Self {
            event: event.kind().name(),
            path: event.file().map(|file| &*file.relative_path),
            is_new: event.file().filter(|_| is_write).map(|file| file.is_new),
            command: event.command(),
            server,
            tool,
            partial: event.is_partial(),
            written: is_write.then(|| written.map(|(text, line)| Line { line, text: text.to_owned() }).collect()),
            removed: (is_write || event.kind() == EventKind::Delete).then(|| event.removed()),
            text: &event.text,
            provenance: origin.into(),
            ..Self::default()
        }
    }

    /// The row of what a step tells besides its events, if anything.
    fn of_step(step: &'a Step) -> Option<Self> {
        let row = |event, text| Self { event, text, provenance: (&step.origin).into(), ..Self::default() };
        let row = match &step.action {
            Action::Say { text } => row("say", text),
            Action::Aside { text, .. } => row("prompt", text),
            Action::Ran { command, .. } => Self { command: Some(command), ..row("outcome", "") },
            Action::Collected { result } => row("outcome", result.output.as_deref().unwrap_or_default()),
            Action::Ended { asked, reason, .. } => match &**asked {
                Action::Command { command } => Self { command: Some(command), ..row("outcome", reason) },
                Action::Tool { server, tool, .. } => {
                    Self { server: Some(server), tool: Some(tool), ..row("outcome", reason) }
                }
                Action::Read { path, .. } => Self { path: Some(path), ..row("outcome", reason) },
                Action::Change(changes) => {
                    Self { path: changes.first().map(|first| &*first.path), ..row("outcome", reason) }
                }
                _ => row("outcome", reason),
            },
            _ => return None,
        };
        Some(row.with_facts_of(&step.action))
    }

    /// Adds who spoke, or how the call ended.
    fn with_facts_of(mut self, action: &Action) -> Self {
        match action {
            Action::Prompt { from, .. } | Action::Aside { from, .. } => self.from = Some(*from),
            Action::Ran { result, .. } | Action::Collected { result } if matches!(self.event, "output" | "outcome") => {
                let (exit_code, outcome) = ending(result);
                (self.exit_code, self.outcome) = (exit_code, Some(outcome));
            }
            Action::Ended { outcome, .. } => self.outcome = Some(*outcome),
            _ => {}
        }
        self
    }
}

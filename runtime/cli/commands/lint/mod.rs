//! `backseat lint`: the board over saved sessions.

mod inputs;

use std::process::ExitCode;

use anyhow::Context as _;
use backseat_hosts::discover::Place;
use backseat_hosts::transcript::Source;

use self::inputs::Inputs;
pub use self::inputs::since;
use super::selection::Selection;
use crate::context::Context;
use crate::output::{Output, Tree, progress};
use crate::report::{self, Format, Survey};
use crate::{confinement, dirs, transcripts};

/// Run the board over the sessions that coding agents have saved
///
/// Exits 0 when clean, 1 for an open finding on something that an agent did, and 2 when the run cannot be trusted.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// Print a row for every session, clean ones too
    #[arg(long)]
    per_session: bool,
    /// Use only what the transcripts hold, and none of this machine's files
    #[arg(long)]
    no_disk: bool,
    /// Exit 0 even if there are open findings
    #[arg(long)]
    exit_zero: bool,
    #[command(flatten)]
    report: report::Args,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let format = args.report.format(context.output);
    anyhow::ensure!(
        !(args.per_session && matches!(format, Format::Sarif | Format::Github)),
        "--per-session needs the format text, json, jsonl or html"
    );
    let folder = dirs::current()?;
    let survey = Survey {
        sessions: Some(0),
        rows: (args.per_session || format == Format::Html).then(Vec::new),
        ..Survey::default()
    };
    let (rules, mut report) = args.selection.open(context, &folder, survey)?;
    let found = args.inputs.find(&folder)?;
    let engine = context.engine()?;
    for error in &found.errors {
        report.error(error.to_string());
    }
    if found.sessions.is_empty() && report.is_trusted() {
        let explanation = nothing_found(&found.places, &args.inputs);
        if format == Format::Text {
            Output::Human.tree(&explanation)?;
            return Ok(ExitCode::SUCCESS);
        }
        let mut text = Vec::new();
        explanation.write(&mut text)?;
        tracing::warn!("{}", String::from_utf8_lossy(&text));
    }

    // SQLite writes beside a database even to read it.
    if !found.sessions.iter().any(|session| matches!(session.main, Source::Database { .. })) {
        confinement::confine();
    }
    if !context.output.is_agent() {
        progress::start("Linting {bar:30.cyan/dim} {pos}/{len} sessions, {elapsed}", found.sessions.len());
    }
    let replay = &|| transcripts::replay(args.no_disk || args.inputs.demo);
    let options = backseat_lint::Options { rules: &rules, engine, replay };
    let merged = backseat_lint::run(&found.sessions, &options, &mut report, progress::advance);
    progress::finish();
    merged.context("cannot keep the findings in a temporary file")?;

    let conclusion = report.print(format)?;
    Ok(conclusion.exit_code(conclusion.open_deeds > 0 && !args.exit_zero && !args.inputs.demo))
}

fn nothing_found(places: &[Place], inputs: &Inputs) -> Tree {
    let mut tree = Tree::default();
    tree.item(0, if places.is_empty() { "No sessions found." } else { "No sessions found. Looked in:" });
    for Place { host, path } in places {
        tree.item(1, format!("{}{}", path.display(), host.map(|host| format!(" ({host})")).unwrap_or_default()));
    }
    if let Some(hint) = inputs.wider() {
        tree.item(0, hint);
    }
    tree.item(0, "To see what Backseat finds in a sample session, run `backseat lint --demo`.");
    tree
}

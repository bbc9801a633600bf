//! `backseat lint`: the board over saved sessions.
//!
//! `inputs` finds the sessions, `workers` hands each to a thread, `session` replays and judges it alone, and `merge`
//! joins the results in order. Since no session depends on another, a run can be split over any number of machines.

mod inputs;
mod merge;
mod seen;
mod session;
mod workers;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use backseat_hosts::discover::Place;
use backseat_model::Level;
use backseat_session::judge::Rules;

use self::inputs::Inputs;
use self::merge::Merge;
use crate::board::{self, Assembly, Standing};
use crate::context::Context;
use crate::dirs;
use crate::output::{Output, Tree, progress};
use crate::report::{self, Format, Report, Survey};

/// Run the board over saved sessions of Claude Code, Codex, Gemini CLI, Pi, OpenCode and Backseat
///
/// Exits 0 when clean, 1 for an open finding on something that an agent did, and 2 when the run cannot be trusted.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Run only this principle (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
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
    let mut assembly = Assembly::load(context, &folder);
    let (running, shown) = choose(&mut assembly, &args.only)?;
    let found = args.inputs.find(&folder)?;
    let engine = context.engine(inputs::workload(&found.sessions))?;

    let survey = Survey { sessions: Some(0), rows: args.per_session.then(Vec::new), ..Survey::default() };
    let mut report = Report::new(shown, survey);
    report.problems(assembly.problems());
    if running.board().principles().is_empty() {
        tracing::warn!("no principle is on, so nothing can be found; `backseat list` shows the board");
    }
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

    if !context.output.is_agent() {
        progress::start("Linting {bar:30.cyan/dim} {pos}/{len} sessions, {elapsed}", found.sessions.len());
    }
    let mut merge = Merge::new(&mut report);
    let no_disk = args.no_disk || args.inputs.demo;
    let merged = workers::lint(&found.sessions, &running, engine, no_disk, |linted| {
        progress::advance();
        merge.add(linted)
    });
    progress::finish();
    merged.context("cannot keep the findings in a temporary file")?;

    let outcome = report.print(format)?;
    Ok(outcome.exit_code(outcome.open_deeds > 0 && !args.exit_zero && !args.inputs.demo))
}

/// The rules to run and the rules to report on. Secret principles run in any case, since they decide what is masked.
fn choose(assembly: &mut Assembly, only: &[String]) -> anyhow::Result<(Arc<Rules>, Arc<Rules>)> {
    if only.is_empty() {
        let rules = assembly.rules();
        return Ok((Arc::clone(&rules), rules));
    }
    for id in only {
        if let Err(unknown) = board::find_id(id, assembly.seats.iter().map(|seat| seat.id.as_str())) {
            assembly.problems().log();
            anyhow::bail!("--only: {unknown}");
        }
    }
    for seat in assembly.seats.iter_mut().filter(|seat| seat.standing == Standing::Seated) {
        if only.contains(&seat.id) {
            // Trying a principle on past sessions is how one decides whether to turn it on.
            seat.level = seat.level.max(Level::Advise);
        } else if !seat.loaded.as_ref().is_ok_and(|principle| principle.secret) {
            seat.level = Level::Off;
        }
    }
    let running = assembly.rules();
    assembly.seats.retain(|seat| only.contains(&seat.id));
    Ok((running, assembly.rules()))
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

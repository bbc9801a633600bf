//! `backseat doctor`: shows that the hook is live here, or why it is not.

mod board;
mod hooks;
mod probe;
mod trial;
mod view;
mod when;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_hosts::Host;
use backseat_session::live::Activity;
use serde::Serialize;

use self::board::Board;
use self::hooks::{Hook, Needs};
use super::hook::log_path;
use crate::context::Context;
use crate::{dirs, exit};

/// Show that the hook is live here, or why it is not
#[derive(Debug, clap::Args)]
pub struct Args {}

/// All that was found.
#[derive(Debug, Serialize)]
struct Checkup {
    /// Whether a hook is installed and nothing has a problem.
    ok: bool,
    version: &'static str,
    project: String,
    hooks: Vec<Hook>,
    #[serde(flatten)]
    board: Board,
    /// The hook's log, if it has had anything to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<String>,
    /// Why the system does not confine detectors, if it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    unconfined: Option<String>,
    /// What is wrong with neither one hook nor one principle.
    problems: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(_: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let folder = dirs::current()?;
    let (root, state) = (dirs::project_root(&folder), dirs::state());
    let activity = state.as_deref().map(Activity::read).unwrap_or_default();
    let (board, found) = Board::examine(context, &folder, &activity)?;
    let hooks = hooks::examine(&Needs { root: &root, folder: &folder, stops_reads: board.stops_reads }, &activity);
    let mut problems = found.errors;
    if hooks.is_empty() {
        let [first, others @ ..] = Host::ALL.map(Host::name);
        problems.push(format!("No agent is connected here. Run `backseat install {first}`, or {}.", others.join(", ")));
    }
    if let Err(error) = check_state(state.as_deref()) {
        problems.push(format!("The hook cannot remember anything, so it misses changes and repeats advice: {error:#}"));
    }
    let checkup = Checkup {
        ok: problems.is_empty() && hooks.iter().all(|hook| hook.problems.is_empty()) && board.is_sound(),
        version: env!("CARGO_PKG_VERSION"),
        project: root.display().to_string(),
        log: state.map(|state| log_path(&state)).filter(|log| log.exists()).map(|log| log.display().to_string()),
        unconfined: backseat_confine::rehearse().err().map(|why| why.to_string()),
        hooks,
        board,
        problems,
        warnings: found.warnings,
    };
    context.output.result(|| &checkup, |out| view::write(out, &checkup))?;
    Ok(if checkup.ok { ExitCode::SUCCESS } else { exit::FINDINGS.into() })
}

/// The probe has a state folder of its own, so the real one is tried here.
fn check_state(state: Option<&Path>) -> anyhow::Result<()> {
    let state = state.context("there is no home folder")?;
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(state);
    let written = tempfile::NamedTempFile::new_in(nearest).and_then(|file| std::fs::write(file.path(), "doctor"));
    written.with_context(|| format!("cannot write to {}", state.display()))
}

//! `backseat list`: every principle that was found, and why one does not run.

use std::io::{self, Write};
use std::process::ExitCode;

use backseat_config::{Assembly, Candidate, Standing, whereabouts};
use backseat_model::{EventKind, Level};
use serde::Serialize;

use crate::context::Context;
use crate::output::style::{ERROR, WARNING};
use crate::output::{Table, one_line, plain};
use crate::{dirs, exit};

/// The table stays readable with long lists of globs. `--verbose` and JSON have them whole.
const GLOBS_WIDTH: usize = 48;

/// Show the principles that apply here: their source, events, globs and level, or why they did not load
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let assembly = Assembly::load(context, &dirs::current()?);
    let problems = assembly.setup_problems();
    problems.log();
    let rows: Vec<Row> = assembly.candidates.iter().map(Row::of).collect();
    context.output.result(|| serde_json::json!({ "rows": rows }), |out| write(out, &rows, context.global.verbose))?;
    Ok(if problems.errors.is_empty() { ExitCode::SUCCESS } else { exit::UNTRUSTED.into() })
}

/// One principle. As in every table's JSON, the values are strings.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row {
    principle: String,
    source: String,
    level: &'static str,
    events: String,
    globs: String,
    status: &'static str,
    title: String,
    folder: String,
    reason: String,
    warnings: String,
}

impl Row {
    fn of(candidate: &Candidate) -> Self {
        let principle = candidate.loaded.as_ref().ok();
        let handlers = principle.map(|principle| principle.handlers.as_slice()).unwrap_or_default();
        let events = EventKind::ALL.into_iter().filter(|kind| handlers.iter().any(|handler| handler.kind == *kind));
        let mut globs: Vec<_> = handlers.iter().map(|handler| handler.globs.join(" ")).collect();
        globs.retain(|globs| !globs.is_empty());
        globs.dedup();
        let status = match candidate.standing {
            Standing::Replaced => "replaced",
            Standing::Refused => "refused",
            Standing::Chosen if principle.is_none() => "failed",
            Standing::Chosen if candidate.retired().is_some() => "retired",
            Standing::Chosen if candidate.level == Level::Off => "off",
            Standing::Chosen if handlers.is_empty() => "no detector",
            Standing::Chosen => "on",
        };
        Self {
            principle: candidate.id.clone(),
            source: candidate.origin.to_string(),
            level: candidate.level.name(),
            events: events.map(EventKind::name).collect::<Vec<_>>().join(", "),
            globs: globs.join("; "),
            status,
            title: principle.map(|principle| principle.title.clone()).unwrap_or_default(),
            folder: candidate.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default(),
            reason: candidate
                .loaded
                .as_ref()
                .err()
                .map(String::as_str)
                .or(candidate.retired())
                .unwrap_or_default()
                .into(),
            warnings: candidate.warnings.join("\n"),
        }
    }
}

fn write(out: &mut dyn Write, rows: &[Row], verbose: bool) -> io::Result<()> {
    if rows.is_empty() {
        return writeln!(out, "No principle applies here. `backseat new ID` starts one.");
    }
    let mut table = Table::new(&["Principle", "Source", "Level", "Status", "Events", "Globs"]);
    for row in rows {
        let globs = match row.globs.char_indices().nth(GLOBS_WIDTH) {
            Some((end, _)) if !verbose => format!("{}…", &row.globs[..end]),
            _ => row.globs.clone(),
        };
        table.row([&row.principle, &row.source, row.level, row.status, &row.events, &globs]);
    }
    table.write(out)?;
    for row in rows {
        let (id, folder) = (one_line(&row.principle), one_line(&row.folder));
        if row.status == "retired" {
            writeln!(out, "\n{id} is retired: {}", one_line(&row.reason))?;
        } else if !row.reason.is_empty() && row.title.is_empty() {
            writeln!(out, "\n{ERROR}{id} did not load{ERROR:#}{}", whereabouts(&folder, &row.reason))?;
            plain(&row.reason).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        if !row.warnings.is_empty() {
            writeln!(out, "\n{WARNING}{id} has warnings{WARNING:#} ({folder})")?;
            plain(&row.warnings).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}

//! A checkup as a person reads it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::Style;
use backseat_config::whereabouts;
use backseat_hosts::install::Scope;
use backseat_model::Level;

use super::Checkup;
use super::board::{Board, Trouble};
use super::hooks::Hook;
use crate::output::style::{BOLD, DIM, ERROR, GOOD, WARNING};
use crate::output::{count, one_line, plain};

type Mark = (Style, &'static str);

const OK: Mark = (GOOD, "ok");
const INFO: Mark = (DIM, "info");
const WARN: Mark = (WARNING, "warning");
const PROBLEM: Mark = (ERROR, "problem");

pub fn write(out: &mut dyn Write, checkup: &Checkup) -> io::Result<()> {
    writeln!(out, "{BOLD}Backseat {}{BOLD:#} in {}", checkup.version, one_line(&checkup.project))?;
    lines(out, INFO, checkup.board.config.iter().map(|file| format!("Configuration: {file}")))?;
    lines(out, INFO, checkup.log.iter().map(|log| format!("The hook's log: {log}")))?;
    lines(out, WARN, checkup.unconfined.iter().map(|why| format!("The system does not confine detectors: {why}.")))?;
    lines(out, WARN, &checkup.warnings)?;
    lines(out, PROBLEM, &checkup.problems)?;
    checkup.hooks.iter().try_for_each(|each| hook(out, each))?;
    board(out, &checkup.board)?;
    match (checkup.ok, checkup.hooks.iter().any(|hook| hook.trusted)) {
        (true, true) => writeln!(out, "\n{GOOD}Backseat is live.{GOOD:#}"),
        (true, false) => {
            writeln!(out, "\n{GOOD}Backseat is ready{GOOD:#}, and live once the agent trusts this folder.")
        }
        (false, _) => writeln!(out, "\n{ERROR}Backseat is not fully live:{ERROR:#} see each problem above."),
    }
}

fn hook(out: &mut dyn Write, hook: &Hook) -> io::Result<()> {
    let scope = if hook.scope == Scope::User { "for you" } else { "for this project" };
    writeln!(out, "\n{BOLD}{}{BOLD:#}, {scope}: {}", hook.title, one_line(&hook.path))?;
    let (mark, label) = if hook.answers { (OK, "Answers") } else { (INFO, "Runs") };
    lines(out, mark, hook.commands.iter().map(|command| format!("{label}: {command}")))?;
    lines(out, OK, hook.trusted.then_some("Trusted"))?;
    match hook.last_run {
        Some(time) => lines(out, OK, [format!("Last ran {}", time.ago())])?,
        None => lines(out, INFO, ["Has not run in this project yet"])?,
    }
    let skipped = || format!("{} skipped as too large", count(hook.skipped, "event"));
    lines(out, INFO, (hook.skipped > 0).then(skipped))?;
    lines(out, WARN, &hook.warnings)?;
    lines(out, PROBLEM, &hook.problems)
}

fn board(out: &mut dyn Write, board: &Board) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Principles{BOLD:#}")?;
    let (off, on): (Vec<_>, Vec<_>) = board.principles.iter().partition(|each| each.level == Level::Off);
    let mut loaded: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for each in on.iter().filter(|each| each.error.is_none()) {
        let level = if each.level == Level::Advise { String::new() } else { format!(" ({})", each.level.name()) };
        loaded.entry(&each.source).or_default().push(format!("{}{level}", each.id));
    }
    lines(out, OK, loaded.iter().map(|(source, ids)| format!("{} {source}: {}", ids.len(), ids.join(", "))))?;
    let off: Vec<_> = off.iter().map(|each| each.id.as_str()).collect();
    lines(out, INFO, (!off.is_empty()).then(|| format!("{} off: {}", off.len(), off.join(", "))))?;
    for each in on {
        let place = each.folder.as_deref().unwrap_or(&each.source);
        let failure = |error: &String| format!("{}{} did not load: {error}", each.id, whereabouts(place, error));
        lines(out, WARN, each.warnings.iter().map(|warning| format!("{}: {warning}", each.id)))?;
        lines(out, PROBLEM, each.error.iter().map(failure))?;
    }
    board.troubles.iter().try_for_each(|each| trouble(out, each))
}

fn trouble(out: &mut dyn Write, Trouble { principle, ms, failure, time, sample }: &Trouble) -> io::Result<()> {
    let when = time.map_or_else(
        || format!("on {}", sample.as_deref().unwrap_or_default()),
        |time| format!("in the hook {}", time.ago()),
    );
    match failure {
        Some(why) => {
            lines(out, if time.is_some() { WARN } else { PROBLEM }, [format!("{principle} failed {when}: {why}")])
        }
        None => lines(out, WARN, [format!("{principle} is slow: {ms} ms {when}, of 100 ms allowed")]),
    }
}

/// Later lines of a text are indented, so that it cannot pass for a line of ours.
fn lines(out: &mut dyn Write, (style, mark): Mark, texts: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    texts.into_iter().try_for_each(|text| {
        let text = plain(text.as_ref().trim_end()).replace('\n', "\n           ");
        writeln!(out, "  {style}{mark:<7}{style:#}  {text}")
    })
}

//! Test results for a person.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::AnsiColor;
use similar::{ChangeTag, TextDiff};

use super::results::{Comparison, Results, Status, Tally, Test, Tested};
use crate::output::style::{BOLD, DIM, ERROR, GOOD, WARNING};
use crate::output::{count, one_line, plain};

/// Equal lines to show around a difference: enough for a whole list of a few findings.
const CONTEXT_LINES: usize = 8;

pub fn write(out: &mut dyn Write, results: &Results, cwd: &Path, verbose: bool) -> io::Result<()> {
    if results.principles.is_empty() {
        return Ok(());
    }
    for principle in &results.principles {
        write_principle(out, principle, cwd, verbose)?;
    }
    writeln!(out)?;
    write_tally(out, "Principles:", &results.summary.principles)?;
    write_tally(out, "Tests:", &results.summary.tests)
}

fn write_tally(out: &mut dyn Write, label: &str, tally: &Tally) -> io::Result<()> {
    write!(out, "{BOLD}{label:<12}{BOLD:#}{} passed", tally.passed)?;
    if tally.failed > 0 {
        write!(out, ", {ERROR}{} failed{ERROR:#}", tally.failed)?;
    }
    writeln!(out)
}

fn write_principle(out: &mut dyn Write, principle: &Tested, cwd: &Path, verbose: bool) -> io::Result<()> {
    let (style, word) = match principle.status {
        Status::Passed => (GOOD, "pass"),
        Status::Failed => (ERROR, "FAIL"),
        Status::Error => (ERROR, "ERROR"),
    };
    let tests = count(principle.tests.len(), "test");
    writeln!(out, "{style}{word:<5}{style:#} {} {DIM}({tests}){DIM:#}", one_line(&principle.id))?;
    for warning in &principle.warnings {
        writeln!(out, "  {WARNING}warning:{WARNING:#} {}", indented(warning))?;
    }
    for line in &principle.console {
        writeln!(out, "  {DIM}console:{DIM:#} {}", indented(line))?;
    }
    for problem in &principle.problems {
        writeln!(out, "  {}", indented(problem))?;
    }
    for test in &principle.tests {
        match &test.message {
            Some(message) => write_failure(out, test, message, cwd)?,
            None if verbose => writeln!(out, "  {GOOD}✓{GOOD:#} {}", one_line(&test.name))?,
            None => {}
        }
    }
    Ok(())
}

fn write_failure(out: &mut dyn Write, test: &Test, message: &str, cwd: &Path) -> io::Result<()> {
    writeln!(out, "  {ERROR}✗ {}{ERROR:#}", one_line(&test.name))?;
    let path = Path::new(&test.file);
    let shown = path.strip_prefix(cwd).unwrap_or(path).to_string_lossy();
    let number = test.line.map(|line| format!(":{line}")).unwrap_or_default();
    writeln!(out, "    {BOLD}{}{number}{BOLD:#}", one_line(&shown))?;
    if let (Some(line), Ok(source)) = (test.line, std::fs::read_to_string(path))
        && let Some(text) = source.lines().nth((line as usize).saturating_sub(1))
    {
        writeln!(out, "    {DIM}{line} |{DIM:#} {}", one_line(text.trim()))?;
    }
    writeln!(out, "    {}", indented(message))?;
    test.comparison.as_ref().map_or(Ok(()), |comparison| write_diff(out, comparison))
}

fn write_diff(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let (green, red) = (AnsiColor::Green.on_default(), AnsiColor::Red.on_default());
    let [expected, actual] =
        [&comparison.expected, &comparison.actual].map(|text| text.split('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&expected, &actual);
    for (at, group) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        if at == 0 {
            writeln!(out, "    {green}- expected{green:#}  {red}+ received{red:#}")?;
        } else {
            writeln!(out, "    {DIM}…{DIM:#}")?;
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let style = match change.tag() {
                ChangeTag::Equal => DIM,
                ChangeTag::Delete => green,
                ChangeTag::Insert => red,
            };
            writeln!(out, "    {style}{} {}{style:#}", change.tag(), one_line(change.value()))?;
        }
    }
    Ok(())
}

/// Outside text, with its later lines kept under its first.
fn indented(text: &str) -> String {
    plain(text).trim_end().replace('\n', "\n    ")
}

//! Finds the lines of an output that show how a tool ended.

use super::named::{Named, What};
use super::output::{Output, fits};
use super::shapes::{FORMATS, Format};
use super::{CheckKind, tasks};

/// No tool's verdict is longer.
const MAX_LINE_BYTES: usize = 1024;
/// Of the commands that task runners print, each of which is parsed.
const MAX_ECHOES: usize = 32;

/// What a line says of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shows {
    /// Its summary: it passed.
    Passed,
    /// Its summary: it failed.
    Failed,
    /// It checked nothing.
    Empty,
    /// One failure.
    Fault,
    /// A part passed, such as one package. A failure may still follow.
    PartPassed,
    /// A part had nothing to check.
    PartEmpty,
    /// A task runner is about to start it.
    Started,
}

/// One line of a known tool.
#[derive(Clone, Debug)]
pub(super) struct Sign {
    pub line: usize,
    pub tool: &'static str,
    pub kind: CheckKind,
    pub shows: Shows,
}

impl Sign {
    pub fn is_failure(&self) -> bool {
        matches!(self.shows, Shows::Failed | Shows::Fault)
    }

    /// Whether it ends a run.
    pub fn is_summary(&self) -> bool {
        matches!(self.shows, Shows::Passed | Shows::Failed | Shows::Empty)
    }
}

/// The signs in `output`, in order. A line that several tools print goes to one that the command or a runner names.
pub(super) fn find(output: &Output, named: &[Named]) -> Vec<Sign> {
    let has_runner = named.iter().any(|named| !matches!(named.what, What::Tool(_)));
    let mut signs = if has_runner { started(output) } else { Vec::new() };
    let is_named = |format: &&Format| {
        named.iter().any(|named| named.prints(format.tool) || named.may_print(format.tool))
            || signs.iter().any(|sign| sign.tool == format.tool)
    };
    let (mut formats, others): (Vec<&Format>, Vec<&Format>) = FORMATS.iter().partition(is_named);
    let sure = formats.len();
    formats.extend(others.into_iter().filter(|_| has_runner));

    for (at, line) in output.lines.iter().enumerate() {
        if line.is_empty() || line.len() > MAX_LINE_BYTES {
            continue;
        }
        let line = with_verdict(&output.lines[at..]);
        let bare = without_label(&line).trim_matches(['=', '_', '!', ' ']);
        let mut fitting = formats.iter().enumerate().filter_map(|(nth, format)| {
            let (shows, _) = format.shapes.iter().find(|(_, patterns)| {
                patterns.iter().any(|pattern| fits(pattern, &line) || (bare.len() < line.len() && fits(pattern, bare)))
            })?;
            Some((nth, Sign { line: at, tool: format.tool, kind: kind_of(format, bare), shows: *shows }))
        });
        let Some((nth, mut sign)) = fitting.next() else { continue };
        if nth >= sure {
            // Of two tools with the same words, it is the one that has spoken before.
            let has_spoken = |sign: &Sign| signs.iter().rev().take(MAX_ECHOES).any(|each| each.tool == sign.tool);
            if let Some((_, other)) = fitting.next().filter(|_| !has_spoken(&sign)) {
                sign = if has_spoken(&other) || other.tool == "ruff" { other } else { sign };
            }
        }
        if matches!(sign.tool, "go build" | "golangci-lint") && sign.shows == Shows::Fault {
            match go_tool(bare, &output.lines[..at], named) {
                Some(tool) => (sign.tool, sign.kind) = tool,
                None => continue,
            }
        }
        signs.push(sign);
    }
    signs.sort_by_key(|sign| sign.line);
    signs
}

/// The first of `lines` as the patterns expect it: `#` is spelt `♯`, and unittest's `OK` is on the line of its count.
fn with_verdict(lines: &[String]) -> std::borrow::Cow<'_, str> {
    match lines {
        [count, blank, verdict, ..] if count.starts_with("Ran ") && blank.is_empty() && verdict.starts_with("OK") => {
            format!("{count} {verdict}").into()
        }
        _ => lines[0].strip_prefix("# ").map_or(lines[0].as_str().into(), |rest| format!("♯ {rest}").into()),
    }
}

/// The tool behind a line `file.go:1:2: message`. The compiler names the package first, and a linter itself last.
fn go_tool(line: &str, before: &[String], named: &[Named]) -> Option<(&'static str, CheckKind)> {
    let linter = line.strip_suffix(')').and_then(|line| line.rsplit_once(" (")).map(|(_, name)| name);
    let header = before.iter().rev().take(64).find(|line| line.starts_with("# "));
    if header.is_some_and(|header| !header.starts_with("# [")) && linter != Some("typecheck") {
        Some(("go build", CheckKind::Build))
    } else if linter.is_some_and(|name| name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())) {
        Some(("golangci-lint", CheckKind::Lint))
    } else {
        // `tail` may have cut the package's name off, so only a tool that is named can be blamed.
        let tools = [("go vet", CheckKind::Lint), ("go build", CheckKind::Build), ("golangci-lint", CheckKind::Lint)];
        tools.into_iter().find(|(tool, _)| named.iter().any(|named| named.prints(tool)))
    }
}

fn kind_of(format: &Format, line: &str) -> CheckKind {
    if !matches!(format.tool, "pre-commit" | "lefthook") {
        return format.kind;
    }
    // A hook that checks the names of test files runs no tests.
    let name = line.split(['.', '(']).next().unwrap_or(line);
    tasks::kind_of(name).filter(|_| !name.contains("naming")).unwrap_or(format.kind)
}

/// A line without what a task runner puts before it: `[lint] `, `web:lint: ` or `apps/web lint: `.
pub(super) fn without_label(line: &str) -> &str {
    let mut words = line.splitn(3, ' ');
    let (first, second) = (words.next().unwrap_or(line), words.next().unwrap_or_default());
    let is_task = |word: &str| {
        let name = word.strip_suffix(':').filter(|name| name.ends_with(|c: char| c.is_ascii_lowercase()));
        name.is_some_and(|name| tasks::kind_of(name).is_some() || name.ends_with("check"))
    };
    if (first.starts_with('[') && first.ends_with(']')) || (first.matches(':').count() > 1 && is_task(first)) {
        line[first.len()..].trim_start()
    } else if is_task(second) && !first.starts_with(char::is_uppercase) {
        words.next().unwrap_or_default()
    } else {
        line
    }
}

/// The command in a line by which a task runner says what it runs.
pub(super) fn echoed(line: &str) -> Option<&str> {
    let line = without_label(line.strip_prefix("task: ").unwrap_or(line));
    line.strip_prefix("$ ").or_else(|| line.strip_prefix("> "))
}

fn started(output: &Output) -> Vec<Sign> {
    let echoes = output.lines.iter().enumerate().filter_map(|(at, line)| Some((at, echoed(line)?)));
    let mut signs = Vec::new();
    for (line, text) in echoes.filter(|(_, text)| text.len() <= MAX_LINE_BYTES).take(MAX_ECHOES) {
        // Only then does the task's success mean that each of its commands passed.
        if text.contains([';', '|']) {
            continue;
        }
        for command in crate::commands(text) {
            if let Some(Named { what: What::Tool(tool), .. }) = Named::of(0, &command) {
                signs.push(Sign { line, tool: tool.format, kind: tool.kind, shows: Shows::Started });
            }
        }
    }
    signs
}

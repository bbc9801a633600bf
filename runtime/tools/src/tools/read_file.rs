//! `read_file`: a window of whole lines.

use std::path::Path;

use super::{PATH, PREFER_NATIVE, cut};
use crate::args::{Args, Kind};
use crate::call::{Plan, refuse};
use crate::files::{self, MAX_FILE_BYTES};
use crate::workspace::{Confined, Workspace};
use crate::{CallError, Effect, Intent, Options, Output, Tool};

const MAX_LINES: usize = 2000;

pub(super) fn describe(options: &Options) -> Tool {
    let description = format!(
        "Read a text file: up to {MAX_LINES} lines or {} bytes at a time, without line numbers.",
        options.max_read_bytes
    );
    Tool::built_in("read_file", "read a file, or a range of its lines", description)
        .required("path", Kind::Text, PATH)
        .optional("offset", Kind::Count, "The line to start at, counted from 1")
        .optional("max_lines", Kind::Count, "Return at most this many lines")
        .optional("max_bytes", Kind::Count, "Return at most this many bytes")
        .guideline(PREFER_NATIVE)
}

#[derive(Clone, Copy)]
struct Window {
    first: usize,
    lines: usize,
    bytes: usize,
}

pub(super) fn plan(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let file = locate(workspace, args.filled("path")?)?;
    let window = Window {
        first: args.count("offset")?.unwrap_or(1),
        lines: args.capped("max_lines", MAX_LINES)?,
        bytes: args.capped("max_bytes", workspace.options.max_read_bytes)?,
    };
    Ok(Plan::new(file.shown.clone(), Intent::Read { path: file.real }, move |workspace, _| {
        let file = locate(workspace, &file.shown)?;
        let Some(bytes) = files::read(&file, MAX_FILE_BYTES)? else {
            refuse!("{} is larger than {} MiB, the most that read_file opens", file.shown, MAX_FILE_BYTES >> 20);
        };
        Ok(show(&file.real, &String::from_utf8_lossy(&bytes), window))
    }))
}

fn locate(workspace: &Workspace, given: &str) -> Result<Confined, CallError> {
    let path = Path::new(given);
    if workspace.spools.lock().contains(path) && !path.is_symlink() {
        return Ok(Confined { shown: given.to_owned(), real: path.to_owned() });
    }
    workspace.confine(given)
}

fn show(path: &Path, content: &str, Window { first, lines, bytes }: Window) -> Output {
    let total = content.split_inclusive('\n').count();
    if first > total.max(1) {
        return Output::ok(format!("[Offset {first} is past the end of the file, which has {total} lines.]"));
    }
    let (mut text, mut last, mut overlong) = (String::new(), first - 1, None);
    for line in content.split_inclusive('\n').skip(first - 1).take(lines) {
        if text.len() + line.len() > bytes {
            overlong = text.is_empty().then_some(line);
            break;
        }
        text.push_str(line);
        last += 1;
    }
    let shown = if let Some(line) = overlong {
        let start = cut(line, bytes);
        let next = if first < total { format!(" Use offset={} to continue.", first + 1) } else { String::new() };
        format!(
            "{start}\n\n[Line {first} of {total} is {} bytes; showing its first {}.{next}]",
            line.len(),
            start.len()
        )
    } else if last < total {
        format!("{text}\n[Showing lines {first}-{last} of {total}. Use offset={} to continue.]", last + 1)
    } else {
        text.clone()
    };
    let effect = Effect::Read { path: path.to_owned(), first_line: first, text, reaches_end: last == total };
    Output { effect, ..Output::ok(shown) }
}

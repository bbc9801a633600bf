//! `edit_file`: search and replace in one file.

use super::{PATH, PREFER_EDIT, cut};
use crate::args::{Args, Kind};
use crate::call::{Plan, refuse};
use crate::edit::{self, Edited, Miss};
use crate::workspace::Workspace;
use crate::{CallError, Change, Effect, Intent, Options, Output, Previous, Tool, files};

/// What a model writes when it abbreviates code that it should have repeated.
const PLACEHOLDERS: [&str; 10] = [
    "rest of the code",
    "rest of the file",
    "rest of the function",
    "rest of the method",
    "rest of the class",
    "remains unchanged",
    "existing code",
    "unchanged lines",
    "code omitted",
    "... rest",
];

const CONTEXT_LINES: usize = 2;
const PREVIEW_LINES: usize = 24;
const PREVIEW_BYTES: usize = 2000;
const ECHO_BYTES: usize = 120;

pub(super) fn describe(_: &Options) -> Tool {
    let description = "Replace old_string with new_string in an existing file. old_string must occur once, unless \
                       replace_all is set. Write new_string out in full, with no placeholders.";
    Tool::built_in("edit_file", "replace text in a file", description)
        .required("path", Kind::Text, PATH)
        .required("old_string", Kind::Text, "The text to replace, copied from the file")
        .required("new_string", Kind::Text, "The text to put in its place")
        .optional("replace_all", Kind::Flag, "Replace every occurrence")
        .guideline(PREFER_EDIT)
        .guideline("Keep old_string short, but long enough to be unique in the file.")
        .gated()
}

pub(super) fn plan(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let file = workspace.confine_target(args.filled("path")?)?;
    let (old, new, all) = (args.text("old_string")?, args.text("new_string")?, args.flag("replace_all")?);
    let (path, cap) = (&file.shown, workspace.options.max_write_bytes);
    if let Some(placeholder) = placeholder(old, new) {
        refuse!("new_string holds the placeholder {placeholder:?}; write out the code that it stands for");
    }
    let Some(bytes) = files::read(&file, cap.min(files::MAX_FILE_BYTES))? else {
        refuse!("{path} is over the limit of {} bytes for an edit", cap.min(files::MAX_FILE_BYTES));
    };
    let Ok(before) = String::from_utf8(bytes) else {
        refuse!("{path} is not UTF-8 text, so an edit would corrupt it");
    };
    let edited = edit::apply(&before, old, new, all, cap).map_err(|miss| explain(&miss, path, old, cap))?;
    let output = Output::ok(report(path, &edited)).with_metadata([
        ("path", path.as_str().into()),
        ("replacements", edited.count.into()),
        ("bytes", edited.content.len().into()),
        ("strategy", edited.strategy.to_string().into()),
    ]);
    let subject = format!("{path}{}", if all { " (replace_all)" } else { "" });
    let change = Change { path: file.real.clone(), before: Previous::Text(before), after: edited.content };
    Ok(Plan::new(subject, Intent::Write(change.clone()), move |workspace, _| {
        files::commit(workspace, &file, &change)?;
        Ok(Output { effect: Effect::Wrote(change), ..output })
    }))
}

fn placeholder(old: &str, new: &str) -> Option<&'static str> {
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    PLACEHOLDERS.into_iter().find(|phrase| new.contains(phrase) && !old.contains(phrase))
}

fn explain(miss: &Miss, path: &str, old: &str, cap: usize) -> CallError {
    CallError(match miss {
        Miss::Empty => "old_string is empty; to create a file, use write_file".to_owned(),
        Miss::Same => "old_string and new_string are the same".to_owned(),
        Miss::Absent => {
            format!("old_string was not found in {path}; read the file again. It began: {:?}", cut(old, ECHO_BYTES))
        }
        Miss::Ambiguous { count, strategy } => format!(
            "old_string matches {count} places in {path} ({strategy}); add context to make it unique, or set replace_all"
        ),
        Miss::TooLarge => format!("the edit would take {path} over the limit of {cap} bytes"),
    })
}

/// Shows the first replacement in place, which saves the model from reading the file again.
fn report(path: &str, edited: &Edited) -> String {
    let Edited { content, count, strategy, first } = edited;
    let line_of = |offset: usize| memchr::memchr_iter(b'\n', &content.as_bytes()[..offset]).count() + 1;
    let (from, to) = (line_of(first.start), line_of(first.end.saturating_sub(1).max(first.start)));
    let skipped = from.saturating_sub(CONTEXT_LINES + 1);
    let wanted = to + CONTEXT_LINES - skipped;
    let lines: Vec<&str> = content.trim_start_matches('\u{feff}').lines().skip(skipped).take(wanted).collect();
    let preview = lines[..lines.len().min(PREVIEW_LINES)].join("\n");
    let more = if lines.len() > PREVIEW_LINES || preview.len() > PREVIEW_BYTES { "\n[... truncated]" } else { "" };
    let how = if strategy.is_exact() { String::new() } else { format!(", matched as {strategy}") };
    format!(
        "made {count} replacement(s) in {path} ({} bytes){how}\nupdated lines {from}-{to}:\n{}{more}",
        content.len(),
        cut(&preview, PREVIEW_BYTES)
    )
}

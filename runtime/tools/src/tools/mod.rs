//! The nine tools. Each has a function that describes it and one that plans a call.

mod edit_file;
mod git;
mod list_dir;
mod read_file;
mod search;
mod shell_exec;
mod write_file;

use crate::args::Args;
use crate::call::Plan;
use crate::workspace::Workspace;
use crate::{CallError, Options, Tool};

type Definition = (fn(&Options) -> Tool, fn(&Workspace, Args<'_>) -> Result<Plan, CallError>);

pub(crate) const ALL: [Definition; 9] = [
    (read_file::describe, read_file::plan),
    (write_file::describe, write_file::plan),
    (edit_file::describe, edit_file::plan),
    (list_dir::describe, list_dir::plan),
    (search::describe_find, search::plan_find),
    (search::describe_grep, search::plan_grep),
    (shell_exec::describe, shell_exec::plan),
    (git::describe_diff, git::plan_diff),
    (git::describe_log, git::plan_log),
];

/// The most entries or matches in one result.
const MAX_RESULTS: usize = 200;

const PATH: &str = "The file, relative to the workspace";
const PREFER_NATIVE: &str = "Use read_file, list_dir, find_files and grep rather than cat, ls, find or grep commands.";
const PREFER_EDIT: &str = "Change an existing file with edit_file rather than rewriting it with write_file.";

/// At most `bytes` of the text, ending on a whole character.
fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most `cap` rows, one a line, with a note if there were more.
fn listing(mut rows: Vec<String>, cap: usize, noun: &str, when_empty: &str) -> String {
    if rows.len() > cap {
        rows.truncate(cap);
        rows.push(format!("[... truncated at {cap} {noun}]"));
    }
    if rows.is_empty() { when_empty.to_owned() } else { rows.join("\n") }
}

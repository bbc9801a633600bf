//! `list_dir`: one level of a folder.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use super::{MAX_RESULTS, PREFER_NATIVE, listing};
use crate::args::{Args, Kind};
use crate::call::Plan;
use crate::workspace::Workspace;
use crate::{CallError, Intent, Options, Output, Tool};

pub(super) fn describe(_: &Options) -> Tool {
    let description = "List one folder. Folders end in /, symlinks in @, and files are followed by their size.";
    Tool::built_in("list_dir", "list a folder", description)
        .optional("path", Kind::Text, "The folder, relative to the workspace; by default the workspace")
        .optional("all", Kind::Flag, "Include names that start with a dot")
        .guideline(PREFER_NATIVE)
}

pub(super) fn plan(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let (dir, all) = (workspace.confine_dir(args.optional("path")?)?, args.flag("all")?);
    Ok(Plan::new(dir.shown.clone(), Intent::Inspect, move |workspace, _| {
        let dir = workspace.confine_dir(Some(&dir.shown))?;
        let rows = rows(workspace, &dir.real, all).map_err(|error| CallError::io("list", &dir.shown, &error))?;
        Ok(Output::ok(listing(rows, MAX_RESULTS, "entries", "(empty)")))
    }))
}

fn rows(workspace: &Workspace, dir: &Path, all: bool) -> io::Result<Vec<String>> {
    let mut entries = fs::read_dir(dir)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries.iter().filter_map(|entry| row(workspace, entry, all)).take(MAX_RESULTS + 1).collect())
}

fn row(workspace: &Workspace, entry: &DirEntry, all: bool) -> Option<String> {
    let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
    if (name.starts_with('.') && !all) || workspace.hides(&path) {
        return None;
    }
    let metadata = entry.metadata().ok()?;
    if metadata.is_symlink() {
        let blocked = backseat_platform::real_path(&path).is_ok_and(|target| workspace.hides(&target));
        (!blocked).then(|| name + "@")
    } else if metadata.is_dir() {
        Some(name + "/")
    } else {
        Some(format!("{name}\t{}", metadata.len()))
    }
}

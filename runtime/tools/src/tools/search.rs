//! `find_files` and `grep`: two searches over one walk.

use std::path::{Path, PathBuf};

use backseat_platform::names::slashed;
use globset::{GlobBuilder, GlobMatcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use ignore::WalkBuilder;

use super::{MAX_RESULTS, PREFER_NATIVE, cut, listing};
use crate::args::{Args, Kind};
use crate::call::Plan;
use crate::workspace::Workspace;
use crate::{CallError, Cancel, Intent, Options, Output, Tool};

const MAX_SEARCHED_BYTES: u64 = 512 << 10;
const MAX_LINE_BYTES: usize = 500;

const WHERE: &str = "The folder or file to search, relative to the workspace; by default the workspace";
const HOW_MANY: &str = "Return at most this many matches";

pub(super) fn describe_find(_: &Options) -> Tool {
    Tool::built_in("find_files", "find files by name", "Find files by name, at any depth. Skips what git ignores.")
        .required("pattern", Kind::Text, "A glob for the name, such as *.rs; with a /, for the path: src/**/*.rs")
        .optional("path", Kind::Text, WHERE)
        .optional("max_results", Kind::Count, HOW_MANY)
        .guideline(PREFER_NATIVE)
}

pub(super) fn describe_grep(_: &Options) -> Tool {
    let description = "Search files for a regular expression, giving path:line:text. Skips what git ignores.";
    Tool::built_in("grep", "search inside files", description)
        .required("pattern", Kind::Text, "A regular expression in RE2 syntax; (?i) ignores case")
        .optional("path", Kind::Text, WHERE)
        .optional("glob", Kind::Text, "Search only files that match this glob, such as *.rs")
        .optional("max_results", Kind::Count, HOW_MANY)
        .guideline(PREFER_NATIVE)
}

pub(super) fn plan_find(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let pattern = args.filled("pattern")?;
    let scope = Scope::new(workspace, args.optional("path")?, Some(pattern))?;
    let cap = args.capped("max_results", MAX_RESULTS)?;
    Ok(Plan::new(pattern, Intent::Inspect, move |workspace, cancel| {
        let rows = scope.files(workspace, cancel)?.iter().take(cap + 1).map(|file| slashed(file)).collect();
        Ok(Output::ok(listing(rows, cap, "matches", "(no matches)")))
    }))
}

pub(super) fn plan_grep(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let pattern = args.filled("pattern")?;
    let matcher = RegexMatcherBuilder::new().multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(pattern);
    let matcher = matcher.map_err(|error| CallError(format!("invalid pattern: {error}")))?;
    let scope = Scope::new(workspace, args.optional("path")?, args.optional("glob")?)?;
    let cap = args.capped("max_results", MAX_RESULTS)?;
    Ok(Plan::new(pattern, Intent::Inspect, move |workspace, cancel| {
        grep(workspace.root(), &scope.files(workspace, cancel)?, &matcher, cap, cancel).map(Output::ok)
    }))
}

fn grep(
    root: &Path,
    files: &[PathBuf],
    matcher: &RegexMatcher,
    cap: usize,
    cancel: &Cancel,
) -> Result<String, CallError> {
    let mut searcher = SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).build();
    let (mut rows, mut large, mut unreadable) = (Vec::new(), 0, 0);
    for file in files {
        cancel.check()?;
        let path = root.join(file);
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_SEARCHED_BYTES) {
            large += 1;
            continue;
        }
        let sink = sinks::Lossy(|number, line| {
            let text = cut(line.trim_end_matches(['\r', '\n']), MAX_LINE_BYTES);
            rows.push(format!("{}:{number}:{text}", slashed(file)));
            Ok(rows.len() <= cap)
        });
        unreadable += usize::from(searcher.search_path(matcher, path, sink).is_err());
        if rows.len() > cap {
            break;
        }
    }
    let mut lines = vec![listing(rows, cap, "matches", "(no matches)")];
    if large > 0 {
        lines.push(format!("[skipped {large} file(s) over {} KiB]", MAX_SEARCHED_BYTES >> 10));
    }
    if unreadable > 0 {
        lines.push(format!("[skipped {unreadable} unreadable file(s)]"));
    }
    Ok(lines.join("\n"))
}

/// Which files a search covers.
struct Scope {
    start: String,
    glob: Option<GlobMatcher>,
}

impl Scope {
    fn new(workspace: &Workspace, path: Option<&str>, glob: Option<&str>) -> Result<Self, CallError> {
        let compile = |glob: &str| {
            let anchored = if glob.contains('/') { glob.trim_start_matches("./") } else { &format!("**/{glob}") };
            let built = GlobBuilder::new(anchored).literal_separator(true).build();
            built.map_err(|error| CallError(format!("invalid glob {glob:?}: {}", error.kind())))
        };
        let glob = glob.map(compile).transpose()?.map(|glob| glob.compile_matcher());
        Ok(Self { start: workspace.confine(path.unwrap_or("."))?.shown, glob })
    }

    /// The regular files, relative to the workspace and sorted.
    fn files(&self, workspace: &Workspace, cancel: &Cancel) -> Result<Vec<PathBuf>, CallError> {
        let (root, start) = (workspace.root().to_owned(), workspace.confine(&self.start)?.real);
        start.metadata().map_err(|error| CallError::io("search", &self.start, &error))?;
        // Inside a repository its root bounds the ignore files that count. Outside one, they all still do.
        let in_repository = start.ancestors().any(|folder| folder.join(".git").exists());
        let blocklist = workspace.options.blocklist.clone();
        let mut walk = WalkBuilder::new(&start);
        walk.hidden(false).ignore(false).require_git(in_repository).current_dir(&root).filter_entry(move |entry| {
            entry.file_name() != ".git"
                && entry.path().strip_prefix(&root).is_ok_and(|relative| blocklist.matching(relative).is_none())
        });
        let mut files = Vec::new();
        for entry in walk.build().flatten() {
            cancel.check()?;
            let Ok(relative) = entry.path().strip_prefix(workspace.root()) else { continue };
            // Models write a path glob from the workspace or from the searched folder, and mean the same.
            let selected = self.glob.as_ref().is_none_or(|glob| {
                glob.is_match(relative) || entry.path().strip_prefix(&start).is_ok_and(|inner| glob.is_match(inner))
            });
            if selected && entry.file_type().is_some_and(|kind| kind.is_file()) {
                files.push(relative.to_owned());
            }
        }
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(files)
    }
}

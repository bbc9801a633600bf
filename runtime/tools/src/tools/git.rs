//! `git_diff_branch` and `git_log_branch`: what this branch adds to a base.
//!
//! Neither asks for permission, so neither may run a program that the repository's configuration names, nor let
//! the base be anything but a commit.

use std::collections::BTreeSet;

use backseat_platform::names::from_bytes;

use super::cut;
use crate::args::{Args, Kind};
use crate::call::{Plan, refuse};
use crate::files::MAX_FILE_BYTES;
use crate::workspace::Workspace;
use crate::{CallError, Cancel, Captured, Intent, Options, Output, Request, Tool};

const TRUNCATED: &str = "\n[... truncated]";

/// `--relative` keeps to the workspace when it is only part of a repository. A submodule's own diff would escape
/// the blocklist.
const DIFF: [&str; 6] = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", "--relative"];

pub(super) fn describe_diff(options: &Options) -> Tool {
    let description = "Show what the commits on this branch changed since it left the base. Uncommitted changes are \
                       not included.";
    Tool::built_in("git_diff_branch", "show this branch's diff", description)
        .optional("base", Kind::Text, &base_help(options))
        .optional("max_bytes", Kind::Count, "Return at most this many bytes")
}

pub(super) fn describe_log(options: &Options) -> Tool {
    Tool::built_in("git_log_branch", "list this branch's commits", "List the commits that the base does not have.")
        .optional("base", Kind::Text, &base_help(options))
        .optional("limit", Kind::Count, "Return at most this many commits")
}

fn base_help(options: &Options) -> String {
    format!("The branch or commit to compare with; by default {}", options.git_base)
}

pub(super) fn plan_diff(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let (base, cap) = (base(workspace, args)?, args.capped("max_bytes", workspace.options.max_diff_bytes)?);
    Ok(Plan::new(base.clone(), Intent::Inspect, move |workspace, cancel| {
        let git = Git { workspace, cancel };
        let range = format!("{}...HEAD", git.commit(&base)?);
        let hidden = git.blocked_pathspecs(&range)?;
        let words = DIFF.into_iter().chain([&range, "--", "."]).chain(hidden.iter().map(String::as_str));
        Ok(within(&git.run(words, cap)?, cap, "(no changes)"))
    }))
}

pub(super) fn plan_log(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let (base, limit) = (base(workspace, args)?, args.capped("limit", workspace.options.max_log_commits)?);
    Ok(Plan::new(base.clone(), Intent::Inspect, move |workspace, cancel| {
        let (git, cap) = (Git { workspace, cancel }, workspace.options.max_diff_bytes);
        let (count, range) = (format!("-n{limit}"), format!("{}..HEAD", git.commit(&base)?));
        let words = ["log", "--no-color", "--no-show-signature", "--format=%h %an  %s%n%b%n---", &count, &range, "--"];
        Ok(within(&git.run(words, cap)?, cap, "(no commits)"))
    }))
}

fn base(workspace: &Workspace, args: Args<'_>) -> Result<String, CallError> {
    let base = args.optional("base")?.map(str::trim).filter(|base| !base.is_empty());
    let base = base.unwrap_or(&workspace.options.git_base);
    if base.starts_with('-') {
        refuse!("base must not start with \"-\": {base:?}");
    }
    Ok(base.to_owned())
}

/// The start of the output, with any mark of a cut inside the cap.
fn within(stdout: &Captured, cap: usize, when_empty: &str) -> Output {
    let text = String::from_utf8_lossy(&stdout.head);
    Output::ok(if stdout.total_bytes() == 0 {
        when_empty.to_owned()
    } else if stdout.omitted_bytes == 0 && text.len() <= cap {
        text.into_owned()
    } else {
        cut(&[cut(&text, cap.saturating_sub(TRUNCATED.len())), TRUNCATED].concat(), cap).to_owned()
    })
}

struct Git<'a> {
    workspace: &'a Workspace,
    cancel: &'a Cancel,
}

impl Git<'_> {
    /// Runs git, and keeps at least `cap` bytes of its output in the head.
    fn run<'w>(&self, words: impl IntoIterator<Item = &'w str>, cap: usize) -> Result<Captured, CallError> {
        let options = &self.workspace.options;
        let mut env = options.env.clone();
        env.insert("GIT_NO_LAZY_FETCH".into(), "1".into());
        let request = Request {
            argv: ["git", "-c", "core.fsmonitor=false"].into_iter().chain(words).map(str::to_owned).collect(),
            dir: options.workdir.clone(),
            env,
            timeout: options.git_timeout,
            max_output_bytes: cap.saturating_mul(2).max(4096),
            ..Request::default()
        };
        let execution = options.executor().run(&request, self.cancel);
        let execution = execution.map_err(|error| CallError(format!("cannot run git: {error}")))?;
        if execution.timed_out {
            refuse!("git timed out after {:?}", options.git_timeout);
        } else if execution.exit_code != 0 {
            refuse!("git failed: {}", String::from_utf8_lossy(&execution.stderr.head).trim());
        }
        Ok(execution.stdout)
    }

    /// The id of the commit that the base names. Git reads other words as paths or blobs, so only the id goes on.
    fn commit(&self, base: &str) -> Result<String, CallError> {
        let found = self.run(["rev-parse", "--verify", &format!("{base}^{{commit}}")], 0);
        let found = found.map_err(|error| CallError(format!("cannot compare with {base:?}: {error}")))?;
        Ok(String::from_utf8_lossy(&found.head).trim().to_owned())
    }

    /// Pathspecs that leave the blocked files out of a diff.
    fn blocked_pathspecs(&self, range: &str) -> Result<BTreeSet<String>, CallError> {
        let names =
            self.run(DIFF.into_iter().chain(["--name-only", "--no-renames", "-z", range, "--"]), MAX_FILE_BYTES)?;
        if names.omitted_bytes > 0 {
            refuse!("too many files changed; choose a nearer base");
        }
        let mut pathspecs = BTreeSet::new();
        for path in names.head.split(|&byte| byte == 0).map(from_bytes) {
            // One pathspec for a blocked folder, however many files it holds, keeps the command line short.
            if let Some(blocked) = path.ancestors().take_while(|each| self.workspace.hides(each)).last() {
                let Some(name) = blocked.to_str() else { refuse!("cannot hide a blocked file: its name is not UTF-8") };
                pathspecs.insert(format!(":(exclude,literal){name}"));
            }
        }
        Ok(pathspecs)
    }
}

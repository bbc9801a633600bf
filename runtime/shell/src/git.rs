//! What git's commands do to the working tree.

use super::arguments::Arguments;
use super::walk::Walk;
use super::{Effect, Target};

const READERS: &[&str] = &[
    "blame",
    "cat-file",
    "check-ignore",
    "describe",
    "diff",
    "diff-tree",
    "grep",
    "log",
    "ls-files",
    "ls-remote",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "show-ref",
    "status",
    "version",
];
/// These change the repository, and leave the working tree alone.
const BOOKKEEPERS: &[&str] = &["add", "branch", "config", "fetch", "init", "notes", "reflog", "remote", "tag"];

impl Walk {
    pub fn git(&mut self, arguments: Arguments) {
        self.in_subshell(|walk| {
            let mut words = arguments.0;
            while let [option, rest @ ..] = words
                && option.is_option()
            {
                words = rest;
                if matches!(&*option.text, "-C" | "-c" | "--git-dir" | "--work-tree") {
                    words = rest.get(1..).unwrap_or_default();
                }
                match &*option.text {
                    "-C" => walk.change_folder(rest.first()),
                    "--no-pager" | "-P" | "--no-optional-locks" | "--version" => {}
                    // Configuration can name programs to run.
                    _ => walk.can_write(),
                }
            }
            if let Some((command, rest)) = words.split_first() {
                walk.git_command(command.value().unwrap_or_default(), Arguments(rest));
            }
        });
    }

    fn git_command(&mut self, command: &str, arguments: Arguments) {
        let operands = arguments.operands(&["-s", "--source", "-m"]);
        let first = operands.first().map_or("", |word| &word.text);
        let separator = arguments.0.iter().position(|word| word.text == "--");
        let named = separator.map(|at| arguments.0[at + 1..].iter().map(|word| self.target(word)).collect::<Vec<_>>());
        let tree = || Some(vec![Target::Tree]);

        if may_write_more(command, first, arguments) {
            self.can_write();
            self.runs_within_git(command, arguments);
        }
        let checked_out = match command {
            "stash" | "worktree" | "submodule" if matches!(first, "list" | "show" | "status") => return,
            "branch" | "tag" | "remote" if operands.is_empty() => return,
            _ if READERS.contains(&command) => return,
            "mv" => return self.transfer(arguments, false),
            "rm" if arguments.has("n", &["cached", "dry-run"]) => None,
            "rm" => return self.remove(arguments),
            "clean" | "apply" if arguments.has("n", &["dry-run", "check", "cached", "stat"]) => None,
            "clean" | "apply" => {
                self.can_write();
                return self.effect(Effect::Unseen(Target::Tree));
            }
            "checkout" | "switch" if arguments.has("bBcC", &["create"]) && operands.len() == 1 => None,
            "restore" if arguments.has("S", &["staged"]) && !arguments.has("W", &["worktree"]) => None,
            "restore" => Some(operands.iter().map(|word| self.target(word)).collect()),
            "reset" if !arguments.has("", &["hard", "merge", "keep"]) => None,
            "stash" if matches!(first, "drop" | "clear" | "create" | "store") => None,
            "checkout" | "stash" => named.filter(|named| !named.is_empty()).or_else(tree),
            "am" | "bisect" | "cherry-pick" | "merge" | "pull" | "rebase" | "reset" | "revert" | "sparse-checkout"
            | "switch" => tree(),
            // These fill folders of their own.
            "clone" | "submodule" | "worktree" => Some(Vec::new()),
            _ if BOOKKEEPERS.contains(&command) => None,
            // Hooks and aliases can do anything.
            _ => return self.can_write(),
        };
        self.script.read_only = false;
        if let Some(targets) = checked_out {
            self.effect(Effect::Checkout(targets));
        }
    }

    /// Notes the files that may change when git runs a command for each commit or submodule.
    fn runs_within_git(&mut self, command: &str, arguments: Arguments) {
        if matches!(command, "bisect" | "rebase" | "submodule") {
            let words: Vec<_> = arguments.0.iter().map(|word| &*word.text).collect();
            self.mentions(words.join("\n"), None);
        }
    }
}

/// Whether a command of git's may run another program, or write a file that its arguments name.
fn may_write_more(command: &str, first: &str, arguments: Arguments) -> bool {
    // Git takes any start of a long option that is unique.
    let has_long = |names: &[&str]| {
        let given = arguments.options().filter_map(|option| option.strip_prefix("--")?.split('=').next());
        given.filter(|given| given.len() > 1).any(|given| names.iter().any(|name| name.starts_with(given)))
    };
    match command {
        "bisect" => !matches!(first, "start" | "good" | "bad" | "old" | "new" | "skip" | "reset" | "log"),
        "submodule" => !matches!(first, "" | "init" | "status" | "summary" | "sync" | "update"),
        "rebase" => arguments.has("x", &[]) || has_long(&["exec"]) || !arguments.hide_no_option(),
        "config" => arguments.has("ef", &[]) || has_long(&["edit", "file"]),
        "clone" => arguments.has("cu", &[]) || has_long(&["config", "template", "upload-pack"]),
        "fetch" | "ls-remote" | "pull" => has_long(&["upload-pack"]),
        _ => {
            READERS.contains(&command)
                && (arguments.has("O", &[]) || has_long(&["output", "ext-diff", "open-files-in-pager"]))
        }
    }
}

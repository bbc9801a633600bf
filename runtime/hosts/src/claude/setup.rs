//! Claude Code's settings.

use std::path::PathBuf;

use crate::Env;
use crate::descriptor::{Commands, Connection, Event, Layout, Lookup, Setup, Switch, WindowsShell};
use crate::install::trust::{Circumstances, Trust, entries, read, setting};

// The matchers save starting a process for searches, to-do lists and the like.
const ACTS: &str = "^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Agent|Task|mcp__.*)$";
const ACTS_OR_READS: &str = "^(Read|Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Agent|Task|mcp__.*)$";

pub(super) const SETUP: Setup = Setup {
    folder: ".claude",
    file: "settings.json",
    connection: Connection::Commands(Commands {
        events: &[
            Event::new("SessionStart"),
            Event::new("UserPromptSubmit"),
            Event { without_reads: Some(ACTS), ..Event::new("PreToolUse").matching(ACTS_OR_READS) },
            Event::new("PostToolUse").matching(ACTS_OR_READS),
            Event::new("PostToolUseFailure").matching(ACTS),
            Event::new("PostCompact"),
            Event::new("SubagentStop"),
            Event::new("Stop"),
            Event::new("SessionEnd"),
        ],
        layout: Layout::Grouped,
        has_comments: false,
        needs_approval: false,
        shell: || "/bin/sh".into(),
        windows_shell: WindowsShell::GitBash,
    }),
    lookup: Lookup::StartFolder,
    switch: Some(Switch { files: &["settings.local.json", "settings.json"], pointer: "/disableAllHooks", off: true }),
    trust,
};

fn trust(trust: &mut Trust, &Circumstances { project, home, env, .. }: &Circumstances) {
    for file in managed(env) {
        let settings = read(&file);
        for key in ["allowManagedHooksOnly", "disableAllHooks"].into_iter().filter(|key| settings[*key] == true) {
            trust.skips(format!(
                "Ask your administrator: \"{key}\" in {} keeps this hook from running.",
                file.display()
            ));
        }
    }
    // The state lies beside the default folder, but inside one that has been moved.
    let states = [home.join(".claude.json"), home.with_file_name(".claude.json")];
    let projects = setting(&states, "/projects").map(|found| found.1).unwrap_or_default();
    if !entries(&projects, project).any(|entry| entry["hasTrustDialogAccepted"] == true) {
        trust.asks("Trust this folder when Claude Code asks; `claude -p` needs no trust.");
    }
}

/// The files with the administrator's settings.
fn managed(env: &Env) -> Vec<PathBuf> {
    let folder = env.system(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    });
    let more = std::fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten();
    let mut files: Vec<_> = more.filter_map(|entry| Some(entry.ok()?.path())).collect();
    files.retain(|file| file.extension().is_some_and(|last| last == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

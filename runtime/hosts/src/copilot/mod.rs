//! GitHub Copilot: its CLI, and the agent in VS Code, which reads the same hooks and has tools of its own.

mod hook;
mod tools;
mod transcript;

use crate::descriptor::{
    Commands, Connection, Descriptor, Event, Layout, Lookup, Sessions, Setup, Tools, WindowsShell,
};
use crate::install::Scope;
use crate::install::trust::{Circumstances, Trust, read};
use crate::{Host, call};

const NAME: &str = "copilot";
/// The folder that has one for each session, inside the user's settings.
const SESSIONS: &str = "session-state";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "GitHub Copilot",
    home: |env| env.path("COPILOT_HOME").or_else(|| env.in_home(".copilot")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: |_, _| None,
        users_words: |text| call::unless_opening(text, &["<system_notification>", "<skill-context"]),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| env.below(Host::Copilot, &[SESSIONS]),
        may_hold: None,
    },
    setup: Setup {
        folder: ".github",
        file: "hooks/backseat.json",
        connection: Connection::Commands(Commands {
            // With these spellings a payload names its event. `Stop` comes for subagents too.
            events: &[
                Event::new("SessionStart"),
                Event::new("UserPromptSubmit"),
                Event::new("PreToolUse"),
                Event::new("PostToolUse"),
                Event::new("PostToolUseFailure"),
                Event::new("PreCompact"),
                Event::new("Stop"),
                Event::new("SessionEnd"),
            ],
            // Under `command`, PowerShell would get it too, and its failure would deny every call.
            layout: Layout::Flat { command: "bash", timeout: "timeoutSec" },
            has_comments: false,
            needs_approval: false,
            shell: || "bash".into(),
            windows_shell: WindowsShell::PowerShellUnder("powershell"),
        }),
        lookup: Lookup::Root,
        switch: None,
        trust,
    },
};

fn trust(trust: &mut Trust, &Circumstances { site, project, home, .. }: &Circumstances) {
    for file in [site.path.clone(), project.join(".github/copilot/settings.json"), home.join("settings.json")] {
        if read(&file)["disableAllHooks"] == true {
            trust.skips(format!("Remove \"disableAllHooks\" from {}.", file.display()));
        }
    }
    let state = read(&home.join("config.json"));
    let trusted = ["trustedFolders", "trusted_folders"].iter().filter_map(|key| state[*key].as_array()).flatten();
    if site.scope == Scope::Project && !trusted.filter_map(|it| it.as_str()).any(|folder| project.starts_with(folder)) {
        trust.asks("Trust this folder when Copilot asks; until then `copilot -p` needs COPILOT_ALLOW_ALL=true.");
    }
}

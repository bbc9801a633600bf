//! Gemini CLI's settings.

use std::path::Path;

use serde_json::Value;

use crate::descriptor::{Commands, Connection, Event, Layout, Lookup, Setup, Switch, WindowsShell};
use crate::install::trust::{Circumstances, Trust, handlers, read};

pub(super) const SETUP: Setup = Setup {
    folder: ".gemini",
    file: "settings.json",
    connection: Connection::Commands(Commands {
        events: &[
            Event::in_millis("SessionStart"),
            Event::in_millis("BeforeAgent"),
            Event::in_millis("BeforeTool"),
            Event::in_millis("AfterTool"),
            // With the trigger `auto` it fires before every request to the model, whether or not anything is compressed.
            Event::in_millis("PreCompress").matching("manual"),
            Event::in_millis("AfterAgent"),
            Event::in_millis("SessionEnd"),
        ],
        layout: Layout::Grouped,
        has_comments: true,
        needs_approval: false,
        shell: || "bash".into(),
        windows_shell: WindowsShell::PowerShell,
    }),
    lookup: Lookup::StartFolder,
    switch: Some(Switch { files: &["settings.json"], pointer: "/hooksConfig/enabled", off: false }),
    trust,
};

fn trust(trust: &mut Trust, &Circumstances { site, text, project, home, env }: &Circumstances) {
    let layers = [project.join(".gemini/settings.json"), home.join("settings.json")];
    let handlers = handlers(site, text);
    let names: Vec<_> = handlers.iter().filter_map(|each| each.field("name").or(each.field("command"))).collect();
    for file in &layers {
        if read(file)["hooksConfig"]["disabled"]
            .as_array()
            .is_some_and(|off| off.iter().any(|name| names.contains(name)))
        {
            trust.skips(format!("Take Backseat out of \"hooksConfig.disabled\" in {}.", file.display()));
        }
    }
    let rules = read(&env.path("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or_else(|| home.join("trustedFolders.json")));
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        project.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
    };
    let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    match rule {
        _ if env.path("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == Path::new("true")) => {}
        _ if read(&layers[1])["security"]["folderTrust"]["enabled"] == false => {}
        Some((_, level)) if level == "DO_NOT_TRUST" => {
            trust.skips("Trust this folder with /permissions in Gemini CLI.".to_owned());
        }
        Some(_) => {}
        None => {
            trust.asks("Trust this folder when Gemini CLI asks; `gemini -p` needs GEMINI_CLI_TRUST_WORKSPACE=true.");
        }
    }
}

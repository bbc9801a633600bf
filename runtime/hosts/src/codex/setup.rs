//! Codex's settings, and its approval of each hook.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::descriptor::{Commands, Connection, Event, Layout, Lookup, Setup, WindowsShell};
use crate::install::trust::{Circumstances, entries, handlers};
use crate::install::{Approval, Handler, Scope, Status, Trust, change, main_checkout};

pub(super) const SETUP: Setup = Setup {
    folder: ".codex",
    file: "hooks.json",
    connection: Connection::Commands(Commands {
        // No matchers, because trust covers them: a tool that we learn about later would cost every user a new approval.
        events: &[
            Event::new("SessionStart"),
            Event::new("UserPromptSubmit"),
            Event::new("PreToolUse"),
            Event::new("PostToolUse"),
            Event::new("PostCompact"),
            Event::new("SubagentStop"),
            Event::new("Stop"),
            // Codex allows no more here.
            Event { timeout: 3, ..Event::new("SessionEnd") },
        ],
        layout: Layout::Grouped,
        has_comments: false,
        needs_approval: true,
        shell: || std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or_else(|| "/bin/sh".into()),
        windows_shell: WindowsShell::PowerShellUnder("commandWindows"),
    }),
    lookup: Lookup::MainCheckout,
    switch: None,
    trust,
};

fn trust(trust: &mut Trust, &Circumstances { site, text, project, home, env }: &Circumstances) {
    let rules = env.system("/etc/codex/requirements.toml");
    let required = change::read(&rules).ok().flatten().and_then(|text| toml::from_str::<Value>(&text).ok());
    if required.is_some_and(|required| required["allow_managed_hooks_only"] == true) {
        let file = rules.display();
        trust.skips(format!(
            "Ask your administrator: `allow_managed_hooks_only` in {file} keeps this hook from running."
        ));
    }
    let file = home.join("config.toml");
    let toml = change::read(&file).ok().flatten().unwrap_or_default();
    let config = toml::from_str::<Value>(&toml).unwrap_or_else(|error| {
        trust.skips(format!("Repair {}: {}.", file.display(), error.message()));
        Value::Null
    });
    if config["features"]["hooks"] == false {
        trust.skips(format!("Remove `hooks = false` from [features] in {}.", file.display()));
    }
    let main = main_checkout(project);
    if site.scope == Scope::Project && main.is_some() && !project.join(SETUP.folder).is_dir() {
        trust.skips(
            "Make a folder .codex in this worktree. Only then does Codex read the main checkout's hooks.".to_owned(),
        );
    }
    let mut folders =
        entries(&config["projects"], project).chain(main.iter().flat_map(|main| entries(&config["projects"], main)));
    let level = folders.find_map(|entry| entry["trust_level"].as_str());
    if site.scope == Scope::Project && level != Some("trusted") {
        trust.skips("Start Codex in this project and trust the folder.".to_owned());
    }
    let handlers = handlers(site, text);
    trust.approvals = handlers.iter().map(|each| approval(each, &site.path, &config["hooks"]["state"])).collect();
    let has = |status| trust.approvals.iter().any(|each| each.status == status);
    let step = if has(Status::Untrusted) {
        "Approve Backseat's hooks with /hooks in Codex, which skips them silently until then."
    } else if has(Status::Modified) {
        "Approve Backseat's hooks again with /hooks in Codex: they have changed since you did."
    } else if has(Status::Disabled) {
        "Turn Backseat's hooks back on with /hooks in Codex."
    } else {
        return;
    };
    trust.skips(step.to_owned());
}

fn approval(handler: &Handler, file: &Path, known: &Value) -> Approval {
    let mut event = String::new();
    for c in handler.event.chars() {
        event.extend((c.is_ascii_uppercase() && !event.is_empty()).then_some('_'));
        event.push(c.to_ascii_lowercase());
    }
    let key = format!("{}:{event}:{}:{}", file.display(), handler.index.0, handler.index.1);
    let (hash, entry) = (hash(&event, handler), &known[&key]);
    let status = match entry["trusted_hash"].as_str() {
        _ if entry["enabled"] == false => Status::Disabled,
        Some(trusted) if trusted == hash => Status::Trusted,
        Some(_) => Status::Modified,
        None => Status::Untrusted,
    };
    Approval { key, hash, status }
}

/// Codex hashes a handler with its defaults filled in, as compact JSON with sorted keys.
fn hash(event: &str, handler: &Handler) -> String {
    let timeout = if event == "session_end" { 1 } else { 600 };
    let mut fields = json!({ "async": false, "timeout": timeout });
    for name in ["additionalContextLimit", "async", "command", "statusMessage", "timeout", "type"] {
        if let Some(value) = handler.field(name) {
            fields[name] = value;
        }
    }
    if let Some(command) = handler.field("commandWindows").filter(|_| cfg!(windows)) {
        fields["command"] = command;
    }
    let mut identity = json!({ "event_name": event, "hooks": [fields] });
    if let Some(matcher) = &handler.matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

//! Reading whether a host will run the hook. Trust is the user's to give, so nothing here writes.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::settings::{Handler, Settings};
use super::{Scope, Site, change};
use crate::{Env, Host};

/// What a host has been told about a site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Trust {
    /// What keeps the hook from running.
    pub obstacles: Vec<Obstacle>,
    /// For Codex, which approves handlers one by one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approval>,
}

/// Something that only the user may lift.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Obstacle {
    /// What is in the way, and what to do.
    pub step: String,
    /// Whether the host skips the hook without a word. Otherwise it asks the user when it starts.
    pub silent: bool,
}

/// One handler, as Codex's configuration knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Approval {
    /// Its key under `hooks.state`.
    pub key: String,
    /// The hash that an approval must name.
    pub hash: String,
    /// What Codex makes of it.
    pub status: Status,
}

/// Whether Codex runs a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It does.
    Trusted,
    /// It has never been approved.
    Untrusted,
    /// It has changed since it was approved.
    Modified,
    /// The user has turned it off.
    Disabled,
}

pub(super) fn of(site: &Site, text: &str, project: &Path, env: &Env) -> Trust {
    let mut trust = Trust::default();
    let Some(config) = site.host.home(env) else { return trust };
    let real = project.canonicalize().unwrap_or_else(|_| project.to_owned());
    match site.host {
        Host::Claude => trust.claude(&real, &config),
        Host::Codex => trust.codex(site, text, &real, &config),
        Host::Gemini => trust.gemini(text, &real, &config, env),
        Host::Pi if site.scope == Scope::Project => trust.pi(&real, &config),
        Host::Pi | Host::OpenCode => {}
    }
    trust
}

impl Trust {
    fn asks(&mut self, step: &str) {
        self.obstacles.push(Obstacle { step: step.to_owned(), silent: false });
    }

    fn skips(&mut self, step: String) {
        self.obstacles.push(Obstacle { step, silent: true });
    }

    fn claude(&mut self, project: &Path, config: &Path) {
        let layers = [
            project.join(".claude/settings.local.json"),
            project.join(".claude/settings.json"),
            config.join("settings.json"),
        ];
        if let Some((file, Value::Bool(true))) = setting(&layers, "/disableAllHooks") {
            self.skips(format!("Remove \"disableAllHooks\" from {}.", file.display()));
        }
        // The state lies beside the default folder, but inside one that has been moved.
        let states = [config.join(".claude.json"), config.with_file_name(".claude.json")];
        let projects = setting(&states, "/projects").map(|found| found.1).unwrap_or_default();
        if !entries(&projects, project).any(|entry| entry["hasTrustDialogAccepted"] == true) {
            self.asks("Trust this folder when Claude Code asks; `claude -p` needs no trust.");
        }
    }

    fn codex(&mut self, site: &Site, text: &str, project: &Path, config: &Path) {
        let file = config.join("config.toml");
        let toml = change::read(&file).ok().flatten().unwrap_or_default();
        let config = toml::from_str::<Value>(&toml).unwrap_or_else(|error| {
            self.skips(format!("Repair {}: {}.", file.display(), error.message()));
            Value::Null
        });
        if config["features"]["hooks"] == false {
            self.skips(format!("Remove `hooks = false` from [features] in {}.", file.display()));
        }
        let level = entries(&config["projects"], project).find_map(|entry| entry["trust_level"].as_str());
        if site.scope == Scope::Project && level != Some("trusted") {
            self.skips("Start Codex in this project and trust the folder.".to_owned());
        }
        let handlers = Settings::parse(Host::Codex, text).map(|settings| settings.ours()).unwrap_or_default();
        self.approvals = handlers.iter().map(|each| approval(each, &site.path, &config["hooks"]["state"])).collect();
        let has = |status| self.approvals.iter().any(|each| each.status == status);
        let step = if has(Status::Untrusted) {
            "Approve Backseat's hooks with /hooks in Codex, which skips them silently until then."
        } else if has(Status::Modified) {
            "Approve Backseat's hooks again with /hooks in Codex: they have changed since you did."
        } else if has(Status::Disabled) {
            "Turn Backseat's hooks back on with /hooks in Codex."
        } else {
            return;
        };
        self.skips(step.to_owned());
    }

    fn gemini(&mut self, text: &str, project: &Path, config: &Path, env: &Env) {
        let layers = [project.join(".gemini/settings.json"), config.join("settings.json")];
        if let Some((file, Value::Bool(false))) = setting(&layers, "/hooksConfig/enabled") {
            self.skips(format!("Remove \"hooksConfig.enabled\" from {}.", file.display()));
        }
        let handlers = Settings::parse(Host::Gemini, text).map(|settings| settings.ours()).unwrap_or_default();
        let names: Vec<_> = handlers.iter().filter_map(|each| each.field("name").or(each.field("command"))).collect();
        for file in &layers {
            if read(file)["hooksConfig"]["disabled"]
                .as_array()
                .is_some_and(|off| off.iter().any(|name| names.contains(name)))
            {
                self.skips(format!("Take Backseat out of \"hooksConfig.disabled\" in {}.", file.display()));
            }
        }
        let rules =
            read(&env.path("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or_else(|| config.join("trustedFolders.json")));
        let covers = |(path, level): &(&String, &Value)| {
            let path = Path::new(path);
            project.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
        };
        let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
        match rule {
            _ if env.path("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == Path::new("true")) => {}
            _ if read(&layers[1])["security"]["folderTrust"]["enabled"] == false => {}
            Some((_, level)) if level == "DO_NOT_TRUST" => {
                self.skips("Trust this folder with /permissions in Gemini CLI.".to_owned());
            }
            Some(_) => {}
            None => {
                self.asks("Trust this folder when Gemini CLI asks; `gemini -p` needs GEMINI_CLI_TRUST_WORKSPACE=true.");
            }
        }
    }

    fn pi(&mut self, project: &Path, config: &Path) {
        let saved = entries(&read(&config.join("trust.json")), project).find_map(Value::as_bool);
        let default = || match read(&config.join("settings.json"))["defaultProjectTrust"].as_str() {
            Some("always") => Some(true),
            Some("never") => Some(false),
            _ => None,
        };
        match saved.or_else(default) {
            Some(true) => {}
            Some(false) => self.skips("Trust this project with /trust in Pi.".to_owned()),
            None => self.asks("Trust this project when Pi asks; until then `pi -p` needs --approve."),
        }
    }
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
    let mut identity = json!({ "event_name": event, "hooks": [fields] });
    if let Some(matcher) = &handler.matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

/// A host's JSON file. One that cannot be read grants nothing.
fn read(file: &Path) -> Value {
    let text = change::read(file).ok().flatten().unwrap_or_default();
    Settings::parse(Host::Gemini, &text).map(|settings| settings.value()).unwrap_or_default()
}

/// A setting from the first of the files that has it.
fn setting<'a>(files: &'a [PathBuf], pointer: &str) -> Option<(&'a Path, Value)> {
    files.iter().find_map(|file| Some((file.as_path(), read(file).pointer_mut(pointer)?.take())))
}

/// The entries for a folder and those above it, nearest first, in a table whose keys are folders.
fn entries<'a>(table: &'a Value, folder: &'a Path) -> impl Iterator<Item = &'a Value> {
    folder.ancestors().filter_map(|each| table.get(each.to_str()?))
}

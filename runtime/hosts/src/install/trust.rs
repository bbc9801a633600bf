//! Reading whether a host will run the hook. Trust is the user's to give, so nothing here writes.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::settings::{self, Handler, Settings};
use super::{Site, change};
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

/// What a host's trust is read from.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances<'a> {
    pub site: &'a Site,
    /// What the site holds, or is about to.
    pub text: &'a str,
    /// The project's real path.
    pub project: &'a Path,
    /// The folder of the user's settings for the host.
    pub home: &'a Path,
    pub env: &'a Env,
}

pub(super) fn of(site: &Site, text: &str, project: &Path, env: &Env) -> Trust {
    let mut trust = Trust::default();
    let Some(home) = site.host.home(env) else { return trust };
    let project = &backseat_platform::real_path(project).unwrap_or_else(|_| project.to_owned());
    if let Some((file, name)) = switched_off(site.host, project, env, &|file| change::read(file).ok().flatten()) {
        trust.skips(format!("Remove \"{name}\" from {}.", file.display()));
    }
    (site.host.descriptor().setup.trust)(&mut trust, &Circumstances { site, text, project, home: &home, env });
    trust
}

/// The file that turns all of a host's hooks off in a project, and the name of the setting.
pub(super) fn switched_off(
    host: Host,
    project: &Path,
    env: &Env,
    read: &dyn Fn(&Path) -> Option<String>,
) -> Option<(PathBuf, String)> {
    let setup = &host.descriptor().setup;
    let switch = setup.switch.as_ref()?;
    let (name, key) = (switch.pointer[1..].replace('/', "."), switch.pointer.rsplit('/').next()?);
    let files = switch.files.iter().map(|file| project.join(setup.folder).join(file));
    let (file, value) = files.chain(env.below(host, &["settings.json"])).find_map(|file| {
        let value =
            settings::value(&read(&file).filter(|text| text.contains(key))?).pointer_mut(switch.pointer)?.take();
        Some((file, value))
    })?;
    (value == switch.off).then_some((file, name))
}

impl Trust {
    /// The host will ask the user.
    pub(crate) fn asks(&mut self, step: &str) {
        self.obstacles.push(Obstacle { step: step.to_owned(), silent: false });
    }

    /// The host will skip the hook without a word.
    pub(crate) fn skips(&mut self, step: String) {
        self.obstacles.push(Obstacle { step, silent: true });
    }
}

/// Our handlers in a site that holds `text`.
pub(crate) fn handlers(site: &Site, text: &str) -> Vec<Handler> {
    Settings::parse(site.host, text).map(|settings| settings.ours()).unwrap_or_default()
}

/// A host's JSON file. One that cannot be read grants nothing.
pub(crate) fn read(file: &Path) -> Value {
    settings::value(&change::read(file).ok().flatten().unwrap_or_default())
}

/// A setting from the first of the files that has it.
pub(crate) fn setting<'a>(files: &'a [PathBuf], pointer: &str) -> Option<(&'a Path, Value)> {
    files.iter().find_map(|file| Some((file.as_path(), read(file).pointer_mut(pointer)?.take())))
}

/// The entries for a folder and those above it, nearest first, in a table whose keys are folders.
pub(crate) fn entries<'a>(table: &'a Value, folder: &'a Path) -> impl Iterator<Item = &'a Value> {
    folder.ancestors().filter_map(|each| table.get(each.to_str()?))
}

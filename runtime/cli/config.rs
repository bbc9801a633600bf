//! The user's configuration, and that of each `.backseat/` folder at or above the current one.
//!
//! Loading never fails. A file that is wrong is left out and reported, so a typo in a project cannot switch off what
//! the user set.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use backseat_model::Level;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::dirs;

/// The tables that commands read with [`Config::section`], and the least trusted file that may hold each.
const SECTIONS: [(&str, Owner); 2] = [("agent", Owner::User), ("interpreters", Owner::Project)];

/// Who wrote a piece of configuration. A project may be a stranger's clone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

/// What went wrong while loading, each with the file that caused it.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    /// Something that was asked for is not in effect.
    pub errors: Vec<String>,
    /// Something was ignored.
    pub warnings: Vec<String>,
}

impl Problems {
    /// Prints them on stderr.
    pub fn log(&self) {
        for warning in &self.warnings {
            tracing::warn!("{warning}");
        }
        for error in &self.errors {
            tracing::error!("{error}");
        }
    }
}

/// One folder that may hold `config.toml` and `detectors/`.
#[derive(Debug)]
pub struct Layer {
    pub owner: Owner,
    pub folder: PathBuf,
    /// The folders that `detectors` lists.
    pub listed: Vec<PathBuf>,
    pub levels: BTreeMap<String, Level>,
    builtin: Option<bool>,
    sections: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    detectors: Vec<String>,
    builtin: Option<bool>,
    levels: toml::Table,
    #[serde(flatten)]
    sections: toml::Table,
}

/// All the configuration that applies in one folder.
#[derive(Debug, Default)]
pub struct Config {
    /// The user's, then the project's from the outermost to the innermost. A later one wins.
    pub layers: Vec<Layer>,
    pub problems: Problems,
    /// The ids under `disabled` in `.wellactually.json`.
    disabled: Vec<String>,
}

impl Config {
    /// The configuration that applies in an absolute folder, which need not exist.
    pub fn load(folder: &Path) -> Self {
        let mut config = Self::default();
        let mut projects: Vec<_> = folder.ancestors().map(|each| each.join(".backseat")).collect();
        projects.retain(|each| each.is_dir() && !is_planted(each));
        let projects = projects.into_iter().rev().map(|each| (Owner::Project, each));
        for (owner, folder) in dirs::config().map(|each| (Owner::User, each)).into_iter().chain(projects) {
            config.add_layer(owner, folder);
        }
        if let Some(path) = folder.ancestors().map(|each| each.join(".wellactually.json")).find(|each| each.is_file()) {
            config.add_disabled(&path);
        }
        config
    }

    /// The configuration files that exist.
    pub fn files(&self) -> Vec<PathBuf> {
        self.layers.iter().map(Layer::file).filter(|file| file.exists()).collect()
    }

    /// Whether the built-in principles are on the board.
    pub fn builtin(&self) -> bool {
        self.layers.iter().rev().find_map(|layer| layer.builtin).unwrap_or(true)
    }

    /// Whether a built-in that the user set to `deny` is on the board, even if the project wants no built-ins.
    pub fn keeps_builtin(&self, id: &str) -> bool {
        self.is_locked(id) && self.user().is_some_and(|user| user.builtin != Some(false))
    }

    /// Whether the user set this principle to `deny`, so that no project may lower or replace it.
    pub fn is_locked(&self, id: &str) -> bool {
        self.user().is_some_and(|user| user.levels.get(id) == Some(&Level::Deny))
    }

    /// A principle's level.
    pub fn level(&self, id: &str) -> Level {
        if self.disabled.iter().any(|each| each == id) {
            return Level::Off;
        }
        self.layers.iter().rev().find_map(|layer| layer.levels.get(id).copied()).unwrap_or_default()
    }

    /// One of the [`SECTIONS`], from the last file that may and does hold it. Its unknown keys are logged.
    #[cfg_attr(not(any(feature = "oneshot", feature = "repl", feature = "mcp", feature = "blocks")), expect(dead_code))]
    pub fn section<T: DeserializeOwned + Default>(&self, name: &str) -> anyhow::Result<T> {
        let Some((layer, table)) = self.layers.iter().rev().find_map(|layer| Some((layer, layer.sections.get(name)?)))
        else {
            return Ok(T::default());
        };
        let file = layer.file();
        serde_ignored::deserialize(table.clone(), |key| {
            tracing::warn!("{}: unknown key `{name}.{key}`", file.display());
        })
        .with_context(|| format!("{}: in [{name}]", file.display()))
    }

    fn user(&self) -> Option<&Layer> {
        self.layers.first().filter(|layer| layer.owner == Owner::User)
    }

    fn add_layer(&mut self, owner: Owner, folder: PathBuf) {
        let path = folder.join("config.toml");
        let name = path.display();
        let parsed = read(&path).and_then(|text| Ok(toml::from_str::<File>(&text)?));
        let File { detectors, builtin, levels: names, mut sections } = parsed.unwrap_or_else(|error| {
            self.problems.errors.push(format!("{name}: {}", error.to_string().trim_end()));
            File::default()
        });
        let mut levels = BTreeMap::new();
        for (id, value) in names {
            match Level::deserialize(value.clone().into_deserializer()) {
                Ok(level) if level < Level::Deny && self.is_locked(&id) => self.refuse_lowering(&path, &id),
                Ok(level) => drop(levels.insert(id, level)),
                Err(_) => self.problems.errors.push(format!(
                    "{name}: the level of `{id}` is {value}, but must be \"off\", \"advise\", \"insist\" or \"deny\""
                )),
            }
        }
        sections.retain(|key, _| {
            let warning = match SECTIONS.iter().find(|(known, _)| *known == key) {
                None => format!("{name}: unknown key `{key}`"),
                Some((_, Owner::User)) if owner == Owner::Project => {
                    format!("{name}: [{key}] is ignored, because only your own config.toml may set it")
                }
                Some(_) => return true,
            };
            self.problems.warnings.push(warning);
            false
        });
        let mut listed = Vec::new();
        for entry in detectors {
            match find_listed(&entry, owner, &folder) {
                Some(found) => listed.push(found),
                None => self.problems.errors.push(format!("{name}: `detectors` lists `{entry}`, which is no folder")),
            }
        }
        self.layers.push(Layer { owner, folder, listed, levels, builtin, sections });
    }

    fn add_disabled(&mut self, path: &Path) {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Marker {
            disabled: Vec<String>,
        }
        // An empty file still marks a project's root.
        let parse = |text: String| match text.trim_start_matches('\u{feff}').trim() {
            "" => Ok(Marker::default()),
            json => Ok(serde_json::from_str(json)?),
        };
        match read(path).and_then(parse) {
            Err(error) => self.problems.errors.push(format!("{}: {error}", path.display())),
            Ok(marker) => {
                for id in marker.disabled.iter().filter_map(|entry| entry.rsplit('/').next()) {
                    if self.is_locked(id) {
                        self.refuse_lowering(path, id);
                    } else {
                        self.disabled.push(id.to_owned());
                    }
                }
            }
        }
    }

    fn refuse_lowering(&mut self, path: &Path, id: &str) {
        let warning = format!("{}: `{id}` stays at \"deny\", because your own config.toml sets it so", path.display());
        self.problems.warnings.push(warning);
    }
}

impl Layer {
    /// Its `config.toml`, which may not exist.
    pub fn file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }
}

/// A file's text, which is empty if there is no such file.
fn read(path: &Path) -> anyhow::Result<String> {
    match std::fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        // A clone may hold a link to a device that never ends.
        Ok(metadata) if !metadata.is_file() => anyhow::bail!("not a file"),
        _ => Ok(std::fs::read_to_string(path)?),
    }
}

/// People write a relative path from the file, or from the project that it configures. Both work, in that order.
fn find_listed(entry: &str, owner: Owner, folder: &Path) -> Option<PathBuf> {
    let entry = match entry.strip_prefix("~/") {
        Some(rest) => dirs::home()?.join(rest),
        None => entry.into(),
    };
    let project = folder.parent().filter(|_| owner == Owner::Project);
    let found = [Some(folder), project].into_iter().flatten().map(|base| base.join(&entry)).find(|path| path.is_dir());
    found?.canonicalize().ok()
}

/// Whether another user put this folder into a shared one, such as `/tmp`, where it would govern all below.
fn is_planted(folder: &Path) -> bool {
    let is_shared = |parent: &Path| parent.metadata().is_ok_and(|metadata| metadata.mode() & 0o1002 == 0o1002);
    folder.parent().is_some_and(is_shared)
        && folder.symlink_metadata().is_ok_and(|metadata| metadata.uid() != rustix::process::geteuid().as_raw())
}

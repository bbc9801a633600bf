//! The user's configuration, and that of each `.backseat/` at or above a folder, merged by the rules of trust.
//!
//! A file that is wrong is left out and reported, so a typo in a project cannot switch off what the user set.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use backseat_model::Level;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::file::RuleTable;
use crate::overlay::Overlay;
use crate::{Layer, Owner, Problems, RuleSettings, dirs};

/// The name of a project's folder of configuration.
pub(crate) const FOLDER: &str = ".backseat";
/// The name of Well Actually's file of configuration.
pub(crate) const MARKER: &str = ".wellactually.json";

/// Where a folder's configuration lies. Folders with the same places have the same rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Places {
    /// Each `.backseat/`, from the outermost to the innermost.
    pub projects: Vec<PathBuf>,
    /// The nearest `.wellactually.json`.
    pub marker: Option<PathBuf>,
}

impl Places {
    pub fn of(folder: &Path, files: &Overlay) -> Self {
        let mut places = Self::default();
        for each in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            places = places.with_own(each, files).unwrap_or(places);
        }
        places
    }

    /// From the places of a folder's parent to its own, if it has any configuration of its own.
    pub fn with_own(&self, folder: &Path, files: &Overlay) -> Option<Self> {
        let project = Some(folder.join(FOLDER)).filter(|project| files.is_dir(project) && !is_planted(project));
        let marker = Some(folder.join(MARKER)).filter(|marker| files.is_file(marker));
        (project.is_some() || marker.is_some()).then(|| Self {
            projects: self.projects.iter().cloned().chain(project).collect(),
            marker: marker.or_else(|| self.marker.clone()),
        })
    }
}

/// A table that a command reads for itself has a wrong value.
#[derive(Debug, thiserror::Error)]
#[error("{}: in [{name}]", file.display())]
pub struct SectionError {
    file: PathBuf,
    name: String,
    source: Box<toml::de::Error>,
}

/// All the configuration that applies in one folder.
#[derive(Debug, Default)]
pub struct Config {
    /// The user's, then the project's from the outermost to the innermost. A later one wins.
    pub layers: Vec<Layer>,
    /// What is wrong with their files.
    pub problems: Problems,
    pub(crate) rules: BTreeMap<String, RuleSettings>,
}

impl Config {
    /// The configuration that applies in an absolute folder, which need not exist.
    pub fn load(folder: &Path) -> Self {
        let disk = Overlay::default();
        Self::read(&Places::of(folder, &disk), &disk)
    }

    pub(crate) fn read(places: &Places, files: &Overlay) -> Self {
        let mut config = Self::default();
        let projects = places.projects.iter().map(|folder| (Owner::Project, folder.clone()));
        for (owner, folder) in dirs::config().map(|folder| (Owner::User, folder)).into_iter().chain(projects) {
            config.layers.push(Layer::read(owner, folder, files, &mut config.problems));
        }
        config.merge_packs();
        config.merge_layers();
        if let Some(marker) = &places.marker {
            config.merge_disabled(marker, files);
        }
        config
    }

    /// The configuration files that exist.
    pub fn files(&self) -> Vec<PathBuf> {
        self.layers.iter().map(Layer::file).filter(|file| file.exists()).collect()
    }

    /// `[agent]` or `[interpreters]`, from the last file that may and does hold it. Its unknown keys are logged.
    pub fn section<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, SectionError> {
        let Some((layer, table)) = self.layers.iter().rev().find_map(|layer| Some((layer, layer.sections.get(name)?)))
        else {
            return Ok(T::default());
        };
        let file = layer.file();
        serde_ignored::deserialize(table.clone(), |key| {
            tracing::warn!("{}: unknown key `{name}.{key}`", file.display());
        })
        .map_err(|error| SectionError { file, name: name.to_owned(), source: Box::new(error) })
    }

    /// Whether the built-in principle with this id is on the board. A locked one stays if a project wants none.
    pub(crate) fn wants_built_in(&self, id: &str) -> bool {
        self.layers.iter().rev().find_map(|layer| layer.builtin).unwrap_or(true)
            || self.locked_level(id).is_some() && self.user().is_some_and(|user| user.builtin != Some(false))
    }

    /// The level at which the user has this principle stop calls. No project or pack may lower, narrow or replace it.
    pub(crate) fn locked_level(&self, id: &str) -> Option<Level> {
        self.user()?.rules.get(id)?.level.filter(|level| *level >= Level::Ask)
    }

    fn user(&self) -> Option<&Layer> {
        self.layers.first().filter(|layer| layer.owner == Owner::User)
    }

    /// What packs bring are defaults, so they go in before any file of the user's or the project's.
    fn merge_packs(&mut self) {
        for layer in &self.layers {
            for pack in &layer.packs {
                let Some((file, rules)) = pack.defaults(&mut self.problems) else { continue };
                for (id, table) in rules {
                    if self.locked_level(&id).is_none() {
                        self.rules.entry(id).or_default().merge(&table, &file, layer.base());
                    }
                }
            }
        }
    }

    fn merge_layers(&mut self) {
        for layer in &self.layers {
            let file = layer.file();
            for (id, table) in &layer.rules {
                let locked = self.locked_level(id).filter(|_| layer.owner == Owner::Project);
                let allowed = locked.map(|locked| within_lock(id, table, locked, &file, &mut self.problems));
                let settings = self.rules.entry(id.clone()).or_default();
                settings.merge(allowed.as_ref().unwrap_or(table), &file, layer.base());
            }
        }
    }

    fn merge_disabled(&mut self, path: &Path, files: &Overlay) {
        #[derive(Deserialize)]
        struct Marker {
            #[serde(default)]
            disabled: Vec<String>,
        }
        let parsed = files.read(path).and_then(|text| match text.as_deref().unwrap_or_default().trim() {
            // An empty file still marks a project's root.
            "" => Ok(Vec::new()),
            json => Ok(serde_json::from_str::<Marker>(json)?.disabled),
        });
        let disabled = parsed.map_err(|error| self.problems.error(path, error)).unwrap_or_default();
        let off = RuleTable { level: Some(Level::Off), ..RuleTable::default() };
        for id in disabled.iter().filter_map(|entry| entry.rsplit('/').next()) {
            match self.locked_level(id) {
                Some(locked) => self.problems.warn(path, stays(id, locked)),
                None => self.rules.entry(id.to_owned()).or_default().merge(&off, path, path.parent()),
            }
        }
    }
}

/// The part of a project's table that cannot weaken a locked principle: a higher level, and more advice.
fn within_lock(id: &str, table: &RuleTable, locked: Level, file: &Path, problems: &mut Problems) -> RuleTable {
    if table.level.is_some_and(|level| level < locked) {
        problems.warn(file, stays(id, locked));
    }
    if table.include.is_some() || table.exclude.is_some() || !table.options.is_empty() {
        let why = format!("because your own config.toml sets it to \"{}\"", locked.name());
        problems.warn(file, format!("the paths and options of `{id}` are ignored, {why}"));
    }
    let level = table.level.filter(|level| *level > locked);
    RuleTable { level, advice: table.advice.clone(), ..RuleTable::default() }
}

fn stays(id: &str, locked: Level) -> String {
    format!("`{id}` stays at \"{}\", because your own config.toml sets it so", locked.name())
}

/// Whether another user put this folder into a shared one, such as `/tmp`, where it would govern all below.
fn is_planted(folder: &Path) -> bool {
    folder.parent().is_some_and(backseat_platform::is_shared) && backseat_platform::is_foreign(folder)
}

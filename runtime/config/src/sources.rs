//! Where principles are looked for.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use backseat_detect::{Entry, Source};
use serde::{Deserialize, Serialize};

use crate::{Config, Owner, Problems, dirs};

/// What a board depends on besides configuration.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The files of the built-in principles, by their paths, such as `keep-tests/principle.md`.
    pub built_in: &'static [(&'static str, &'static str)],
    /// The folders given with `--detectors`. If there are any, they are used alone.
    pub only: Vec<PathBuf>,
    /// Whether `--no-shortcuts` was given.
    pub no_shortcuts: bool,
}

impl Setup {
    /// The ids of the built-in principles.
    pub fn built_in_ids(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.built_in.iter().filter_map(|(path, _)| path.strip_suffix("/principle.md")?.rsplit('/').next())
    }
}

impl AsRef<Self> for Setup {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Where a principle was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// In the binary.
    BuiltIn,
    /// In the pack of this name.
    Pack(String),
    /// In `detectors/` beside a `config.toml`.
    Own(Owner),
    /// In a folder that a `config.toml` lists.
    Listed(Owner),
    /// In a folder given with `--detectors`.
    Flag,
}

impl Origin {
    pub(crate) fn is_trusted(&self) -> bool {
        matches!(self, Self::BuiltIn | Self::Own(Owner::User) | Self::Listed(Owner::User) | Self::Flag)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => out.write_str("built-in"),
            Self::Pack(name) => write!(out, "pack {name}"),
            Self::Own(Owner::User) => out.write_str("user"),
            Self::Own(Owner::Project) => out.write_str("project"),
            Self::Listed(_) => out.write_str("listed"),
            Self::Flag => out.write_str("--detectors"),
        }
    }
}

/// One place to search for principles.
#[derive(Debug)]
pub(crate) struct Search {
    pub origin: Origin,
    /// The built-ins have none.
    pub folder: Option<PathBuf>,
    /// The folder whose configuration brings it in, unless it counts everywhere.
    pub base: Option<PathBuf>,
}

/// The places to search, in board order.
pub(crate) fn searches(setup: &Setup, config: &Config, problems: &mut Problems) -> Vec<Search> {
    let mut searches = Vec::new();
    let mut add = |origin, folder, base: Option<&Path>| {
        searches.push(Search { origin, folder, base: base.map(Path::to_owned) });
    };
    if !setup.only.is_empty() {
        for folder in &setup.only {
            match folder.read_dir().and_then(|_| backseat_platform::real_path(folder)) {
                Ok(folder) => add(Origin::Flag, Some(folder), None),
                Err(error) => problems.errors.push(format!("--detectors {}: {error}", folder.display())),
            }
        }
        return searches;
    }
    if setup.built_in_ids().any(|id| config.wants_built_in(id)) {
        add(Origin::BuiltIn, None, None);
    }
    for layer in &config.layers {
        for pack in &layer.packs {
            for folder in pack.principle_folders(&layer.file(), problems) {
                add(Origin::Pack(pack.name.clone()), Some(folder), layer.base());
            }
        }
    }
    for layer in &config.layers {
        add(Origin::Own(layer.owner), Some(layer.folder.join("detectors")), layer.base());
    }
    for layer in &config.layers {
        for folder in &layer.listed {
            add(Origin::Listed(layer.owner), Some(folder.clone()), layer.base());
        }
    }
    searches
}

/// The principles of each place that was searched, so that boards which share a place load it once.
#[derive(Debug, Default)]
pub(crate) struct Loaded(HashMap<Option<PathBuf>, Vec<Entry>>);

impl Loaded {
    pub fn entries(&mut self, setup: &Setup, search: &Search) -> &[Entry] {
        self.0.entry(search.folder.clone()).or_insert_with(|| {
            let source =
                search.folder.clone().map_or_else(|| Source::Embedded(setup.built_in.to_vec()), Source::Folder);
            if setup.no_shortcuts {
                backseat_detect::load_without_shortcuts(&[source])
            } else {
                backseat_detect::load(&[source], dirs::cache().as_deref())
            }
        })
    }
}

/// What to say of a folder in which no principle was found.
pub fn holds_none(folder: &Path) -> String {
    format!("{} holds no principle, which is a folder with a principle.md", folder.display())
}

//! Packs: folders of principles that are shared through git.
//!
//! `config.toml` says where a pack comes from, and `lock.toml` beside it names the exact commit. That commit's files lie
//! in the user's data folder. Loading a board only looks there, and never starts git.

mod address;
mod document;
mod fetch;
mod lock;
mod manage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::lock::{Lock, Locked};
pub use self::manage::{Error, Pinned, add, remove, sync, update};
use crate::config::FOLDER;
pub use crate::file::PackTable;
use crate::file::{File, RuleTable};
use crate::overlay::Overlay;
use crate::{Problems, dirs};

/// A pack that a `config.toml` names.
#[derive(Clone, Debug)]
pub struct Pack {
    /// Its key in `[packs]`.
    pub name: String,
    /// Where it comes from.
    pub table: PackTable,
    /// Its files at the locked commit, if they are on this machine.
    pub folder: Option<PathBuf>,
    locked: Option<Locked>,
}

impl Pack {
    /// The packs of a folder of configuration, with what its `lock.toml` says of them.
    pub(crate) fn locked(
        tables: Vec<(String, PackTable)>,
        folder: &Path,
        files: &Overlay,
        problems: &mut Problems,
    ) -> Vec<Self> {
        if tables.is_empty() {
            return Vec::new();
        }
        let mut lock = Lock::read(folder, files).map_err(|error| problems.errors.push(error)).unwrap_or_default();
        let mut packs = Vec::new();
        for (name, table) in tables {
            if let Err(error) = check_name(&name) {
                problems.error(&folder.join("config.toml"), error);
                continue;
            }
            let locked = lock.packs.remove(&name);
            let stored = locked.as_ref().and_then(|locked| stored_at(&name, &locked.commit));
            packs.push(Self { name, table, folder: stored.filter(|stored| stored.is_dir()), locked });
        }
        packs
    }

    /// The folders to search for its principles. What keeps it from being as `file` asks goes to `problems`.
    pub(crate) fn principle_folders(&self, file: &Path, problems: &mut Problems) -> Vec<PathBuf> {
        let name = &self.name;
        match &self.locked {
            None => problems.error(file, format!("the pack `{name}` is not locked: run `backseat update {name}`")),
            Some(locked) if locked.table != self.table => {
                problems.error(
                    file,
                    format!("the pack `{name}` has changed since it was locked: run `backseat update {name}`"),
                );
            }
            Some(_) if self.folder.is_none() => {
                problems.error(file, format!("the pack `{name}` is not on this machine: run `backseat sync`"));
            }
            Some(_) => {}
        }
        self.folder.as_deref().map(principle_folders).unwrap_or_default()
    }

    /// The `[rules]` that it brings, and their file.
    pub(crate) fn defaults(&self, problems: &mut Problems) -> Option<(PathBuf, BTreeMap<String, RuleTable>)> {
        defaults(self.folder.as_deref()?, problems)
    }
}

/// A search passes over hidden folders, so a pack's own `.backseat/` is searched by name.
fn principle_folders(pack: &Path) -> Vec<PathBuf> {
    vec![pack.to_owned(), pack.join(FOLDER).join("detectors")]
}

fn defaults(pack: &Path, problems: &mut Problems) -> Option<(PathBuf, BTreeMap<String, RuleTable>)> {
    let path =
        [pack.join("config.toml"), pack.join(FOLDER).join("config.toml")].into_iter().find(|each| each.is_file())?;
    // Only its author can mend a pack, so its users hear only of what is lost.
    let mut found = Problems::default();
    let rules = File::read(&path, &Overlay::default(), &mut found).take_rules(&path, &mut found);
    problems.errors.extend(found.errors);
    Some((path, rules))
}

/// Where a commit's files belong. The folder has the pack's name, which is the id of a pack that is one principle.
fn stored_at(name: &str, commit: &str) -> Option<PathBuf> {
    Some(dirs::packs()?.join(commit).join(name))
}

/// A name becomes that of a folder, and a word of a command.
fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    if name.is_empty() || name.starts_with(['.', '-']) || !name.chars().all(is_plain) {
        return Err(format!(
            "`{name}` cannot name a pack: use letters, digits, `-`, `_` and `.`, and start with no `-` or `.`"
        ));
    }
    Ok(())
}

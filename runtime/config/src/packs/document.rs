//! Changing `[packs]` in a `config.toml`, and leaving the rest as its author wrote it.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use super::{Error, PackTable};
use crate::overlay;

pub(super) struct Document {
    path: PathBuf,
    old: String,
    toml: DocumentMut,
}

impl Document {
    /// The `config.toml` of a folder of configuration, which is empty if there is none.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("config.toml");
        let old = overlay::read(&path).map_err(|error| Error::at(&path, error))?.unwrap_or_default();
        let toml = old.trim_start_matches('\u{feff}').parse().map_err(|error| Error::at(&path, error))?;
        Ok(Self { path, old, toml })
    }

    /// The URL of the pack with this name.
    pub fn url(&self, name: &str) -> Option<&str> {
        self.toml.get("packs")?.get(name)?.get("git")?.as_str()
    }

    pub fn set(&mut self, name: &str, table: &PackTable) -> Result<(), Error> {
        let pack = child(self.toml.as_table_mut(), "packs").and_then(|packs| child(packs, name));
        let pack = pack.ok_or_else(|| Error::at(&self.path, format!("[packs.{name}] must be a table")))?;
        pack.entry("git").or_insert(value(&table.git));
        match &table.rev {
            Some(rev) => pack.insert("rev", value(rev)),
            None => pack.remove("rev"),
        };
        Ok(())
    }

    /// Whether there was such a pack.
    pub fn remove(&mut self, name: &str) -> bool {
        self.toml.get_mut("packs").and_then(Item::as_table_like_mut).and_then(|packs| packs.remove(name)).is_some()
    }

    pub fn write(&self) -> Result<(), Error> {
        let mut text = self.toml.to_string();
        if self.old.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.old.starts_with('\u{feff}') {
            text.insert(0, '\u{feff}');
        }
        backseat_platform::replace(&self.path, text.as_bytes()).map_err(|error| Error::at(&self.path, error))
    }
}

/// The table under a key, which is made if the key is missing.
fn child<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key)?.as_table_like_mut()
}

//! `lock.toml`: the exact commit of each pack.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Error, PackTable};
use crate::overlay::Overlay;

/// Raised whenever the file changes in a way that an older reader would misread.
const VERSION: u32 = 1;
const HEADING: &str =
    "# Written by `backseat add` and `backseat update`. Commit it, and `backseat sync` fetches these commits.";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Lock {
    #[serde(default)]
    version: u32,
    #[serde(default)]
    pub packs: BTreeMap<String, Locked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Locked {
    /// What `config.toml` asked for at the time.
    #[serde(flatten)]
    pub table: PackTable,
    pub commit: String,
}

impl Lock {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join("lock.toml")
    }

    /// The lock in a folder of configuration, which is empty if there is none.
    pub fn read(folder: &Path, files: &Overlay) -> Result<Self, String> {
        let path = Self::path(folder);
        let text = files.read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Self::parse(&text.unwrap_or_default()).map_err(|why| format!("{}: {why}", path.display()))
    }

    /// Replaces the file. With no pack left, there is none.
    pub fn write(mut self, folder: &Path) -> Result<(), Error> {
        let path = Self::path(folder);
        self.version = VERSION;
        let text = toml::to_string(&self).map_err(|error| Error::at(&path, error))?;
        let written = if self.packs.is_empty() {
            std::fs::remove_file(&path).or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
        } else {
            backseat_platform::replace(&path, format!("{HEADING}\n{text}").as_bytes())
        };
        written.map_err(|error| Error::at(&path, error))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let damaged = |why: &str| {
            format!("the file is damaged; restore it, or delete it and run `backseat update`: {}", why.trim_end())
        };
        let lock: Self = toml::from_str(text).map_err(|error| damaged(&error.to_string()))?;
        if lock.version > VERSION {
            return Err("a newer Backseat wrote this file".to_owned());
        }
        let is_commit = |text: &str| matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match lock.packs.iter().find(|(_, locked)| !is_commit(&locked.commit)) {
            Some((name, _)) => Err(damaged(&format!("the commit of `{name}` is no full hash"))),
            None => Ok(lock),
        }
    }
}

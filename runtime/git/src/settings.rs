//! What git's configuration says about ignored files.

use std::path::PathBuf;

use backseat_platform::{Stamp, names, now};
use serde::{Deserialize, Serialize};

use crate::repo::{fields, without_newline};
use crate::{Error, Repo, Result};

/// A repository's settings, which can be kept for as long as they [are current](Self::is_current).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The ignore files that hold throughout the repository, the weakest first.
    ignore_files: Vec<String>,
    /// Whether ignore patterns match in any case.
    pub ignore_case: bool,
    /// The files that git read or looked for, with the digests of their stamps. Empty if one was too new to trust.
    sources: Vec<(String, Option<u64>)>,
}

/// A line of git's configuration.
pub(crate) struct Setting {
    file: Option<PathBuf>,
    pub key: String,
    value: String,
}

impl Settings {
    /// The ignore files that hold throughout the repository, the weakest first. Some may not exist.
    pub fn ignore_files(&self) -> impl Iterator<Item = PathBuf> {
        self.ignore_files.iter().map(|file| names::from_text(file).into_owned())
    }

    /// Whether git would still say the same. This runs no git.
    pub fn is_current(&self) -> bool {
        let digest = |file: &str| Stamp::at(names::from_text(file)).map(|stamp| stamp.digest());
        !self.sources.is_empty() && self.sources.iter().all(|(file, known)| digest(file) == *known)
    }
}

impl Repo {
    /// Its settings. Those of a repository that git refuses are the defaults.
    pub fn settings(&self) -> Result<Settings> {
        let began = now();
        let all = match self.configuration() {
            Err(Error::Refused(_)) => Vec::new(),
            all => all?,
        };
        let last = |key: &str| all.iter().rfind(|each| each.key == key);
        let home = std::env::home_dir().unwrap_or_default();
        let xdg = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
        let user_folder = xdg.map_or_else(|| home.join(".config"), PathBuf::from).join("git");

        let excludes = if last("core.excludesfile").is_some() {
            let expanded = self.run(&["config", "--path", "core.excludesFile"])?;
            self.top().join(names::from_bytes(without_newline(&expanded)))
        } else {
            user_folder.join("ignore")
        };
        let is_true = |each: &Setting| ["", "1", "on", "true", "yes"].contains(&&*each.value.to_lowercase());

        let mut sources = vec![home.join(".gitconfig"), user_folder.join("config"), self.common_dir.join("config")];
        sources.push(self.git_dir.join("config.worktree"));
        sources.extend(all.iter().filter_map(|each| each.file.clone()));
        sources.sort();
        sources.dedup();
        let mut stamps: Vec<_> = sources.into_iter().map(|file| (Stamp::at(&file), file)).collect();
        if stamps.iter().any(|(stamp, _)| stamp.is_some_and(|stamp| stamp.is_recent(began))) {
            stamps.clear();
        }
        let text = |file: PathBuf| names::to_text(file.as_os_str().as_encoded_bytes()).into_owned();
        Ok(Settings {
            ignore_files: [excludes, self.common_dir.join("info/exclude")].map(text).into(),
            ignore_case: last("core.ignorecase").is_some_and(is_true),
            sources: stamps.into_iter().map(|(stamp, file)| (text(file), stamp.map(|stamp| stamp.digest()))).collect(),
        })
    }

    pub(crate) fn configuration(&self) -> Result<Vec<Setting>> {
        let output = self.run(&["config", "--list", "--show-origin", "-z"])?;
        let (mut fields, mut all) = (fields(&output), Vec::new());
        while let (Some(origin), Some(line)) = (fields.next(), fields.next()) {
            let line = names::to_text(line);
            let (key, value) = line.split_once('\n').unwrap_or((&line, ""));
            let file = origin.strip_prefix(b"file:").map(|file| self.top().join(names::from_bytes(file)));
            all.push(Setting { file, key: key.to_owned(), value: value.to_owned() });
        }
        Ok(all)
    }
}

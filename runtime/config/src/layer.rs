//! One folder of configuration: the user's own, or a `.backseat/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::file::{File, RuleTable};
use crate::overlay::Overlay;
use crate::packs::Pack;
use crate::{Problems, dirs};

/// Who wrote a piece of configuration. A project may be a stranger's clone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Owner {
    /// The user, for all their projects.
    User,
    /// Whoever works on the project.
    Project,
}

/// One folder that may hold `config.toml`, `lock.toml` and `detectors/`.
#[derive(Debug)]
pub struct Layer {
    /// Whose it is.
    pub owner: Owner,
    /// Where it is.
    pub folder: PathBuf,
    /// The folders that `detectors` lists.
    pub listed: Vec<PathBuf>,
    /// The packs that it names.
    pub packs: Vec<Pack>,
    pub(crate) rules: BTreeMap<String, RuleTable>,
    pub(crate) builtin: Option<bool>,
    /// The tables that commands read for themselves, by name.
    pub(crate) sections: BTreeMap<&'static str, toml::Value>,
}

impl Layer {
    pub(crate) fn read(owner: Owner, folder: PathBuf, files: &Overlay, problems: &mut Problems) -> Self {
        let path = folder.join("config.toml");
        let mut file = File::read(&path, files, problems);
        let rules = file.take_rules(&path, problems);
        let packs = Pack::locked(file.take_packs(&path, problems), &folder, files, problems);
        if owner == Owner::Project && file.agent.take().is_some() {
            problems.warn(&path, "[agent] is ignored, because only your own config.toml may set it");
        }
        let sections = [("agent", file.agent), ("interpreters", file.interpreters)];
        let sections = sections.into_iter().filter_map(|(name, table)| Some((name, table?))).collect();
        let mut layer = Self { owner, folder, listed: Vec::new(), packs, rules, builtin: file.builtin, sections };
        for entry in file.detectors {
            match layer.find_listed(&entry) {
                Some(found) => layer.listed.push(found),
                None => problems.error(&path, format!("`detectors` lists `{entry}`, which is no folder")),
            }
        }
        layer.check_globs(problems);
        layer
    }

    /// Its `config.toml`, which may not exist.
    pub fn file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    /// The folder that it governs, with all below it. The user's own has none, and governs everything.
    pub fn base(&self) -> Option<&Path> {
        self.folder.parent().filter(|_| self.owner == Owner::Project)
    }

    /// People write a relative path from the file, or from the project that it configures. Both work, in that order.
    fn find_listed(&self, entry: &str) -> Option<PathBuf> {
        let entry = match entry.strip_prefix("~/") {
            Some(rest) => dirs::home()?.join(rest),
            None => entry.into(),
        };
        let bases = [Some(self.folder.as_path()), self.base()];
        let folder = bases.into_iter().flatten().map(|base| base.join(&entry)).find(|path| path.is_dir())?;
        backseat_platform::real_path(folder).ok()
    }

    /// Warns of globs that name a folder, as in a `.gitignore`. Here they match no file.
    fn check_globs(&self, problems: &mut Problems) {
        for (id, rule) in &self.rules {
            for glob in rule.include.iter().chain(&rule.exclude).flatten() {
                let name = glob.trim_start_matches(['!', '/']);
                let is_folder = |base: &Path| !name.contains(['*', '?', '{']) && base.join(name).is_dir();
                if glob.ends_with('/') || !name.is_empty() && self.base().is_some_and(is_folder) {
                    let mended = format!("{}/**", glob.trim_end_matches('/'));
                    let what =
                        format!("in [rules.{id}], \"{glob}\" matches no file of that folder; write \"{mended}\"");
                    problems.warn(&self.file(), what);
                }
            }
        }
    }
}

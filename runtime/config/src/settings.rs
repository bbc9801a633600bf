//! What configuration says of one principle, and where it says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use backseat_model::Level;
use serde::{Deserialize, Serialize};

use crate::file::RuleTable;

/// A value, and where it was set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting<T> {
    /// The value.
    pub value: T,
    /// The file that set it.
    pub file: PathBuf,
    /// The folder that this file governs, from which its globs start. The user's own file has none.
    pub base: Option<PathBuf>,
}

/// The settings of one principle, each from the last file that has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleSettings {
    /// What its findings lead to.
    pub level: Option<Setting<Level>>,
    /// Globs of the only files that it judges.
    pub include: Option<Setting<Vec<String>>>,
    /// Globs of the files that it passes over.
    pub exclude: Option<Setting<Vec<String>>>,
    /// Added to its own advice.
    pub advice: Option<Setting<String>>,
    /// What its detector gets as `event.options`, by key.
    pub options: BTreeMap<String, Setting<serde_json::Value>>,
}

impl RuleSettings {
    /// Lays a table from `file` over what is set so far.
    pub(crate) fn merge(&mut self, table: &RuleTable, file: &Path, base: Option<&Path>) {
        fn set<T: Clone>(value: &T, file: &Path, base: Option<&Path>) -> Setting<T> {
            Setting { value: value.clone(), file: file.to_owned(), base: base.map(Path::to_owned) }
        }
        self.level = table.level.as_ref().map(|level| set(level, file, base)).or(self.level.take());
        self.include = table.include.as_ref().map(|globs| set(globs, file, base)).or(self.include.take());
        self.exclude = table.exclude.as_ref().map(|globs| set(globs, file, base)).or(self.exclude.take());
        self.advice = table.advice.as_ref().map(|text| set(text, file, base)).or(self.advice.take());
        self.options.extend(table.options.iter().map(|(key, value)| (key.clone(), set(value, file, base))));
    }

    /// Whether the level is one that an agent may not lower.
    pub(crate) fn is_guarded(&self) -> bool {
        self.level.as_ref().is_some_and(|level| level.value >= Level::Insist)
    }

    /// The options, as the detector gets them.
    pub fn option_values(&self) -> serde_json::Map<String, serde_json::Value> {
        self.options.iter().map(|(key, option)| (key.clone(), option.value.clone())).collect()
    }
}

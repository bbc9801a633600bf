//! Paths that the tools must not show or change.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::OptionsError;

/// Globs for paths that hold secrets. Each is tried, ignoring case, on a workspace-relative path, on the folders
/// above it, and on each of its components.
///
/// The default covers `.env` files, private keys, cloud credentials and the like.
#[derive(Clone, Debug)]
pub struct Blocklist {
    patterns: Vec<String>,
    set: GlobSet,
}

impl Blocklist {
    /// A list of these patterns alone.
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, OptionsError> {
        let invalid = |error: globset::Error| OptionsError::Pattern(error.to_string());
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let mut glob = GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/'));
            set.add(glob.case_insensitive(true).literal_separator(true).build().map_err(invalid)?);
        }
        Ok(Self { set: set.build().map_err(invalid)?, patterns })
    }

    /// This list with more patterns.
    pub fn with(&self, extras: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, OptionsError> {
        Self::new(self.patterns.iter().cloned().chain(extras.into_iter().map(Into::into)))
    }

    /// The pattern that blocks a workspace-relative path, if any does.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        let mut candidates = path.ancestors().chain(path.iter().map(Path::new));
        let hit = candidates.find(|each| !each.as_os_str().is_empty() && self.set.is_match(each))?;
        self.set.matches(hit).first().map(|&index| self.patterns[index].as_str())
    }
}

impl Default for Blocklist {
    fn default() -> Self {
        static DEFAULT: LazyLock<Blocklist> = LazyLock::new(|| {
            Blocklist::new(backseat_model::blocklist::PATTERNS.iter().copied()).expect("built-in patterns are globs")
        });
        DEFAULT.clone()
    }
}

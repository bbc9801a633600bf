//! What went wrong while loading.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

/// What went wrong while loading, each with the file that caused it.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    /// Something that was asked for is not in effect.
    pub errors: Vec<String>,
    /// Something was ignored.
    pub warnings: Vec<String>,
}

impl Problems {
    /// Logs them.
    pub fn log(&self) {
        for warning in &self.warnings {
            tracing::warn!("{warning}");
        }
        for error in &self.errors {
            tracing::error!("{error}");
        }
    }

    /// Takes in those of another board that are not here yet.
    pub fn add_new(&mut self, other: Self) {
        for (own, other) in [(&mut self.errors, other.errors), (&mut self.warnings, other.warnings)] {
            let known: HashSet<_> = own.iter().cloned().collect();
            own.extend(other.into_iter().filter(|problem| !known.contains(problem)));
        }
    }

    pub(crate) fn error(&mut self, file: &Path, what: impl Display) {
        self.errors.push(format!("{}: {}", file.display(), what.to_string().trim_end()));
    }

    pub(crate) fn warn(&mut self, file: &Path, what: impl Display) {
        self.warnings.push(format!("{}: {what}", file.display()));
    }
}

//! What went wrong or was passed over during one call. None of it is for the model.

use std::io;
use std::path::Path;
use std::time::Duration;

/// What the user may need to know about one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Faults that we worked around, each as a sentence.
    pub problems: Vec<String>,
    /// What the detectors were not shown.
    pub skipped: Vec<Skipped>,
    /// Detectors that failed or were slow.
    pub runs: Vec<DetectorRun>,
    /// What was wrong with the detectors' answers, for their authors.
    pub notes: Vec<String>,
}

impl Report {
    /// Adds a problem, unless it is there already.
    pub fn problem(&mut self, problem: String) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub(super) fn skip(&mut self, what: &str, why: Skip) {
        self.skipped.push(Skipped { what: what.to_owned(), why });
    }

    /// The result of some work on a file of our state. Advice goes on without state, so a failure is only noted.
    pub(super) fn unless_failed<T>(&mut self, path: &Path, result: io::Result<T>) -> Option<T> {
        result.map_err(|error| self.problem(format!("cannot keep state in {}: {error}", path.display()))).ok()
    }
}

/// A change, a read or an input that the detectors were not shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The file's path, or a few words.
    pub what: String,
    /// The limit that it met.
    pub why: Skip,
}

/// Why something was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Skip {
    /// It is past a size limit.
    #[error("too large")]
    TooLarge,
    /// Its path is shaped like a secret, so its old content was not kept.
    #[error("the old content of a secret-shaped path is never kept")]
    Secret,
    /// Its old content is neither in git nor in the store.
    #[error("the old content was not kept")]
    NotKept,
    /// The call's time was up.
    #[error("out of time")]
    OutOfTime,
    /// It is text in an encoding that detectors are not given, such as UTF-16.
    #[error("not UTF-8 text")]
    Encoding,
    /// The system refused to read it.
    #[error("unreadable")]
    Unreadable,
    /// The command went to more projects than are scanned for one.
    #[error("too many projects for one command")]
    TooManyProjects,
}

/// A detector's run that its author should hear of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DetectorRun {
    /// The principle's id.
    pub principle: String,
    /// How long it ran.
    pub cpu: Duration,
    /// Why it failed, in words for its author. Without one, it was only slow.
    pub failure: Option<String>,
}

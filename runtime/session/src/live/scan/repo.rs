//! A repository in a scanned tree, which asks git no more than it must.

use std::sync::OnceLock;

use backseat_git::{Error, Index, Settings, Staged};
use backseat_model::path;
use backseat_platform::{Stamp, names};

use crate::live::Report;
use crate::live::clock::Clock;

#[derive(Debug)]
pub(super) struct Repo {
    /// The top folder of its files.
    pub top: String,
    git: backseat_git::Repo,
    pub settings: Settings,
    index_stamp: Option<Stamp>,
    index: OnceLock<Index>,
    /// The first reason why git gave no answer.
    failure: OnceLock<Error>,
}

impl Repo {
    /// The repository in `top`, whose settings may be `known` from an earlier scan.
    pub fn new(top: &str, git: backseat_git::Repo, known: Option<&Settings>, clock: Clock) -> Self {
        let (top, index_stamp, index, failure) = (top.to_owned(), git.index_stamp(), OnceLock::new(), OnceLock::new());
        let repo = Self { top, git, settings: Settings::default(), index_stamp, index, failure };
        let known = known.filter(|known| known.is_current()).cloned();
        let settings = known.or_else(|| repo.ask(clock, backseat_git::Repo::settings));
        Self { settings: settings.unwrap_or_default(), ..repo }
    }

    /// Git's answer, if it comes in time.
    pub fn ask<T>(&self, clock: Clock, question: impl FnOnce(&backseat_git::Repo) -> Result<T, Error>) -> Option<T> {
        question(&self.git.until(clock.deadline())).map_err(|error| self.failure.set(error)).ok()
    }

    /// Reports it if git gave no answer. What git refuses to work in is only a folder with a `.git`.
    pub fn report(&self, report: &mut Report) {
        let failure = self.failure.get().filter(|error| !matches!(error, Error::Refused(_)));
        if let Some(error) = failure.filter(|_| self.index_stamp.is_some()) {
            report.problem(format!("what git changes in {} may be taken for the agent's work: {error}", self.top));
        }
    }

    /// The index, which is read when it is first needed: a scan that finds nothing new never does.
    pub fn index(&self, clock: Clock) -> &Index {
        self.index.get_or_init(|| {
            self.index_stamp.and_then(|_| self.ask(clock, backseat_git::Repo::index)).unwrap_or_default()
        })
    }

    /// What the index holds for an absolute path.
    pub fn staged(&self, file: &str, clock: Clock) -> &[Staged] {
        path::inside(&self.top, file).map_or(&[], |path| self.index(clock).get(path))
    }

    /// The blob that a file with this stamp is known to hold.
    pub fn blob_of(&self, file: &str, stamp: &Stamp, clock: Clock) -> Option<String> {
        // A file as young as the index may have been written again after git read it.
        self.index_stamp.filter(|index| stamp.modified < index.modified)?;
        let staged = self.staged(file, clock).first().filter(|staged| staged.has_stamp(stamp) && !staged.is_converted);
        staged.map(|staged| staged.blob.clone())
    }
}

/// The repository whose top folder is at a path of the snapshot's.
pub(super) fn open(top: &str) -> backseat_git::Repo {
    backseat_git::Repo::at(&names::from_text(top))
}

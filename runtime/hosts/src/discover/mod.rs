//! Finding saved sessions, in the hosts' usual places or where the user points.
//!
//! Only the first records of a file are read. They say which session it belongs to and which folder that ran in.

mod places;
mod search;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::transcript::{Error, SavedSession};
use crate::{Env, Host};
use search::Search;
pub(crate) use search::is_in;

/// Which sessions are wanted.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only those that started in this absolute folder or below it.
    pub project: Option<PathBuf>,
    /// Only those that were active at this time or later. Such a session is read whole.
    pub since: Option<Timestamp>,
}

/// What a search found.
#[derive(Debug, Default)]
pub struct Found {
    /// The sessions, in an order that depends only on their paths.
    pub sessions: Vec<SavedSession>,
    /// Where we looked, whether or not anything was there.
    pub places: Vec<Place>,
    /// What could not be read, and the named files that are not transcripts.
    pub errors: Vec<Error>,
}

/// A folder or database that may hold sessions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The host's name on our command line, if this is one of its usual places.
    pub host: Option<&'static str>,
    /// Where it is.
    pub path: PathBuf,
}

/// The sessions in every host's usual place.
pub fn usual(env: &Env, filter: &Filter) -> Found {
    let mut search = Search::new(filter);
    let places = places::usual(env);
    for place in places.iter().filter(|place| place.path.exists()) {
        search.walk(&place.path, place.host.and_then(Host::named));
    }
    search.finish(places)
}

/// The sessions in these files and folders. `-` is standard input.
pub fn named(paths: &[impl AsRef<Path>], since: Option<Timestamp>) -> Found {
    let mut search = Search::new(&Filter { project: None, since });
    for path in paths {
        search.named(path.as_ref());
    }
    search.finish(paths.iter().map(|path| Place { host: None, path: path.as_ref().to_owned() }).collect())
}

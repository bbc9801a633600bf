//! Sessions that a host keeps in a database.

use std::path::Path;
use std::time::Instant;

use backseat_model::Thread;
use jiff::Timestamp;

use super::{Error, Head, Log, Progress, Source};

/// How a host's database is read.
pub(crate) struct Store {
    /// The sessions in a file, oldest first. Nothing, if the file is not such a database.
    pub list: fn(&Path) -> Result<Option<Vec<Listed>>, Error>,
    /// Starts on the session with this id.
    pub open: fn(&Path, &str, &mut Log) -> Opened,
    /// Where a running thread is on record.
    pub locate: fn(&Thread) -> Option<Source>,
    /// Reads on in a running session until a deadline, and says whether it has caught up.
    pub follow: fn(&Source, &mut Progress, &mut Log, Instant) -> Option<bool>,
}

pub(crate) type Opened = Result<Box<dyn Feed>, Error>;

/// A session as its database lists it.
pub(crate) struct Listed {
    pub source: Source,
    pub head: Head,
    pub updated: Option<Timestamp>,
}

/// What is left to read of one transcript.
pub(crate) trait Feed: Send {
    /// Reads the next record, and says whether there may be more.
    fn advance(&mut self, log: &mut Log) -> Result<bool, Error>;
}

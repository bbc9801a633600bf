//! Reading a saved session as a stream of steps.
//!
//! Bytes become records (`records`, `lines`), the first recognised record decides the format (`format`), and that format's
//! decoder writes steps to a `Log`. A [`Reader`] merges the steps of a session's files in the order of their times.
//! The hook reads a running session with the same decoders, through [`follow`].

mod calls;
mod follow;
mod format;
mod kept;
mod lines;
mod log;
mod reader;
mod records;
mod stamp;
mod store;
mod stream;
mod words;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;

pub(crate) use calls::Calls;
pub use follow::{Followed, follow};
pub(crate) use follow::{Progress, last_words};
pub(crate) use format::{Decoder, Format};
pub(crate) use kept::Kept;
pub(crate) use log::{Head, Log, fingerprint};
pub use reader::Reader;
pub(crate) use stamp::Stamp;
pub(crate) use store::{Feed, Listed, Opened, Store};
pub(crate) use stream::head;
pub(crate) use words::{Words, answers};

pub use crate::inspect::Sample;

/// Starts to read a session. What goes wrong is in the [`Report`] that [`Reader::finish`] gives.
pub fn open(session: &SavedSession) -> Reader {
    Reader::new(session)
}

/// Where a transcript is kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file, plain or compressed with Zstandard.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// Bytes that are already at hand.
    Memory {
        /// What reports call them.
        name: String,
        /// What a file would hold.
        bytes: Arc<[u8]>,
    },
    /// One of the samples in a log of Inspect's.
    Sample(Arc<Sample>),
    /// One of the sessions in a database.
    Database {
        /// The host that keeps it.
        host: crate::Host,
        /// The database.
        path: PathBuf,
        /// The session's id.
        id: String,
    },
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) | Self::Database { path, .. } => path.display().fmt(formatter),
            Self::Sample(sample) => sample.fmt(formatter),
            Self::Stdin => formatter.write_str("-"),
            Self::Memory { name, .. } => formatter.write_str(name),
        }
    }
}

/// The transcripts of a main agent and its subagents, which worked on the same files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedSession {
    /// The main agent's transcript, or a subagent's when its parent's is not at hand.
    pub main: Source,
    /// The subagents' transcripts, each with the time at which it starts.
    pub subagents: Vec<(Source, Option<Timestamp>)>,
}

impl SavedSession {
    /// The session that one transcript holds.
    pub fn of(main: Source) -> Self {
        Self { main, subagents: Vec::new() }
    }

    /// Every transcript of the session, the main one first.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(&self.main).chain(self.subagents.iter().map(|(source, _)| source))
    }
}

/// What reading a session showed, apart from its steps.
#[derive(Debug, Default)]
pub struct Report {
    /// The host's name on our command line. Empty if nothing could be read.
    pub host: &'static str,
    /// The session's id.
    pub id: String,
    /// The name of its main transcript.
    pub transcript: String,
    /// The folder that it started in, if that is on record.
    pub folder: Option<String>,
    /// When it started, in RFC 3339.
    pub time: Option<String>,
    /// The models that answered, in order of appearance.
    pub models: Vec<String>,
    /// The task that an evaluation gave the agent.
    pub task: Option<String>,
    /// The reward or score that the evaluation gave it.
    pub reward: Option<f64>,
    /// How often each type of record appeared that we do not know.
    pub unknown_records: BTreeMap<String, u64>,
    /// How often each tool was used that we do not know.
    pub unknown_tools: BTreeMap<String, u64>,
    /// How many calls ran whose input is not on record.
    pub unseen: u64,
    /// What the user should hear, such as damage that was read around. Each names its file.
    pub warnings: Vec<String>,
    /// The transcripts that could not be read, or not to their end.
    pub errors: Vec<Error>,
}

/// Why a transcript could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused, or compressed data is damaged.
    #[error("cannot read {name}: {cause}")]
    Io {
        /// The file or folder.
        name: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// It is in no format that we know.
    #[error("{name} is not a transcript: it holds no record of a session of a known coding agent")]
    NotATranscript {
        /// The file.
        name: String,
    },
    /// A database could not be queried.
    #[error("cannot read the sessions in {name}: {cause}")]
    Database {
        /// The file.
        name: String,
        /// The database's reason.
        cause: rusqlite::Error,
    },
}

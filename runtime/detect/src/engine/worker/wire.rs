//! What a parent and its worker say to each other. Both are the same binary, so the format needs no version.

use std::io::{self, Read, Write};
use std::sync::Arc;

use backseat_model::history::{GitFact, Query};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build::Prelude;
use crate::engine::{Ran, ScriptCall};
use crate::principle::Settings;
use crate::script::Script;

/// A batch, from the parent.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Order {
    /// In the first order, to spare the worker building it.
    pub prelude: Option<Prelude>,
    /// Those that the worker has not had yet, by the parent's ids.
    pub scripts: Vec<(u64, Arc<Script>)>,
    pub calls: Vec<ScriptCall>,
    /// Each a place in `calls`, a script's id, and its principle's settings.
    pub runs: Vec<(usize, u64, Arc<Settings>)>,
}

/// From the worker. A detector may have taken that over, so the parent relies on none of it.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// Says nothing. That it cannot be sent tells a busy worker that its parent is gone.
    Busy,
    /// The results of the first runs, or of all. If a run could not be stopped, it is the last and the worker ends.
    Done { results: Vec<Ran>, is_lost: bool },
    /// About the scene of this call. The parent replies with the bare answer, as an option.
    Ask(usize, Question),
}

/// A call of a method of the scene's files or history, or of its `detect`.
#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    Stat(String),
    Read(String),
    List(String),
    RealPath(String),
    Select(Query),
    Entry(u32),
    IsComplete,
    Git(GitFact),
    Detect(String),
}

pub(super) fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; size_of::<usize>()]).map_err(io::Error::other)?;
    let (length, body) = frame.split_at_mut(size_of::<usize>());
    length.copy_from_slice(&body.len().to_ne_bytes());
    to.write_all(&frame)?;
    to.flush()
}

pub(super) fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    from.read_exact(&mut length)?;
    let mut body = Vec::new();
    let length = usize::from_ne_bytes(length);
    body.try_reserve_exact(length)?;
    from.take(length as u64).read_to_end(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}

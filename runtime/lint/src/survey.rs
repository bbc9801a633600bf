//! What a run looked at.

use std::collections::{BTreeMap, BTreeSet};

use backseat_model::Counts;
use serde::Serialize;
use serde_with::skip_serializing_none;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// One session, with its subagents.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize)]
pub struct SessionFacts {
    /// The host's name on our command line.
    pub host: &'static str,
    /// The session's id.
    #[serde(rename = "session")]
    pub id: String,
    /// The name of its main transcript.
    pub transcript: Option<String>,
    /// That of its first action.
    pub time: Option<String>,
    /// The models that answered.
    pub models: BTreeSet<String>,
    /// The task that an evaluation gave the agent.
    pub task: Option<String>,
    /// The reward or score that the evaluation gave it.
    pub reward: Option<f64>,
    /// Its writes and deletes.
    pub changes: Counts,
    /// The same by time and model, for rates.
    #[serde(skip)]
    pub work: Vec<Work>,
}

/// What one model did in one minute of a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    /// Since the Unix epoch, if the steps have a time.
    pub minute: Option<i64>,
    /// The model, as findings name it.
    pub model: Option<String>,
    /// Its writes and deletes, which may be none.
    pub changes: Counts,
}

/// Identifies a session among those of every host.
pub fn session_key(host: &str, id: &str) -> u64 {
    xxh3_64_with_seed(id.as_bytes(), xxh3_64(host.as_bytes()))
}

/// What a run looked at.
#[derive(Debug, Default)]
pub struct Survey {
    /// The number of sessions, unless the run was over files.
    pub sessions: Option<usize>,
    /// The sessions, if a row is wanted for each.
    pub rows: Option<Vec<SessionFacts>>,
    /// For a run over files, each file is one event.
    pub events: Counts,
    /// The findings that a baseline knows.
    pub known: u64,
    /// How often each type of record appeared that we do not know.
    pub unknown_records: BTreeMap<String, u64>,
    /// How often each tool was used that we do not know.
    pub unknown_tools: BTreeMap<String, u64>,
}

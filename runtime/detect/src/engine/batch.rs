//! The plain data that goes to an engine and comes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backseat_model::history::{History, Listed};
use backseat_model::{Event, Files, MAX_FILE_BYTES, NoFiles};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::meter::Spent;
use crate::ops::{Trace, Trees};
use crate::principle::Settings;
use crate::script::Script;
use crate::{Failure, FailureKind};

const MIB: usize = 1024 * 1024;

/// What a script is run for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ScriptCall {
    Event(Arc<Event>),
    /// To learn which handlers it registers.
    Describe,
    /// To run the tests whose names contain `filter`.
    Test {
        filter: String,
        project: String,
    },
}

impl ScriptCall {
    /// What `run` in `js/runtime.js` is called with.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Event(event) => event.kind().name(),
            Self::Describe => "describe",
            Self::Test { .. } => "test",
        }
    }

    /// In CPU time.
    pub fn time_limit(&self) -> Duration {
        match self {
            Self::Event(_) => Duration::from_millis(100),
            Self::Describe => Duration::from_secs(2),
            Self::Test { .. } => Duration::from_secs(5),
        }
    }

    /// A run makes its own copy of what it reads of the event, so a larger event brings room for that.
    pub fn heap_limit(&self) -> usize {
        match self {
            Self::Event(event) => 32 * MIB + 64 * event.text.len().min(MAX_FILE_BYTES),
            Self::Describe => 32 * MIB,
            Self::Test { .. } => 64 * MIB,
        }
    }

    pub fn event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Event(event) => &event.text,
            Self::Describe => "",
            Self::Test { filter, .. } => filter,
        }
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Event(event) => event.place.project.as_deref(),
            Self::Describe => None,
            Self::Test { project, .. } => Some(project),
        }
    }
}

/// A test's `detect()`: from the call as JSON to the findings as JSON, or the message to throw.
pub(crate) type Detect = dyn Fn(&str) -> Result<String, String> + Send + Sync;

/// A call, and the world that it happens in.
#[derive(Clone)]
pub(crate) struct Scene {
    pub call: ScriptCall,
    pub files: Arc<dyn Files>,
    pub history: Arc<dyn History>,
    pub detect: Option<Arc<Detect>>,
    pub trees: Arc<Trees>,
    pub spent: Arc<Mutex<Spent>>,
}

impl Scene {
    pub fn new(call: ScriptCall, files: Arc<dyn Files>, history: Arc<dyn History>) -> Self {
        Self { call, files, history, detect: None, trees: Arc::default(), spent: Arc::default() }
    }

    /// A scene with no files and no history.
    pub fn empty(call: ScriptCall) -> Self {
        Self::new(call, Arc::new(NoFiles), Arc::new(Listed::default()))
    }
}

/// One script on one scene.
#[derive(Clone)]
pub(crate) struct Run {
    pub scene: usize,
    pub script: Arc<Script>,
    pub settings: Arc<Settings>,
}

/// Runs, which any number of threads take in order.
pub(super) struct Batch {
    pub scenes: Vec<Scene>,
    pub runs: Vec<Run>,
    taken: AtomicUsize,
}

impl Batch {
    pub fn new(scenes: Vec<Scene>, runs: Vec<Run>) -> Self {
        Self { scenes, runs, taken: AtomicUsize::new(0) }
    }

    /// The place of the next run that nobody has taken.
    pub fn take(&self) -> Option<usize> {
        Some(self.taken.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < self.runs.len())
    }
}

/// What came of a run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ran {
    /// An [`Answer`] as JSON, or nothing for no findings.
    pub answer: Result<Option<String>, FailureKind>,
    pub trace: Trace,
    pub cpu: Duration,
}

/// What `run` in `js/runtime.js` returns. A script can tamper with its own, so none of it is trusted.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Answer {
    Findings(Vec<serde_json::Value>),
    Handlers(Vec<serde_json::Value>),
    Tests(Vec<TestAnswer>),
    Thrown(Thrown),
}

#[derive(Debug, Deserialize)]
pub(crate) struct TestAnswer {
    pub name: String,
    pub failure: Option<Thrown>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Thrown {
    pub message: String,
    pub stack: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

impl Ran {
    pub fn failed(kind: FailureKind) -> Self {
        Self { answer: Err(kind), trace: Trace::default(), cpu: Duration::ZERO }
    }

    /// Whether the engine got to the end of the run.
    pub fn verdict(&self) -> Result<(), FailureKind> {
        self.answer.as_ref().map(drop).map_err(|kind| *kind)
    }

    /// The answer, with a throw as a failure that points into the script's sources.
    pub fn read(&self, script: &Script) -> Result<Answer, Failure> {
        let Some(json) = self.answer.as_ref().map_err(|kind| *kind)? else { return Ok(Answer::Findings(Vec::new())) };
        match serde_json::from_str(json) {
            Ok(Answer::Thrown(thrown)) => {
                let frames: Vec<_> = script.frames(&thrown.stack).iter().map(ToString::to_string).collect();
                Err(Failure::thrown(&thrown.message, &frames))
            }
            Ok(answer) => Ok(answer),
            Err(error) => Err(Failure::thrown(&format!("its result cannot be read: {error}"), &[])),
        }
    }
}

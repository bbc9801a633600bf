//! The plain data that goes to an engine and comes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backseat_model::{Event, Files};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::script::Script;
use crate::{Failure, FailureKind};

const MIB: usize = 1024 * 1024;

/// What a script is run for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Call {
    Event(Arc<Event>),
    /// To learn which handlers it registers.
    Describe,
    /// To run the tests whose names contain this.
    Test(String),
}

impl Call {
    /// In CPU time.
    pub fn time_limit(&self) -> Duration {
        match self {
            Self::Event(_) => Duration::from_millis(100),
            Self::Describe => Duration::from_secs(2),
            Self::Test(_) => Duration::from_secs(5),
        }
    }

    pub fn heap_limit(&self) -> usize {
        if matches!(self, Self::Test(_)) { 64 * MIB } else { 32 * MIB }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Event(event) => &event.text,
            Self::Describe => "",
            Self::Test(filter) => filter,
        }
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Event(event) => event.place.project.as_deref(),
            Self::Describe => None,
            Self::Test(_) => Some(crate::testing::PROJECT),
        }
    }
}

/// A test's `detect()`: from the call as JSON to the findings as JSON, or the message to throw.
pub(crate) type Detect = dyn Fn(&str) -> Result<String, String> + Send + Sync;

/// A call, and the world that it happens in.
#[derive(Clone)]
pub(crate) struct Scene {
    pub call: Call,
    pub files: Arc<dyn Files>,
    pub detect: Option<Arc<Detect>>,
    /// The CPU time of its runs so far, on any thread.
    pub spent: Arc<Mutex<Duration>>,
}

impl Scene {
    pub fn new(call: Call, files: Arc<dyn Files>) -> Self {
        Self { call, files, detect: None, spent: Arc::default() }
    }
}

/// One script on one scene.
#[derive(Clone)]
pub(crate) struct Run {
    pub scene: usize,
    pub script: Arc<Script>,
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
    pub console: Vec<String>,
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
        Self { answer: Err(kind), console: Vec::new(), cpu: Duration::ZERO }
    }

    /// Whether the engine got to the end of the run.
    pub fn verdict(&self) -> Result<(), FailureKind> {
        self.answer.as_ref().map(drop).map_err(|kind| *kind)
    }

    /// Whether the run failed, by a limit or by throwing.
    pub fn has_failed(&self) -> bool {
        self.answer.as_ref().map_or(true, |json| json.as_ref().is_some_and(|json| json.starts_with(r#"{"thrown""#)))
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

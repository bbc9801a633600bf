//! The seam between the board and the JavaScript engines.
//!
//! An [`Executor`] takes plain data, a batch at a time. Behind it, an [`Isolate`] does the runs on a thread that
//! [`supervisor`] watches: in this process for QuickJS, and in a worker process for V8.

mod arguments;
mod batch;
mod clock;
pub(crate) mod quickjs;
mod supervisor;
#[cfg(feature = "v8")]
mod v8;

use std::sync::Arc;

use self::arguments::Argument;
use self::batch::Batch;
pub(crate) use self::batch::{Answer, Call, Ran, Run, Scene, TestAnswer};
use self::supervisor::Supervisor;
use crate::FailureKind;
use crate::script::Script;

/// Globals that one engine has and the SDK does not. Removed, so that a detector behaves the same on both.
const HIDDEN_GLOBALS: &[&str] = &[
    "Atomics",
    "DOMException",
    "InternalError",
    "Intl",
    "Temporal",
    "WebAssembly",
    "console",
    "performance",
    "queueMicrotask",
];

/// A JavaScript engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Always built in. Starts in microseconds.
    QuickJs,
    /// Built in with the feature `v8`. Faster once it is warm.
    V8,
}

/// How long an engine will be kept busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// A few events, as in a hook.
    Brief,
    /// Enough events to repay a slow start.
    Lasting,
}

impl Engine {
    /// The engines in this binary.
    pub const BUILT_IN: &[Self] = if cfg!(feature = "v8") { &[Self::QuickJs, Self::V8] } else { &[Self::QuickJs] };

    /// The faster of the engines in this binary for such work.
    pub fn auto(workload: Workload) -> Self {
        if workload == Workload::Lasting && Self::BUILT_IN.contains(&Self::V8) { Self::V8 } else { Self::QuickJs }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::QuickJs => "quickjs",
            Self::V8 => "v8",
        }
    }
}

/// If this process was started as a worker for V8, serves its parent and never returns. `main` must call this first.
pub fn serve_if_worker() {
    #[cfg(feature = "v8")]
    v8::serve_if_worker();
}

/// An engine's heap with a realm for each script, on the thread that made it.
trait Isolate {
    /// Takes the arguments of each scene of the next runs.
    fn set_arguments(&mut self, scenes: &[Vec<Argument<'_>>]) -> Result<(), FailureKind>;

    /// Calls the script's `run` on a scene, in its own realm, with this much more heap than is in use.
    fn run(&mut self, script: &Script, scene: usize, heap: usize) -> Result<Option<String>, FailureKind>;

    /// Drops the script's realm, so that its next run gets a fresh one.
    fn forget(&mut self, script: &Script);

    /// Does between runs what should not count against any of them. False if the isolate must be replaced.
    fn tidy(&mut self) -> bool;
}

/// Runs batches on one engine, which it starts when needed and replaces when it is lost.
pub(crate) enum Executor {
    QuickJs(Supervisor),
    #[cfg(feature = "v8")]
    V8(v8::Process),
}

impl Executor {
    /// An engine that is not built in means QuickJS; the command line refuses to ask for one.
    pub fn new(engine: Engine) -> Self {
        match engine {
            #[cfg(feature = "v8")]
            Engine::V8 => Self::V8(v8::Process::default()),
            _ => Self::QuickJs(Supervisor::new(quickjs::start)),
        }
    }

    /// One result for each run.
    pub fn execute(&mut self, scenes: Vec<Scene>, runs: Vec<Run>) -> Vec<Ran> {
        let batch = Arc::new(Batch { scenes, runs });
        let mut results = Vec::with_capacity(batch.runs.len());
        while results.len() < batch.runs.len() {
            match self {
                Self::QuickJs(supervisor) => {
                    // The abandoned thread runs on, and each further try would cost another.
                    if supervisor.run(&batch, &mut results).is_err() {
                        batch.runs[results.len() - 1].script.life.switch_off();
                    }
                }
                #[cfg(feature = "v8")]
                Self::V8(process) => process.run(&batch, &mut results),
            }
        }
        results
    }

    /// The result of a single run.
    pub fn execute_one(&mut self, scene: Scene, script: &Arc<Script>) -> Ran {
        let results = self.execute(vec![scene], vec![Run { scene: 0, script: Arc::clone(script) }]);
        results.into_iter().next().unwrap_or_else(|| Ran::failed(FailureKind::Crashed))
    }
}

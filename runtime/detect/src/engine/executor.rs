//! Runs batches on one engine, which is started when needed and replaced when it is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::task::Poll;
use std::thread;

use super::supervisor::{Lost, Supervisor};
use super::worker::Process;
use super::{Batch, Engine, Ran, Run, Scene, quickjs};
use crate::FailureKind;
use crate::script::Script;

/// Fewer runs than this do not repay starting a thread and a runtime.
const LEAST_SHARE: usize = 12;
const MOST_THREADS: usize = 4;

/// Finding this out reads several files.
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
static REQUIRES_CONFINEMENT: AtomicBool = AtomicBool::new(false);

/// From now on, where the system can confine a process, a script runs only in one that is confined: in this one if it
/// has confined itself, and otherwise in a worker. The program must call [`serve_if_worker`](crate::serve_if_worker).
pub fn require_confinement() {
    REQUIRES_CONFINEMENT.store(true, Ordering::Relaxed);
}

fn may_run_scripts_here() -> bool {
    backseat_confine::is_confined()
        || !REQUIRES_CONFINEMENT.load(Ordering::Relaxed)
        || !backseat_confine::is_available()
}

pub(crate) struct Executor {
    engine: Engine,
    /// QuickJS on threads of this process.
    supervisors: Vec<Supervisor>,
    worker: Process,
}

impl Executor {
    /// An engine that is not built in means QuickJS; the command line refuses to ask for one.
    pub fn new(engine: Engine) -> Self {
        let engine = if Engine::BUILT_IN.contains(&engine) { engine } else { Engine::QuickJs };
        Self { engine, supervisors: Vec::new(), worker: Process::new(engine) }
    }

    /// Starts the engine for so many runs on one event, so that it is ready when they come.
    pub fn warm_up(&mut self, runs: usize) {
        if runs > 0 && self.is_in_process() {
            first(&mut self.supervisors, threads(runs)).iter_mut().for_each(Supervisor::warm_up);
        }
    }

    fn is_in_process(&self) -> bool {
        self.engine == Engine::QuickJs && may_run_scripts_here()
    }

    /// One result for each run. Every script that runs at all comes through here.
    pub fn execute(&mut self, scenes: Vec<Scene>, runs: Vec<Run>) -> Vec<Ran> {
        if runs.is_empty() {
            return Vec::new();
        }
        let batch = Batch::new(scenes, runs);
        if self.is_in_process() {
            return in_process(&mut self.supervisors, &Arc::new(batch));
        }
        self.worker.run(&batch)
    }

    /// The result of a single run.
    pub fn execute_one(&mut self, scene: Scene, script: &Arc<Script>) -> Ran {
        let results =
            self.execute(vec![scene], vec![Run { scene: 0, script: Arc::clone(script), settings: Arc::default() }]);
        results.into_iter().next().unwrap_or_else(|| Ran::failed(FailureKind::Crashed))
    }
}

/// How many threads share the runs on one event.
fn threads(runs: usize) -> usize {
    match (runs / LEAST_SHARE).min(MOST_THREADS) {
        most @ 2.. => most.min(*CORES),
        _ => 1,
    }
}

/// The first so many supervisors, which are made if need be.
fn first(supervisors: &mut Vec<Supervisor>, count: usize) -> &mut [Supervisor] {
    supervisors.resize_with(count.max(supervisors.len()), || Supervisor::new(quickjs::start));
    &mut supervisors[..count]
}

fn in_process(supervisors: &mut Vec<Supervisor>, batch: &Arc<Batch>) -> Vec<Ran> {
    // A lone event is spread over the cores, since somebody is waiting for it. Longer work is spread by its caller.
    let threads = if batch.scenes.len() == 1 { threads(batch.runs.len()) } else { 1 };
    let mut busy: Vec<_> = first(supervisors, threads).iter_mut().collect();
    let mut results = Vec::with_capacity(batch.runs.len());
    for supervisor in &mut busy {
        supervisor.begin(batch);
    }
    while !busy.is_empty() {
        busy.retain_mut(|supervisor| match supervisor.watch(batch, &mut results) {
            Poll::Pending => true,
            Poll::Ready(Ok(())) => false,
            Poll::Ready(Err(Lost(at))) => {
                // The abandoned thread runs on, and each further try would cost another.
                batch.runs[at].script.life.switch_off();
                supervisor.begin(batch);
                true
            }
        });
    }
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, ran)| ran).collect()
}

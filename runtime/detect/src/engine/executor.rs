//! Runs batches on one engine, which is started when needed and replaced when it is lost.

use std::sync::Arc;
use std::thread;

use super::supervisor::Supervisor;
use super::{Batch, Engine, Ran, Run, Scene, quickjs};
use crate::FailureKind;
use crate::script::Script;

/// Fewer runs than this do not repay starting a thread and a runtime.
const LEAST_SHARE: usize = 12;
const MOST_THREADS: usize = 4;

pub(crate) enum Executor {
    /// At least one.
    QuickJs(Vec<Supervisor>),
    #[cfg(feature = "v8")]
    V8(super::v8::Process),
}

impl Executor {
    /// An engine that is not built in means QuickJS; the command line refuses to ask for one.
    pub fn new(engine: Engine) -> Self {
        match engine {
            #[cfg(feature = "v8")]
            Engine::V8 => Self::V8(super::v8::Process::default()),
            _ => Self::QuickJs(vec![Supervisor::new(quickjs::start)]),
        }
    }

    /// One result for each run.
    pub fn execute(&mut self, scenes: Vec<Scene>, runs: Vec<Run>) -> Vec<Ran> {
        match self {
            Self::QuickJs(supervisors) if scenes.len() == 1 && runs.len() >= 2 * LEAST_SHARE => {
                share(supervisors, &scenes, &runs)
            }
            Self::QuickJs(supervisors) => in_process(&mut supervisors[0], Batch { scenes, runs }),
            #[cfg(feature = "v8")]
            Self::V8(process) => process.run(&Batch { scenes, runs }),
        }
    }

    /// The result of a single run.
    pub fn execute_one(&mut self, scene: Scene, script: &Arc<Script>) -> Ran {
        let results = self.execute(vec![scene], vec![Run { scene: 0, script: Arc::clone(script) }]);
        results.into_iter().next().unwrap_or_else(|| Ran::failed(FailureKind::Crashed))
    }
}

fn in_process(supervisor: &mut Supervisor, batch: Batch) -> Vec<Ran> {
    let (mut results, batch) = (Vec::with_capacity(batch.runs.len()), Arc::new(batch));
    while results.len() < batch.runs.len() {
        // The abandoned thread runs on, and each further try would cost another.
        if supervisor.run(&batch, &mut results).is_err() {
            batch.runs[results.len() - 1].script.life.switch_off();
        }
    }
    results
}

/// Spreads the runs of a lone event over the cores: somebody is waiting for it. Longer work is spread by its caller.
fn share(supervisors: &mut Vec<Supervisor>, scenes: &[Scene], runs: &[Run]) -> Vec<Ran> {
    let threads =
        thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(runs.len() / LEAST_SHARE);
    supervisors.resize_with(threads.max(supervisors.len()), || Supervisor::new(quickjs::start));
    let batches =
        runs.chunks(runs.len().div_ceil(threads)).map(|runs| Batch { scenes: scenes.into(), runs: runs.into() });
    let mut shares = supervisors.iter_mut().zip(batches);
    thread::scope(|scope| {
        let own = shares.next();
        let others: Vec<_> = shares.map(|(supervisor, batch)| scope.spawn(|| in_process(supervisor, batch))).collect();
        let mut results = own.map(|(supervisor, batch)| in_process(supervisor, batch)).unwrap_or_default();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}

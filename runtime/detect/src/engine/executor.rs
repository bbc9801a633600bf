//! Runs batches on one engine, which is started when needed and replaced when it is lost.

use std::sync::Arc;
use std::task::Poll;
use std::thread;

use super::supervisor::{Lost, Supervisor};
use super::{Batch, Engine, Ran, Run, Scene, quickjs};
use crate::FailureKind;
use crate::script::Script;

/// Fewer runs than this do not repay starting a thread and a runtime.
const LEAST_SHARE: usize = 12;
const MOST_THREADS: usize = 4;

pub(crate) enum Executor {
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
            _ => Self::QuickJs(Vec::new()),
        }
    }

    /// One result for each run.
    pub fn execute(&mut self, scenes: Vec<Scene>, runs: Vec<Run>) -> Vec<Ran> {
        match self {
            _ if runs.is_empty() => Vec::new(),
            Self::QuickJs(supervisors) => in_process(supervisors, Batch { scenes, runs }),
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

/// Spreads the runs of a lone event over the cores: somebody is waiting for it. Longer work is spread by its caller.
fn split(batch: Batch) -> Vec<Batch> {
    let most = (batch.runs.len() / LEAST_SHARE).min(MOST_THREADS);
    if batch.scenes.len() > 1 || most < 2 {
        return vec![batch];
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(most);
    let shares = batch.runs.chunks(batch.runs.len().div_ceil(threads));
    shares.map(|runs| Batch { scenes: batch.scenes.clone(), runs: runs.into() }).collect()
}

fn in_process(supervisors: &mut Vec<Supervisor>, batch: Batch) -> Vec<Ran> {
    let shares: Vec<_> = split(batch).into_iter().map(Arc::new).collect();
    supervisors.resize_with(shares.len().max(supervisors.len()), || Supervisor::new(quickjs::start));
    let mut results: Vec<_> = shares.iter().map(|share| Vec::with_capacity(share.runs.len())).collect();
    let mut busy: Vec<_> = supervisors.iter_mut().zip(&shares).zip(&mut results).collect();
    for ((supervisor, share), _) in &mut busy {
        supervisor.begin(share, 0);
    }
    while !busy.is_empty() {
        busy.retain_mut(|((supervisor, share), results)| match supervisor.watch(share, results) {
            Poll::Pending => true,
            Poll::Ready(Ok(())) => false,
            Poll::Ready(Err(Lost)) => {
                // The abandoned thread runs on, and each further try would cost another.
                share.runs[results.len() - 1].script.life.switch_off();
                supervisor.begin(share, results.len());
                true
            }
        });
    }
    results.into_iter().flatten().collect()
}

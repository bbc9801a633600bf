//! Does a batch's runs on a thread of their own, and ends those that overrun.
//!
//! The caller's thread is the watchdog while it waits. It first asks the engine to stop. Some built-ins never look up
//! from their work, so as a last resort it gives the thread up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::clock::{Stopwatch, ThreadClock};
use super::{Batch, Isolate, Ran, Run, arguments};
use crate::{FailureKind, ops};

/// For all detectors on one event, in CPU time.
const EVENT_LIMIT: Duration = Duration::from_millis(1500);
const TICK: Duration = Duration::from_millis(20);
/// The CPU time that a run gets to stop in.
const GRACE: Duration = Duration::from_millis(300);
/// A run that waits, say on a dead network drive, uses no CPU time. It is given up after this many times its limit.
const PATIENCE: u32 = 40;
const STACK_BYTES: usize = 8 * 1024 * 1024;

/// Makes an isolate on the engine's thread.
pub(super) type Start = fn(&Arc<Watch>) -> Option<Box<dyn Isolate>>;

/// What the engine's thread and its watchdog share.
#[derive(Default)]
pub(super) struct Watch {
    /// Set while the current run is past its limit.
    pub expired: AtomicBool,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    results: Vec<(usize, Ran)>,
    /// The run that was taken and has no result yet.
    taken: Option<usize>,
    running: Option<Running>,
    /// For an engine that does not poll [`Watch::expired`].
    interrupt: Option<Box<dyn Fn() + Send>>,
    abandoned: bool,
}

struct Running {
    clock: ThreadClock,
    limit: Duration,
    /// When the watchdog first saw this run, by the wall and by the thread's clock.
    seen: Option<(Instant, Duration)>,
}

impl Watch {
    /// Sets what the watchdog calls, on its own thread, to stop a run.
    #[cfg(feature = "v8")]
    pub fn on_expiry(&self, interrupt: impl Fn() + Send + 'static) {
        self.progress.lock().interrupt = Some(Box::new(interrupt));
    }

    /// Records a result, and takes the next run, unless this thread was given up.
    fn advance(&self, batch: &Batch, result: Option<(usize, Ran)>) -> Option<usize> {
        let mut progress = self.progress.lock();
        progress.results.extend(result);
        progress.taken = if progress.abandoned { None } else { batch.take() };
        progress.taken
    }

    /// Stops the current run if it is past its limit. True if it is past all hope.
    fn check(&self, progress: &mut Progress) -> bool {
        let Some(running) = &mut progress.running else { return false };
        let now = running.clock.read();
        let (wall, cpu) = *running.seen.get_or_insert_with(|| (Instant::now(), now));
        let used = now.saturating_sub(cpu);
        if used > running.limit {
            self.expired.store(true, Ordering::Relaxed);
            progress.interrupt.iter().for_each(|interrupt| interrupt());
        }
        used > running.limit + GRACE || wall.elapsed() > running.limit * PATIENCE
    }
}

/// The engine's thread had to be given up. It was lost to the run at this place, which has failed.
pub(super) struct Lost(pub usize);

pub(crate) struct Supervisor {
    start: Start,
    thread: Option<EngineThread>,
}

struct EngineThread {
    watch: Arc<Watch>,
    work: Sender<Arc<Batch>>,
    done: Receiver<()>,
}

impl Supervisor {
    pub(super) fn new(start: Start) -> Self {
        Self { start, thread: None }
    }

    /// Starts on the runs that nobody has taken.
    pub(super) fn begin(&mut self, batch: &Arc<Batch>) {
        let thread = self.thread.get_or_insert_with(|| EngineThread::spawn(self.start));
        // If the thread is gone, `done` says so.
        let _ = thread.work.send(Arc::clone(batch));
    }

    /// Waits a moment for the batch that was begun, and adds the results that have come, each with its run's place.
    pub(super) fn watch(&mut self, batch: &Batch, results: &mut Vec<(usize, Ran)>) -> Poll<Result<(), Lost>> {
        let Some(thread) = &self.thread else { return Poll::Ready(Ok(())) };
        let waited = thread.done.recv_timeout(TICK);
        let mut progress = thread.watch.progress.lock();
        results.append(&mut progress.results);
        let kind = match waited {
            Ok(()) => return Poll::Ready(Ok(())),
            Err(RecvTimeoutError::Disconnected) => FailureKind::Crashed,
            Err(RecvTimeoutError::Timeout) if thread.watch.check(&mut progress) => FailureKind::Time,
            Err(RecvTimeoutError::Timeout) => return Poll::Pending,
        };
        progress.abandoned = true;
        // Every loss costs a run, so that a thread which cannot start is not tried for ever.
        let lost = progress.taken.or_else(|| batch.take());
        drop(progress);
        self.thread = None;
        results.extend(lost.map(|at| (at, Ran::failed(kind))));
        Poll::Ready(lost.map_or(Ok(()), |at| Err(Lost(at))))
    }
}

impl EngineThread {
    fn spawn(start: Start) -> Self {
        let watch = Arc::<Watch>::default();
        let ((work, batches), (finished, done)) = (mpsc::channel::<Arc<Batch>>(), mpsc::channel());
        let shared = Arc::clone(&watch);
        let spawned = std::thread::Builder::new().name("engine".into()).stack_size(STACK_BYTES).spawn(move || {
            let mut engine = Worker {
                start,
                watch: shared,
                clock: ThreadClock::current(),
                stopwatch: Stopwatch::new(),
                isolate: None,
            };
            for batch in batches {
                engine.work(&batch);
                if finished.send(()).is_err() {
                    break;
                }
            }
        });
        if let Err(error) = spawned {
            tracing::error!("cannot start a thread for detectors: {error}");
        }
        Self { watch, work, done }
    }
}

/// The engine thread's own state.
struct Worker {
    start: Start,
    watch: Arc<Watch>,
    clock: ThreadClock,
    stopwatch: Stopwatch,
    /// With whether it has the current batch's arguments.
    isolate: Option<(Box<dyn Isolate>, bool)>,
}

impl Worker {
    fn work(&mut self, batch: &Batch) {
        ops::set_scenes(&batch.scenes);
        if let Some((_, prepared)) = &mut self.isolate {
            *prepared = false;
        }
        let mut last = None;
        while let Some(at) = self.watch.advance(batch, last) {
            let run = &batch.runs[at];
            let spent = &batch.scenes[run.scene].spent;
            let ran = if run.script.life.is_off() {
                Ran::failed(FailureKind::Off)
            } else if *spent.lock() > EVENT_LIMIT {
                Ran::failed(FailureKind::NotStarted)
            } else {
                self.run(batch, run).unwrap_or_else(Ran::failed)
            };
            *spent.lock() += ran.cpu;
            run.script.life.record(ran.verdict());
            last = Some((at, ran));
        }
        ops::set_scenes(&[]);
    }

    fn run(&mut self, Batch { scenes, runs, .. }: &Batch, Run { scene, script }: &Run) -> Result<Ran, FailureKind> {
        if !self.isolate.as_mut().is_some_and(|(isolate, _)| isolate.tidy()) {
            self.isolate = None;
            self.isolate = (self.start)(&self.watch).map(|isolate| (isolate, false));
        }
        let (isolate, prepared) = self.isolate.as_mut().ok_or(FailureKind::Crashed)?;
        if !*prepared {
            let with_lines = runs.iter().any(|run| run.script.reads_lines);
            isolate.set_arguments(
                &scenes.iter().map(|scene| arguments::of(&scene.call, with_lines)).collect::<Vec<_>>(),
            )?;
            *prepared = true;
        }

        let call = &scenes[*scene].call;
        let limit = call.time_limit();
        ops::begin_run(*scene);
        self.watch.progress.lock().running = Some(Running { clock: self.clock, limit, seen: None });
        let (answer, cpu) = self.stopwatch.time(|| isolate.run(script, *scene, call.heap_limit()));
        self.watch.progress.lock().running = None;

        let late = self.watch.expired.swap(false, Ordering::Relaxed) || cpu > limit;
        let answer = if late && answer != Err(FailureKind::Memory) { Err(FailureKind::Time) } else { answer };
        let ran = Ran { answer, console: ops::end_run(), cpu };
        if !script.keeps_realm || ran.has_failed() {
            isolate.forget(script);
        }
        Ok(ran)
    }
}

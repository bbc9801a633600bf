//! Does a batch's runs on a thread of their own, and ends those that overrun.
//!
//! The caller's thread is the watchdog while it waits. It first asks the engine to stop. Some built-ins never look up
//! from their work, so as a last resort it gives the thread up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::task::Poll;
use std::time::{Duration, Instant};

use backseat_platform::ThreadClock;
use parking_lot::Mutex;

use super::clock::Stopwatch;
use super::meter::{Credit, MOST_UNCHARGED};
use super::{Batch, Isolate, Ran, Run, ScriptCall};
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
    credit: Arc<Credit>,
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
    /// When the watchdog first saw this run.
    since: Option<Instant>,
    /// Where it began to count, by the thread's clock less the run's credit.
    charged_before: Option<Duration>,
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
        let (now, credit) = (running.clock.read(), self.credit.settled());
        let since = *running.since.get_or_insert_with(Instant::now);
        let allowance = if credit == Some(Duration::ZERO) { Duration::ZERO } else { MOST_UNCHARGED };
        let is_stuck = since.elapsed() > running.limit * PATIENCE + allowance;
        let Some(credit) = credit else { return is_stuck };
        let charged = now.saturating_sub(credit);
        let used = charged.saturating_sub(*running.charged_before.get_or_insert(charged));
        if used > running.limit {
            self.expired.store(true, Ordering::Relaxed);
            progress.interrupt.iter().for_each(|interrupt| interrupt());
        }
        is_stuck || used > running.limit + GRACE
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

    /// Starts the engine on its thread, unless it runs, and does not wait for that.
    pub(super) fn warm_up(&mut self) {
        self.thread.get_or_insert_with(|| EngineThread::spawn(self.start));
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
            backseat_confine::self_check::run();
            let mut engine = Worker {
                start,
                isolate: start(&shared),
                watch: shared,
                clock: ThreadClock::current(),
                stopwatch: Stopwatch::new(),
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
    isolate: Option<Box<dyn Isolate>>,
}

impl Worker {
    fn work(&mut self, batch: &Batch) {
        ops::set_scenes(&batch.scenes, &self.watch.credit);
        let mut last = None;
        while let Some(at) = self.watch.advance(batch, last) {
            let run = &batch.runs[at];
            let scene = &batch.scenes[run.scene];
            let ran = if run.script.life.is_off() {
                Ran::failed(FailureKind::Off)
            } else if scene.spent.lock().charged > EVENT_LIMIT {
                Ran::failed(FailureKind::NotStarted)
            } else {
                self.run(run, &scene.call).unwrap_or_else(|| Ran::failed(FailureKind::Crashed))
            };
            scene.spent.lock().charged += ran.cpu;
            run.script.life.record(ran.verdict());
            last = Some((at, ran));
        }
        ops::set_scenes(&[], &self.watch.credit);
    }

    /// Nothing if the engine does not start.
    fn run(&mut self, Run { scene, script, settings }: &Run, call: &ScriptCall) -> Option<Ran> {
        if !self.isolate.as_mut().is_some_and(|isolate| isolate.prepare(script)) {
            self.isolate = None;
            let mut isolate = (self.start)(&self.watch)?;
            self.isolate = isolate.prepare(script).then_some(isolate);
        }
        let (isolate, limit) = (self.isolate.as_mut()?, call.time_limit());
        ops::begin_run(*scene, settings);
        self.watch.progress.lock().running =
            Some(Running { clock: self.clock, limit, since: None, charged_before: None });
        let (answer, cpu) = self.stopwatch.time(|| isolate.run(script, call));
        self.watch.progress.lock().running = None;

        let cpu = cpu.saturating_sub(self.watch.credit.take());
        let late = self.watch.expired.swap(false, Ordering::Relaxed) || cpu > limit;
        let answer = if late && answer != Err(FailureKind::Memory) { Err(FailureKind::Time) } else { answer };
        Some(Ran { answer, trace: ops::end_run(), cpu })
    }
}

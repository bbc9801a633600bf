//! Running a board over events.

use std::sync::Arc;
use std::time::Duration;

use backseat_model::history::{History, Listed};
use backseat_model::{Event, Files, Finding};

use crate::engine::{Answer, Executor, Ran, Run, Scene, ScriptCall};
use crate::script::Script;
use crate::validate::Checker;
use crate::{Board, Engine, Failure, Principle, whole_file};

/// A run that takes this much CPU time has an outcome even when it finds nothing.
const SLOW: Duration = Duration::from_millis(10);

/// An event, with the files and the session as they were at its moment.
#[derive(Clone)]
pub struct Job {
    /// The event.
    pub event: Arc<Event>,
    /// What detectors see through `node:fs`.
    pub files: Arc<dyn Files>,
    /// What detectors see through `event.session` and `event.git`.
    pub history: Arc<dyn History>,
}

impl Job {
    /// A job for an event of which nothing earlier is known.
    pub fn alone(event: Arc<Event>, files: Arc<dyn Files>) -> Self {
        Self { event, files, history: Arc::new(Listed::default()) }
    }
}

/// What one detector made of one event.
#[derive(Clone, Debug)]
pub struct RunOutcome {
    /// Whose detector it was.
    pub principle: Arc<Principle>,
    /// Its findings, in the order it gave them.
    pub result: Result<Vec<Finding>, Failure>,
    /// What was wrong with its findings, for its author.
    pub notes: Vec<String>,
    /// What it gave to `console`, for its author.
    pub console: Vec<String>,
    /// The CPU time that it took.
    pub cpu: Duration,
}

/// Runs a board on one engine, which starts when the first detector is wanted. Use one runner per thread.
pub struct Runner {
    board: Arc<Board>,
    executor: Executor,
    /// Whether the lists of lines are to stay as they are, since a test chose them.
    takes_events_as_built: bool,
}

impl Runner {
    /// A runner for this board.
    pub fn new(board: Arc<Board>, engine: Engine) -> Self {
        Self { board, executor: Executor::new(engine), takes_events_as_built: false }
    }

    /// A runner for the events that a principle's tests build.
    pub(crate) fn for_tests(engine: Engine) -> Self {
        Self { takes_events_as_built: true, ..Self::new(Arc::default(), engine) }
    }

    /// Runs another board from now on, on the same engine.
    pub(crate) fn set_board(&mut self, board: Board) {
        self.board = Arc::new(board);
    }

    /// Its board.
    pub fn board(&self) -> &Arc<Board> {
        &self.board
    }

    /// Starts the engine if a detector wants this event, so that the caller can do other work meanwhile.
    pub fn warm_up(&mut self, event: &Event) {
        self.executor.warm_up(self.board.woken(event).len());
    }

    /// For each job, in board order, the runs that found something, failed, logged or were slow.
    pub fn run(&mut self, jobs: &[Job]) -> Vec<Vec<RunOutcome>> {
        self.run_only(jobs, |_| true)
    }

    /// Like [`Self::run`], for some of the board's principles.
    pub fn run_only(&mut self, jobs: &[Job], include: impl Fn(&Principle) -> bool) -> Vec<Vec<RunOutcome>> {
        let principles = self.board.principles();
        let (mut scenes, mut wanted) = (Vec::new(), Vec::new());
        for (at, job) in jobs.iter().enumerate() {
            let first = wanted.len();
            for place in self.board.woken(&job.event) {
                let principle = &principles[place];
                if let Some(script) = principle.script.as_ref().filter(|_| include(principle)) {
                    let (script, settings) = (Arc::clone(script), Arc::clone(&principle.settings));
                    wanted.push((place, at, Run { scene: scenes.len(), script, settings }));
                }
            }
            if wanted.len() > first {
                let completed = if self.takes_events_as_built { None } else { whole_file::with_last_entry(&job.event) };
                let event = completed.map_or_else(|| Arc::clone(&job.event), Arc::new);
                scenes.push(Scene::new(ScriptCall::Event(event), Arc::clone(&job.files), Arc::clone(&job.history)));
            }
        }
        // One detector at a time: a board's scripts do not fit into the processor's caches, and a batch's events do.
        wanted.sort_by_key(|(place, ..)| *place);
        let results = self.executor.execute(scenes.clone(), wanted.iter().map(|(.., run)| run.clone()).collect());

        let mut outcomes = vec![Vec::new(); jobs.len()];
        for (ran, (place, at, run)) in results.into_iter().zip(wanted) {
            if ran.answer != Ok(None) || !ran.trace.console.is_empty() || ran.cpu >= SLOW {
                outcomes[at].push(outcome(&principles[place], &run.script, &scenes[run.scene], ran));
            }
        }
        outcomes
    }
}

fn outcome(principle: &Arc<Principle>, script: &Script, scene: &Scene, ran: Ran) -> RunOutcome {
    let mut notes = Vec::new();
    let result = ran.read(script).map(|answer| match (answer, scene.call.event()) {
        (Answer::Findings(items), Some(event)) => {
            let checker = Checker::new(event, scene, principle, &ran.trace.read_steps);
            checker.findings(&items, &mut notes)
        }
        _ => Vec::new(),
    });
    RunOutcome { principle: Arc::clone(principle), result, notes, console: ran.trace.console, cpu: ran.cpu }
}

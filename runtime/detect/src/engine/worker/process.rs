//! The parent's side of a worker process.

use std::collections::BTreeSet;
use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;

use backseat_confine::{self_check, worker};

use super::WORKER_ARGUMENT;
use super::wire::{self, Message, Order, Question};
use crate::FailureKind;
use crate::build::Prelude;
use crate::engine::{Batch, Engine, Ran, Run, Scene};

/// All that a worker gets of our environment. No program starts on Windows without the second.
const INHERITED: [&str; 2] = ["TZ", "SystemRoot"];

/// A worker, started when needed and again when it has died.
pub(crate) struct Process {
    engine: Engine,
    worker: Option<Worker>,
}

struct Worker {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The scripts that it has.
    scripts: BTreeSet<u64>,
}

impl Process {
    pub(in crate::engine) fn new(engine: Engine) -> Self {
        Self { engine, worker: None }
    }

    /// One result for each run.
    pub(in crate::engine) fn run(&mut self, batch: &Batch) -> Vec<Ran> {
        let mut results = Vec::with_capacity(batch.runs.len());
        while results.len() < batch.runs.len() {
            self.advance(batch, &mut results);
        }
        results
    }

    /// Adds at least one result for the runs that have none yet.
    fn advance(&mut self, batch: &Batch, results: &mut Vec<Ran>) {
        let rest = &batch.runs[results.len()..];
        let wanted = rest.iter().take_while(|run| !run.script.life.is_off()).count();
        if wanted == 0 {
            return results.push(Ran::failed(FailureKind::Off));
        }
        if self.attempt(&batch.scenes, &rest[..wanted], results).is_ok() {
            return;
        }
        // A dead worker does not say which run it died of. Reporting progress would slow every run, so we go through
        // them again one by one.
        for run in &rest[..wanted] {
            if let Err(error) = self.attempt(&batch.scenes, std::slice::from_ref(run), results) {
                tracing::debug!("a worker died: {error}");
                run.script.life.record(Err(FailureKind::Crashed));
                return results.push(Ran::failed(FailureKind::Crashed));
            }
        }
    }

    fn attempt(&mut self, scenes: &[Scene], runs: &[Run], results: &mut Vec<Ran>) -> io::Result<()> {
        let mut worker = self.worker.take().map_or_else(|| Worker::spawn(self.engine), Ok)?;
        let (done, is_lost) = worker.exchange(scenes, runs)?;
        if done.is_empty() || done.len() > runs.len() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        for (ran, run) in done.into_iter().zip(runs) {
            run.script.life.record(ran.verdict());
            results.push(ran);
        }
        self.worker = Some(worker).filter(|_| !is_lost);
        Ok(())
    }
}

impl Worker {
    fn spawn(engine: Engine) -> io::Result<Self> {
        let mut command = Command::new(worker::own_program()?);
        command.args([WORKER_ARGUMENT, engine.name()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        match self_check::arguments() {
            Some(arguments) => command.args(arguments),
            None => command.stderr(Stdio::null()),
        };
        // Its own group, so that a Ctrl-C which only cancels an agent's turn does not reach it.
        backseat_platform::own_process_group(&mut command);
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, input, output: BufReader::new(output), scripts: BTreeSet::new() })
    }

    /// Sends the runs, and answers the worker's questions until it has results.
    fn exchange(&mut self, scenes: &[Scene], runs: &[Run]) -> io::Result<(Vec<Ran>, bool)> {
        let (mut order, mut sent, mut places) = (Order::default(), Vec::new(), vec![None; scenes.len()]);
        if self.scripts.is_empty() {
            order.prelude = Prelude::get().cloned();
        }
        for Run { scene, script, settings } in runs {
            if self.scripts.insert(script.life.id) {
                order.scripts.push((script.life.id, Arc::clone(script)));
            }
            let place = *places[*scene].get_or_insert_with(|| {
                sent.push(&scenes[*scene]);
                sent.len() - 1
            });
            order.runs.push((place, script.life.id, Arc::clone(settings)));
        }
        order.calls = sent.iter().map(|scene| scene.call.clone()).collect();
        wire::send(&mut self.input, &order)?;
        loop {
            match wire::receive(&mut self.output)? {
                Message::Busy => {}
                Message::Done { results, is_lost } => return Ok((results, is_lost)),
                Message::Ask(call, question) => {
                    self.answer(sent.get(call).ok_or(io::ErrorKind::InvalidData)?, &question)?;
                }
            }
        }
    }

    fn answer(&mut self, scene: &Scene, question: &Question) -> io::Result<()> {
        let to = &mut self.input;
        match question {
            Question::Stat(path) => wire::send(to, &scene.files.stat(path)),
            Question::Read(path) => wire::send(to, &scene.files.read(path)),
            Question::List(path) => wire::send(to, &scene.files.list(path)),
            Question::RealPath(path) => wire::send(to, &Some(scene.files.real_path(path))),
            Question::Select(query) => wire::send(to, &Some(scene.history.select(query))),
            Question::Entry(index) => wire::send(to, &scene.history.entry(*index)),
            Question::IsComplete => wire::send(to, &Some(scene.history.is_complete())),
            Question::Git(fact) => wire::send(to, &Some(scene.history.git(*fact))),
            Question::Detect(call) => wire::send(to, &scene.detect.as_ref().map(|detect| detect(call))),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // If we have confined ourselves since it started, it is out of our reach, and ends when its input is closed.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

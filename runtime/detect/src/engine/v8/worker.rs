//! A worker process: runs what its parent sends, under a memory limit, and sees files and history only through its parent.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use backseat_model::history::{Entry, Git, GitFact, Head, History, Query};
use backseat_model::{DirEntry, Files, Stat};
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getppid, setrlimit};
use serde::de::DeserializeOwned;

use super::isolate;
use super::wire::{self, Message, Order, Question};
use crate::engine::supervisor::Supervisor;
use crate::engine::{Batch, Run, Scene};

const MEMORY_BYTES: u64 = 512 * 1024 * 1024;

struct Parent {
    input: BufReader<File>,
    output: File,
}

/// One scene's world, which the parent has.
#[derive(Clone)]
struct Remote {
    parent: Arc<Mutex<Parent>>,
    call: usize,
}

impl Remote {
    fn ask<T: DeserializeOwned>(&self, question: Question) -> Option<T> {
        let parent = &mut *self.parent.lock();
        wire::send(&mut parent.output, &Message::Ask(self.call, question)).ok()?;
        wire::receive(&mut parent.input).ok()?
    }
}

impl Files for Remote {
    fn stat(&self, path: &str) -> Option<Stat> {
        self.ask(Question::Stat(path.to_owned()))
    }

    fn read(&self, path: &str) -> Option<String> {
        self.ask(Question::Read(path.to_owned()))
    }

    fn list(&self, path: &str) -> Option<Vec<DirEntry>> {
        self.ask(Question::List(path.to_owned()))
    }

    fn real_path(&self, path: &str) -> String {
        self.ask(Question::RealPath(path.to_owned())).unwrap_or_else(|| path.to_owned())
    }
}

impl History for Remote {
    fn select(&self, query: &Query) -> Vec<Head> {
        self.ask(Question::Select(query.clone())).unwrap_or_default()
    }

    fn entry(&self, index: u32) -> Option<Arc<Entry>> {
        self.ask(Question::Entry(index))
    }

    fn is_complete(&self) -> bool {
        self.ask(Question::IsComplete).unwrap_or_default()
    }

    fn git(&self, fact: GitFact) -> Git {
        self.ask(Question::Git(fact)).unwrap_or_default()
    }
}

pub(super) fn serve() -> ! {
    // A system that refuses a limit, as macOS may, still has V8's own limit on its heap.
    for (resource, limit) in [(Resource::Data, MEMORY_BYTES), (Resource::Core, 0)] {
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
    // An idle worker sees its input end. A busy one must notice by itself.
    let parent = getppid();
    std::thread::spawn(move || {
        while getppid() == parent {
            std::thread::sleep(Duration::from_millis(100));
        }
        end();
    });
    let _ = take_orders();
    end()
}

/// Ends the process without the exit handlers of V8, whose threads may be running.
fn end() -> ! {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::abort()
}

fn take_orders() -> io::Result<()> {
    let input = BufReader::new(io::stdin().as_fd().try_clone_to_owned()?.into());
    let parent = Arc::new(Mutex::new(Parent { input, output: io::stdout().as_fd().try_clone_to_owned()?.into() }));
    let (mut supervisor, mut scripts) = (Supervisor::new(isolate::start), BTreeMap::new());
    loop {
        let order: Order = wire::receive(&mut parent.lock().input)?;
        scripts.extend(order.scripts);
        let scenes = order.calls.into_iter().enumerate().map(|(at, call)| {
            let remote = Remote { parent: Arc::clone(&parent), call: at };
            let (files, history) = (Arc::new(remote.clone()), Arc::new(remote.clone()));
            let detect =
                move |call: &str| remote.ask(Question::Detect(call.to_owned())).unwrap_or_else(|| Err(String::new()));
            Scene { detect: Some(Arc::new(detect)), ..Scene::new(call, files, history) }
        });
        let runs = order
            .runs
            .into_iter()
            .map(|(scene, id, settings)| Some(Run { scene, script: scripts.get(&id)?.clone(), settings }));
        let runs = runs.collect::<Option<_>>().ok_or(io::ErrorKind::InvalidData)?;
        let (batch, mut results) = (Arc::new(Batch::new(scenes.collect(), runs)), Vec::new());
        supervisor.begin(&batch);
        let is_lost = loop {
            if let Poll::Ready(end) = supervisor.watch(&batch, &mut results) {
                break end.is_err();
            }
        };
        let results = results.into_iter().map(|(_, ran)| ran).collect();
        wire::send(&mut parent.lock().output, &Message::Done { results, is_lost })?;
        if is_lost {
            return Ok(());
        }
    }
}

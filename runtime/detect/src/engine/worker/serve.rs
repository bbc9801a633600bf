//! A worker process: confines itself, runs what its parent sends, and asks its parent about files and history.

use std::collections::BTreeMap;
use std::io::{self, Stdin, Stdout};
use std::sync::Arc;
use std::task::Poll;

use backseat_confine::Plan;
use backseat_confine::worker::{exit_at_once, limit_memory};
use backseat_model::history::{Entry, Git, GitFact, Head, History, Query};
use backseat_model::{DirEntry, Files, Stat};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::wire::{self, Message, Order, Question};
use crate::engine::supervisor::{Start, Supervisor};
use crate::engine::{Batch, Engine, Run, Scene, quickjs};

/// V8 allocates outside its heap too. QuickJS has all of its memory from an allocator of ours, which keeps the limits.
const V8_MEMORY_BYTES: u64 = 512 * 1024 * 1024;

struct Parent {
    input: Stdin,
    output: Stdout,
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

pub(super) fn serve(engine: Engine) -> ! {
    limit_memory((engine == Engine::V8).then_some(V8_MEMORY_BYTES));
    // Where the system cannot do it, we carry on, and `doctor` says so.
    Plan::new(&[]).and_then(Plan::confine).ok();
    let start: Start = match engine {
        #[cfg(feature = "v8")]
        Engine::V8 => crate::engine::v8::start,
        _ => quickjs::start,
    };
    // It fails when the parent is gone.
    take_orders(start).ok();
    exit_at_once()
}

fn take_orders(start: Start) -> io::Result<()> {
    let parent = Arc::new(Mutex::new(Parent { input: io::stdin(), output: io::stdout() }));
    let (mut supervisor, mut scripts) = (Supervisor::new(start), BTreeMap::new());
    loop {
        let order: Order = wire::receive(&mut parent.lock().input)?;
        if let Some(prelude) = order.prelude {
            prelude.adopt();
        }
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
            if let Some(mut parent) = parent.try_lock() {
                wire::send(&mut parent.output, &Message::Busy)?;
            }
        };
        let results = results.into_iter().map(|(_, ran)| ran).collect();
        wire::send(&mut parent.lock().output, &Message::Done { results, is_lost })?;
        if is_lost {
            return Ok(());
        }
    }
}

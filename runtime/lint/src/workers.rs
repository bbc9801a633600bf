//! Sessions on every core, with their results in the order of the sessions.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use backseat_detect::Job;
use backseat_hosts::transcript::SavedSession;
use backseat_session::judge::{Judge, Verdict};
use parking_lot::Mutex;

use crate::Options;
use crate::session::{self, Linted};

/// As much as the main thread has, so that input nested within a parser's limit fits on any thread.
const STACK_BYTES: usize = 8 * 1024 * 1024;
/// Fewer jobs than this are not worth a thread.
const LEAST_SHARE: usize = 8;

/// Lints every session, and hands the results to `take` in order, until it fails.
pub fn lint(
    sessions: &[SavedSession],
    options: &Options<'_>,
    mut take: impl FnMut(Linted) -> io::Result<()>,
) -> io::Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (next, spare) = (&AtomicUsize::new(0), &Spare::default());
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(cores);
        for _ in 0..cores {
            let (sender, mut judge) = (sender.clone(), Judge::new(Arc::clone(options.rules), options.engine));
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                loop {
                    let at = next.fetch_add(1, Relaxed);
                    let Some(session) = sessions.get(at) else { break };
                    let linted = session::lint(session, options, &mut judge, spare);
                    if sender.send((at, linted)).is_err() {
                        break;
                    }
                }
                spare.0.lock().push(judge);
            })?;
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (at, linted) in results {
            early.insert(at, linted);
            while let Some(linted) = early.remove(&due) {
                take(linted)?;
                due += 1;
            }
        }
        Ok(())
    })
}

/// The judges of threads that have run out of sessions. With them, one long session still uses every core.
#[derive(Default)]
pub struct Spare(Mutex<Vec<Judge>>);

impl Spare {
    /// One verdict per job, from the thread's `own` judge and as many spare ones as are worth their threads.
    pub fn share(&self, own: &mut Judge, jobs: &[Job]) -> Vec<Verdict> {
        let wanted = (jobs.len() / LEAST_SHARE).saturating_sub(1);
        let mut helpers: Vec<_> = std::iter::from_fn(|| self.0.lock().pop()).take(wanted).collect();
        let (first, rest) = jobs.split_at(jobs.len().div_ceil(helpers.len() + 1));
        let verdicts = thread::scope(|scope| {
            let shares = helpers.iter_mut().zip(rest.chunks(first.len().max(1)));
            let threads: Vec<_> = shares.map(|(judge, jobs)| scope.spawn(|| judge.run(jobs))).collect();
            let mut verdicts = own.run(first);
            for thread in threads {
                verdicts.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            verdicts
        });
        self.0.lock().append(&mut helpers);
        verdicts
    }
}

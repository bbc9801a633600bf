//! V8, through `deno_core`.
//!
//! Some one-line scripts abort V8 outright, so it runs in a worker process: this same binary, started by [`process`]
//! and taken over by [`worker`]. They talk over the worker's standard streams, in the words of [`wire`].

mod isolate;
mod process;
mod wire;
mod worker;

pub(super) use self::process::Process;

/// The only argument of a worker process.
const WORKER_ARGUMENT: &str = "--serve-v8";

/// If this process was started as a worker, serves its parent and never returns.
pub(super) fn serve_if_worker() {
    if std::env::args_os().skip(1).eq([WORKER_ARGUMENT]) {
        worker::serve();
    }
}

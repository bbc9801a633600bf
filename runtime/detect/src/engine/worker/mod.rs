//! An engine in a confined process of its own.
//!
//! V8 always runs in one, since some one-line scripts abort it outright. QuickJS does when the process that wants it is
//! not confined. A worker is this same binary, started by [`process`] and taken over by [`serve`]. They talk over the
//! worker's standard streams, in the words of [`wire`].

mod process;
mod serve;
mod wire;

pub(super) use self::process::Process;
use super::Engine;

/// The first argument of a worker process. The second is its engine's name.
const WORKER_ARGUMENT: &str = "--serve-engine";

/// If this process was started as a worker, serves its parent and never returns. `main` must call this first.
pub fn serve_if_worker() {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let [first, name, rest @ ..] = &*arguments
        && first == WORKER_ARGUMENT
        && let Some(engine) = Engine::BUILT_IN.iter().find(|engine| name == engine.name())
    {
        backseat_confine::self_check::take_arguments(rest);
        serve::serve(*engine);
    }
}

//! The seam between the board and the JavaScript engines.
//!
//! An [`Executor`] takes plain data, a batch at a time. Behind it, an [`Isolate`] does the runs on a thread that
//! [`supervisor`] watches: in this process, or in a [`worker`].

mod batch;
mod clock;
mod executor;
mod meter;
pub(crate) mod quickjs;
mod supervisor;
#[cfg(feature = "v8")]
mod v8;
mod worker;

use self::batch::Batch;
pub(crate) use self::batch::{Answer, Ran, Run, Scene, ScriptCall, TestAnswer};
pub(crate) use self::executor::Executor;
pub use self::executor::require_confinement;
pub(crate) use self::meter::{Credit, Meter};
pub use self::worker::serve_if_worker;
use crate::FailureKind;
use crate::script::Script;

/// Globals that one engine has and the SDK does not. Removed, so that a detector behaves the same on both.
const HIDDEN_GLOBALS: &[&str] = &[
    "Atomics",
    "DOMException",
    "InternalError",
    "Intl",
    "Temporal",
    "WebAssembly",
    "console",
    "performance",
    "queueMicrotask",
];

/// A JavaScript engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Always built in. Starts in microseconds.
    QuickJs,
    /// Built in with the feature `v8`. Faster within a long run, and far slower to start each.
    V8,
}

impl Engine {
    /// The engines in this binary.
    pub const BUILT_IN: &[Self] = if cfg!(feature = "v8") { &[Self::QuickJs, Self::V8] } else { &[Self::QuickJs] };

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::QuickJs => "quickjs",
            Self::V8 => "v8",
        }
    }
}

/// An engine's heap, on the thread that made it.
trait Isolate {
    /// Readies a realm that no run has touched for the script, at no detector's cost. False if it takes a new isolate.
    fn prepare(&mut self, script: &Script) -> bool;

    /// Runs the script's top level and then the call, in that realm. See `run` in `js/runtime.js`.
    fn run(&mut self, script: &Script, call: &ScriptCall) -> Result<Option<String>, FailureKind>;
}

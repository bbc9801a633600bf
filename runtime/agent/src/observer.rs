//! The place in the loop where detectors sit.

use std::sync::Arc;

use backseat_tools::{Effect, Intent};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

/// Sees what the agent is told and does. Its methods may block.
pub trait Observer: Send {
    /// The user has sent a message. With `Err`, the model never gets it.
    fn prompt(&mut self, text: &str) -> Result<Option<Advice>, Advice>;

    /// The model tells the user something, and goes on to its calls.
    fn say(&mut self, text: &str);

    /// A call is about to run, if it gets permission. With `Err` it is refused; otherwise `after` or `not_done` follows.
    /// With a question, it may run only if the user agrees, whatever the permission mode.
    ///
    /// If the user is asked, this is called again once they agree, since they may have edited files meanwhile.
    fn before(&mut self, intent: &Intent) -> Result<Option<String>, Advice>;

    /// The call has run.
    fn after(&mut self, effect: &Effect) -> Review;

    /// A call did nothing, and the model is told this `reason`. It may not have come as far as `before`.
    fn not_done(&mut self, tool: &str, arguments: &Value, reason: &str) -> Review;

    /// The model has stopped with this `message`. Advice holds the turn open, unless it `must_end`.
    fn stop(&mut self, message: &str, must_end: bool) -> Option<Advice>;

    /// The model has lost part of the conversation, so it may no longer know earlier advice.
    fn reset(&mut self);
}

/// Words for the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// The whole block.
    pub text: String,
    /// The ids of the principles that speak in it.
    pub principles: Vec<String>,
}

/// What an observer makes of a finished call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Review {
    /// Added to the call's result.
    pub advice: Option<Advice>,
    /// What a command did to files, for the saved session.
    pub changes: Vec<FileChange>,
}

/// A file on both sides of a change. This is part of the saved format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileChange {
    /// Absolute.
    pub path: String,
    /// Its new name, if it was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// Whether there was no such file before.
    pub created: bool,
    /// What it held, if that is known.
    pub before: Option<String>,
    /// What it holds now, unless it was deleted.
    pub after: Option<String>,
}

/// An observer that async code can call.
pub(crate) struct Shared(Arc<Mutex<Box<dyn Observer>>>);

impl Shared {
    pub fn new(observer: Box<dyn Observer>) -> Self {
        Self(Arc::new(Mutex::new(observer)))
    }

    pub async fn with<T: Send + 'static>(&self, work: impl FnOnce(&mut dyn Observer) -> T + Send + 'static) -> T {
        let observer = Arc::clone(&self.0);
        blocking(move || work(&mut **observer.lock())).await
    }
}

/// Runs work off the runtime's thread, which stays free to take signals.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    // A blocking task that is awaited can fail only by a panic.
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

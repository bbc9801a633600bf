//! One call of a tool: what it would do, and what it did.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, io};

use serde_json::{Map, Value};

use crate::workspace::Workspace;

type Job = Box<dyn FnOnce(&Workspace, &Cancel) -> Result<Output, CallError> + Send + Sync>;

/// A tool's answer to valid arguments: the work, not yet done.
pub(crate) struct Plan {
    /// What the call is about, for a person.
    subject: String,
    intent: Intent,
    job: Job,
}

impl Plan {
    pub(crate) fn new(
        subject: impl Into<String>,
        intent: Intent,
        job: impl FnOnce(&Workspace, &Cancel) -> Result<Output, CallError> + Send + Sync + 'static,
    ) -> Self {
        Self { subject: subject.into(), intent, job: Box::new(job) }
    }
}

/// A checked call that has changed nothing yet. Drop it to refuse it.
#[must_use = "a call does nothing until it is run"]
pub struct Call {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) name: String,
    pub(crate) needs_permission: bool,
    pub(crate) plan: Plan,
}

impl Call {
    /// The tool's name and what it is applied to, such as `read_file src/main.rs`. Like
    /// [`permission`](Self::permission), it quotes the model: escape control characters before you show it.
    pub fn title(&self) -> String {
        format!("{} {}", self.name, self.plan.subject)
    }

    /// What to show a user whose permission the call needs: the path or the command. `None` if it only reads.
    pub fn permission(&self) -> Option<&str> {
        self.needs_permission.then_some(&self.plan.subject)
    }

    /// What the call would do.
    pub fn intent(&self) -> &Intent {
        &self.plan.intent
    }

    /// Does it. A write fails if its file has changed since the call was prepared, so what was approved is what
    /// happens.
    pub fn run(self, cancel: &Cancel) -> Output {
        cancel.check().and_then(|()| (self.plan.job)(&self.workspace, cancel)).unwrap_or_else(Output::from)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("name", &self.name).field("intent", self.intent()).finish_non_exhaustive()
    }
}

/// What a call would do. Paths are absolute, with symlinks resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intent {
    /// List, search, or look at git history.
    Inspect,
    /// Read a file.
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
    },
    /// Write or edit a file.
    Write(Change),
    /// Start a program.
    #[non_exhaustive]
    Run {
        /// The program and its arguments.
        argv: Vec<String>,
        /// The folder that it starts in.
        dir: PathBuf,
        /// Its standard input, which for an interpreter may be the whole program.
        stdin: String,
    },
}

/// A file's whole content on both sides of a write or an edit, with its own line endings and byte order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What was there.
    pub before: Previous,
    /// What takes its place.
    pub after: String,
}

/// What a path held before a change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Previous {
    /// Nothing.
    Absent,
    /// This text.
    Text(String),
    /// A file that is not UTF-8, or is over 20 MiB.
    Opaque,
}

/// What a call did. Paths are absolute, with symlinks resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing of note: it listed or searched, or failed before it did anything.
    #[default]
    None,
    /// It showed lines of a file.
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// The 1-based number of the first line shown.
        first_line: usize,
        /// The lines, without the tool's notes.
        text: String,
        /// Whether they run to the end of the file.
        reaches_end: bool,
    },
    /// It wrote or edited a file.
    Wrote(Change),
    /// It started a program, which may have changed anything, even if it then failed or was cancelled.
    #[non_exhaustive]
    Ran {
        /// The program and its arguments.
        argv: Vec<String>,
        /// The folder that it started in.
        dir: PathBuf,
        /// Its exit code; -1 if it was killed.
        exit_code: i32,
        /// Its standard output, as the model sees it.
        stdout: String,
        /// Its standard error, as the model sees it.
        stderr: String,
        /// Whether either stream was cut.
        truncated: bool,
        /// Whether it was killed for running too long.
        timed_out: bool,
    },
}

/// A call's result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// What to tell the model.
    pub text: String,
    /// Whether the call failed.
    pub is_error: bool,
    /// Figures for a front end. Empty unless the tool is `write_file`, `edit_file` or `shell_exec`.
    pub metadata: Map<String, Value>,
    /// What the call did.
    pub effect: Effect,
}

impl Output {
    /// A successful result.
    pub fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A failed result, such as your refusal of a call.
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::ok(text) }
    }

    pub(crate) fn with_metadata<const N: usize>(self, entries: [(&str, Value); N]) -> Self {
        Self { metadata: entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(), ..self }
    }
}

/// Why a call cannot be made, in words for the model. It converts into an [`Output`], so that the loop goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CallError(pub(crate) String);

impl CallError {
    pub(crate) fn io(verb: &str, path: &str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self(format!("{path} does not exist")),
            _ => Self(format!("cannot {verb} {path}: {error}")),
        }
    }
}

impl From<CallError> for Output {
    fn from(error: CallError) -> Self {
        Self::error(error.0)
    }
}

/// Returns a [`CallError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::CallError(format!($($message)*))) };
}
pub(crate) use refuse;

/// Stops running calls from another thread. Clones share one state, which never resets.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every call that holds this handle to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), CallError> {
        if self.is_cancelled() {
            refuse!("cancelled");
        }
        Ok(())
    }
}

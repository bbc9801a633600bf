//! Running commands, behind a trait so that a container can take the local machine's place.

mod capture;
mod local;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

pub use local::LocalExecutor;

use crate::Cancel;

/// Runs the commands of `shell_exec`, after the allowlist has been checked, and those of the git tools.
pub trait Executor: Send + Sync {
    /// Runs one command to its end. A non-zero exit or a timeout is an [`Execution`], not an error.
    fn run(&self, request: &Request, cancel: &Cancel) -> Result<Execution, ExecError>;
}

/// A command to run, without a shell.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The program's bare name, then its arguments.
    pub argv: Vec<String>,
    /// The absolute folder to start in.
    pub dir: PathBuf,
    /// Its whole environment.
    pub env: BTreeMap<OsString, OsString>,
    /// Its whole standard input.
    pub stdin: Vec<u8>,
    /// When to kill it, and all that it started.
    pub timeout: Duration,
    /// How much to keep of each stream. Of a longer one, half comes from the start and half from the end.
    pub max_output_bytes: usize,
    /// Where to save a longer stream in full, if anywhere.
    pub spool_dir: Option<PathBuf>,
}

/// Leaves out the environment's values, which may be secrets.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("argv", &self.argv).field("dir", &self.dir).finish_non_exhaustive()
    }
}

/// What came of a command. An executor starts from the default and sets the fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Execution {
    /// Its exit code; -1 if it was killed.
    pub exit_code: i32,
    /// Whether it was killed for running too long.
    pub timed_out: bool,
    /// Its standard output.
    pub stdout: Captured,
    /// Its standard error.
    pub stderr: Captured,
}

impl Execution {
    /// Whether part of either stream was left out.
    pub fn truncated(&self) -> bool {
        self.stdout.omitted_bytes > 0 || self.stderr.omitted_bytes > 0
    }
}

/// What was kept of one stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Captured {
    /// Its start, or all of it if nothing was left out.
    pub head: Vec<u8>,
    /// Its end, if something was left out.
    pub tail: Vec<u8>,
    /// How many bytes were left out between the two.
    pub omitted_bytes: u64,
    /// How many line ends were among them.
    pub omitted_lines: u64,
    /// A file with the whole stream, which `read_file` may then open.
    pub spool: Option<PathBuf>,
}

impl Captured {
    pub(crate) fn total_bytes(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64 + self.omitted_bytes
    }
}

/// Why a command did not run to an end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExecError {
    /// The request was invalid, or the program could not be found or started.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The call was cancelled, and the program killed.
    #[error("cancelled")]
    Cancelled,
}

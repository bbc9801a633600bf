//! Everything that can go wrong.

use std::io;

/// Why a document could not be read, run or updated. A block that exits with an error is a result, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The document is wrong at this line.
    #[error("line {line}: {message}")]
    Invalid {
        /// The 1-based line.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// There is no block of this name.
    #[error("no block is named {0:?}; a block is a fence with a name, and either bash, sh or an interpreter")]
    UnknownBlock(String),
    /// A value was given for a variable that the document does not declare.
    #[error("no variable {0:?} is declared")]
    UnknownVariable(String),
    /// A variable has no value, and there is nobody to ask.
    #[error("the variable {0} has no value, and there is no terminal to ask on; pass --set {0}=VALUE")]
    Unset(String),
    /// The configuration names a provider that does not exist.
    #[error("unknown provider {0:?}. {CHOOSE_PROVIDER}")]
    UnknownProvider(String),
    /// The provider's program is not installed.
    #[error("`{0}` was not found on PATH. Install it, or choose another agent. {CHOOSE_PROVIDER}")]
    MissingProvider(String),
    /// A block's program could not be started.
    #[error("cannot start `{program}`")]
    Spawn {
        /// The program.
        program: String,
        /// The system's reason.
        source: io::Error,
    },
    /// A captured block was stopped by the system for using the terminal.
    #[error("it tried to use the terminal; give the block the attribute `tty`")]
    WantsTerminal,
    /// A signal with this number ended the run, and all that the run had started.
    #[error("interrupted")]
    Interrupted(u8),
    /// A file or stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

const CHOOSE_PROVIDER: &str =
    "Set `provider` under [interpreters.agent] in .backseat/config.toml to \"claude\", \"codex\" or \"backseat\"";

impl Error {
    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self::Invalid { line, message: message.into() }
    }
}

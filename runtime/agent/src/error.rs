//! Why an agent cannot start.

use std::io;
use std::path::PathBuf;

/// A failure before the first request. What fails during a run is part of its [`RunEnd`](crate::RunEnd).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The vendor's key is missing, and no other server was named.
    #[error("{0} is not set; set it, or choose another --provider or a --base-url")]
    NoKey(&'static str),
    /// The key cannot be sent as a header.
    #[error("{0} holds a space or a character that no key has")]
    BadKey(&'static str),
    /// The server's address is not a URL. It is not quoted, as it may hold a password.
    #[error("the base URL must be a URL that starts with http:// or https://")]
    BaseUrl,
    /// HTTP or TLS could not be set up.
    #[error("cannot set up the connection to the provider")]
    Client(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// No session has this id.
    #[error("there is no saved session with the id {0:?}")]
    NoSuchSession(String),
    /// No session ran in this folder.
    #[error("there is no saved session for {}", .0.display())]
    NoSessionHere(PathBuf),
    /// Another process is adding to the session.
    #[error("the session {0} is in use by another process")]
    SessionBusy(String),
    /// The file is not a session, or a later release wrote it.
    #[error("{} is not a session that this version of backseat can continue", .0.display())]
    SessionFormat(PathBuf),
    /// The session cannot be read.
    #[error("cannot open {}", path.display())]
    SessionIo {
        /// Its file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

//! The signals that ask us to stop, as futures.

use std::io;
use std::pin::Pin;

/// A request to stop. On Windows these are Ctrl-C, Ctrl-Break and the closing of the console.
#[derive(Clone, Copy)]
pub enum Signal {
    Interrupt,
    Terminate,
    Hangup,
}

impl Signal {
    /// Starts to listen now, and is ready when the signal has come.
    pub fn next(self) -> io::Result<Pin<Box<dyn Future<Output = ()> + Send>>> {
        // Each of Windows' listeners has a type of its own.
        macro_rules! first_of {
            ($listener:expr) => {{
                let mut listener = $listener?;
                Ok(Box::pin(async move {
                    if listener.recv().await.is_none() {
                        std::future::pending::<()>().await;
                    }
                }))
            }};
        }
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            first_of!(signal(match self {
                Self::Interrupt => SignalKind::interrupt(),
                Self::Terminate => SignalKind::terminate(),
                Self::Hangup => SignalKind::hangup(),
            }))
        }
        #[cfg(windows)]
        match self {
            Self::Interrupt => first_of!(tokio::signal::windows::ctrl_c()),
            Self::Terminate => first_of!(tokio::signal::windows::ctrl_break()),
            Self::Hangup => first_of!(tokio::signal::windows::ctrl_close()),
        }
    }
}

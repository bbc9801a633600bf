//! The runtime, and the signals that cancel its work.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use backseat_agent::CancellationToken;
use tokio::runtime::{Builder, Runtime};

/// The exit code after a signal.
pub const CANCELLED: u8 = 5;
/// Cancelled work ends within moments, unless it is stuck writing to a pipe that nobody reads.
const GRACE: Duration = Duration::from_secs(10);

/// A runtime whose one worker takes signals even while the main thread is blocked.
pub fn runtime() -> io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

/// A token that any of these signals cancels. The process then has a short time to stop its commands and end.
pub fn quit_on(signals: &[Signal]) -> io::Result<CancellationToken> {
    let token = CancellationToken::new();
    for signal in signals {
        let (next, token) = (signal.next()?, token.clone());
        tokio::spawn(async move {
            next.await;
            token.cancel();
            tokio::time::sleep(GRACE).await;
            std::process::exit(CANCELLED.into());
        });
    }
    Ok(token)
}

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

//! The runtime, and the signals that cancel its work.

use std::io;
use std::time::Duration;

use backseat_agent::CancellationToken;
use tokio::runtime::{Builder, Runtime};

pub use crate::workbench::signal::Signal;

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

//! Reading the answer to a question.

use std::io;

/// Forgets what has been typed so far.
#[cfg(unix)]
pub fn discard() -> io::Result<()> {
    Ok(rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?)
}

/// A line from the terminal, or `None` after Ctrl-D. Unlike a blocking read, this can be given up on Ctrl-C.
#[cfg(unix)]
pub async fn read_line() -> io::Result<Option<String>> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;

    const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(25);
    let stdin = io::stdin();
    // A terminal is readable once it holds a whole line, and gives no more than that.
    while retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default())))? == 0 {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let mut line = [0; 4096];
    let length = rustix::io::read(&stdin, &mut line)?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&line[..length]).into_owned()))
}

/// Windows' console keeps it, so an answer that was typed early counts.
#[cfg(windows)]
#[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
pub fn discard() -> io::Result<()> {
    Ok(())
}

/// A line from the console, or `None` at its end. There, Ctrl-C ends a read by itself.
#[cfg(windows)]
pub async fn read_line() -> io::Result<Option<String>> {
    tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose()).await?
}

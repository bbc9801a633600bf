//! Reading the answer to a question.

use std::io;
use std::time::Duration;

pub use backseat_platform::terminal::discard_typed as discard;
use backseat_platform::terminal::{Typed, typed};

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// A line from the terminal, or `None` at its end. Unlike a blocking read, this can be given up on Ctrl-C.
pub async fn read_line() -> io::Result<Option<String>> {
    loop {
        match typed()? {
            Typed::Line(line) => return Ok(Some(line)),
            Typed::End => return Ok(None),
            Typed::NotYet => tokio::time::sleep(POLL_INTERVAL).await,
        }
    }
}

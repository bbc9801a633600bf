//! A running git, which does not outlast its deadline.

use std::io::{self, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use backseat_platform::ProcessTree;

use crate::{Error, Result};

pub(crate) struct Process {
    child: Child,
    /// Dropping the sender calls the watch off. The thread tells whether it killed the process.
    watch: Option<(Sender<()>, JoinHandle<bool>)>,
}

impl Process {
    pub fn start(command: &mut Command, deadline: Option<Instant>) -> Result<Self> {
        command.stdout(Stdio::piped());
        let Some(deadline) = deadline else { return Ok(Self { child: command.spawn()?, watch: None }) };
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Error::Late)?;
        let (child, tree) = ProcessTree::spawn(command)?;
        let (mut process, (sender, receiver)) = (Self { child, watch: None }, mpsc::channel());
        let thread = thread::Builder::new().spawn(move || {
            let is_late = receiver.recv_timeout(left) == Err(RecvTimeoutError::Timeout);
            if is_late {
                tree.kill();
            }
            is_late
        })?;
        process.watch = Some((sender, thread));
        Ok(process)
    }

    pub fn pipes(&mut self) -> io::Result<(ChildStdin, ChildStdout)> {
        self.child.stdin.take().zip(self.child.stdout.take()).ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    /// The start of what it prints. If that is all, it must also succeed.
    pub fn first_bytes(mut self, most: usize) -> Result<Vec<u8>> {
        let stdout = self.child.stdout.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let bytes = read_all(stdout.take(most as u64))?;
        if bytes.len() < most {
            self.output()?;
        }
        Ok(bytes)
    }

    /// All that it prints, if it succeeds.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let (stdout, stderr) = (self.child.stdout.take(), self.child.stderr.take());
        let (output, complaint) = thread::scope(|scope| {
            let complaint = stderr.map(|stderr| scope.spawn(|| read_all(stderr)));
            (stdout.map(read_all), complaint.and_then(|thread| thread.join().ok()?.ok()))
        });
        if self.end_watch() {
            return Err(Error::Late);
        }
        if !self.child.wait()?.success() {
            return Err(Error::Refused(String::from_utf8_lossy(&complaint.unwrap_or_default()).trim().to_owned()));
        }
        Ok(output.transpose()?.unwrap_or_default())
    }

    /// Tells whether the process was killed. This comes before any wait, after which its id may be another's.
    fn end_watch(&mut self) -> bool {
        let Some((sender, thread)) = self.watch.take() else { return false };
        drop(sender);
        thread.join().unwrap_or(false)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end_watch();
        // A long-lived session must not collect zombies.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn read_all(mut pipe: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes)?;
    Ok(bytes)
}

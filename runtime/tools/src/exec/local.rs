//! Runs commands on this machine.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, fs};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::Access;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::capture::Capture;
use super::{ExecError, Execution, Executor, Request};
use crate::Cancel;

/// How often a quiet command is checked for its end, its deadline and cancellation.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// Once both streams have closed, the exit is usually a moment away.
const LAST_TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };

/// How long what a finished program left running may keep its streams open.
const GRACE: Duration = Duration::from_millis(500);

/// Runs commands as the current user, each in a process group of its own. **It is no sandbox.**
///
/// The program is looked up on this process's `PATH`, not on the one in the request.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LocalExecutor;

impl Executor for LocalExecutor {
    fn run(&self, request: &Request, cancel: &Cancel) -> Result<Execution, ExecError> {
        let (mut child, mut pipes) = spawn(request)?;
        let ending = supervise(&mut child, &mut pipes, request.timeout, cancel);
        if !matches!(ending, Ok(Ending::Finished)) {
            kill_all(&mut child);
        }
        let status = child.wait()?;
        let timed_out = match ending? {
            Ending::Cancelled => return Err(ExecError::Cancelled),
            Ending::TimedOut => true,
            Ending::Finished | Ending::Lingering => false,
        };
        let [stdout, stderr] = pipes.outputs.map(|(_, capture)| capture.finish());
        Ok(Execution { exit_code: status.code().unwrap_or(-1), timed_out, stdout, stderr })
    }
}

enum Ending {
    Finished,
    /// The program has exited, but something that it started still holds its streams.
    Lingering,
    TimedOut,
    Cancelled,
}

fn spawn(request: &Request) -> io::Result<(Child, Pipes<'_>)> {
    let (program, arguments) = request.argv.split_first().ok_or_else(|| io::Error::other("argv is empty"))?;
    let ((child_in, stdin), (stdout, child_out), (stderr, child_err)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    rustix::io::ioctl_fionbio(&stdin, true)?;
    let child = Command::new(find(program)?)
        .args(arguments)
        .current_dir(&request.dir)
        .env_clear()
        .envs(&request.env)
        .process_group(0)
        .stdin(child_in)
        .stdout(child_out)
        .stderr(child_err)
        .spawn()?;
    let output = |pipe| (Some(pipe), Capture::new(request.max_output_bytes, request.spool_dir.as_deref()));
    let stdin = (!request.stdin.is_empty()).then_some(stdin);
    Ok((child, Pipes { stdin, unsent: &request.stdin, outputs: [stdout, stderr].map(output) }))
}

/// Relative entries of `PATH` are passed over: through them, a file in the workspace could pose as an allowed program.
fn find(program: &str) -> io::Result<PathBuf> {
    if program.contains(['/', '\\']) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "the program must be a bare name"));
    }
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|dir| dir.join(program))
        .find(|path| path.is_absolute() && path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok())
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it was not found on PATH"))
}

fn supervise(child: &mut Child, pipes: &mut Pipes<'_>, timeout: Duration, cancel: &Cancel) -> io::Result<Ending> {
    let (started, mut exited) = (Instant::now(), None::<Instant>);
    loop {
        pipes.pump()?;
        if exited.is_none() && child.try_wait()?.is_some() {
            exited = Some(Instant::now());
        }
        return Ok(match exited {
            Some(_) if pipes.closed() => Ending::Finished,
            Some(exit) if exit.elapsed() > GRACE => Ending::Lingering,
            _ if cancel.is_cancelled() => Ending::Cancelled,
            None if started.elapsed() > timeout => Ending::TimedOut,
            _ => continue,
        });
    }
}

/// Kills the process group and, where `/proc` lists them, descendants that have left it.
fn kill_all(child: &mut Child) {
    let leader = Pid::from_child(child);
    // Once the leader has been reaped, its id may be another process's.
    let mut family = if matches!(child.try_wait(), Ok(None)) { vec![leader] } else { Vec::new() };
    let mut next = 0;
    // A process may end at any moment, so failing to signal one is no error. A stopped one cannot fork.
    while let Some(&pid) = family.get(next) {
        let _ = kill_process(pid, Signal::STOP);
        for task in fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero())).into_iter().flatten().flatten() {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            family.extend(children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)));
        }
        next += 1;
    }
    let _ = kill_process_group(leader, Signal::KILL);
    for pid in family {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Our ends of a child's three streams. One thread serves them all, so none is left blocked on a pipe.
struct Pipes<'a> {
    stdin: Option<PipeWriter>,
    unsent: &'a [u8],
    outputs: [(Option<PipeReader>, Capture<'a>); 2],
}

impl Pipes<'_> {
    fn closed(&self) -> bool {
        self.outputs.iter().all(|(pipe, _)| pipe.is_none())
    }

    /// Waits at most a tick, then moves whatever can be moved.
    fn pump(&mut self) -> io::Result<()> {
        let readers = self.outputs.iter().filter_map(|(pipe, _)| Some(PollFd::new(pipe.as_ref()?, PollFlags::IN)));
        let mut fds: Vec<_> = readers.chain(self.stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT))).collect();
        match poll(&mut fds, Some(if self.closed() { &LAST_TICK } else { &TICK })) {
            Err(rustix::io::Errno::INTR) => return Ok(()),
            polled => polled?,
        };
        let ready: Vec<bool> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();
        let (mut ready, mut buffer) = (ready.into_iter(), [0; 16 << 10]);
        for (pipe, capture) in &mut self.outputs {
            if let Some(reader) = pipe
                && ready.next() == Some(true)
            {
                match reader.read(&mut buffer)? {
                    0 => *pipe = None,
                    length => capture.push(&buffer[..length]),
                }
            }
        }
        if let Some(writer) = &mut self.stdin {
            match writer.write(self.unsent) {
                Ok(length) => self.unsent = &self.unsent[length..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // A program is free to close its input unread.
                Err(_) => self.unsent = &[],
            }
        }
        self.stdin.take_if(|_| self.unsent.is_empty());
        Ok(())
    }
}

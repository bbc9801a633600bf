//! Runs commands on this machine.

use std::io::{self, PipeReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use backseat_platform::pipe::{Feed, wait_for_output};
use backseat_platform::{ProcessTree, programs};

use super::capture::Capture;
use super::{ExecError, Execution, Executor, Request};
use crate::Cancel;

/// How often a quiet command is checked for its end, its deadline and cancellation.
const TICK: Duration = Duration::from_millis(20);

/// Once both streams have closed, the exit is usually a moment away.
const LAST_TICK: Duration = Duration::from_millis(1);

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
        let (mut child, tree, mut pipes) = spawn(request)?;
        let ending = supervise(&mut child, &mut pipes, request.timeout, cancel);
        if !matches!(ending, Ok(Ending::Finished)) {
            tree.kill_with_strays(&mut child);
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

fn spawn(request: &Request) -> io::Result<(Child, ProcessTree, Pipes<'_>)> {
    let (program, arguments) = request.argv.split_first().ok_or_else(|| io::Error::other("argv is empty"))?;
    let ((child_in, stdin), (stdout, child_out), (stderr, child_err)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let stdin = Feed::new(stdin, &request.stdin)?;
    let mut command = Command::new(find(program)?);
    command.args(arguments).current_dir(&request.dir).env_clear().envs(&request.env);
    let (child, tree) = ProcessTree::spawn(command.stdin(child_in).stdout(child_out).stderr(child_err))?;
    let output = |pipe| (Some(pipe), Capture::new(request.max_output_bytes, request.spool_dir.as_deref()));
    Ok((child, tree, Pipes { stdin, outputs: [stdout, stderr].map(output) }))
}

fn find(program: &str) -> io::Result<PathBuf> {
    if program.contains(['/', '\\']) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "the program must be a bare name"));
    }
    programs::find(program).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it was not found on PATH"))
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

/// Our ends of a child's three streams. One thread serves them all, so none is left blocked on a pipe.
struct Pipes<'a> {
    stdin: Feed<'a>,
    outputs: [(Option<PipeReader>, Capture<'a>); 2],
}

impl Pipes<'_> {
    fn closed(&self) -> bool {
        self.outputs.iter().all(|(pipe, _)| pipe.is_none())
    }

    /// Waits at most a tick, then moves whatever can be moved.
    fn pump(&mut self) -> io::Result<()> {
        let open: Vec<_> = self.outputs.iter().filter_map(|(pipe, _)| pipe.as_ref()).collect();
        let ready = wait_for_output(&open, Some(&mut self.stdin), if open.is_empty() { LAST_TICK } else { TICK })?;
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
        Ok(())
    }
}

//! Starts blocks' processes, and sees to it that an interrupt leaves none behind.

use std::io::{self, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTTIN, SIGTTOU};

use crate::Error;

/// How often a quiet block is checked for its end and for signals.
const TICK: Duration = Duration::from_millis(10);

/// How long an interrupted block has to clean up before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// How long to go on reading after a block's end, if something that it started still holds its output.
const LINGER: Duration = Duration::from_millis(200);

/// As much as a pipe holds, so one read empties it.
const CHUNK_BYTES: usize = 64 << 10;

type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

pub(crate) struct Supervisor {
    /// The number of the last signal that we got, or zero.
    signal: Arc<AtomicUsize>,
    /// The process groups of the running block, and of earlier ones that left something running.
    groups: Vec<Pid>,
    /// The running block's first process.
    leader: Option<Pid>,
}

impl Supervisor {
    pub(crate) fn new() -> io::Result<Self> {
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM].into_iter().chain((!ignores_hangup()).then_some(SIGHUP)) {
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number.unsigned_abs() as usize)?;
        }
        // Orphans then become our children rather than init's, so even a daemon can be found. Where the system
        // refuses, process groups still work.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(getpid()));
        Ok(Self { signal, groups: Vec::new(), leader: None })
    }

    /// Runs a command in a process group of its own, with no input and with both streams in one pipe.
    pub(crate) fn capture(&mut self, mut command: Command, sink: Sink<'_>) -> Result<i32, Error> {
        let (reader, writer) = io::pipe()?;
        command.process_group(0).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut pipe = Some(reader);
        let ended = self.spawn(command).and_then(|leader| {
            self.groups.push(leader);
            self.follow(&mut pipe, sink)
        });
        if let Some(mut reader) = pipe {
            // A server started for later blocks, or a trap that says goodbye, would die of writing to a closed pipe.
            thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
        }
        ended.inspect_err(|_| self.end_all())
    }

    /// Runs a command on our terminal and in our process group, so that job control treats us as one.
    pub(crate) fn attach(&mut self, command: Command) -> Result<i32, Error> {
        self.spawn(command).and_then(|_| self.wait_attached()).inspect_err(|_| self.end_all())
    }

    /// Takes the command, so that its ends of the pipe are closed here once the child has them.
    fn spawn(&mut self, mut command: Command) -> Result<Pid, Error> {
        self.check_signal()?;
        let program = command.get_program().display().to_string();
        let child = command.spawn().map_err(|source| Error::Spawn { program, source })?;
        Ok(*self.leader.insert(Pid::from_child(&child)))
    }

    fn follow(&mut self, pipe: &mut Option<PipeReader>, sink: Sink<'_>) -> Result<i32, Error> {
        let (mut buffer, mut ended) = (vec![0; CHUNK_BYTES], None::<(i32, Instant)>);
        loop {
            // Decided before the read, so that a slow sink cannot cost us the block's last output.
            let last_round = ended.is_some_and(|(_, at)| at.elapsed() > LINGER);
            match pipe {
                Some(reader) if is_readable(reader)? => match reader.read(&mut buffer)? {
                    0 => *pipe = None,
                    length => sink(&buffer[..length])?,
                },
                Some(_) => {}
                None => thread::sleep(TICK),
            }
            self.check_signal()?;
            ended = self.reap()?.map(|code| (code, Instant::now())).or(ended);
            if let Some((code, _)) = ended.filter(|_| pipe.is_none() || last_round) {
                return Ok(code);
            }
        }
    }

    fn wait_attached(&mut self) -> Result<i32, Error> {
        loop {
            thread::sleep(TICK);
            let ended = self.reap()?;
            match (self.check_signal(), ended) {
                // Ctrl-C reaches the block too, and an interactive program may take it for something else.
                (Err(Error::Interrupted(number)), code) if i32::from(number) == SIGINT => match code {
                    Some(code) if code == 128 + SIGINT => return Err(Error::Interrupted(number)),
                    Some(code) => {
                        self.signal.store(0, Relaxed);
                        return Ok(code);
                    }
                    None => {}
                },
                (Err(error), _) => return Err(error),
                (Ok(()), Some(code)) => return Ok(code),
                (Ok(()), None) => {}
            }
        }
    }

    fn check_signal(&self) -> Result<(), Error> {
        match u8::try_from(self.signal.load(Relaxed)) {
            Ok(number @ 1..) => Err(Error::Interrupted(number)),
            _ => Ok(()),
        }
    }

    /// Collects every child that has ended, orphans too. Gives the leader's exit code if it was among them.
    fn reap(&mut self) -> Result<Option<i32>, Error> {
        let mut code = None;
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            if self.leader != Some(pid) {
                continue;
            }
            if self.groups.contains(&pid) && matches!(status.stopping_signal(), Some(SIGTTIN | SIGTTOU)) {
                return Err(Error::WantsTerminal);
            }
            code = status.exit_status().or(status.terminating_signal().map(|number| 128 + number));
            self.leader.take_if(|_| code.is_some());
        }
        // The id of an empty group may be given to a stranger.
        self.groups.retain(|&group| test_kill_process_group(group).is_ok());
        Ok(code)
    }

    /// Interrupts everything, and kills what is left once the running block has ended or had its time.
    /// Any process may end by itself meanwhile, so a signal that cannot be sent is no error.
    fn end_all(&mut self) {
        for signal in [Signal::INT, Signal::CONT] {
            for &group in &self.groups {
                let _ = kill_process_group(group, signal);
            }
            if let Some(attached) = self.leader.filter(|leader| !self.groups.contains(leader)) {
                let _ = kill_process(attached, signal);
            }
        }
        let interrupted = Instant::now();
        while self.reap().is_ok() && self.leader.is_some() && interrupted.elapsed() < GRACE {
            thread::sleep(TICK);
        }
        // Each round hands us the children of those that it killed.
        let killing = Instant::now();
        while killing.elapsed() < GRACE {
            let _ = self.reap();
            let children: Vec<Pid> = own_children().into_iter().chain(self.leader).collect();
            if children.is_empty() && self.groups.is_empty() {
                break;
            }
            for &group in &self.groups {
                let _ = kill_process_group(group, Signal::KILL);
            }
            for child in children {
                let _ = kill_process(child, Signal::KILL);
            }
            thread::sleep(TICK);
        }
    }
}

/// Whether we were started with `nohup`, which a handler would undo for us and for every block.
#[allow(unsafe_code)]
fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits at most a tick for output.
fn is_readable(pipe: &PipeReader) -> io::Result<bool> {
    let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
    match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&tick)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// Our main thread's children, which include adopted orphans. Empty on a system without `/proc`.
fn own_children() -> Vec<Pid> {
    let list = fs::read_to_string(format!("/proc/self/task/{}/children", getpid().as_raw_nonzero()));
    list.unwrap_or_default().split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

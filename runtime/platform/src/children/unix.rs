//! Children by process group, and on Linux their orphans too.

use std::process::Command;
use std::time::Instant;
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTTIN, SIGTTOU};

use super::{GRACE, State, TICK};
use crate::own_process_group;

/// The exit code of a program that Ctrl-C ended.
pub const INTERRUPTED: i32 = 128 + SIGINT;

/// It reaps every child of this process, so a process has at most one.
#[derive(Debug)]
pub struct Children {
    /// The process groups of the current command, and of earlier ones that left something running.
    groups: Vec<Pid>,
    /// The current command's first process.
    leader: Option<Pid>,
}

impl Children {
    /// Takes charge of the children that this process will have.
    pub fn adopt() -> Self {
        // Orphans then become our children rather than init's, so even a daemon can be found. Where the system
        // refuses, process groups still work.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(getpid()));
        Self { groups: Vec::new(), leader: None }
    }

    /// Starts a command in a process group of its own.
    pub fn start(&mut self, command: &mut Command) -> io::Result<()> {
        self.start_attached(own_process_group(command))?;
        self.groups.extend(self.leader);
        Ok(())
    }

    /// Starts a command in our process group, so that job control treats us as one.
    pub fn start_attached(&mut self, command: &mut Command) -> io::Result<()> {
        self.leader = Some(Pid::from_child(&command.spawn()?));
        Ok(())
    }

    /// Collects every child that has ended, orphans too.
    pub fn reap(&mut self) -> State {
        let mut code = None;
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            if self.leader != Some(pid) {
                continue;
            }
            if self.groups.contains(&pid) && matches!(status.stopping_signal(), Some(SIGTTIN | SIGTTOU)) {
                return State::WantsTerminal;
            }
            code = status.exit_status().or(status.terminating_signal().map(|number| 128 + number));
            self.leader.take_if(|_| code.is_some());
        }
        // The id of an empty group may be given to a stranger.
        self.groups.retain(|&group| test_kill_process_group(group).is_ok());
        code.map_or(State::Unchanged, State::Ended)
    }

    /// Interrupts everything, and kills what is left once the current command has ended or had its time.
    /// Any process may end by itself meanwhile, so a signal that cannot be sent is no error.
    pub fn end_all(&mut self) {
        for signal in [Signal::INT, Signal::CONT] {
            for &group in &self.groups {
                let _ = kill_process_group(group, signal);
            }
            if let Some(attached) = self.leader.filter(|leader| !self.groups.contains(leader)) {
                let _ = kill_process(attached, signal);
            }
        }
        let interrupted = Instant::now();
        while self.reap() != State::WantsTerminal && self.leader.is_some() && interrupted.elapsed() < GRACE {
            thread::sleep(TICK);
        }
        // Each round hands us the children of those that it killed.
        let killing = Instant::now();
        while killing.elapsed() < GRACE {
            self.reap();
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

pub(super) fn stop_signals() -> impl Iterator<Item = i32> {
    [SIGINT, SIGTERM].into_iter().chain((!ignores_hangup()).then_some(SIGHUP))
}

/// Whether we were started with `nohup`, which a handler would undo for us and for every child.
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's action")]
fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Our main thread's children, which include adopted orphans. Empty on a system without `/proc`.
fn own_children() -> Vec<Pid> {
    let list = fs::read_to_string(format!("/proc/self/task/{}/children", getpid().as_raw_nonzero()));
    list.unwrap_or_default().split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

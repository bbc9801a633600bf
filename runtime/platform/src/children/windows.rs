//! Children by job object. They all stay in our console's group, so the user's Ctrl-C reaches them too.

use std::process::{Child, Command};
use std::time::Instant;
use std::{io, thread};

use signal_hook::consts::{SIGBREAK, SIGINT};

use super::{GRACE, State, TICK};
use crate::ProcessTree;

/// The exit code of a program that Ctrl-C ended.
pub const INTERRUPTED: i32 = windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;

/// The commands that were started, with all that they started.
#[derive(Debug)]
pub struct Children {
    trees: Vec<ProcessTree>,
    /// The current command's first process.
    leader: Option<Child>,
}

impl Children {
    /// Takes charge of the children that this process will have.
    pub fn adopt() -> Self {
        Self { trees: Vec::new(), leader: None }
    }

    /// Starts a command.
    pub fn start(&mut self, command: &mut Command) -> io::Result<()> {
        let (child, tree) = ProcessTree::spawn_in_our_group(command)?;
        self.trees.push(tree);
        self.leader = Some(child);
        Ok(())
    }

    /// Starts a command that uses our console, as any may.
    pub fn start_attached(&mut self, command: &mut Command) -> io::Result<()> {
        self.start(command)
    }

    /// Looks whether the current command has ended.
    pub fn reap(&mut self) -> State {
        let Some(Ok(Some(status))) = self.leader.as_mut().map(Child::try_wait) else { return State::Unchanged };
        self.leader = None;
        State::Ended(status.code().unwrap_or(-1))
    }

    /// Kills what is left once the current command has ended or had its time.
    pub fn end_all(&mut self) {
        let interrupted = Instant::now();
        while self.reap() == State::Unchanged && self.leader.is_some() && interrupted.elapsed() < GRACE {
            thread::sleep(TICK);
        }
        self.trees.drain(..).for_each(|tree| tree.kill());
    }
}

pub(super) fn stop_signals() -> [i32; 2] {
    [SIGINT, SIGBREAK]
}

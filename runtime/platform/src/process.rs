//! A process together with all that it starts.

use std::process::Command;

pub use self::system::ProcessTree;

/// Makes the command lead a process group, which a Ctrl-C in our terminal does not reach.
pub fn own_process_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    return std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
    );
}

#[cfg(unix)]
mod system {
    use std::process::{Child, Command};
    use std::{fs, io};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    /// A child's process group. Any process may end at any moment, so failing to signal one is no error.
    #[derive(Debug)]
    pub struct ProcessTree(Pid);

    impl ProcessTree {
        /// Starts a command in [a group of its own](super::own_process_group).
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let child = super::own_process_group(command).spawn()?;
            let tree = Self(Pid::from_child(&child));
            Ok((child, tree))
        }

        /// Kills the group. Call it before waiting for the child, since its id may then go to another process.
        pub fn kill(&self) {
            kill_process_group(self.0, Signal::KILL).ok();
        }

        /// Kills the group and, where `/proc` lists them, descendants that have left it.
        pub fn kill_with_strays(&self, child: &mut Child) {
            let mut family = if matches!(child.try_wait(), Ok(None)) { vec![self.0] } else { Vec::new() };
            let mut next = 0;
            while let Some(&pid) = family.get(next) {
                // A stopped process cannot fork.
                kill_process(pid, Signal::STOP).ok();
                let tasks = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero()));
                for task in tasks.into_iter().flatten().flatten() {
                    let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                    family.extend(children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)));
                }
                next += 1;
            }
            self.kill();
            for pid in family {
                kill_process(pid, Signal::KILL).ok();
            }
        }
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no job objects")]
mod system {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::process::{Child, Command};
    use std::{io, ptr};

    use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};

    /// The exit code of what is killed. The standard library shows it as -1.
    const KILLED: u32 = u32::MAX;

    /// A job object that holds a child, and so all that the child starts.
    #[derive(Debug)]
    pub struct ProcessTree(OwnedHandle);

    impl ProcessTree {
        /// Starts a command in [a group of its own](super::own_process_group).
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            Self::spawn_in_our_group(super::own_process_group(command))
        }

        pub(crate) fn spawn_in_our_group(command: &mut Command) -> io::Result<(Child, Self)> {
            // SAFETY: both arguments may be null. The result is null, or a handle that is ours to close.
            let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
            let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
            let mut child = command.spawn()?;
            // SAFETY: both handles are open.
            if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
                let error = io::Error::last_os_error();
                // One that has ended already cannot join, and need not.
                if child.try_wait()?.is_none() {
                    child.kill()?;
                    return Err(error);
                }
            }
            Ok((child, Self(job)))
        }

        /// Kills all that is in the job.
        pub fn kill(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.0.as_raw_handle(), KILLED) };
        }

        /// The same, since no process can leave the job.
        pub fn kill_with_strays(&self, _: &mut Child) {
            self.kill();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    /// How many more generations this test is to start of itself.
    const GENERATIONS: &str = "BACKSEAT_TEST_GENERATIONS";

    fn descendant(generations: &str) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_grandchild_ends_too", "--nocapture"]).env(GENERATIONS, generations);
        command
    }

    #[test]
    #[expect(clippy::print_stdout, reason = "the grandchild reports to the test")]
    fn a_grandchild_ends_too() {
        match std::env::var(GENERATIONS).as_deref() {
            Ok("1") => assert!(descendant("0").status().unwrap().success()),
            Ok(_) => {
                println!("started");
                std::thread::sleep(Duration::from_secs(20));
                println!("survived");
            }
            Err(_) => {
                let (mut child, tree) = ProcessTree::spawn(descendant("1").stdout(Stdio::piped())).unwrap();
                let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
                assert!(lines.any(|line| line.ends_with("started")));
                tree.kill();
                assert!(!lines.any(|line| line.ends_with("survived")));
                assert!(!child.wait().unwrap().success());
            }
        }
    }
}

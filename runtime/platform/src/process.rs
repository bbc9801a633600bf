//! A process together with all that it starts.

use std::process::Command;

/// Makes the command lead a process group, which a Ctrl-C in our terminal does not reach and which
/// [`kill_process_tree`] can end.
pub fn own_process_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    return std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
    );
}

/// Kills a child that was started with [`own_process_group`], and what is left of its group. Call it before waiting for
/// the child, since its id may then go to another process.
#[cfg(unix)]
pub fn kill_process_tree(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        // It may have ended by itself.
        kill_process_group(group, Signal::KILL).ok();
    }
}

/// Kills a child and its descendants.
#[cfg(windows)]
pub fn kill_process_tree(id: u32) {
    // It may have ended by itself.
    Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output().ok();
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;

    #[test]
    fn a_grandchild_ends_too() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "(echo a; sleep 20; echo survived) & wait"]).stdout(Stdio::piped());
        let mut child = own_process_group(&mut shell).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
        kill_process_tree(child.id());
        assert_eq!(child.wait_with_output().unwrap().stdout, b"");
    }
}

//! For tests of processes that are still running: waiting, signals, and a real terminal.

use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::support::{Run, Sandbox};

/// Whether the condition came true within a time that is ample even on a loaded machine.
fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() > Duration::from_mins(1) {
            return false;
        }
        thread::sleep(Duration::from_millis(20));
    }
    true
}

/// Waits until the condition holds.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(comes_true(condition), "gave up waiting for {what}");
}

impl Sandbox {
    /// Waits until a file in the project holds a whole line, and returns it.
    #[track_caller]
    pub fn wait_for_line(&self, path: &str) -> String {
        let whole = || fs::read_to_string(self.project.join(path)).is_ok_and(|text| text.ends_with('\n'));
        assert!(comes_true(whole), "{path} was never written");
        self.read(path).trim().to_owned()
    }

    /// Sends a signal, such as `INT`, and tells whether the process was there to get it.
    pub fn signal(&self, name: &str, pid: impl std::fmt::Display) -> bool {
        Run::of(self.program("sh").args(["-c", &format!("kill -{name} {pid}")]), "").code == 0
    }

    /// Waits until a process is gone, or dead and not yet reaped.
    #[track_caller]
    pub fn assert_ends(&self, pid: &str) {
        let is_zombie = || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        assert!(comes_true(|| is_zombie() || !self.signal("0", pid)), "process {pid} was left behind");
    }
}

/// A terminal, in a tmux server of its own that ends with it.
pub struct Tmux<'a>(&'a Sandbox);

impl<'a> Tmux<'a> {
    /// Runs a program in the project. When it ends, the screen shows `[exit CODE]`.
    pub fn start(sandbox: &'a Sandbox, words: &[&str]) -> Self {
        // The trap keeps this shell alive through Ctrl-C, without making the program ignore it.
        let script = r#"trap : INT; "$@"; echo "[exit $?]"; read -r _"#;
        let tmux = Self(sandbox);
        tmux.run(&[&["new-session", "-d", "-x", "120", "-y", "50", "sh", "-c", script, "sh"], words].concat());
        tmux
    }

    /// Types text, or keys such as `Enter` and `C-c`.
    pub fn keys(&self, keys: &[&str]) {
        self.run(&[&["send-keys"], keys].concat());
    }

    /// Waits until the screen shows the text, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let screen = || self.run(&["capture-pane", "-p", "-J"]);
        assert!(comes_true(|| screen().contains(text)), "{text:?} never appeared in:\n{}", screen());
        screen()
    }

    /// Waits until the program has turned off the echo of what is typed.
    #[track_caller]
    pub fn wait_for_no_echo(&self) {
        let device = self.run(&["display-message", "-p", "#{pane_tty}"]);
        let modes = || Run::of(self.0.program("sh").args(["-c", "stty -a < $0", device.trim()]), "").stdout;
        assert!(comes_true(|| modes().contains(" -echo ")), "typing is still echoed");
    }

    fn command(&self) -> std::process::Command {
        let mut command = self.0.program("tmux");
        command.env("LANG", "C.UTF-8").args(["-f", "/dev/null", "-S"]).arg(self.0.root.join("tmux.socket"));
        command
    }

    fn run(&self, words: &[&str]) -> String {
        Run::of(self.command().args(words), "").exits(0).stdout
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

//! The command that a host runs on Windows, where the one for Unix shells means nothing.
//!
//! Where a host has one command for all systems, ours is valid in a Unix shell too, so that a project can commit it.
//! Each ends with success: some hosts take a failed hook, such as one whose program is missing, for a denial.

use std::process::Command;

use backseat_platform::programs;

use super::{PROGRAM, Program};
use crate::Host;
use crate::descriptor::WindowsShell;

/// PowerShell takes each of these for a single quote.
const QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// Starts the program of this name or absolute path.
pub(super) fn shell_command(host: Host, shell: WindowsShell, program: &str) -> String {
    let word = if program == PROGRAM { program.to_owned() } else { quote(program) };
    match shell {
        WindowsShell::PowerShellUnder(_) => format!(
            "if (Get-Command {word} -CommandType Application -ErrorAction Ignore) {{ & {word} hook {host} }} \
             else {{ [void][Console]::In.ReadToEnd() }}; exit 0"
        ),
        _ if program != PROGRAM => format!("& {word} hook {host}; exit 0"),
        WindowsShell::Cmd => format!("{word} hook {host} || exit 0"),
        WindowsShell::PowerShell | WindowsShell::GitBash => format!("{word} hook {host}; exit 0"),
    }
}

/// Whether the handler must ask for PowerShell, because no two of the host's shells quote a path alike.
pub(super) fn asks_for_powershell(shell: WindowsShell, program: &str) -> bool {
    program != PROGRAM && matches!(shell, WindowsShell::Cmd | WindowsShell::GitBash)
}

/// The program that `command` starts, if it is a [`shell_command`].
pub(super) fn program(host: Host, shell: WindowsShell, command: &str) -> Option<Program> {
    let name = first_quoted(command).unwrap_or_else(|| PROGRAM.to_owned());
    (command == shell_command(host, shell, &name)).then(|| name.as_str().into())
}

/// Runs the [`shell_command`] as the host would.
pub(super) fn start(host: Host, shell: WindowsShell, program: &str) -> Command {
    let usual = match shell {
        _ if asks_for_powershell(shell, program) => None,
        WindowsShell::Cmd => Some(("cmd".into(), &["/d", "/s", "/c"][..])),
        WindowsShell::GitBash => programs::git_bash().map(|bash| (bash, &["-c"][..])),
        WindowsShell::PowerShell | WindowsShell::PowerShellUnder(_) => None,
    };
    let (start, flags) = usual.unwrap_or_else(|| {
        let powershell = programs::find("pwsh").unwrap_or_else(|| "powershell".into());
        (powershell, &["-NoProfile", "-NonInteractive", "-Command"])
    });
    let mut command = Command::new(start);
    command.args(flags).arg(shell_command(host, shell, program));
    command
}

fn quote(word: &str) -> String {
    let mut quoted = String::from("'");
    for c in word.chars() {
        quoted.extend(QUOTES.contains(&c).then_some(c));
        quoted.push(c);
    }
    quoted + "'"
}

fn first_quoted(command: &str) -> Option<String> {
    let (mut rest, mut word) = (command.split_once('\'')?.1.chars().peekable(), String::new());
    loop {
        let c = rest.next()?;
        if QUOTES.contains(&c) && rest.next_if_eq(&c).is_none() {
            return Some(word);
        }
        word.push(c);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SHELLS: [WindowsShell; 4] =
        [WindowsShell::PowerShell, WindowsShell::PowerShellUnder("key"), WindowsShell::GitBash, WindowsShell::Cmd];

    #[test]
    fn the_commands_never_change() {
        assert_eq!(
            SHELLS.map(|shell| shell_command(Host::Codex, shell, PROGRAM)),
            [
                "backseat hook codex; exit 0",
                "if (Get-Command backseat -CommandType Application -ErrorAction Ignore) { & backseat hook codex } \
                 else { [void][Console]::In.ReadToEnd() }; exit 0",
                "backseat hook codex; exit 0",
                "backseat hook codex || exit 0",
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_path_survives_quoting(path in r"C:\\[a-zé '’\\$`!#;&%{}]{1,12}") {
            for shell in SHELLS {
                let command = shell_command(Host::Gemini, shell, &path);
                prop_assert_eq!(program(Host::Gemini, shell, &command), Some(path.as_str().into()));
                prop_assert_eq!(program(Host::Gemini, shell, &(command + "; other")), None);
            }
        }
    }
}

//! The command that a host's shell runs.
//!
//! Codex's trust covers this text and projects commit it, so it must never change.

use std::path::Path;

use crate::Host;

/// Our name on `PATH`.
pub const PROGRAM: &str = "backseat";

/// Starts `program` if it exists. Otherwise the payload is read and dropped, since a host may report a broken pipe.
///
/// It means the same in `sh`, `bash`, `zsh` and `fish`, as Codex runs it in the user's own shell.
pub fn shell_command(host: Host, program: &str) -> String {
    let (program, host) = (quote(program), host.name());
    format!("command -v {program} >/dev/null && exec {program} hook {host} || cat >/dev/null")
}

/// The program that `command` starts, if it is [`shell_command`] or a bare `backseat hook HOST`. Anything else, such
/// as a wrapper or our command with more flags, is the user's own.
pub(super) fn program(host: Host, command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let program = match words.as_slice() {
        [program, hook, name] if hook == "hook" && name == host.name() && Path::new(program).ends_with(PROGRAM) => {
            program
        }
        [_, _, program, ..] if command == shell_command(host, program) => program,
        _ => return None,
    };
    Some(program.clone())
}

/// Quotes by hand, because `$` and `\` need more than a shell library gives: Gemini CLI expands `$NAME` in its settings
/// before a shell sees them, and `fish` reads escapes inside single quotes.
fn quote(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        match c {
            '\'' | '\\' | '$' => quoted.extend(['\'', '\\', c, '\'']),
            _ => quoted.push(c),
        }
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_command_never_changes() {
        assert_eq!(
            shell_command(Host::Codex, PROGRAM),
            "command -v backseat >/dev/null && exec backseat hook codex || cat >/dev/null"
        );
    }

    #[test]
    fn only_our_own_commands_are_ours() {
        assert_eq!(program(Host::Claude, "/opt/backseat hook claude").as_deref(), Some("/opt/backseat"));
        let longer = shell_command(Host::Claude, PROGRAM) + "; touch x";
        for other in ["backseat hook codex", "backseat hook claude -v", "other hook claude", "'", &longer] {
            assert_eq!(program(Host::Claude, other), None, "{other}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_path_survives_quoting(path in r#"/[a-zé "'\\$`!#;&*~{}\n]{1,12}"#) {
            let command = shell_command(Host::Gemini, &path);
            prop_assert!(command.split('$').skip(1).all(|rest| rest.starts_with('\'')));
            prop_assert_eq!(program(Host::Gemini, &command), Some(path));
        }
    }
}

//! The command that a host's shell runs on Unix.
//!
//! Codex's trust covers this text and projects commit it, so it must never change.

use std::path::Path;

use crate::Host;

/// Our name on `PATH`.
pub const PROGRAM: &str = "backseat";

/// What a host starts as `PROGRAM hook HOST`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Program {
    /// A name on `PATH`, or an absolute path.
    pub name: String,
    /// The absolute path that is tried next. A host that was not started from a shell may have another `PATH`.
    pub fallback: Option<String>,
}

impl From<&str> for Program {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), fallback: None }
    }
}

/// Starts `program` if it exists. Otherwise the payload is read and dropped, since a host may report a broken pipe.
///
/// It means the same in `sh`, `bash`, `zsh` and `fish`, as Codex runs it in the user's own shell.
pub(super) fn shell_command(host: Host, program: &Program) -> String {
    let attempt = |program: &String| format!("command -v {0} >/dev/null && exec {0} hook {host} || ", quote(program));
    std::iter::once(&program.name).chain(&program.fallback).map(attempt).collect::<String>() + "cat >/dev/null"
}

/// The program that `command` starts, if it is [`shell_command`] or a bare `backseat hook HOST`. Anything else, such
/// as a wrapper or our command with more flags, is the user's own.
pub(super) fn program(host: Host, command: &str) -> Option<Program> {
    /// How many words one attempt has, with the `||` after it.
    const ATTEMPT: usize = 10;
    let words = shlex::split(command)?;
    if let [program, hook, name] = &words[..] {
        let is_named = Path::new(program.strip_suffix(".exe").unwrap_or(program)).ends_with(PROGRAM);
        let is_ours = hook == "hook" && name == host.name() && is_named;
        return is_ours.then(|| program.as_str().into());
    }
    let program = Program { name: words.get(2)?.clone(), fallback: words.get(ATTEMPT + 2).cloned() };
    (command == shell_command(host, &program)).then_some(program)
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
            shell_command(Host::Codex, &PROGRAM.into()),
            "command -v backseat >/dev/null && exec backseat hook codex || cat >/dev/null"
        );
    }

    #[test]
    fn only_our_own_commands_are_ours() {
        assert_eq!(program(Host::Claude, "/opt/backseat hook claude"), Some("/opt/backseat".into()));
        let longer = shell_command(Host::Claude, &PROGRAM.into()) + "; touch x";
        for other in ["backseat hook codex", "backseat hook claude -v", "other hook claude", "'", &longer] {
            assert_eq!(program(Host::Claude, other), None, "{other}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_path_survives_quoting(path in r#"/[a-zé "'\\$`!#;&*~{}\n]{1,12}"#) {
            let path = Program { name: path.clone(), fallback: (path.len() % 2 == 0).then_some(path) };
            let command = shell_command(Host::Gemini, &path);
            prop_assert!(command.split('$').skip(1).all(|rest| rest.starts_with('\'')));
            prop_assert_eq!(program(Host::Gemini, &command), Some(path));
        }
    }
}

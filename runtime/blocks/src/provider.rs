//! The agents behind `@agent`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// Which agent answers prompts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Provider {
    /// Claude Code.
    #[default]
    Claude,
    /// Codex.
    Codex,
    /// Our own agent.
    Backseat {
        /// The binary.
        program: PathBuf,
        /// Flags for its `agent` command.
        flags: Vec<OsString>,
    },
}

impl Provider {
    /// The command that gives the agent this prompt, as one argument.
    pub(crate) fn command(&self, prompt: &str, interactive: bool) -> Command {
        let (program, headless) = match self {
            Self::Claude => ("claude", "-p"),
            Self::Codex => ("codex", "exec"),
            Self::Backseat { program, flags } => {
                let mut command = Command::new(program);
                command.arg("agent").args(flags);
                if interactive {
                    command.args(["--", prompt]);
                } else {
                    command.arg(format!("--message={prompt}"));
                }
                return command;
            }
        };
        let mut command = Command::new(backseat_platform::programs::named(program));
        // A prompt that opens with a Markdown list would be taken for a flag.
        let separator = (!interactive || prompt.starts_with('-')).then_some("--");
        command.args((!interactive).then_some(headless)).args(separator).arg(prompt);
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_is_one_argument_and_never_a_flag() {
        let ours = Provider::Backseat { program: "backseat".into(), flags: vec!["--verbose".into()] };
        for (provider, interactive, prompt, expected) in [
            (&Provider::Claude, false, "a b", "claude|-p|--|a b"),
            (&Provider::Claude, true, "a b", "claude|a b"),
            (&Provider::Codex, false, "a b", "codex|exec|--|a b"),
            (&Provider::Codex, true, "- a", "codex|--|- a"),
            (&ours, false, "- a", "backseat|agent|--verbose|--message=- a"),
            (&ours, true, "- a", "backseat|agent|--verbose|--|- a"),
        ] {
            let command = provider.command(prompt, interactive);
            let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
            assert_eq!(words.join("|".as_ref()), expected);
        }
    }
}

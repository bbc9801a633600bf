//! Any command is read and replayed, and one that can only read changes no file. Its output follows a form feed.

use backseat_model::{Action, Origin, ShellResult, Step};
use backseat_session::replay::Replay;
use backseat_shell::Script;

pub fn run(text: &str) {
    let (command, output) = text.split_once('\x0c').unwrap_or((text, ""));
    let result = ShellResult { output: Some(output.to_owned()), exit_code: Some(0), ..ShellResult::default() };
    let action = Action::Ran { command: command.to_owned(), result };
    let step = Step { action, cwd: "/repo".into(), origin: Origin::default() };
    let mut replay = Replay::new(None, None);
    // The second run meets the files that the first one made.
    replay.apply(&step);
    replay.apply(&step);
    if Script::parse(command, "/repo").read_only {
        assert_eq!(replay.totals().changes.whole + replay.totals().changes.partial, 0);
    }
}

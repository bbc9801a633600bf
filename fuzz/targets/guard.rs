//! Whatever a call makes of `config.toml`, a guarded rule keeps its level. The input is a command, which is never run,
//! a form feed, and the file as the call leaves it.

use std::fs;

use backseat_config::Setup;
use backseat_config::guard::Guard;
use backseat_model::{Action, Before, Effect, FileChange, Level, ShellResult, Thread};
use backseat_session::judge::Rulebook;
use backseat_session::live::{LiveCall, Reply};

const PRINCIPLE: &[(&str, &str)] = &[
    ("no-bad/principle.md", "# No bad words\n\nLeave them out.\n"),
    ("no-bad/detector.ts", "import { onCommand } from '@backseat/sdk/v1';\nonCommand({ detect: () => [] });\n"),
];

pub fn run(text: &str) {
    let (command, config) = text.split_once('\x0c').unwrap_or((text, ""));
    let (project, state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (cwd, file) = (project.path().to_str().unwrap(), project.path().join(".backseat/config.toml"));
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, "[levels]\nno-bad = 'deny'\n").unwrap();
    let (setup, thread) = (Setup { built_in: PRINCIPLE, ..Setup::default() }, Thread::default());
    let guard = || Guard::new(&setup, state.path(), &thread, project.path());
    let write = Action::Change(vec![FileChange {
        path: ".backseat/config.toml".to_owned(),
        moved_to: None,
        before: Before::Unknown,
        effect: Effect::Write(config.to_owned()),
    }]);

    let before = guard();
    let asked = [Action::Command { command: command.to_owned() }, write.clone()];
    before.before(&LiveCall { id: Some("call"), cwd, actions: &asked }, true);
    before.speak(&mut Reply::default());

    fs::write(&file, config).unwrap();
    let after = guard();
    let done = [Action::Ran { command: command.to_owned(), result: ShellResult::default() }, write];
    after.after(&LiveCall { id: Some("call"), cwd, actions: &done });
    after.speak(&mut Reply::default());
    assert_eq!(after.rules(cwd).level("no-bad"), Level::Deny);
}

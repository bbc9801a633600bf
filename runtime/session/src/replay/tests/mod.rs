//! Replay through its public interface, with sessions that start in `/p`.

mod commands;
mod edits;
mod files;
mod random;

use backseat_model::{
    Before, Coverage, Effect, Excerpt, FileChange, Hunk, Origin, Replacement, ShellResult, diff, patch,
};

use super::*;

struct Session(Replay);

impl Session {
    fn new() -> Self {
        Self(Replay::new(None, None))
    }

    /// A session that has read these files whole.
    fn knowing(files: &[(&str, &str)]) -> Self {
        let mut session = Self::new();
        for (path, text) in files {
            session.read(path, 1, text, true);
        }
        session
    }

    fn step(&mut self, action: Action) -> Vec<Replayed> {
        self.0.apply(&Step { action, cwd: "/p".into(), origin: Origin::default() })
    }

    fn read(&mut self, path: &str, start: u32, text: &str, reaches_end: bool) -> Vec<Replayed> {
        self.step(Action::Read { path: path.into(), shown: Some(Excerpt { start, text: text.into(), reaches_end }) })
    }

    /// The one event of a change to the file `a`.
    fn change(&mut self, before: Before, effect: Effect) -> Event {
        let events = self.step(Action::Change(vec![change("a", before, effect)]));
        assert_eq!(events.len(), 1);
        (*events[0].event).clone()
    }

    fn edit(&mut self, old: &str, new: &str, hints: &str) -> Event {
        let replacements = vec![Replacement { old: old.into(), new: new.into(), ..Replacement::default() }];
        self.change(Before::Present, Effect::Edit { replacements, hints: hunks(hints) })
    }

    /// The file events of a command, each in one line.
    fn ran(&mut self, command: &str, result: ShellResult) -> Vec<String> {
        let events = self.step(Action::Ran { command: command.into(), result });
        let line = |Replayed { event, .. }: &Replayed| {
            let file = event.file()?;
            let kind = if file.is_new { "create" } else { event.kind().name() };
            Some(format!("{kind}{} {}: {}", if event.is_partial() { "~" } else { "" }, file.relative_path, event.text))
        };
        events.iter().filter_map(line).collect()
    }

    fn run(&mut self, command: &str) -> Vec<String> {
        self.ran(command, exited(0, ""))
    }

    /// A file's text, if it is known whole.
    fn text(&self, path: &str) -> Option<String> {
        self.0.tree.read(&path::resolve("/p", path))
    }
}

fn change(path: &str, before: Before, effect: Effect) -> FileChange {
    FileChange { path: path.into(), moved_to: None, before, effect }
}

fn hunks(unified: &str) -> Vec<Hunk> {
    patch::parse_unified(unified)
}

fn exited(code: i32, output: &str) -> ShellResult {
    ShellResult { output: Some(output.into()), exit_code: Some(code), ..ShellResult::default() }
}

fn removed(event: &Event) -> Vec<(u32, &str)> {
    event.removed().iter().map(|line| (line.line, &*line.text)).collect()
}

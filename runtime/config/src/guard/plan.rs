//! What a call is about to do, as far as its input tells.

use std::path::{Path, PathBuf};

use backseat_model::{Action, EventKind, FileChange, path};
use backseat_session::change::apply;
use backseat_session::live::LiveCall;
use backseat_shell::{Effect, Piece, Script, Target};

use crate::overlay::Overlay;

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub can_write: bool,
    /// The disk as the call would leave it, where that is known.
    pub files: Overlay,
    /// The files whose new content is known, and differs.
    pub edits: Vec<Edit>,
    /// The files and folders that it changes, whether or not the result is known.
    pub touched: Vec<PathBuf>,
    /// The text of each command or MCP call, as a detector gets it.
    pub requests: Vec<(EventKind, String)>,
    /// The words after `backseat`, each time a command runs it.
    pub own_commands: Vec<Vec<String>>,
    /// The folders that a command changes into.
    pub entered: Vec<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Edit {
    /// The file by its name before the change.
    pub source: PathBuf,
    pub target: PathBuf,
    pub old: String,
    pub new: String,
}

pub(super) fn absolute(cwd: &str, file: &str) -> PathBuf {
    path::absolute(cwd, file).into()
}

impl Plan {
    pub fn of(call: &LiveCall<'_>) -> Self {
        let mut plan = Self::default();
        for action in call.actions {
            match action {
                Action::Change(changes) => plan.add_changes(call.cwd, changes),
                Action::Command { command } => plan.add_command(call.cwd, command),
                Action::Tool { input, .. } => {
                    plan.can_write = true;
                    plan.requests.extend(serde_json::to_string_pretty(input).ok().map(|text| (EventKind::Tool, text)));
                }
                _ => {}
            }
        }
        plan
    }

    /// Paths whose configuration, or that of a folder above them, bears on the call.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.touched.iter().chain(&self.entered).map(PathBuf::as_path)
    }

    fn add_changes(&mut self, cwd: &str, changes: &[FileChange]) {
        self.can_write = true;
        for change in changes {
            let (source, target) = (absolute(cwd, &change.path), change.target(cwd).into());
            match apply(self.read(&source).as_deref(), &change.effect) {
                Ok(Some(new)) => self.write(source, target, new),
                Ok(None) => self.remove(source),
                Err(_) => self.touched.extend([source, target]),
            }
        }
    }

    fn add_command(&mut self, cwd: &str, command: &str) {
        self.requests.push((EventKind::Command, command.to_owned()));
        let script = Script::parse(command, cwd);
        self.entered.extend(script.folders.iter().map(PathBuf::from));
        if script.read_only {
            return;
        }
        self.can_write = true;
        for (effect, _) in &script.effects {
            if self.add_effect(cwd, effect).is_none() {
                let named = effect.targets().into_iter();
                self.touched.extend(
                    named.filter_map(|each| if let Target::Path(path) = each { Some(path.into()) } else { None }),
                );
            }
        }
        if command.contains("backseat") {
            let own = backseat_shell::commands(command).into_iter().filter(|each| each.name == "backseat");
            self.own_commands.extend(own.map(|each| each.args));
        }
    }

    /// Adds an effect, if its result is known.
    fn add_effect(&mut self, cwd: &str, effect: &Effect) -> Option<()> {
        match effect {
            Effect::Write { path, content, append } => {
                let file = PathBuf::from(path);
                let mut text = if *append { self.read(&file).unwrap_or_default() } else { String::new() };
                for piece in content {
                    let Piece::Text(piece) = piece else { return None };
                    text += piece;
                }
                self.write(file.clone(), file, text);
            }
            Effect::Remove { path, recursive } if *recursive || !Path::new(path).is_dir() => self.remove(path.into()),
            Effect::Transfer { from, to, into, keep } => {
                let (from, mut to) = (PathBuf::from(from), PathBuf::from(to));
                if *into || self.files.is_dir(&to) {
                    to.push(from.file_name()?);
                }
                match self.read(&from) {
                    Some(text) => self.write(if *keep { to.clone() } else { from }, to, text),
                    None if *keep => return None,
                    None => {
                        self.remove(from);
                        self.touched.push(to);
                    }
                }
            }
            Effect::Patch(changes) => self.add_changes(cwd, changes),
            _ => return None,
        }
        Some(())
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.files.read(file).ok().flatten()
    }

    fn write(&mut self, source: PathBuf, target: PathBuf, new: String) {
        let old = self.read(&source);
        if source != target {
            self.remove(source.clone());
        } else if old.as_ref() == Some(&new) {
            return;
        }
        self.files.set(target.clone(), Some(new.clone()));
        self.touched.push(target.clone());
        self.edits.push(Edit { source, target, old: old.unwrap_or_default(), new });
    }

    fn remove(&mut self, path: PathBuf) {
        self.files.set(path.clone(), None);
        self.touched.push(path);
    }
}

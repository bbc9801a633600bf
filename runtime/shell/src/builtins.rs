//! The commands whose effect their arguments fix.

use backseat_model::patch::parse_apply_patch;
use backseat_model::path;

use super::arguments::Arguments;
use super::print::{self, Selection};
use super::walk::Walk;
use super::word::Word;
use super::{Certainty, Effect, Piece, Target};

impl Walk {
    /// Follows one simple command, and returns what it prints. The exit code speaks for it only if it is `last`.
    pub fn run(&mut self, words: &[Word], input: Vec<Piece>, last: bool) -> Vec<Piece> {
        let Some((name, arguments)) = words.split_first() else { return Vec::new() };
        let arguments = Arguments(arguments);
        let name = name.value().unwrap_or_default();
        let name = ["/usr/bin/", "/bin/"].iter().find_map(|folder| name.strip_prefix(folder)).unwrap_or(name);
        let text = |print: fn(&[&str]) -> Option<String>| {
            vec![arguments.values().and_then(|values| print(&values)).map_or(Piece::Unknown, Piece::Text)]
        };
        if let Some((selection, files)) = Selection::of(name, arguments) {
            if files.is_empty() {
                return selection.apply(input);
            }
            let mut input = Some(input);
            let read = |file: &str| if file == "-" { input.take().unwrap_or_default() } else { vec![self.read(file)] };
            return selection.apply(files.into_iter().flat_map(read).collect());
        }
        match name {
            ":" | "true" => {}
            "echo" => return text(print::echo),
            "printf" => {
                if arguments.0.first().is_some_and(|word| word.text == "-v") {
                    self.forget_variables();
                }
                return text(print::printf);
            }
            "cd" | "pushd" | "popd" => {
                self.change_folder(arguments.operands(&[]).first().copied().filter(|_| name != "popd"));
                return if name == "cd" { Vec::new() } else { vec![Piece::Unknown] };
            }
            "set" => {
                self.shell.stops_on_failure |=
                    arguments.has("e", &[]) || arguments.0.iter().any(|w| w.text == "errexit");
            }
            "exit" | "return" => {
                let fails = arguments.0.first().and_then(Word::value).is_some_and(|code| code != "0");
                self.floor = self.floor.max(if fails { Certainty::OnSuccess } else { Certainty::Doubtful });
                self.may_fail(false);
            }
            "tee" => {
                let append = arguments.has("a", &["append"]);
                arguments.operands(&[]).into_iter().for_each(|file| self.write(file, &input, append));
                return input;
            }
            "mkdir" | "touch" | "chmod" | "rmdir" => {
                self.can_write();
                let folders = arguments.operands(&["-m"]).into_iter().filter(|_| name == "mkdir");
                let folders: Vec<_> = folders.filter_map(|folder| self.path(folder)).collect();
                for folder in folders {
                    self.effect(Effect::MakeFolder(folder));
                }
            }
            "rm" | "unlink" => self.remove(arguments),
            "mv" | "cp" => self.transfer(arguments, name == "cp"),
            "apply_patch" | "applypatch" => {
                self.apply_patch(arguments, &input);
                return vec![Piece::Unknown];
            }
            _ => return self.program(name, arguments, input, last),
        }
        Vec::new()
    }

    pub fn change_folder(&mut self, folder: Option<&Word>) {
        let folder = folder.filter(|folder| folder.text != "-").and_then(|folder| self.path(folder));
        self.script.folders.extend(folder.clone());
        self.shell.cwd = folder.filter(|_| self.certainty() < Certainty::Doubtful);
    }

    pub fn remove(&mut self, arguments: Arguments) {
        self.can_write();
        let plain = arguments.only("frRvdq", &["force", "recursive", "verbose", "quiet"]);
        let recursive = arguments.has("rRd", &["recursive"]);
        for word in arguments.operands(&[]) {
            match self.path(word).filter(|_| plain) {
                Some(path) => self.effect(Effect::Remove { path, recursive }),
                None => self.unseen(word),
            }
        }
    }

    pub fn transfer(&mut self, arguments: Arguments, keep: bool) {
        self.can_write();
        let operands = arguments.operands(&[]);
        let Some((destination, sources)) = operands.split_last() else { return };
        if !arguments.only("afpRrv", &["force", "recursive", "verbose", "archive"]) {
            let changed =
                if keep && !arguments.has("t", &["target-directory"]) { &[*destination] } else { &operands[..] };
            return changed.iter().for_each(|word| self.unseen(word));
        }
        let into = sources.len() > 1 || matches!(path::name(&destination.text), "" | "." | "..");
        for source in sources {
            // `cp -r a/. b` copies what is in a folder, and so does `cp -r a/ b` on some systems.
            let whole = !(keep && matches!(path::name(&source.text), "" | "." | ".."));
            if let (Some(from), Some(to), true) = (self.path(source), self.path(destination), whole) {
                self.effect(Effect::Transfer { from, to, into, keep });
            } else {
                self.unseen(destination);
                if !keep {
                    self.unseen(source);
                }
            }
        }
    }

    fn apply_patch(&mut self, arguments: Arguments, input: &[Piece]) {
        self.can_write();
        let patch = match (arguments.0, input) {
            ([patch], _) => patch.value(),
            ([], [Piece::Text(patch)]) => Some(&**patch),
            _ => None,
        };
        let changes = patch.and_then(|patch| parse_apply_patch(patch).ok()).zip(self.shell.cwd.as_deref());
        let effect = changes.map_or(Effect::Unseen(Target::Tree), |(mut changes, cwd)| {
            let paths = changes.iter_mut().flat_map(|change| change.moved_to.iter_mut().chain([&mut change.path]));
            paths.for_each(|file| *file = path::absolute(cwd, file));
            Effect::Patch(changes)
        });
        // A patch that does not fit fails without naming a file in the usual words.
        self.may_fail(true);
        self.effect(effect);
    }
}

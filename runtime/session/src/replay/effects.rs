//! Replays what a shell command did to files.

use std::collections::HashSet;
use std::sync::Arc;

use backseat_model::glob::Glob;
use backseat_model::{MAX_FILE_BYTES, ShellResult, path};

use super::ledger::Ledger;
use super::printed;
use crate::content::Content;
use crate::overlay::Known;
use backseat_shell::{Certainty, Effect, Piece, Script, Target};

/// What the shell and the file utilities say when they cannot do as asked.
const COMPLAINTS: [&str; 10] = [
    "no such file",
    "permission denied",
    "not permitted",
    "is a directory",
    "not a directory",
    "read-only file system",
    "no space left",
    "cannot overwrite",
    "syntax error",
    "parse error",
];

impl Ledger<'_> {
    /// Replays a command that has run. The files in `patched` were changed by a patch that has its own record.
    pub fn ran(&mut self, command: &str, cwd: &str, result: &ShellResult, patched: &[String]) {
        let script = Script::parse(command, cwd);
        let recorded: HashSet<_> = result.changes.iter().map(|change| path::absolute(cwd, &change.path)).collect();
        let failed = result.exit_code.is_some_and(|code| code != 0);
        let complaints = if script.effects.is_empty() { Vec::new() } else { complaints(result) };
        let mut fixed = HashSet::new();

        for (effect, certainty) in &script.effects {
            let targets = effect.targets();
            let paths =
                || targets.iter().filter_map(|target| if let Target::Path(path) = target { Some(path) } else { None });
            let ran = match certainty {
                Certainty::Sure => !failed || script.fallible,
                Certainty::OnSuccess => result.exit_code == Some(0),
                Certainty::Doubtful => false,
            } && !self.is_full()
                && !complaints.iter().any(|line| concerns(line, effect, paths()));

            if matches!(effect, Effect::Patch(_)) && paths().any(|path| patched.contains(path)) {
                continue;
            }
            if let Effect::Write { path, content, append } = effect
                && ran
                && (fixed.contains(path) || !(*append && recorded.contains(path)))
                && let Some(text) = self.text(content)
            {
                // The command's text is exact, which a host's diff may not be.
                let change = result.changes.iter().find(|change| path::absolute(cwd, &change.path) == *path);
                if let Some(change) = change.filter(|_| !fixed.contains(path)) {
                    self.note(path, &change.before);
                }
                if *append {
                    self.append(path, &text);
                } else {
                    self.write(path, Content::whole(text));
                }
                fixed.insert(path.clone());
            } else if paths().any(|path| recorded.contains(path)) {
                for path in paths() {
                    fixed.remove(path);
                }
            } else {
                self.effect(effect, ran, failed, &recorded);
            }
        }
        for change in &result.changes {
            let path = path::absolute(cwd, &change.path);
            if script.only_checks_out() {
                self.tree.forget(&path);
            } else if !fixed.contains(&path) {
                self.change(cwd, change);
            }
        }
        printed::learn(self, &script, result);
    }

    /// `recorded` files keep their content, since the host's diff of them is yet to be applied.
    fn effect(&mut self, effect: &Effect, ran: bool, failed: bool, recorded: &HashSet<String>) {
        match effect {
            Effect::Checkout(targets) => targets.iter().for_each(|target| self.forget(target, recorded)),
            Effect::Mentions { text, script, cwd } => self.mentioned(text, script.as_deref(), cwd, recorded),
            Effect::MakeFolder(folder) if ran => self.tree.set(folder, Known::Folder),
            Effect::MakeFolder(_) => {}
            Effect::Remove { path, recursive } if ran => self.remove(path, *recursive),
            Effect::Transfer { from, to, into, keep } if ran => self.transfer(from, to, *into, *keep),
            Effect::Patch(changes) if ran => changes.iter().for_each(|change| self.change("/", change)),
            // A patch that does not fit changes nothing.
            Effect::Patch(_) if failed && self.entries.is_empty() => {
                effect.targets().iter().for_each(|target| self.forget(target, recorded));
            }
            _ => {
                let targets = effect.targets();
                for target in &targets {
                    self.forget(target, recorded);
                    if let (Target::Path(path), Effect::Write { .. }) = (target, effect) {
                        self.tree.set(path, Known::Forgotten);
                    }
                }
                // A host that recorded changes has recorded them all.
                self.unseen += u64::from(recorded.is_empty());
            }
        }
    }

    fn forget(&mut self, target: &Target, recorded: &HashSet<String>) {
        let paths: Vec<Arc<str>> = match target {
            Target::Unnamed => return,
            Target::Path(path) => self.tree.certain(Some(path)).cloned().chain([Arc::from(&**path)]).collect(),
            Target::Tree => self.tree.certain(None).cloned().collect(),
            Target::Pattern(pattern) => {
                // Globs are anchored without their leading slash.
                let glob = Glob::new(pattern);
                let matches =
                    |path: &&Arc<str>| path::ancestors(path).any(|each| glob.matches(each.trim_start_matches('/')));
                self.tree.certain(None).filter(matches).cloned().collect()
            }
        };
        paths.iter().filter(|path| !recorded.contains(&***path)).for_each(|path| self.tree.forget_one(path));
    }

    /// Forgets the files that a program's text names. Whether it writes them, only running it would tell.
    fn mentioned(&mut self, text: &str, script: Option<&str>, cwd: &str, recorded: &HashSet<String>) {
        let source = script.and_then(|script| self.content(script));
        let mut changes = false;
        for text in [text].into_iter().chain(source.as_deref().map(Content::raw)) {
            let words = text.split(|c: char| c.is_whitespace() || "\"'`=,;:()<>|&{}".contains(c));
            let quoted = text.split(['"', '\'', '\n']).filter(|quoted| quoted.contains(' '));
            let names: HashSet<&str> = words.chain(quoted).filter(|name| !name.is_empty()).collect();
            for name in names {
                let path = path::absolute(cwd, name);
                if name.contains('*') && has_extension(name) {
                    self.forget(&Target::Pattern(path), recorded);
                } else if matches!(self.tree.get(&path), Some(Known::File(_)))
                    && Some(&*path) != script
                    && !recorded.contains(&path)
                {
                    self.tree.forget_one(&path);
                    changes = true;
                }
            }
            changes |= [".write(", "write_text(", "write_bytes(", "writeFile"].iter().any(|call| text.contains(call));
        }
        self.unseen += u64::from(changes && recorded.is_empty());
    }

    /// What the pieces come to, if all of them are known.
    fn text(&self, pieces: &[Piece]) -> Option<String> {
        let mut text = String::new();
        for piece in pieces {
            // What is past the limit is skipped, whatever else follows.
            if text.len() > MAX_FILE_BYTES {
                break;
            }
            match piece {
                Piece::Text(more) => text.push_str(more),
                Piece::File(read) if !read.numbered => {
                    let content = self.content(&read.path).filter(|content| content.is_whole())?;
                    let lines =
                        content.raw().split_inclusive('\n').take(read.last.map_or(usize::MAX, |last| last as usize));
                    text.extend(lines.skip(read.first as usize - 1));
                }
                Piece::File(_) | Piece::Unknown => return None,
            }
        }
        Some(text)
    }

    /// The known files in a folder, with their paths from it.
    fn files_in(&self, folder: &str) -> Vec<String> {
        let files = self.tree.below(folder).filter(|(_, known)| known.is_file());
        files.filter_map(|(file, _)| path::inside(folder, file)).map(str::to_owned).collect()
    }

    /// Whether a path that may be either is a file rather than a folder. Without a record, its name must tell.
    fn is_file(&self, path: &str) -> bool {
        !self.tree.is_folder(path) && (self.tree.get(path).is_some_and(Known::is_file) || has_extension(path))
    }

    fn remove(&mut self, path: &str, recursive: bool) {
        if matches!(self.tree.get(path), Some(Known::Absent)) && !self.tree.is_folder(path) {
            return;
        }
        if !recursive || self.is_file(path) {
            return self.delete(path);
        }
        self.files_in(path).iter().for_each(|file| self.delete(&path::resolve(path, file)));
        self.remove_folder(path);
    }

    fn remove_folder(&mut self, folder: &str) {
        let rest: Vec<_> = self.tree.below(folder).map(|(path, _)| path.clone()).collect();
        rest.iter().map(|path| &**path).chain([folder]).for_each(|path| self.tree.set(path, Known::Absent));
        // It may have held files that the record never shows.
        self.unseen += 1;
    }

    fn transfer(&mut self, from: &str, to: &str, into: bool, keep: bool) {
        let into = into || self.tree.is_folder(to);
        let inside = path::resolve(to, path::name(from));
        // `mv a.js lib` may rename the file, but more likely moves it into a folder.
        let unclear = !into && has_extension(from) && !self.is_file(to) && self.tree.get(to).is_none();
        let to = if into { &inside } else { to };
        if from == to {
            return;
        }
        if unclear {
            self.tree.forget(to);
            if !keep {
                self.tree.set(from, Known::Absent);
            }
            self.unseen += 1;
        } else if self.is_file(from) || (!self.tree.is_folder(from) && self.is_file(to)) {
            self.transfer_file(from, to, keep);
        } else {
            self.tree.forget(to);
            for file in self.files_in(from) {
                if self.is_full() {
                    break;
                }
                self.transfer_file(&path::resolve(from, &file), &path::resolve(to, &file), keep);
            }
            if keep { self.unseen += 1 } else { self.remove_folder(from) }
        }
    }

    fn transfer_file(&mut self, from: &str, to: &str, keep: bool) {
        match self.content(from) {
            _ if !keep => self.rename(from, to),
            Some(content) if !content.is_whole() => {
                self.tree.set(to, Known::File(content));
                self.unseen += 1;
            }
            content => self.write(to, content.as_deref().cloned()),
        }
    }
}

fn has_extension(path: &str) -> bool {
    path::name(path)
        .rsplit_once('.')
        .is_some_and(|(stem, extension)| !stem.is_empty() && extension.starts_with(char::is_alphabetic))
}

/// The lines of the output that say that something could not be done, in lower case.
fn complaints(result: &ShellResult) -> Vec<String> {
    const MAX_COMPLAINTS: usize = 64;
    const SPEAKERS: [&str; 9] = ["sh", "(eval)", "cat", "cd", "cp", "mkdir", "mv", "rm", "tee"];
    let lines = result.output.as_deref().unwrap_or_default().lines();
    let spoken = lines
        .filter(|line| line.split_once(':').is_some_and(|(who, _)| SPEAKERS.iter().any(|each| who.ends_with(each))));
    let complains = |line: &String| COMPLAINTS.iter().any(|complaint| line.contains(complaint));
    spoken.map(str::to_lowercase).filter(complains).take(MAX_COMPLAINTS).collect()
}

/// Whether a complaint casts doubt on an effect: it names one of its files, or is about the folder or the syntax.
fn concerns<'a>(complaint: &str, effect: &'a Effect, paths: impl Iterator<Item = &'a String>) -> bool {
    let source = if let Effect::Transfer { from, .. } = effect { Some(from) } else { None };
    ["cd:", "mkdir:", "syntax error", "parse error"].iter().any(|general| complaint.contains(general))
        || paths.chain(source).any(|path| complaint.contains(&path::name(path).to_lowercase()))
}

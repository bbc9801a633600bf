//! What a shell command runs and does, as far as its text tells. Internal: its interface may change in any release.
//!
//! [`commands()`] lists its programs, [`checks()`] the tests, linters and builds among them with their results, and
//! [`Script`] what it does to files.
//!
//! Nothing here runs a command or looks at a disk. Every answer errs on the safe side: a command that is not
//! understood can write, and content that its text does not fix is unknown.
//!
//! ```
//! use backseat_shell::Script;
//!
//! let script = Script::parse("cd src && sed -n '1,40p' main.rs", "/repo");
//! assert!(script.read_only);
//! assert_eq!(script.reads[0].path, "/repo/src/main.rs");
//! ```

mod arguments;
mod builtins;
mod checks;
mod commands;
mod git;
mod print;
mod programs;
mod redirect;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;
mod wrappers;

use backseat_model::FileChange;

pub use self::checks::{Check, CheckKind, CheckResult, checks};
pub use self::commands::{Command, commands};

/// What is known of one command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// Whether it certainly changes no file.
    pub read_only: bool,
    /// The files that it plainly prints, as `cat`, `sed -n` and `head` do.
    pub reads: Vec<Read>,
    /// The absolute folders that it changes into.
    pub folders: Vec<String>,
    /// What it does to files, in order.
    pub effects: Vec<(Effect, Certainty)>,
    /// What it prints, in order.
    pub prints: Vec<Piece>,
    /// Whether it runs anything that may fail without naming a file, and so explain an exit code.
    pub fallible: bool,
    /// Whether anything but git's own bookkeeping and checkouts can write.
    writes: bool,
}

impl Script {
    /// Reads `command`, which starts in the absolute folder `cwd`.
    ///
    /// One that is not valid, or is past the limits of size or nesting, may write any file that it mentions.
    pub fn parse(command: &str, cwd: &str) -> Self {
        walk::script(command, cwd)
    }

    /// Whether git brings content that the agent did not write: a checkout, a pull, a stash and the like.
    pub fn checks_out(&self) -> bool {
        self.effects.iter().any(|(effect, _)| matches!(effect, Effect::Checkout(_)))
    }

    /// Whether it [checks out](Self::checks_out), and nothing else in it can write.
    pub fn only_checks_out(&self) -> bool {
        self.checks_out() && !self.writes
    }

    /// The absolute paths that it names to be written, moved or removed. Some may be folders.
    pub fn named_files(&self) -> Vec<String> {
        let targets = self.effects.iter().flat_map(|(effect, _)| effect.targets());
        targets.filter_map(|target| if let Target::Path(path) = target { Some(path) } else { None }).collect()
    }
}

/// A file that a command prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    /// Absolute.
    pub path: String,
    /// The number of the first line printed.
    pub first: u32,
    /// The number of the last line asked for, unless that is the file's last.
    pub last: Option<u32>,
    /// Whether each line comes after its number and a tab.
    pub numbered: bool,
}

/// A stretch of what a command prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Exactly this text.
    Text(String),
    /// Lines of a file.
    File(Read),
    /// Any text, or none.
    Unknown,
}

/// How sure it is that a part of a command ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It ran, unless the output complains of a file.
    Sure,
    /// It ran if the whole command succeeded.
    OnSuccess,
    /// It depends on something that is not on record.
    Doubtful,
}

/// Files that a command may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A file, or everything in a folder.
    Path(String),
    /// The files and folders whose absolute paths match a glob.
    Pattern(String),
    /// A file whose name a variable holds.
    Unnamed,
    /// Any file.
    Tree,
}

/// One thing that a command does to files. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A redirection or `tee` whose content the text fixes.
    Write {
        /// The file.
        path: String,
        /// What goes into it. No piece is unknown.
        content: Vec<Piece>,
        /// Whether the old content stays before it.
        append: bool,
    },
    /// `cp` or `mv`.
    Transfer {
        /// A file or a folder.
        from: String,
        /// Its new name, or the folder that it goes into.
        to: String,
        /// Whether `to` is surely a folder. Otherwise only the files can tell.
        into: bool,
        /// Whether the source stays, as with `cp`.
        keep: bool,
    },
    /// `rm`.
    Remove {
        /// What is removed.
        path: String,
        /// Whether it may be a folder.
        recursive: bool,
    },
    /// `mkdir`.
    MakeFolder(String),
    /// `apply_patch`.
    Patch(Vec<FileChange>),
    /// A change whose content the text does not fix.
    Unseen(Target),
    /// Git puts content there that the agent did not write.
    Checkout(Vec<Target>),
    /// A program that we do not know, which may write the files that are named to it.
    Mentions {
        /// Its arguments and its input.
        text: String,
        /// The file that it runs, which may name more.
        script: Option<String>,
        /// The folder in which it runs.
        cwd: String,
    },
}

impl Effect {
    /// What it changes by name.
    pub fn targets(&self) -> Vec<Target> {
        let path = |path: &String| Target::Path(path.clone());
        match self {
            Self::Write { path: file, .. } | Self::Remove { path: file, .. } => vec![path(file)],
            Self::Transfer { from, to, into, keep } => {
                let to = if *into { format!("{to}/{}", backseat_model::path::name(from)) } else { to.clone() };
                std::iter::once(Target::Path(to)).chain((!keep).then(|| path(from))).collect()
            }
            Self::Patch(changes) => changes
                .iter()
                .flat_map(|change| std::iter::once(&change.path).chain(&change.moved_to))
                .map(path)
                .collect(),
            Self::Unseen(target) => vec![target.clone()],
            Self::MakeFolder(_) | Self::Checkout(_) | Self::Mentions { .. } => Vec::new(),
        }
    }
}

//! The principles that run, and how configuration has set each of them up.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use backseat_detect::{Board, Principle};
use backseat_model::glob::{self, Glob};
use backseat_model::{Event, EventKind, File, FileChange, Level, path};

/// A principle as configured.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The principle.
    pub principle: Arc<Principle>,
    /// What its findings lead to.
    pub level: Level,
    /// The only files that it judges. Events that have no file are judged in any case.
    pub include: Option<Scope>,
    /// Files that it does not judge.
    pub exclude: Vec<Scope>,
    /// Added to the principle's own advice.
    pub advice: Option<String>,
    /// What its detector gets as `event.options`.
    pub options: Option<serde_json::Value>,
    /// Trimmed lines whose `backseat-ignore` comment silences nothing, each with its absolute file, unless it is in a
    /// command.
    pub void_comments: Vec<(Option<String>, String)>,
}

impl Rule {
    /// A rule that has only a level.
    pub fn new(principle: Arc<Principle>, level: Level) -> Self {
        let (exclude, void_comments) = (Vec::new(), Vec::new());
        Self { principle, level, include: None, exclude, advice: None, options: None, void_comments }
    }

    /// Whether `include` and `exclude` let it judge an event.
    pub fn covers(&self, event: &Event) -> bool {
        event.file().is_none_or(|file| {
            self.include.as_ref().is_none_or(|scope| scope.holds(file))
                && !self.exclude.iter().any(|scope| scope.holds(file))
        })
    }
}

/// Some files, named by globs.
#[derive(Clone, Debug)]
pub struct Scope {
    base: Option<String>,
    globs: Vec<String>,
    compiled: OnceLock<HashMap<String, Glob>>,
}

impl Scope {
    /// The files that `globs` select from the absolute folder `base`, or without one by their relative paths.
    pub fn new(base: Option<String>, globs: Vec<String>) -> Self {
        Self { base, globs, compiled: OnceLock::new() }
    }

    fn holds(&self, file: &File) -> bool {
        let relative = self.base.as_ref().map_or(Some(&*file.relative_path), |base| path::inside(base, &file.path));
        let Some(relative) = relative.filter(|_| !self.globs.is_empty()) else { return false };
        let compiled = self.compiled.get_or_init(|| {
            let patterns = self.globs.iter().map(|glob| glob.strip_prefix('!').unwrap_or(glob));
            patterns.map(|pattern| (pattern.to_owned(), Glob::new(pattern))).collect()
        });
        glob::selects(&self.globs, |pattern| compiled[pattern].matches(relative))
    }
}

/// The rules that hold in one place. Any number of judges can share them.
pub struct Rules {
    pub(super) board: Arc<Board>,
    denying: Board,
    pub(super) secret: Board,
    by_id: HashMap<String, Rule>,
}

impl Rules {
    /// Rules from principles and their levels, in board order.
    pub fn new(principles: impl IntoIterator<Item = (Arc<Principle>, Level)>) -> Self {
        Self::of(principles.into_iter().map(|(principle, level)| Rule::new(principle, level)))
    }

    /// These rules, in board order. Those that are off are left out.
    pub fn of(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut all: Vec<_> = rules.into_iter().filter(|rule| rule.level != Level::Off).collect();
        let differs = |rule: &Rule| rule.options.is_some() || !rule.principle.is_set_to(rule.level);
        for rule in all.iter_mut().filter(|rule| rule.principle.knows_session() && differs(rule)) {
            rule.principle = Arc::new(rule.principle.configured(rule.level, rule.options.as_ref()));
        }
        let board = |is_on: fn(&Rule) -> bool| {
            Board::new(all.iter().filter(|rule| is_on(rule)).map(|rule| Arc::clone(&rule.principle)).collect())
        };
        Self {
            board: Arc::new(board(|_| true)),
            denying: board(|rule| rule.level >= Level::Ask),
            secret: board(|rule| rule.principle.secret),
            by_id: all.into_iter().map(|rule| (rule.principle.id.clone(), rule)).collect(),
        }
    }

    /// Every principle that runs.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The principles that can stop a call: those at `ask` and `deny`.
    pub fn denying(&self) -> &Board {
        &self.denying
    }

    /// A principle's rule, unless it is off.
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.by_id.get(id)
    }

    /// A principle's level. One that is not on the board is off.
    pub fn level(&self, id: &str) -> Level {
        self.rule(id).map_or(Level::Off, |rule| rule.level)
    }

    /// Whether any rule can stop a read before it happens.
    pub fn stop_reads(&self) -> bool {
        let watches = |principle: &Principle| principle.handlers.iter().any(|handler| handler.kind == EventKind::Read);
        self.denying.principles().iter().any(|principle| principle.knows_session() && watches(principle))
    }

    /// Whether any detector can read the session's history. If none can, none is kept.
    pub fn want_history(&self) -> bool {
        self.board.principles().iter().any(|principle| principle.knows_session())
    }
}

/// Where configuration follows the file: the rules of each folder.
pub trait Rulebook: Send + Sync {
    /// The rules for the files in an absolute folder. Folders that are configured alike should share one value.
    fn rules(&self, folder: &str) -> Arc<Rules>;

    /// The agent's call has made these changes, with paths from `cwd`. They have not been judged yet.
    fn changed(&self, _cwd: &str, _changes: &[FileChange]) {}
}

//! Follows a command's syntax tree: what runs, in which folder, and where its output goes.

use std::rc::Rc;

use backseat_model::path;
use brush_parser::ast::{
    AndOr, AndOrList, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand,
    CompoundList, Pipeline, SeparatorOperator, SimpleCommand,
};

use super::word::{Variables, Word};
use super::{Certainty, Effect, Piece, Read, Script, Target, syntax};

/// How many shells deep `bash -c` is followed.
const MAX_SHELLS: usize = 3;
/// A longer value is not remembered: a few doublings would fill the memory.
const MAX_VARIABLE_BYTES: usize = 1024;
/// No system takes a longer path, and each `cd` could make the folder longer.
const MAX_PATH_BYTES: usize = 4096;
/// Of the text that one command writes. `tee` copies it for each file.
const MAX_WRITTEN_BYTES: usize = 16 << 20;

pub(super) fn script(command: &str, cwd: &str) -> Script {
    let start = path::absolute("/", cwd);
    let mut walk = Walk {
        script: Script { read_only: true, ..Script::default() },
        shell: Shell { cwd: Some(start.clone()), ..Shell::default() },
        start,
        certainty: Certainty::Sure,
        floor: Certainty::Sure,
        fallible: 0,
        shells: 0,
        written: 0,
        vague: false,
    };
    let prints = walk.source(command, true);
    if walk.vague {
        walk.mentions(command.to_owned(), None);
    }
    let read = |piece: &Piece| if let Piece::File(read) = piece { Some(read.clone()) } else { None };
    Script { reads: prints.iter().filter_map(read).collect(), prints, fallible: walk.fallible > 0, ..walk.script }
}

/// What a subshell changes for itself only.
#[derive(Clone, Default)]
pub(super) struct Shell {
    pub cwd: Option<String>,
    pub variables: Rc<Variables>,
    /// `set -e`
    pub stops_on_failure: bool,
}

pub(super) struct Walk {
    pub script: Script,
    pub shell: Shell,
    start: String,
    /// Of the branch that is being followed.
    certainty: Certainty,
    /// Of everything from here on, since something may have ended the shell.
    pub floor: Certainty,
    /// How many commands so far may have failed without complaining of a file.
    fallible: usize,
    shells: usize,
    written: usize,
    /// Whether it writes a file whose name is computed, perhaps from a name elsewhere in its text.
    vague: bool,
}

impl Walk {
    /// Follows a whole script. Only if it is `last` does the exit code speak for it.
    pub fn source(&mut self, source: &str, last: bool) -> Vec<Piece> {
        let Some(program) = (self.shells < MAX_SHELLS).then(|| syntax::parse(source)).flatten() else {
            self.can_write();
            self.may_fail(true);
            self.mentions(source.to_owned(), None);
            return vec![Piece::Unknown];
        };
        self.shells += 1;
        let count = program.complete_commands.len();
        let lists = program.complete_commands.iter().zip(1..);
        let prints = lists.flat_map(|(list, nth)| self.list(list, last && nth == count)).collect();
        self.shells -= 1;
        prints
    }

    pub fn certainty(&self) -> Certainty {
        self.certainty.max(self.floor)
    }

    pub fn can_write(&mut self) {
        self.script.read_only = false;
        self.script.writes = true;
    }

    /// Notes a command that may fail. A `slow` one may also use up the time that the host allows.
    pub fn may_fail(&mut self, slow: bool) {
        self.fallible += 1;
        if slow || self.shell.stops_on_failure {
            self.floor = self.floor.max(Certainty::OnSuccess);
        }
    }

    pub fn effect(&mut self, effect: Effect) {
        self.script.effects.push((effect, self.certainty()));
    }

    pub fn mentions(&mut self, text: String, script: Option<String>) {
        let cwd = self.shell.cwd.as_ref().unwrap_or(&self.start).clone();
        self.effect(Effect::Mentions { text, script, cwd });
    }

    /// The absolute form of a path, unless it is too long or relative to a folder that is not known.
    pub fn resolve(&self, file: &str) -> Option<String> {
        let cwd = self.shell.cwd.as_deref().or_else(|| path::is_absolute(&file.replace('\\', "/")).then_some("/"))?;
        (!file.is_empty()).then(|| path::absolute(cwd, file)).filter(|path| path.len() <= MAX_PATH_BYTES)
    }

    pub fn path(&self, word: &Word) -> Option<String> {
        self.resolve(word.value()?)
    }

    pub fn read(&self, file: &str) -> Piece {
        let path = self.resolve(file).filter(|path| !is_device(path));
        match path {
            Some(path) => Piece::File(Read { path, first: 1, last: None, numbered: false }),
            None if file == "/dev/null" => Piece::Text(String::new()),
            None => Piece::Unknown,
        }
    }

    /// The files that a word may name.
    pub fn target(&self, word: &Word) -> Target {
        if let Some(path) = self.path(word) {
            return Target::Path(path);
        }
        let anchored = (!word.text.starts_with("**")).then(|| self.resolve(&word.text)).flatten();
        let floating = || format!("**{}", path::resolve("/", word.text.trim_start_matches('*')));
        match anchored {
            _ if word.is_unknown() => Target::Tree,
            Some(pattern) => Target::Pattern(pattern),
            None if word.text.starts_with('*') => Target::Pattern(format!("**{}", word.text.trim_start_matches('*'))),
            None => Target::Pattern(floating()),
        }
    }

    /// Notes a change of unknown content to what `word` names.
    pub fn unseen(&mut self, word: &Word) {
        // A variable is far more often a temporary file than any file of the project.
        let variable = word.is_unknown() && !word.substitutes;
        self.vague |= variable;
        let target = if variable { Target::Unnamed } else { self.target(word) };
        self.effect(Effect::Unseen(target));
    }

    /// Sends `content` to the file that `word` names.
    pub fn write(&mut self, word: &Word, content: &[Piece], append: bool) {
        let path = self.path(word);
        let mut is_fixed = |path: &str| {
            content.iter().all(|piece| {
                self.written += match piece {
                    Piece::Text(text) => text.len(),
                    // The shell empties the file before `head f > f` reads it.
                    Piece::File(read) if read.path != path => size_of::<Piece>() + read.path.len(),
                    Piece::File(_) | Piece::Unknown => return false,
                };
                self.written <= MAX_WRITTEN_BYTES
            })
        };
        match path {
            Some(path) if is_device(&path) => return,
            Some(path) if is_fixed(&path) => {
                self.effect(Effect::Write { path, content: content.to_vec(), append });
            }
            _ => self.unseen(word),
        }
        self.can_write();
    }

    pub fn in_subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shell.clone();
        let result = follow(self);
        self.shell = outer;
        result
    }

    pub fn in_doubt<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.certainty, Certainty::Doubtful);
        let result = follow(self);
        self.certainty = outer;
        result
    }

    pub fn forget_variables(&mut self) {
        self.shell.variables = Rc::default();
    }

    pub fn list(&mut self, items: &CompoundList, last: bool) -> Vec<Piece> {
        let mut prints = Vec::new();
        for (item, nth) in items.0.iter().zip(1..) {
            prints.extend(match item.1 {
                SeparatorOperator::Sequence => self.chain(&item.0, last && nth == items.0.len()),
                SeparatorOperator::Async => self.in_doubt(|walk| walk.in_subshell(|walk| walk.chain(&item.0, false))),
            });
        }
        prints
    }

    fn chain(&mut self, chain: &AndOrList, last: bool) -> Vec<Piece> {
        let decides = last && chain.additional.iter().all(|next| matches!(next, AndOr::And(_)));
        let (outer, fallible) = (self.certainty, self.fallible);
        let mut prints = self.pipeline(&chain.first, decides);
        for next in &chain.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
            self.certainty = self.certainty.max(match next {
                AndOr::And(_) if self.fallible == fallible => Certainty::Sure,
                AndOr::And(_) if decides => Certainty::OnSuccess,
                _ => Certainty::Doubtful,
            });
            let printed = self.pipeline(pipeline, decides);
            if self.certainty > outer.max(Certainty::OnSuccess) && !printed.is_empty() {
                prints.push(Piece::Unknown);
            }
            prints.extend(printed);
        }
        self.certainty = outer;
        prints
    }

    fn pipeline(&mut self, pipeline: &Pipeline, last: bool) -> Vec<Piece> {
        let mut prints = match &pipeline.seq[..] {
            [command] => self.command(command, vec![Piece::Unknown], last && !pipeline.bang),
            commands => commands.iter().fold(vec![Piece::Unknown], |input, command| {
                self.in_subshell(|walk| walk.command(command, input, false))
            }),
        };
        if pipeline.bang {
            self.may_fail(false);
        }
        prints.extend(pipeline.timed.as_ref().map(|_| Piece::Unknown));
        prints
    }

    fn command(&mut self, command: &Command, input: Vec<Piece>, last: bool) -> Vec<Piece> {
        let (compound, redirects) = match command {
            Command::Simple(simple) => return self.simple(simple, input, last),
            Command::Compound(compound, redirects) => (Some(compound), redirects),
            Command::ExtendedTest(test, redirects) => {
                self.opaque(&test.expr.to_string());
                (None, redirects)
            }
            Command::Function(function) => {
                // Any name may now mean something else.
                self.can_write();
                self.floor = Certainty::Doubtful;
                self.vague = true;
                (Some(&function.body.0), &function.body.1)
            }
        };
        let streams = self.streams(redirects.iter().flat_map(|list| &list.0), input);
        let (cwd, effects) = (self.shell.cwd.clone(), self.script.effects.len());
        let mut prints = compound.map(|compound| self.compound(compound, last)).unwrap_or_default();
        if !streams.files.is_empty() && effects < self.script.effects.len() {
            // The files are opened before the group runs, and filled while it changes others.
            prints = vec![Piece::Unknown];
        }
        let inner = std::mem::replace(&mut self.shell.cwd, cwd);
        let prints = self.deliver(&streams, prints);
        self.shell.cwd = inner;
        prints
    }

    fn compound(&mut self, compound: &CompoundCommand, last: bool) -> Vec<Piece> {
        let mut lists: Vec<&CompoundList> = Vec::new();
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, last),
            CompoundCommand::Subshell(group) => return self.in_subshell(|walk| walk.list(&group.list, last)),
            CompoundCommand::ArithmeticForClause(clause) => {
                self.can_write();
                lists.push(&clause.body.list);
            }
            CompoundCommand::ForClause(clause) => {
                clause.values.iter().flatten().for_each(|value| drop(self.word(&value.value)));
                lists.push(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                let patterns = clause.cases.iter().flat_map(|case| &case.patterns);
                patterns.chain([&clause.value]).for_each(|word| drop(self.word(&word.value)));
                lists.extend(clause.cases.iter().filter_map(|case| case.cmd.as_ref()));
            }
            CompoundCommand::IfClause(clause) => {
                lists.extend([&clause.condition, &clause.then]);
                lists.extend(clause.elses.iter().flatten().flat_map(|each| each.condition.iter().chain([&each.body])));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                lists.extend([&clause.0, &clause.1.list]);
            }
            // The parser also takes a subshell within a subshell for arithmetic.
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {
                self.can_write();
                self.vague = true;
            }
        }
        self.forget_variables();
        self.in_doubt(|walk| lists.into_iter().for_each(|list| drop(walk.list(list, false))));
        self.may_fail(true);
        vec![Piece::Unknown]
    }

    /// A test, which changes no file unless it runs a command.
    fn opaque(&mut self, text: &str) {
        if text.contains("$(") || text.contains("<(") || text.contains(">(") || text.contains('`') {
            self.can_write();
        }
        self.may_fail(false);
    }

    pub fn word(&mut self, raw: &str) -> Word {
        let word = Word::expand(raw, &self.shell.variables);
        if word.substitutes {
            self.can_write();
        }
        word
    }

    fn simple(&mut self, simple: &SimpleCommand, input: Vec<Piece>, last: bool) -> Vec<Piece> {
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let redirects = prefix.clone().chain(suffix.clone());
        let redirects = redirects.filter_map(|item| if let Item::IoRedirect(each) = item { Some(each) } else { None });
        let mut streams = self.streams(redirects, input);

        let mut words: Vec<Word> = simple.word_or_name.iter().map(|name| self.word(&name.value)).collect();
        for item in suffix {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(&word.value)),
                Item::ProcessSubstitution(_, group) => {
                    self.in_doubt(|walk| walk.in_subshell(|walk| walk.list(&group.list, false)));
                    words.push(Word::unknown());
                }
                Item::IoRedirect(_) => {}
            }
        }
        for item in prefix {
            match item {
                Item::AssignmentWord(assignment, whole) => {
                    self.word(&whole.value);
                    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
                        &assignment.name;
                    let plain = matches!(assignment.name, AssignmentName::VariableName(_)) && !assignment.append;
                    let value = match &assignment.value {
                        AssignmentValue::Scalar(value) if plain => Some(self.word(&value.value)),
                        _ => None,
                    };
                    self.assign(name, value, words.is_empty());
                }
                Item::IoRedirect(_) => {}
                Item::Word(_) | Item::ProcessSubstitution(..) => self.can_write(),
            }
        }
        let before = self.certainty();
        let prints = self.run(&words, std::mem::take(&mut streams.input), last);
        // The command's own failure does not undo its redirections.
        let floor = std::mem::replace(&mut self.floor, before);
        let prints = self.deliver(&streams, prints);
        self.floor = floor;
        prints
    }

    fn assign(&mut self, name: &str, value: Option<Word>, lasts: bool) {
        // Variables such as PATH, PAGER and LD_PRELOAD decide what runs.
        let decides = ["PATH", "PAGER", "LD_", "GIT_", "ENV", "CONFIG", "IFS"].iter().any(|part| name.contains(part));
        if decides {
            self.can_write();
        }
        if lasts {
            let sure = self.certainty() < Certainty::Doubtful;
            let variables = Rc::make_mut(&mut self.shell.variables);
            match value.filter(|value| value.fixed && sure && value.text.len() <= MAX_VARIABLE_BYTES) {
                Some(value) => variables.insert(name.to_owned(), value.text),
                None => variables.remove(name),
            };
        }
    }
}

fn is_device(path: &str) -> bool {
    path.starts_with("/dev/") && !path.starts_with("/dev/shm/")
}

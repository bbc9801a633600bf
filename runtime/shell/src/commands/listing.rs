//! Turns the simple commands that a reader finds into the list: wrappers, folders, and scripts given to a shell.

use backseat_model::path;

use super::spelling::Dialect;
use super::{Command, Flow, Line, Sink, loose};
use crate::syntax;
use crate::wrappers::{Folder, is_among, is_assignment, wrapped};

/// How deep substitutions and scripts given to a shell are followed.
const MAX_DEPTH: usize = 8;
const MAX_WRAPPERS: usize = 16;
/// No system takes a longer path, and each `cd` could make the folder longer.
const MAX_PATH_BYTES: usize = 4096;
/// Of a `text` that stands in for another. Every command of a script may need a copy.
const MAX_STAND_IN_BYTES: usize = 1024;

/// A simple command as it is typed.
#[derive(Default)]
pub(super) struct Simple<'a> {
    pub text: &'a str,
    /// The variables before it too.
    pub words: Vec<String>,
    pub input: Option<String>,
    pub outputs: Vec<String>,
    /// Whether its standard output is redirected to a file.
    pub diverted: bool,
    pub inner: Vec<usize>,
}

/// What a command inherits, and a subshell changes for itself only.
#[derive(Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "a shell's switches are independent")]
pub(super) struct Shell {
    pub cwd: Option<String>,
    /// Where `cd -` and `popd` lead.
    previous: Option<String>,
    pub piped: Option<usize>,
    pub diverted: bool,
    /// `set -e`
    pub stops_on_failure: bool,
    /// `set -o pipefail`
    pub pipefail: bool,
    /// Whether an `exit` came before.
    pub may_have_ended: bool,
}

pub(super) struct Listing<'a> {
    whole: &'a str,
    pub commands: Vec<Command>,
    sinks: Vec<Sink>,
    pub shell: Shell,
    depth: usize,
    /// What to quote for a command that is not in the whole text as it stands, since escapes were taken out of it.
    stand_in: Option<String>,
}

impl<'a> Listing<'a> {
    pub fn of(whole: &'a str) -> Line {
        let shell = Shell { cwd: Some(".".to_owned()), ..Shell::default() };
        let mut listing = Self { whole, commands: Vec::new(), sinks: Vec::new(), shell, depth: 0, stand_in: None };
        let source = whole.trim_start_matches('\u{feff}');
        let flow = listing.source(source, Dialect::Posix);
        Line { commands: listing.commands, sinks: listing.sinks, flow }
    }

    fn source(&mut self, source: &str, dialect: Dialect) -> Flow {
        if dialect == Dialect::PowerShell {
            return self.loosely(source, dialect);
        }
        // The parser takes a carriage return for a part of a word.
        let has_crlf = source.split('\n').next().is_some_and(|line| line.ends_with('\r'));
        let (shell, count) = (self.shell.clone(), self.commands.len());
        let flow = match if has_crlf { None } else { syntax::parse(source) } {
            Some(program) => self.program(&program, source),
            None => self.loosely(source, dialect),
        };
        // Much of PowerShell is valid in a POSIX shell too, with another meaning.
        if self.depth == 0 && self.commands[count..].iter().any(loose::is_powershell) {
            self.commands.truncate(count);
            self.sinks.truncate(count);
            self.shell = shell;
            return self.loosely(source, Dialect::PowerShell);
        }
        flow
    }

    /// Lists a script that is part of the command `around`.
    pub fn nested(&mut self, script: &str, around: &str, dialect: Dialect) -> Flow {
        if self.depth == MAX_DEPTH {
            return Flow::Opaque;
        }
        let outer = self.stand_in.clone();
        if outer.is_some() || !around.contains(script) {
            let around = self.literal(around);
            self.stand_in = Some(around[..around.floor_char_boundary(MAX_STAND_IN_BYTES)].to_owned());
        }
        self.depth += 1;
        let flow = self.in_subshell(|listing| listing.source(script, dialect));
        self.depth -= 1;
        self.stand_in = outer;
        flow
    }

    /// Lists the `scripts` that the command `around` substitutes, and returns the indexes of their commands.
    pub fn substitute(&mut self, scripts: &[&str], around: &str, dialect: Dialect) -> std::ops::Range<usize> {
        let first = self.commands.len();
        for script in scripts {
            self.in_subshell(|listing| {
                (listing.shell.piped, listing.shell.diverted) = (None, true);
                listing.nested(script, around, dialect);
            });
        }
        first..self.commands.len()
    }

    pub fn in_subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shell.clone();
        let result = follow(self);
        self.shell = outer;
        result
    }

    /// Sends what the commands of one `stage` of a pipeline would show to the next stage, which is listed after them.
    pub fn pipe(&mut self, stage: std::ops::Range<usize>) {
        let Some(reader) = (stage.end..self.commands.len()).find(|at| self.commands[*at].piped.is_some()) else {
            return;
        };
        for sink in self.sinks[stage].iter_mut().filter(|sink| **sink == Sink::Shown) {
            *sink = Sink::Piped(reader);
        }
    }

    fn literal(&self, text: &str) -> String {
        match &self.stand_in {
            Some(stand_in) if self.whole.len() > 64 * MAX_STAND_IN_BYTES || !self.whole.contains(text) => {
                stand_in.clone()
            }
            _ => text.to_owned(),
        }
    }

    /// Lists a simple command, and whatever it is given to run.
    pub fn add(&mut self, simple: Simple) -> Flow {
        let mut command = Command {
            text: self.literal(simple.text),
            cwd: self.shell.cwd.clone(),
            input: simple.input,
            outputs: simple.outputs,
            piped: self.shell.piped,
            inner: simple.inner,
            ..Command::default()
        };
        unwrap(&mut command, &simple.words);
        self.change_shell(&command);

        let index = self.commands.len();
        let (script, executed, cwd) = (script_of(&command), executed_by_find(&command), command.cwd.clone());
        let diverted = simple.diverted || self.shell.diverted;
        self.commands.push(command);
        self.sinks.push(if diverted { Sink::Diverted } else { Sink::Shown });
        for words in executed {
            if self.depth < MAX_DEPTH {
                self.depth += 1;
                let text = &simple.text[..simple.text.floor_char_boundary(MAX_STAND_IN_BYTES)];
                let at = self.commands.len();
                self.in_subshell(|listing| listing.add(Simple { text, words, ..Simple::default() }));
                self.commands[at].wrappers.insert(0, "find".to_owned());
                self.depth -= 1;
            }
        }
        let Some((script, dialect)) = script else { return Flow::Run(index) };
        self.in_subshell(|listing| {
            listing.shell = Shell { cwd, diverted, piped: listing.shell.piped, ..Shell::default() };
            listing.nested(&script, simple.text, dialect)
        })
    }

    fn change_shell(&mut self, command: &Command) {
        let shell = &mut self.shell;
        let name = command.name.to_ascii_lowercase();
        let folder = command.args.iter().find(|word| !word.starts_with('-') || *word == "-");
        let next = match (&*name, folder.map(String::as_str)) {
            ("popd" | "pop-location", _) | ("cd", Some("-")) => shell.previous.take(),
            ("cd", None) => Some("~".to_owned()),
            ("cd" | "pushd" | "set-location" | "push-location", Some(folder)) => enter(shell.cwd.as_deref(), folder),
            ("set", _) => {
                for flags in command.args.iter().filter(|word| word.starts_with(['-', '+']) && word.contains('e')) {
                    shell.stops_on_failure = flags.starts_with('-');
                }
                for pair in command.args.windows(2).filter(|pair| pair[1] == "pipefail") {
                    shell.pipefail = pair[0].starts_with('-');
                }
                return;
            }
            _ => return shell.may_have_ended |= name == "exit",
        };
        shell.previous = std::mem::replace(&mut shell.cwd, next);
    }
}

/// Fills in the program that `words` really run.
fn unwrap(command: &mut Command, mut words: &[String]) {
    loop {
        let (variables, rest) = words.split_at(words.iter().take_while(|word| is_assignment(word)).count());
        command.env.extend_from_slice(variables);
        let Some((program, arguments)) = rest.split_first() else { return };
        let name = program_name(program);
        let Some(inner) = wrapped(name, arguments).filter(|_| command.wrappers.len() < MAX_WRAPPERS) else {
            name.clone_into(&mut command.name);
            command.args = arguments.to_vec();
            return;
        };
        match inner.folder {
            Folder::Same => {}
            Folder::Named(folder) => command.cwd = enter(command.cwd.as_deref(), folder),
            Folder::Unknown => command.cwd = None,
        }
        command.wrappers.push(name.to_owned());
        words = &arguments[inner.start..];
    }
}

fn program_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    let name = name.split_once('@').map_or(name, |(package, _)| if package.is_empty() { name } else { package });
    [".exe", ".EXE", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Where `cd folder` leads from `cwd`.
fn enter(cwd: Option<&str>, folder: &str) -> Option<String> {
    let folder = folder.replace('\\', "/");
    let home = ["$HOME", "${HOME}"].iter().find_map(|home| folder.strip_prefix(home));
    let folder =
        home.filter(|rest| rest.is_empty() || rest.starts_with('/')).map_or(folder.clone(), |rest| format!("~{rest}"));
    if folder.contains(['$', '`', '*']) {
        return None;
    }
    let joined =
        if folder.starts_with('~') || path::is_absolute(&folder) { folder } else { format!("{}/{folder}", cwd?) };
    let normal = path::normalize(&joined);
    (normal.len() <= MAX_PATH_BYTES && normal.starts_with('~') == joined.starts_with('~')).then_some(normal)
}

/// The script that a shell or `eval` is given as text.
fn script_of(command: &Command) -> Option<(String, Dialect)> {
    let args = &command.args;
    let after = |flags: &str| {
        let at = args.iter().position(|word| is_among(flags, &word.to_ascii_lowercase()))?;
        Some((args[at + 1..].join(" "), Dialect::PowerShell))
    };
    let script = match &*command.name {
        "eval" => args.join(" "),
        "pwsh" | "powershell" => return after("-c -command"),
        "cmd" => return after("/c //c"),
        "ash" | "bash" | "dash" | "fish" | "ksh" | "sh" | "zsh" => {
            let is_flag = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
            match args.iter().position(is_flag) {
                Some(flag) => args[flag..].iter().find(|word| !word.starts_with('-'))?.clone(),
                None => command.input.clone().filter(|_| args.iter().all(|word| word.starts_with('-')))?,
            }
        }
        _ => return None,
    };
    // What `eval "$(…)"` runs is the output of a command, which is listed already.
    (!script.starts_with("$(") && !script.starts_with('`')).then_some((script, Dialect::Posix))
}

/// The commands in `find … -exec COMMAND ;`.
fn executed_by_find(command: &Command) -> Vec<Vec<String>> {
    if command.name != "find" {
        return Vec::new();
    }
    let actions = command.args.split(|word| word == ";" || word == "+");
    let executed = actions.filter_map(|words| {
        let at = words.iter().position(|word| is_among("-exec -execdir -ok -okdir", word))?;
        Some(words[at + 1..].to_vec())
    });
    executed.collect()
}

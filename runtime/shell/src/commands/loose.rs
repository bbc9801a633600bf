//! Finds the simple commands in text that has no syntax tree: PowerShell, another shell's syntax, or a mistake.
//!
//! It knows words, quotes and operators, and no grammar. So it never fails, and tells little about exit codes.

use super::listing::{Listing, Simple};
use super::spelling::{Dialect, Spelling, document};
use super::{Command, Flow, Link};
use crate::wrappers::is_among;

/// The words that may come before a command.
const KEYWORDS: &str = "! catch do done elif else elseif esac fi finally for foreach function if then try until while";
/// The verbs with which the usual cmdlets begin.
const VERBS: &str = "Add Clear Compress ConvertFrom ConvertTo Copy Expand ForEach Format Get Import Invoke Join Measure Move \
    New Out Pop Push Remove Rename Resolve Restart Select Set Sort Split Start Stop Test Where Write";

/// Whether a command, read as a POSIX shell would, can only be PowerShell.
pub(super) fn is_powershell(command: &Command) -> bool {
    let name = &command.name;
    let is_cmdlet = name.split_once('-').is_some_and(|(verb, _)| is_among(VERBS, verb));
    let variable = name.strip_prefix('$').map(|rest| rest.trim_start_matches(char::is_alphanumeric));
    let assigns =
        variable.is_some_and(|rest| rest.starts_with('=') || command.args.first().is_some_and(|word| word == "="));
    is_cmdlet
        || assigns
        || name.starts_with("$env:")
        || name == "$LASTEXITCODE"
        || command.outputs.iter().any(|file| file == "$null")
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "|&;()<>".contains(c)
}

fn ends_powershell_word(c: char) -> bool {
    ends_word(c) || c == '{' || c == '}'
}

impl Listing<'_> {
    pub(super) fn loosely(&mut self, source: &str, dialect: Dialect) -> Flow {
        let mut reader = Reader { rest: source, dialect, documents_end: None };
        let (mut parts, mut stages) = (Vec::new(), Vec::new());
        let (mut link, mut is_plain, mut operator) = (Link::Then, true, "");
        let (inherited, mut previous) = (self.shell.piped, 0..0);
        while !reader.rest.is_empty() {
            if let Some(simple) = reader.simple(self, operator == "&") {
                let first = self.commands.len();
                stages.push(self.add(simple));
                let stage = std::mem::replace(&mut previous, first..self.commands.len());
                if stages.len() > 1 {
                    self.pipe(stage);
                }
            }
            operator = reader.operator();
            if operator == "|" {
                self.shell.piped = self.commands.len().checked_sub(1);
            } else if !stages.is_empty() {
                self.shell.piped = inherited;
                // A cmdlet at the end of a pipeline leaves the exit code to the last program, or to the host's whim.
                parts.push((link, if stages.len() == 1 { stages.remove(0) } else { Flow::Opaque }));
                stages.clear();
                link = if operator == "&&" { Link::And } else { Link::Perhaps };
            }
            is_plain &= matches!(operator, "" | "\n" | ";" | "|" | "&&");
        }
        self.shell.piped = inherited;
        if is_plain && dialect == Dialect::PowerShell { Flow::chain(parts) } else { Flow::Opaque }
    }
}

struct Reader<'a> {
    rest: &'a str,
    dialect: Dialect,
    /// What follows the here-documents that this line has begun.
    documents_end: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// Reads up to the next operator. In PowerShell, anything that `is_called` with `&` is a command.
    fn simple(&mut self, listing: &mut Listing, is_called: bool) -> Option<Simple<'a>> {
        let mut simple = Simple::default();
        let mut start = None;
        loop {
            self.skip_blanks();
            let before = self.rest;
            let redirection = self.redirection();
            let Some(word) = self.word() else { break };
            let typed = &before[..before.len() - self.rest.len()];
            simple.inner.extend(listing.substitute(&word.scripts, typed, self.dialect));
            if start.is_none() && (is_among(KEYWORDS, typed) || typed == "{" || typed == "}") {
                continue;
            }
            let start = *start.get_or_insert(before);
            simple.text = &start[..start.len() - self.rest.len()];
            match redirection {
                "" => simple.words.push(word.text),
                "<<<" => simple.input = Some(word.text),
                "<<" | "<<-" => simple.input = self.document(&word.text),
                _ if redirection.ends_with('>') => {
                    simple.diverted |= !redirection.starts_with('2');
                    simple.outputs.push(word.text);
                }
                _ => {}
            }
        }
        if self.dialect == Dialect::PowerShell && !is_called && !keep_command(&mut simple.words, simple.text) {
            return None;
        }
        start.map(|_| simple)
    }

    fn skip_blanks(&mut self) {
        let escape = if self.dialect == Dialect::Posix { '\\' } else { '`' };
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            let escaped = self.rest.strip_prefix(escape).map(|rest| rest.strip_prefix('\r').unwrap_or(rest));
            match escaped.and_then(|rest| rest.strip_prefix('\n')) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn redirection(&mut self) -> &'a str {
        let stream = usize::from(self.rest.starts_with(['0', '1', '2', '&', '*']));
        let operators = ["<<<", "<<-", "<<", "<&", "<", ">>", ">&", ">"];
        let Some(operator) = operators.iter().find(|each| self.rest[stream..].starts_with(**each)) else { return "" };
        let redirection = self.take(stream + operator.len());
        self.skip_blanks();
        redirection
    }

    fn word(&mut self) -> Option<Spelling<'a>> {
        if self.dialect == Dialect::Posix {
            let word = Spelling::read(self.rest, self.dialect, ends_word);
            return (!self.take(word.length).is_empty()).then_some(word);
        }
        let word =
            here_string(self.rest).unwrap_or_else(|| Spelling::read(self.rest, self.dialect, ends_powershell_word));
        (!self.take(word.length).is_empty()).then_some(word)
    }

    fn document(&mut self, delimiter: &str) -> Option<String> {
        let from = self.documents_end.unwrap_or(self.rest);
        let rest = from.split_once('\n').map_or("", |(_, rest)| rest);
        let (body, length) = document(rest, delimiter);
        self.documents_end = Some(&rest[length..]);
        Some(body.replace("\r\n", "\n")).filter(|body| !body.is_empty())
    }

    fn operator(&mut self) -> &'a str {
        let double = ["&&", "||"].iter().any(|operator| self.rest.starts_with(operator));
        let operator = self.take(if double { 2 } else { self.rest.chars().next().map_or(0, char::len_utf8) });
        if operator == "\n"
            && let Some(rest) = self.documents_end.take().filter(|rest| rest.len() < self.rest.len())
        {
            self.rest = rest;
        }
        operator
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

/// PowerShell's `@'…'@` or `@"…"@` at the start of `source`.
fn here_string(source: &str) -> Option<Spelling<'_>> {
    let closer = [("@'", "\n'@"), ("@\"", "\n\"@")].iter().find(|(opener, _)| source.starts_with(opener))?.1;
    let end = source.find(closer).unwrap_or(source.len());
    let text = source[2..end].trim_matches(['\r', '\n']).to_owned();
    Some(Spelling { text, scripts: Vec::new(), length: source.len().min(end + closer.len()) })
}

/// Leaves the command in a PowerShell statement, and says whether it has one: most that start with a sign are values.
///
/// `$env:A = "b"` is spelt `export A=b`, and the `$a =` before a command is dropped.
fn keep_command(words: &mut Vec<String>, text: &str) -> bool {
    let mut text = text;
    if let Some((variable, value)) = text.strip_prefix('$').and_then(|text| text.split_once('=')) {
        if variable.starts_with("env:") {
            *words = vec!["export".to_owned(), words.concat().replacen("$env:", "", 1)];
            return true;
        }
        let Some(at) = words.iter().position(|word| word.contains('=')) else { return false };
        let first = words[at].split_once('=').map(|(_, first)| first.to_owned());
        words.splice(..=at, first.filter(|first| !first.is_empty()));
        text = value.trim_start();
    }
    let is_path = ["./", ".\\", "../", "..\\", "/", "~"].iter().any(|start| text.starts_with(start));
    is_path || text.starts_with(char::is_alphabetic)
}

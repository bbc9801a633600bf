//! A word as it is typed: without its quotes, and with nothing expanded.

/// The language of a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Posix,
    PowerShell,
}

/// Of the substitutions and quotes that are open at one place.
const MAX_OPEN: usize = 64;

/// A word, and the scripts that it substitutes.
#[derive(Debug, Default)]
pub(super) struct Spelling<'a> {
    pub text: String,
    pub scripts: Vec<&'a str>,
    /// How many bytes it takes up as typed.
    pub length: usize,
}

impl<'a> Spelling<'a> {
    /// Reads the word at the start of `source`. Outside quotes, it ends at the first character for which `ends` holds.
    pub fn read(source: &'a str, dialect: Dialect, ends: fn(char) -> bool) -> Self {
        let is_posix = dialect == Dialect::Posix;
        let escape = if is_posix && !is_windows_path(source) { '\\' } else { '`' };
        let mut word = Self::default();
        let (mut rest, mut quoted) = (source, false);
        while let Some(c) = rest.chars().next().filter(|c| quoted || !ends(*c)) {
            let mut length = c.len_utf8();
            let after = &rest[length..];
            if c == '"' {
                quoted = !quoted;
            } else if c == '\'' && !quoted {
                let end = after.find('\'').unwrap_or(after.len());
                word.text.push_str(&after[..end]);
                length = rest.len().min(end + 2);
            } else if c == escape {
                let next = after.chars().next();
                length += next.map_or(0, char::len_utf8);
                match next {
                    Some('\n') | None => {}
                    Some(next) if is_posix && quoted && !"$`\"\\".contains(next) => word.text.extend([c, next]),
                    Some(next) => word.text.push(next),
                }
            } else if is_posix && !quoted && rest.starts_with("$'") {
                length = word.ansi_c(rest);
            } else if rest.starts_with("$(") || c == '`' {
                length = word.substitution(rest);
                word.text.push_str(&rest[..length]);
            } else if let Some(name) = braced_name(rest) {
                length = name.len();
                word.text.push_str(name);
            } else {
                word.text.push(c);
            }
            rest = &rest[length..];
        }
        word.length = source.len() - rest.len();
        word
    }

    /// The scripts that a here-document with an unquoted delimiter substitutes.
    pub fn scripts_in_document(body: &'a str) -> Vec<&'a str> {
        let (mut document, mut rest) = (Self::default(), body);
        while let Some(at) = rest.find(['\\', '$', '`']) {
            rest = &rest[at..];
            let length = match rest.as_bytes() {
                [b'`', ..] | [b'$', b'(', ..] => document.substitution(rest),
                [b'\\', next, ..] if next.is_ascii() => 2,
                _ => 1,
            };
            rest = &rest[length..];
        }
        document.scripts
    }

    /// Notes the script in the `$(…)` or backticks at the start of `source`, and returns their length.
    fn substitution(&mut self, source: &'a str) -> usize {
        let start = if source.starts_with('`') { 1 } else { 2 };
        let end = closer(source, start);
        if !source.starts_with("$((") {
            self.scripts.push(&source[start..end]);
        }
        source.len().min(end + 1)
    }

    /// Takes in the `$'…'` at the start of `source`, and returns its length.
    fn ansi_c(&mut self, source: &str) -> usize {
        let mut chars = source[2..].chars();
        while let Some(c) = chars.next().filter(|c| *c != '\'') {
            match (c == '\\').then(|| chars.next()).flatten() {
                Some(quote @ ('\'' | '"')) => self.text.push(quote),
                Some(next) => match crate::word::escaped(next) {
                    Some(meant) => self.text.push(meant),
                    None => self.text.extend([c, next]),
                },
                None => self.text.push(c),
            }
        }
        source.len() - chars.as_str().len()
    }
}

/// Whether a word starts like `C:\a` or `.\a`, where a backslash is surely meant as it stands.
fn is_windows_path(word: &str) -> bool {
    match word.as_bytes() {
        [drive, b':', b'\\', next, ..] => drive.is_ascii_alphabetic() && *next != b'\\',
        [b'.', b'\\', next, ..] | [b'.', b'.', b'\\', next, ..] => next.is_ascii_alphanumeric(),
        _ => false,
    }
}

/// The `${NAME}` at the start of `source`.
fn braced_name(source: &str) -> Option<&str> {
    let rest = source.strip_prefix("${")?.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:".contains(c));
    rest.starts_with('}').then(|| &source[..=source.len() - rest.len()])
}

/// The index of what closes the parenthesis or backtick before `start`, or else the length of `source`.
fn closer(source: &str, start: usize) -> usize {
    let bytes = source.as_bytes();
    let mut open = vec![if bytes[start - 1] == b'`' { b'`' } else { b')' }];
    let mut delimiter = None;
    let mut at = start;
    while let (Some(&c), Some(&awaited)) = (bytes.get(at), open.last()) {
        match c {
            _ if c == awaited => {
                open.pop();
                if open.is_empty() {
                    return at;
                }
            }
            _ if awaited == b'\'' => {}
            _ if open.len() > MAX_OPEN => break,
            b'\\' => at += 1,
            _ if awaited == b'`' => {}
            b'(' if awaited == b')' || bytes[at - 1] == b'$' => open.push(b')'),
            _ if awaited == b'"' => {}
            b'\'' | b'"' | b'`' => open.push(c),
            b'<' if bytes[at - 1] == b'<' && bytes[at - 2] != b'<' => delimiter = document_delimiter(&source[at + 1..]),
            b'\n' => {
                if let Some(delimiter) = delimiter.take() {
                    at += document(&source[at + 1..], delimiter).1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    source.len()
}

/// The delimiter that follows a `<<`.
fn document_delimiter(after: &str) -> Option<&str> {
    let name = after.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let end = name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(name.len());
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then(|| &name[..end])
}

/// The body of the here-document at the start of `source`, and its length with the delimiter.
pub(super) fn document<'a>(source: &'a str, delimiter: &str) -> (&'a str, usize) {
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        let rest = line.trim_start().strip_prefix(delimiter);
        if let Some(rest) = rest.filter(|rest| rest.trim().is_empty() || rest.trim_end() == ")\"") {
            return (&source[..start], start + line.len() - rest.len());
        }
        start += line.len();
    }
    (source, source.len())
}

//! The value of a word, where its text fixes one.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

/// Stands for what only running the command would tell. As a glob, it matches anything.
pub(super) const ANYTHING: &str = "**";

/// How much longer than its text variables may make a word.
const MAX_GROWTH: usize = 4096;

/// The variables whose values the command's own text fixes.
pub(super) type Variables = HashMap<String, String>;

/// A word after its quotes are removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Word {
    /// Its value if it is fixed, else a glob that its values match.
    pub text: String,
    pub fixed: bool,
    /// Whether it runs a command to get its value.
    pub substitutes: bool,
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Word {
    /// A word of a command line.
    pub fn expand(raw: &str, variables: &Variables) -> Self {
        let mut word = Self::empty();
        let mut chars = raw.chars().peekable();
        if chars.next_if_eq(&'~').is_some() {
            word.push_unknown();
        }
        let (mut quoted, mut in_braces) = (false, false);
        while let Some(c) = chars.next() {
            match c {
                '"' => quoted = !quoted,
                '\'' if !quoted => word.text.extend(chars.by_ref().take_while(|c| *c != '\'')),
                '\\' if quoted => word.escape(&mut chars, "$`\"\\"),
                '\\' => word.text.extend(chars.next().filter(|c| *c != '\n')),
                '$' if !quoted && chars.next_if_eq(&'\'').is_some() => word.ansi_c(&mut chars),
                '$' if !quoted && chars.peek() == Some(&'"') => {}
                '$' | '`' => word.expansion(c, &mut chars, variables, quoted, raw.len()),
                _ => {
                    in_braces |= !quoted && c == '{';
                    let lists = in_braces && (c == ',' || (c == '.' && chars.peek() == Some(&'.')));
                    word.fixed &= quoted || !(lists || matches!(c, '*' | '?' | '('));
                    word.text.push(c);
                }
            }
        }
        word
    }

    /// The body of a here-document whose delimiter is not quoted.
    pub fn expand_document(raw: &str, variables: &Variables) -> Self {
        let mut word = Self::empty();
        let mut chars = raw.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => word.escape(&mut chars, "$`\\"),
                '$' | '`' => word.expansion(c, &mut chars, variables, true, raw.len()),
                _ => word.text.push(c),
            }
        }
        word
    }

    /// A word of which nothing is known.
    pub fn unknown() -> Self {
        Self { text: ANYTHING.to_owned(), fixed: false, substitutes: false }
    }

    /// Its value, if that is fixed.
    pub fn value(&self) -> Option<&str> {
        self.fixed.then_some(&self.text)
    }

    /// Whether nothing at all is known of it.
    pub fn is_unknown(&self) -> bool {
        !self.fixed && self.text == ANYTHING
    }

    /// Whether it is an option, or a cluster of them.
    pub fn is_option(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }

    fn empty() -> Self {
        Self { text: String::new(), fixed: true, substitutes: false }
    }

    fn push_unknown(&mut self) {
        if self.fixed || !self.text.ends_with(ANYTHING) {
            self.text.push_str(ANYTHING);
        }
        self.fixed = false;
    }

    fn escape(&mut self, chars: &mut Peekable<Chars>, special: &str) {
        match chars.next_if(|c| *c == '\n' || special.contains(*c)) {
            Some('\n') => {}
            escaped => self.text.push(escaped.unwrap_or('\\')),
        }
    }

    fn ansi_c(&mut self, chars: &mut Peekable<Chars>) {
        while let Some(c) = chars.next().filter(|c| *c != '\'') {
            let escaped = |c| if matches!(c, '\'' | '"') { Some(c) } else { escaped(c) };
            match if c == '\\' { chars.next().and_then(escaped) } else { Some(c) } {
                Some(c) => self.text.push(c),
                None => self.push_unknown(),
            }
        }
    }

    fn expansion(
        &mut self,
        sign: char,
        chars: &mut Peekable<Chars>,
        variables: &Variables,
        quoted: bool,
        raw_len: usize,
    ) {
        if sign == '$' {
            let braced = chars.next_if_eq(&'{').is_some();
            let name: String =
                std::iter::from_fn(|| chars.next_if(|c| c.is_ascii_alphanumeric() || *c == '_')).collect();
            if !name.is_empty() && (!braced || chars.next_if_eq(&'}').is_some()) {
                let stays_one_word = |value: &&String| quoted || !value.contains([' ', '\t', '\n', '*', '?']);
                match variables.get(&name).filter(stays_one_word).filter(|_| self.text.len() <= raw_len + MAX_GROWTH) {
                    Some(value) => self.text.push_str(value),
                    None => self.push_unknown(),
                }
                return;
            }
            if !braced && chars.next_if(|c| "?$!#@*-".contains(*c)).is_some() {
                return self.push_unknown();
            }
            if !braced && !matches!(chars.peek(), Some('(' | '[')) {
                return self.text.push('$');
            }
        }
        // Where this ends takes a parser to tell, and no value would come of it.
        let rest: String = chars.collect();
        self.substitutes |= sign == '`' || rest.contains(['(', '`']);
        self.push_unknown();
    }
}

/// The character that `printf`, `echo -e` and `$'…'` all make of a backslash and `c`.
pub(super) fn escaped(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        't' => Some('\t'),
        'r' => Some('\r'),
        '\\' => Some('\\'),
        _ => None,
    }
}

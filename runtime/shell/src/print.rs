//! What `echo`, `printf` and the programs that select lines print.

use super::arguments::Arguments;
use super::word::escaped;
use super::{Piece, Read};

/// What bash's `echo` prints.
pub(super) fn echo(arguments: &[&str]) -> Option<String> {
    let is_flags =
        |word: &&&str| word.strip_prefix('-').is_some_and(|f| !f.is_empty() && f.chars().all(|c| "neE".contains(c)));
    let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flags).count());
    let flags = flags.concat();
    let mut text = words.join(" ");
    if flags.rfind('e') > flags.rfind('E') {
        text = unescape(&text)?;
    } else if text.contains("\\n") {
        // Bash prints this as it is, while zsh and dash break the line. The record does not name the shell.
        return None;
    }
    Some(if flags.contains('n') { text } else { text + "\n" })
}

/// What `printf` prints, for formats with no more than `%s`, `%b`, `%d` and `%%`.
pub(super) fn printf(arguments: &[&str]) -> Option<String> {
    let (format, values) = match arguments {
        ["--", format, values @ ..] => (format, values),
        [format, values @ ..] if !format.starts_with('-') => (format, values),
        _ => return None,
    };
    let format = unescape(&format.replace("\\\"", "\""))?;
    let (mut text, mut values) = (String::new(), values.iter().copied());
    loop {
        let left = values.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.next()) {
                None | Some(Some('%')) => text.push(c),
                Some(Some('s')) => text.push_str(values.next().unwrap_or_default()),
                Some(Some('b')) => text.push_str(&unescape(values.next().unwrap_or_default())?),
                Some(Some('d')) => {
                    text.push_str(values.next().filter(|n| n.parse::<i64>().is_ok_and(|v| v.to_string() == *n))?);
                }
                Some(_) => return None,
            }
        }
        if values.len() == 0 || values.len() == left {
            return Some(text);
        }
        if text.len() > backseat_model::MAX_FILE_BYTES {
            return None;
        }
    }
}

fn unescape(text: &str) -> Option<String> {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().and_then(escaped) } else { Some(c) }))
        .collect()
}

/// Which lines of its input a program passes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Selection {
    first: u32,
    last: Option<u32>,
    numbered: bool,
}

impl Selection {
    pub const ALL: Self = Self { first: 1, last: None, numbered: false };

    /// What a plain use of `cat`, `nl`, `head`, `tail` or `sed -n` selects, and from which files.
    pub fn of<'a>(program: &str, arguments: Arguments<'a>) -> Option<(Self, Vec<&'a str>)> {
        let lines = |first, last| Self { first, last, numbered: false };
        let numbered = Self { numbered: true, ..Self::ALL };
        let words = arguments.values()?;
        let (selection, files) = match (program, &words[..]) {
            ("cat", ["-n", files @ ..]) | ("nl", ["-ba", files @ ..] | ["-b", "a", files @ ..]) => (numbered, files),
            ("cat", files) => (Self::ALL, files),
            ("head", words) => {
                let (count, files) = line_count(words).unwrap_or(("10", words));
                (lines(1, Some(number(count)?)), files)
            }
            ("tail", words) => {
                let (count, files) = line_count(words)?;
                (lines(number(count.strip_prefix('+')?)?, None), files)
            }
            ("sed", ["-n", "-e", script, files @ ..] | ["-n" | "-ne", script, files @ ..]) => {
                let range = script.strip_suffix('p')?;
                let (first, last) = range.split_once(',').unwrap_or((range, range));
                let first = number(first)?;
                (lines(first, if last == "$" { None } else { Some(number(last)?.max(first)) }), files)
            }
            _ => return None,
        };
        let (ended, files) = if let ["--", files @ ..] = files { (true, files) } else { (false, files) };
        let plain = ended || files.iter().all(|file| !file.starts_with('-') || *file == "-");
        // Of several files, only `cat` prints each as it is.
        (plain && (files.len() <= 1 || selection == Self::ALL)).then(|| (selection, files.to_vec()))
    }

    /// What is left of `input`.
    pub fn apply(self, input: Vec<Piece>) -> Vec<Piece> {
        if self == Self::ALL {
            return input;
        }
        let [Piece::File(read)] = &input[..] else { return vec![Piece::Unknown] };
        if self.numbered && read.numbered {
            return vec![Piece::Unknown];
        }
        let in_file = |line: u32| read.first.saturating_add(line - 1);
        let last = self.last.map(in_file).into_iter().chain(read.last).min();
        let numbered = self.numbered || read.numbered;
        vec![Piece::File(Read { path: read.path.clone(), first: in_file(self.first), last, numbered })]
    }
}

/// The count in `-n 5`, `-n5`, `--lines=5` or `-5`, and the words after it.
fn line_count<'a, 'b>(words: &'b [&'a str]) -> Option<(&'a str, &'b [&'a str])> {
    match words {
        ["-n", count, rest @ ..] => Some((count, rest)),
        [option, rest @ ..] => Some((["--lines=", "-n", "-"].iter().find_map(|name| option.strip_prefix(name))?, rest)),
        [] => None,
    }
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|number| *number > 0)
}

//! Search and replace.

use std::borrow::Cow;

use backseat_model::Replacement;
use memchr::memmem;

use super::{BOM, Mismatch};

/// Replacing every occurrence multiplies a text, so a small record could fill the memory.
const MAX_RESULT_BYTES: usize = 16 << 20;

/// `text` with the first occurrence replaced, or every one. An empty search text fills an empty file.
pub(crate) fn replace(text: &str, replacement: &Replacement) -> Result<String, Mismatch> {
    let Replacement { old, new, all, with_newline } = replacement;
    if old.is_empty() {
        return if text.trim_start_matches(BOM).trim().is_empty() { Ok(new.clone()) } else { Err(Mismatch::NotFound) };
    }
    let (plain, old, plain_new) = (with_lf(text), with_lf(old), with_lf(new));
    // Where each `\n` that lost its `\r` stands in `plain`, to find the way back into `text`.
    let shortened: Vec<usize> = memmem::find_iter(text.as_bytes(), "\r\n").enumerate().map(|(n, at)| at - n).collect();
    let in_text = |at: usize| at + shortened.partition_point(|&newline| newline < at);
    let new = match shortened.len() {
        0 if old.len() == replacement.old.len() => Cow::Borrowed(new.as_str()),
        crlf if crlf * 2 > memchr::memchr_iter(b'\n', text.as_bytes()).count() => {
            plain_new.replace('\n', "\r\n").into()
        }
        _ => plain_new,
    };

    let line = with_newline.then(|| format!("{old}\n")).filter(|line| plain.contains(line.as_str()));
    let old = line.map_or(old, Cow::Owned);

    let mut result = String::with_capacity(text.len() + new.len());
    let mut done = 0;
    for at in memmem::find_iter(plain.as_bytes(), old.as_bytes()).take(if *all { usize::MAX } else { 1 }) {
        result.push_str(&text[done..in_text(at)]);
        result.push_str(&new);
        done = in_text(at + old.len());
        if *all && result.len() > MAX_RESULT_BYTES {
            return Err(Mismatch::TooLarge);
        }
    }
    if done == 0 {
        return Err(Mismatch::NotFound);
    }
    result.push_str(&text[done..]);
    Ok(result)
}

fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(text: &str, old: &str, new: &str, all: bool) -> Result<String, Mismatch> {
        replace(text, &Replacement { old: old.into(), new: new.into(), all, with_newline: false })
    }

    #[test]
    fn replaces_one_or_all() {
        assert_eq!(replaced("é a a", "a", "$&", false).unwrap(), "é $& a");
        assert_eq!(replaced("é a a", "a", "aa", true).unwrap(), "é aa aa");
        assert_eq!(replaced(&"a".repeat(1 << 20), "a", &"b".repeat(1 << 20), true), Err(Mismatch::TooLarge));
        assert_eq!(replaced("a", "b", "c", true), Err(Mismatch::NotFound));
    }

    #[test]
    fn a_newline_can_go_with_the_text() {
        let removal = Replacement { old: "b".into(), with_newline: true, ..Replacement::default() };
        assert_eq!(replace("a\r\nb\r\nc", &removal).unwrap(), "a\r\nc");
        assert_eq!(replace("a b c\n", &removal).unwrap(), "a  c\n");
    }

    #[test]
    fn the_file_keeps_its_line_endings_and_mark() {
        assert_eq!(replaced("\u{feff}a\r\nb\r\nc\r\n", "a\nb", "x\ny", false).unwrap(), "\u{feff}x\r\ny\r\nc\r\n");
        assert_eq!(replaced("a\r\nb\r\nc\r\n", "\nb\n", "\n", false).unwrap(), "a\r\nc\r\n");
        assert_eq!(replaced("a\nb\n", "a\r\nb", "x\r\ny", false).unwrap(), "x\ny\n");
        assert_eq!(replaced("a\r\nb\nc\nd\n", "b\nc", "x\ny", false).unwrap(), "a\r\nx\ny\nd\n");
    }

    #[test]
    fn an_empty_search_text_only_fills_an_empty_file() {
        assert_eq!(replaced("", "", "new", false).unwrap(), "new");
        assert_eq!(replaced("old", "", "new", false), Err(Mismatch::NotFound));
    }
}

//! Line diffs that ignore line endings and a byte order mark.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::Line;

/// The lines that differ between two texts. A changed line is in both lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Ascending numbers of lines in the new text.
    pub written: Vec<u32>,
    /// Ascending lines of the old text.
    pub removed: Vec<Line>,
}

/// Lines of the old text that were replaced by lines of the new one, as 0-based ranges. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The lines that went.
    pub old: Range<usize>,
    /// The lines that came.
    pub new: Range<usize>,
}

/// The lines of a text, each with its `\r`, and with no empty entry after a final newline.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    pieces(text.strip_suffix('\n').unwrap_or(text)).take(if text.is_empty() { 0 } else { usize::MAX })
}

/// What `text.split('\n')` gives, found with vector instructions.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// The text of these lines, each with a newline.
pub fn join<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        text.push_str(line);
        text.push('\n');
    }
    text
}

/// The 1-based number of the line at a 0-based index.
pub fn line_number(index: usize) -> u32 {
    u32::try_from(index + 1).unwrap_or(u32::MAX)
}

/// Where two texts differ, in ascending order.
pub fn splices(old: &str, new: &str) -> Vec<Splice> {
    fn comparable(text: &str) -> Vec<&str> {
        let mut all: Vec<_> = lines(text).map(|line| line.strip_suffix('\r').unwrap_or(line)).collect();
        if let Some(first) = all.first_mut() {
            *first = first.strip_prefix('\u{feff}').unwrap_or(first);
        }
        all
    }
    similar::capture_diff_slices(Algorithm::Myers, &comparable(old), &comparable(new))
        .iter()
        .filter(|op| op.tag() != DiffTag::Equal)
        .map(|op| Splice { old: op.old_range(), new: op.new_range() })
        .collect()
}

/// The lines that were written and removed on the way from `old` to `new`.
pub fn changes(old: &str, new: &str) -> Changes {
    let old_lines: Vec<_> = lines(old).collect();
    let mut changes = Changes::default();
    for splice in splices(old, new) {
        changes.written.extend(splice.new.map(line_number));
        changes.removed.extend(splice.old.map(|at| Line { line: line_number(at), text: old_lines[at].to_owned() }));
    }
    changes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn line_endings_are_no_change() {
        assert_eq!(changes("\u{feff}a\r\nb", "a\nb\n"), Changes::default());
    }

    #[test]
    fn a_changed_line_is_in_both_lists() {
        let changes = changes("a\r\nb\r\n", "a\r\nc\r\nd\r\n");
        assert_eq!(changes.written, [2, 3]);
        assert_eq!(changes.removed, [Line { line: 2, text: "b\r".into() }]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_other_lines_are_the_same(old in "([abc]?\n){0,20}", new in "([abc]?\n){0,20}") {
            let Changes { written, removed } = changes(&old, &new);
            let rest = |text: &str, changed: &[u32]| -> Vec<String> {
                lines(text).zip(1..).filter(|(_, line)| !changed.contains(line)).map(|(text, _)| text.into()).collect()
            };
            let removed: Vec<_> = removed.iter().map(|each| each.line).collect();
            prop_assert!(written.is_sorted() && removed.is_sorted());
            prop_assert_eq!(rest(&old, &removed), rest(&new, &written));
        }
    }
}

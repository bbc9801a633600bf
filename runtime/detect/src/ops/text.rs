//! Searching a text by UTF-16 offsets, as JavaScript counts them.

use std::cell::{OnceCell, RefCell};

use super::{mention, scan};

/// How many patterns' matches a text remembers.
const MOST_SCANS: usize = 16;

/// A text, with indexes that are built when first needed, so that a loop over it stays linear.
#[derive(Default)]
pub(super) struct Text {
    content: String,
    /// After each character that is not ASCII: the offset in bytes, and in UTF-16 units.
    wide: OnceCell<Vec<(usize, usize)>>,
    /// In bytes.
    newlines: OnceCell<Vec<usize>>,
    squeezed: OnceCell<String>,
    units: OnceCell<Vec<u8>>,
    /// By pattern. Principles that share a kit search an event's text for the same.
    scans: RefCell<Vec<(String, Option<Vec<u32>>)>>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

/// A JavaScript number as an offset: negative numbers and NaN are 0.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
fn offset(number: f64) -> usize {
    number as usize
}

impl Text {
    pub fn new(content: String) -> Self {
        Self { content, ..Self::default() }
    }

    fn wide(&self) -> &[(usize, usize)] {
        self.wide.get_or_init(|| {
            if self.content.is_ascii() {
                return Vec::new();
            }
            let mut surplus = 0;
            let wide = self.content.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(at, c)| {
                surplus += c.len_utf8() - c.len_utf16();
                (at + c.len_utf8(), at + c.len_utf8() - surplus)
            });
            wide.collect()
        })
    }

    /// The first character boundary at or after an offset in units.
    fn to_bytes(&self, units: usize) -> usize {
        let before = self.wide().partition_point(|&(_, end)| end <= units);
        let (bytes, counted) = before.checked_sub(1).map_or((0, 0), |at| self.wide()[at]);
        self.content.ceil_char_boundary(bytes.saturating_add(units - counted))
    }

    fn to_units(&self, bytes: usize) -> usize {
        let before = self.wide().partition_point(|&(end, _)| end <= bytes);
        let (counted, units) = before.checked_sub(1).map_or((0, 0), |at| self.wide()[at]);
        units + bytes - counted
    }

    /// The first occurrence at or after `from` that has no letter, digit, `_` or `$` of ASCII on either side.
    pub fn find_word(&self, word: &str, from: f64) -> Option<usize> {
        let (bytes, finder) = (self.content.as_bytes(), memchr::memmem::Finder::new(word));
        let mut at = self.to_bytes(offset(from));
        loop {
            at += finder.find(bytes.get(at..)?)?;
            let touches = bytes[..at].last().copied().is_some_and(is_word_byte)
                || bytes.get(at + word.len()).copied().is_some_and(is_word_byte);
            if !touches && self.content.is_char_boundary(at) {
                return Some(self.to_units(at));
            }
            at += 1;
        }
    }

    /// 1, plus the number of newlines below `below`.
    pub fn line_at(&self, below: f64) -> u32 {
        let newlines = self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', self.content.as_bytes()).collect());
        let end = self.to_bytes(offset(below.ceil()));
        backseat_model::diff::line_number(newlines.partition_point(|&at| at < end))
    }

    /// See [`scan::find`].
    pub fn spans(&self, pattern: &str) -> Option<Vec<u32>> {
        let mut done = self.scans.borrow_mut();
        if let Some((_, spans)) = done.iter().find(|(known, _)| known == pattern) {
            return spans.clone();
        }
        let regex = scan::compiled(pattern, self.content.len())?;
        let spans = scan::find(&regex, self.units.get_or_init(|| scan::project(&self.content)), scan::PATIENCE);
        if done.len() < MOST_SCANS {
            done.push((pattern.to_owned(), spans.clone()));
        }
        spans
    }

    /// The first mention of the name, as the text spells it.
    pub fn mention(&self, name: &str) -> Option<&str> {
        let squeezed = self.squeezed.get_or_init(|| mention::squeeze(&self.content));
        mention::find(&self.content, squeezed, name)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn offsets_count_utf16_units(text in "[ab é🦀\n]{0,30}", word in "[abé🦀]{1,2}", from in 0u8..40) {
            let (units, needle): (Vec<_>, Vec<_>) = (text.encode_utf16().collect(), word.encode_utf16().collect());
            let is_word = |unit: Option<&u16>| matches!(unit, Some(97 | 98));
            let expected = (from.into()..units.len()).find(|&at: &usize| {
                units[at..].starts_with(&needle) && !is_word(units[..at].last()) && !is_word(units.get(at + needle.len()))
            });
            let newlines = units.iter().take(from.into()).filter(|unit| **unit == 10).count();

            let text = Text::new(text);
            prop_assert_eq!(text.find_word(&word, from.into()), expected);
            prop_assert_eq!(text.line_at(from.into()) as usize, newlines + 1);
        }
    }
}

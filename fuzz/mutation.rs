//! Small random changes to an input. Most change a whole word, value or line, so that the rest can still be parsed.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The most changes in one mutation.
const MAX_CHANGES: usize = 4;
/// What parsers trip on, in any place.
const ODD_TEXTS: &[&str] = &[
    "", "\n", "\r\n", "\0", "\u{feff}", "é", "İ", "😀", "\u{a0}", "\\", "\"", "'", "`", "$(", "${", "(", ")", "{", "}",
    "[", "]", "<<", "|", "&", ";", "#", "@", "=", ":", "-", "/", "..", "*", "\x1b[",
];
/// The same, in the place of a value.
const ODD_VALUES: &[&str] = &[
    "0",
    "-1",
    "1e999",
    "4294967295",
    "18446744073709551615",
    "null",
    "true",
    "[]",
    "{}",
    "\"\"",
    "\"é\"",
    "\"/\"",
    "\"..\"",
    "\"C:\\\\\"",
    "\"\\ud83d\"",
];

/// Gives the same series of mutations on every machine.
pub struct Mutator<'a> {
    seeds: &'a [Vec<u8>],
    series: u64,
    draws: u64,
}

impl<'a> Mutator<'a> {
    pub fn new(seeds: &'a [Vec<u8>], series: u64) -> Self {
        Self { seeds, series, draws: 0 }
    }

    pub fn mutate(&mut self, seed: &[u8]) -> Vec<u8> {
        let mut input = seed.to_vec();
        for _ in 0..=self.below(MAX_CHANGES) {
            let (range, replacement) = self.change(&input);
            input.splice(range, replacement);
        }
        input
    }

    /// A part of the input, and what takes its place.
    fn change(&mut self, input: &[u8]) -> (Range<usize>, Vec<u8>) {
        let (at, seeds) = (self.below(input.len() + 1), self.seeds);
        let other = &seeds[self.below(seeds.len())];
        let there = self.below(other.len() + 1);
        match self.below(10) {
            0 => (at..input.len().min(at + 1), vec![self.draw().to_le_bytes()[0]]),
            1 => (at..input.len().min(at + self.below(32)), Vec::new()),
            2 | 3 => (at..at, self.pick(ODD_TEXTS).into()),
            4 => (word(input, at), other[word(other, there)].to_vec()),
            5 => (word(input, at), self.pick(ODD_VALUES).into()),
            6 => (value(input, at), other[value(other, there)].to_vec()),
            7 => (value(input, at), self.pick(ODD_VALUES).into()),
            8 => (line(input, at), Vec::new()),
            _ => {
                let (start, copied) = (line(input, at).start, line(input, self.below(input.len() + 1)));
                (start..start, input[copied].to_vec())
            }
        }
    }

    fn draw(&mut self) -> u64 {
        self.draws += 1;
        xxh3_64_with_seed(&self.draws.to_le_bytes(), self.series)
    }

    fn below(&mut self, bound: usize) -> usize {
        usize::try_from(self.draw() % bound as u64).unwrap_or_default()
    }

    fn pick(&mut self, texts: &[&'static str]) -> &'static str {
        texts[self.below(texts.len())]
    }
}

/// The bytes around `at`, up to the nearest on each side that `is_edge` picks.
fn around(text: &[u8], at: usize, is_edge: fn(&u8) -> bool) -> Range<usize> {
    let start = text[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
    start..text[at..].iter().position(is_edge).map_or(text.len(), |edge| at + edge)
}

fn word(text: &[u8], at: usize) -> Range<usize> {
    around(text, at, |byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte))
}

/// With its line feed.
fn line(text: &[u8], at: usize) -> Range<usize> {
    let Range { start, end } = around(text, at, |byte| *byte == b'\n');
    start..text.len().min(end + 1)
}

/// The JSON value that follows the next `:` or `=`, or else the word at `at`.
fn value(text: &[u8], at: usize) -> Range<usize> {
    let mut starts = (at..text.len()).filter(|sign| b":=".contains(&text[*sign])).map(|sign| sign + 1);
    let whole = |start: usize| {
        let mut values = serde_json::Deserializer::from_slice(&text[start..]).into_iter::<serde_json::Value>();
        values.next()?.ok().map(|_| start..start + values.byte_offset())
    };
    starts.find_map(whole).unwrap_or_else(|| word(text, at))
}

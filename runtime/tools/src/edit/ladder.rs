//! Five ways to find a text, from strict to loose. Each takes time in proportion to the file.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rung {
    Exact,
    Whitespace,
    Indentation,
    Punctuation,
    BlockAnchor,
}

impl Rung {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Whitespace => "whitespace-tolerant",
            Self::Indentation => "indentation-tolerant",
            Self::Punctuation => "punctuation-tolerant",
            Self::BlockAnchor => "block-anchor",
        }
    }
}

/// One place where the old text was found.
pub(super) struct Hit {
    pub range: Range<usize>,
    /// Whether the match was of whole lines, blind to their indentation.
    reindent: bool,
}

/// The first rung with a hit, and its hits in order. They do not overlap.
pub(super) fn climb(text: &str, old: &str) -> Option<(Rung, Vec<Hit>)> {
    let found = |rung, hits: Vec<Hit>| (!hits.is_empty()).then_some((rung, hits));
    let exact = text.match_indices(old).map(|(at, _)| Hit { range: at..at + old.len(), reindent: false }).collect();
    found(Rung::Exact, exact).or_else(|| {
        // Blanks alone would loosely match every empty line.
        let lines = (!old.trim().is_empty()).then(|| Lines::new(text, old))?;
        found(Rung::Whitespace, lines.equal_by(str::trim_end, false))
            .or_else(|| found(Rung::Indentation, lines.equal_by(str::trim, true)))
            .or_else(|| found(Rung::Punctuation, folded_substrings(text, old)))
            .or_else(|| found(Rung::Punctuation, lines.equal_by(|line| fold(line.trim()), true)))
            .or_else(|| found(Rung::BlockAnchor, lines.anchored()))
    })
}

impl Hit {
    /// The new text, fitted to this place. `None` if indenting would take it past `cap` bytes.
    pub(super) fn replacement(&self, text: &str, old: &str, new: &str, cap: usize) -> Option<String> {
        let matched = &text[self.range.clone()];
        // The file's last line may lack the line end that the model took for granted.
        let unterminated = old.ends_with('\n') && !matched.ends_with('\n');
        let new = new.strip_suffix('\n').filter(|_| unterminated).unwrap_or(new);
        if !self.reindent {
            return Some(new.to_owned());
        }
        let mut indents = BTreeMap::new();
        for (quoted, real) in old.lines().zip(matched.lines()) {
            if !quoted.trim().is_empty() && !real.trim().is_empty() {
                indents.entry(indent(quoted)).or_insert(indent(real));
            }
        }
        let mut fitted = String::new();
        for line in new.split_inclusive('\n') {
            // Of the prefixes of one line, the longest sorts last.
            let known = indents.range(..=indent(line)).rev().find(|(quoted, _)| line.starts_with(**quoted));
            match known.filter(|_| !line.trim().is_empty()) {
                Some((quoted, real)) => fitted.extend([real, &line[quoted.len()..]]),
                None => fitted.push_str(line),
            }
            if fitted.len() > cap {
                return None;
            }
        }
        Some(fitted)
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// The file and the old text, line by line.
struct Lines<'a> {
    text: Vec<&'a str>,
    /// Where each line of the file starts, and then where the file ends.
    starts: Vec<usize>,
    old: Vec<&'a str>,
    takes_line_end: bool,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, old: &'a str) -> Self {
        Self {
            text: text.split_terminator('\n').collect(),
            starts: line_starts(text).chain((!text.ends_with('\n')).then_some(text.len())).collect(),
            old: old.split_terminator('\n').collect(),
            takes_line_end: old.ends_with('\n'),
        }
    }

    fn hit(&self, first: usize, reindent: bool) -> Hit {
        let last = first + self.old.len() - 1;
        let end = if self.takes_line_end { self.starts[last + 1] } else { self.starts[last] + self.text[last].len() };
        Hit { range: self.starts[first]..end, reindent }
    }

    /// Runs of lines whose keys equal the old text's. Joining the keys makes this one substring search, where
    /// comparing window by window would be quadratic on a repetitive file.
    fn equal_by<K: AsRef<str>>(&self, key: impl Fn(&'a str) -> K, reindent: bool) -> Vec<Hit> {
        let join =
            |lines: &[&'a str]| lines.iter().fold(String::from("\n"), |all, line| all + key(line).as_ref() + "\n");
        let (haystack, needle) = (join(&self.text), join(&self.old));
        let starts: Vec<usize> = line_starts(&haystack[1..]).collect();
        let (mut hits, mut from) = (Vec::new(), 0);
        while let Some(at) = haystack[from..].find(&needle).map(|found| from + found) {
            hits.push(self.hit(starts.partition_point(|&start| start < at), reindent));
            from = at + needle.len() - 1;
        }
        hits
    }

    /// Runs of as many lines as the old text, with the same first and last one.
    fn anchored(&self) -> Vec<Hit> {
        let [first, _, .., last] = self.old[..] else { return Vec::new() };
        let (first, last) = (first.trim(), last.trim());
        let (mut hits, mut free) = (Vec::new(), 0);
        if first.is_empty() || last.is_empty() {
            return hits;
        }
        for (at, window) in self.text.windows(self.old.len()).enumerate() {
            if at >= free && window[0].trim() == first && window[window.len() - 1].trim() == last {
                hits.push(self.hit(at, true));
                free = at + window.len();
            }
        }
        hits
    }
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1))
}

/// Where part of a line matches once punctuation is folded.
fn folded_substrings(text: &str, old: &str) -> Vec<Hit> {
    if old.contains('\n') {
        return Vec::new();
    }
    let mut origins = Vec::with_capacity(text.len() + 1);
    for (at, c) in text.char_indices() {
        origins.extend(std::iter::repeat_n(at, fold_char(c).len_utf8()));
    }
    origins.push(text.len());
    let hit = |(at, found): (usize, &str)| Hit { range: origins[at]..origins[at + found.len()], reindent: false };
    fold(text).match_indices(&fold(old)).map(hit).collect()
}

fn fold(text: &str) -> String {
    text.chars().map(fold_char).collect()
}

fn fold_char(c: char) -> char {
    match c {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        _ => c,
    }
}

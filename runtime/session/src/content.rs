//! What is known of one file's text.

use backseat_model::{Coverage, Excerpt, MAX_FILE_BYTES, diff};

use crate::change::bare;

/// Stands for a line that is not known. A file that holds a NUL gives no event, so no real line looks like this, and
/// searching, patching and diffing need not know of gaps.
pub(crate) const GAP: &str = "\0";

/// A file's known lines at their true numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    text: String,
    /// Whether unknown lines may follow.
    open: bool,
    /// Whether the text is a command's output, from which the host may have trimmed the final newline.
    trimmed: bool,
}

impl Content {
    pub const UNKNOWN: Self = Self { text: String::new(), open: true, trimmed: false };
    pub const EMPTY: Self = Self { text: String::new(), open: false, trimmed: false };

    /// A whole file, unless it is too large for detectors or not text.
    pub fn whole(text: String) -> Option<Self> {
        is_text(&text).then_some(Self { text, open: false, trimmed: false })
    }

    /// The same file after a change that gave it `text`, unless that ran into a part that is not known.
    pub fn changed(&self, text: String) -> Option<Self> {
        let joined = !self.is_whole() && diff::lines(&text).any(|line| line != GAP && line.contains(GAP));
        let unfinished = self.open && !text.is_empty() && !text.ends_with('\n');
        (!joined && !unfinished).then_some(Self { text, ..*self })
    }

    /// The file with `more` at its end, if it is known where that is.
    pub fn appended(&self, more: &str) -> Option<Self> {
        let newline = if self.trimmed && !self.text.is_empty() && !self.text.ends_with('\n') { "\n" } else { "" };
        (!self.open).then(|| Self { text: [&self.text, newline, more].concat(), open: false, trimmed: false })
    }

    /// The text, with a [`GAP`] for each unknown line.
    pub fn raw(&self) -> &str {
        &self.text
    }

    pub fn lines(&self) -> Vec<&str> {
        diff::lines(&self.text).collect()
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn is_whole(&self) -> bool {
        !self.open && !self.text.contains('\0')
    }

    pub fn is_too_large(&self) -> bool {
        self.text.len() > MAX_FILE_BYTES && self.text.len() - self.text.matches('\0').count() > MAX_FILE_BYTES
    }

    /// The text as detectors get it, with unknown lines empty, and which lines are known.
    pub fn shown(&self) -> (String, Coverage) {
        if self.is_whole() {
            return (self.text.clone(), Coverage::Whole);
        }
        let mut ranges: Vec<std::ops::RangeInclusive<u32>> = Vec::new();
        for (_, line) in diff::lines(&self.text).zip(1..).filter(|(text, _)| *text != GAP) {
            match ranges.last_mut() {
                Some(last) if last.end() + 1 == line => *last = *last.start()..=line,
                _ => ranges.push(line..=line),
            }
        }
        (self.text.replace(GAP, ""), Coverage::Lines(ranges))
    }

    /// The lines above the first unknown one, but for the last `margin` of them.
    pub fn head(&self, margin: usize) -> Self {
        let lines: Vec<_> = diff::lines(&self.text).take_while(|line| *line != GAP).collect();
        Self::from_lines(&lines[..lines.len().saturating_sub(margin)], true)
    }

    /// Whether this is the whole of `text`, line endings aside.
    pub fn is_like(&self, text: &str) -> bool {
        !self.open
            && (self.text == text
                || (self.text.ends_with('\n') == text.ends_with('\n')
                    && diff::lines(&self.text).map(bare).eq(diff::lines(text).map(bare))))
    }

    /// Whether each run of lines can stand at its index, as judged by `alike`.
    pub fn allows(&self, runs: &[(usize, Vec<&str>)], alike: fn(&str, &str) -> bool) -> bool {
        let known = self.lines();
        runs.iter().all(|(at, lines)| {
            let mut pairs = known.iter().skip(*at).zip(lines);
            (self.open || at + lines.len() <= known.len())
                && pairs.all(|(known, line)| *known == GAP || alike(bare(known), bare(line)))
        })
    }

    /// With each run of lines filled in at its index, where nothing was known.
    pub fn filled(&self, runs: &[(usize, Vec<&str>)], reaches_end: bool) -> Self {
        if self.is_whole() {
            return self.clone();
        }
        let mut known = self.lines();
        for (at, lines) in runs {
            known.resize(known.len().max(at + lines.len()), GAP);
            known[*at..]
                .iter_mut()
                .zip(lines)
                .filter(|(known, _)| **known == GAP)
                .for_each(|(known, line)| *known = line);
        }
        Self::from_lines(&known, self.open && !reaches_end)
    }

    /// What is known once an excerpt is on record, unless the file is too large or not text. Where the two disagree,
    /// the file has changed, and only the excerpt holds. A `printed` one is a command's output.
    pub fn with_excerpt(&self, excerpt: &Excerpt, printed: bool) -> Option<Self> {
        let at = (excerpt.start as usize).saturating_sub(1);
        if at > MAX_FILE_BYTES || !is_text(&excerpt.text) {
            return None;
        }
        if at == 0 && excerpt.reaches_end {
            let trimmed = printed && !excerpt.text.ends_with('\n');
            let same = (trimmed && self.is_whole() && self.text.trim() == excerpt.text.trim())
                || (!excerpt.text.contains('\r') && self.is_like(&excerpt.text));
            return Some(if same { self.clone() } else { Self { text: excerpt.text.clone(), open: false, trimmed } });
        }
        let runs = [(at, diff::lines(&excerpt.text).collect::<Vec<_>>())];
        if runs[0].1.is_empty() {
            return Some(self.clone());
        }
        let ends_early = excerpt.reaches_end && at + runs[0].1.len() < self.lines().len();
        let base = if !ends_early && self.allows(&runs, |a, b| a == b) { self } else { &Self::UNKNOWN };
        let mut content = base.filled(&runs, excerpt.reaches_end);
        if excerpt.reaches_end && !excerpt.text.ends_with('\n') && !base.is_whole() {
            content.text.pop();
            content.trimmed = printed;
        }
        Some(content).filter(|content| !content.is_too_large())
    }

    fn from_lines(lines: &[&str], open: bool) -> Self {
        Self { text: diff::join(lines.iter().copied()), open, trimmed: false }
    }
}

/// Whether detectors may see a file that holds this.
pub(crate) fn is_text(text: &str) -> bool {
    text.len() <= MAX_FILE_BYTES && !text.contains('\0')
}

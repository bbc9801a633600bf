//! Following a flagged line through one event.

use std::cell::OnceCell;
use std::collections::HashMap;

use backseat_model::{Coverage, Event, diff};

use super::Mark;
use super::standing::{Lines, Standing, hash};

/// An event, indexed once for all the marks in its file.
pub(super) struct Seen<'a> {
    pub event: &'a Event,
    pub texts: Vec<&'a str>,
    pub lines: Lines,
    /// The numbers of the lines that the event did not write.
    kept: OnceCell<Vec<u32>>,
    /// How many lines it removed, by their hash.
    removed: OnceCell<HashMap<u64, usize>>,
}

impl<'a> Seen<'a> {
    pub fn new(event: &'a Event) -> Self {
        let (texts, lines) = (diff::lines(&event.text).collect(), Lines::of(&event.text));
        Self { event, texts, lines, kept: OnceCell::new(), removed: OnceCell::new() }
    }

    /// Whether the event writes a removed line back. One that it also removed has only moved.
    pub fn brings_back(&self, mark: &Mark) -> bool {
        let written = self.like(mark).into_iter().filter(|line| self.is_written(*line)).count();
        written > self.removed_like(mark.hash())
    }

    /// Moves the mark to where its line is now, unless the line is gone.
    pub fn follow(&self, mark: &mut Mark) -> bool {
        let removed = self.event.removed();
        let fragment = self.event.coverage == Coverage::Fragment;
        let old = mark.line.filter(|_| !fragment);

        let taken = if let Some(old) = old {
            let above = removed.partition_point(|each| each.line < old);
            let taken = removed.get(above).filter(|each| each.line == old);
            let now = (old as usize).checked_sub(above + 1).and_then(|at| self.kept().get(at));
            if let Some(&now) = now.filter(|now| taken.is_none() && mark.is(self.texts[**now as usize - 1])) {
                self.settle(mark, Some(now));
                return true;
            }
            taken.is_some_and(|each| mark.is(&each.text))
        } else if mark.piece.is_some() {
            removed.iter().any(|each| mark.is(&each.text))
        } else {
            self.removed_like(mark.hash()) > 0
        };

        // The line was rewritten, or a change that is not on record moved it. Its text must find it.
        if !taken && !self.event.is_partial() && mark.piece.is_none() && !mark.standing.holds(Some(&self.lines)) {
            return false;
        }
        let candidates = self.like(mark).into_iter().filter(|line| !taken || self.is_written(*line));
        let nearest = candidates.min_by_key(|line| line.abs_diff(old.unwrap_or(0)));
        self.settle(mark, nearest.filter(|_| !fragment));
        nearest.is_some() || (!taken && self.event.is_partial())
    }

    /// Whether the written line `new` stands where the removed line `old` stood, with no kept line between.
    pub fn replaces(&self, old: u32, new: u32) -> bool {
        let removed_above = self.event.removed().partition_point(|each| each.line < old);
        let written_above = self.event.written().partition_point(|line| *line < new);
        self.is_written(new) && old as usize - removed_above == new as usize - written_above
    }

    fn settle(&self, mark: &mut Mark, now: Option<u32>) {
        mark.line = now;
        // Twins that have gone no longer count against it.
        if let Standing::LineExists { line, others } = &mut mark.standing
            && !self.event.is_partial()
        {
            *others = self.lines.like(*line).len().saturating_sub(1).min(*others);
        }
    }

    /// The lines that read like the mark's.
    fn like(&self, mark: &Mark) -> Vec<u32> {
        if mark.piece.is_some() {
            return self.texts.iter().zip(1..).filter(|(text, _)| mark.is(text)).map(|(_, line)| line).collect();
        }
        self.lines.like(mark.hash()).to_vec()
    }

    fn is_written(&self, line: u32) -> bool {
        self.event.written().binary_search(&line).is_ok()
    }

    fn kept(&self) -> &[u32] {
        let all = (0..self.texts.len()).map(diff::line_number);
        self.kept.get_or_init(|| all.filter(|line| !self.is_written(*line)).collect())
    }

    fn removed_like(&self, line: u64) -> usize {
        let counts = self.removed.get_or_init(|| {
            let mut counts = HashMap::new();
            self.event.removed().iter().for_each(|each| *counts.entry(hash(&each.text)).or_default() += 1);
            counts
        });
        counts.get(&line).copied().unwrap_or(0)
    }
}

//! An event's lines, before and after, and where a finding lies among them.

use std::cell::OnceCell;

use backseat_model::{Coverage, Event, EventKind, Finding, diff};

/// Which text a line belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// The event's text.
    New,
    /// The file as it was, in which removed lines are numbered.
    Old,
}

/// The lines that a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub side: Side,
    pub first: u32,
    pub last: u32,
}

/// A line of the old file.
struct OldLine<'a> {
    text: &'a str,
    /// Its number in the new text or, if it was removed, that of the line in its place.
    place: u32,
    is_removed: bool,
}

/// Lines by number, split when first asked for.
pub(super) struct View<'a> {
    pub event: &'a Event,
    new: OnceCell<Vec<&'a str>>,
    old: OnceCell<Vec<OldLine<'a>>>,
}

impl<'a> View<'a> {
    pub fn new(event: &'a Event) -> Self {
        Self { event, new: OnceCell::new(), old: OnceCell::new() }
    }

    /// A line, without its `\r`.
    pub fn line(&self, side: Side, line: u32) -> Option<&'a str> {
        let at = (line as usize).checked_sub(1)?;
        let text = match side {
            Side::New => *self.new_lines().get(at)?,
            Side::Old => self.old_lines().get(at)?.text,
        };
        Some(text.strip_suffix('\r').unwrap_or(text))
    }

    /// Every line of one side.
    pub fn lines(&self, side: Side) -> impl Iterator<Item = &'a str> {
        (1..).map_while(move |line| self.line(side, line))
    }

    /// Whether a line's content is on record.
    pub fn is_known(&self, side: Side, line: u32) -> bool {
        let Coverage::Lines(known) = &self.event.coverage else { return true };
        let covers = |line| known.iter().any(|range| range.contains(&line));
        match side {
            Side::Old if self.event.kind() == EventKind::Write => {
                self.old_line(line).is_some_and(|old| old.is_removed || covers(old.place))
            }
            _ => covers(line),
        }
    }

    /// The line that was written where a removed one stood.
    pub fn replacement(&self, line: u32) -> Option<&'a str> {
        let place = self.old_line(line)?.place;
        self.event.written().binary_search(&place).ok().and_then(|_| self.line(Side::New, place))
    }

    /// The line of the event's text that is nearest to a spot. A deleted or empty file has none.
    pub fn anchor(&self, spot: Spot) -> Option<u32> {
        let line = if spot.side == Side::New { spot.first } else { self.old_line(spot.first)?.place };
        let last = self.new_lines().len().checked_sub(1).filter(|_| self.event.kind() != EventKind::Delete)?;
        Some(line.min(diff::line_number(last)))
    }

    /// The lines that a finding names, or else the first that holds its match: one that changed, if there is any.
    pub fn locate(&self, finding: &Finding) -> Option<Spot> {
        if let Some(first) = finding.line {
            let side = if finding.removed { Side::Old } else { Side::New };
            return Some(Spot { side, first, last: finding.end_line.unwrap_or(first) });
        }
        let matched = finding.matched.as_deref()?;
        let written = self.event.written().iter().map(|&line| (Side::New, line));
        let others = (0..self.new_lines().len()).map(|at| (Side::New, diff::line_number(at)));
        let removed = self.event.removed().iter().map(|each| (Side::Old, each.line));
        let holds_match =
            |&(side, line): &(Side, u32)| self.line(side, line).is_some_and(|text| text.contains(matched));
        let (side, first) = written.chain(others).chain(removed).find(holds_match)?;
        Some(Spot { side, first, last: first })
    }

    /// All of the text, for an event that has no file to be known by.
    pub fn whole_text(&self) -> Option<Spot> {
        if self.event.file().is_some() {
            return None;
        }
        let is_filled = |line: &&str| !line.trim().is_empty();
        let (first, last) =
            (self.new_lines().iter().position(is_filled)?, self.new_lines().iter().rposition(is_filled)?);
        Some(Spot { side: Side::New, first: diff::line_number(first), last: diff::line_number(last) })
    }

    fn new_lines(&self) -> &[&'a str] {
        self.new.get_or_init(|| diff::lines(&self.event.text).collect())
    }

    fn old_line(&self, line: u32) -> Option<&OldLine<'a>> {
        self.old_lines().get((line as usize).checked_sub(1)?)
    }

    /// The old file is the lines that were not written, with the removed ones back at their numbers.
    fn old_lines(&self) -> &[OldLine<'a>] {
        self.old.get_or_init(|| {
            let event = self.event;
            let survivors = if event.kind() == EventKind::Write { self.new_lines() } else { &[] };
            let mut kept = survivors.iter().zip(1..).filter(|(_, line)| event.written().binary_search(line).is_err());
            let (mut old, mut next) = (Vec::new(), 1);
            for removed in event.removed() {
                while old.len() + 1 < removed.line as usize {
                    let (text, place) = kept.next().unwrap_or((&"", next));
                    old.push(OldLine { text, place, is_removed: false });
                    next = place + 1;
                }
                old.push(OldLine { text: &removed.text, place: next, is_removed: true });
            }
            old.extend(kept.map(|(text, place)| OldLine { text, place, is_removed: false }));
            old
        })
    }
}

#[cfg(test)]
mod tests {
    use backseat_model::{Before, Place};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_old_file_is_rebuilt(old in "([abc]?\r?\n){0,20}", new in "([abc]?\n){0,20}") {
            let event = Event::write(Place::new("/r", None), "a", &Before::Content(old.clone()), new);
            prop_assert_eq!(View::new(&event).lines(Side::Old).collect::<Vec<_>>(), old.lines().collect::<Vec<_>>());
        }
    }
}

//! What became of a finding: whether later changes undid the line that it points at.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use backseat_model::{Coverage, Event, EventKind, Finding, diff};
use serde::{Deserialize, Serialize};

use crate::change::gist;

/// Whether a finding still stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing on record undid it.
    #[default]
    Open,
    /// Its written line was taken away, or its removed line came back.
    Fixed,
}

impl Status {
    /// The status's name in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Fixed => "fixed",
        }
    }
}

/// Names a finding to the [`Fates`] that tracks it.
#[derive(Clone, Copy, Debug)]
pub struct Ticket(usize);

/// Follows the findings of one session.
///
/// Show it every event in order with [`observe`](Self::observe), and after each one [`track`](Self::track) that
/// event's findings.
#[derive(Debug, Default)]
pub struct Fates {
    statuses: Vec<Status>,
    /// The lines of open findings, by the present path of their file.
    marks: BTreeMap<String, Vec<Mark>>,
}

#[derive(Debug)]
struct Mark {
    ticket: Ticket,
    removed: bool,
    /// Unknown in a fragment.
    line: Option<u32>,
    /// Its [`gist`].
    text: String,
    /// The text may be only a piece of its line.
    piece: bool,
}

impl Fates {
    /// Starts to follow a finding of the event that was observed last.
    pub fn track(&mut self, event: &Event, finding: &Finding) -> Ticket {
        let ticket = Ticket(self.statuses.len());
        self.statuses.push(Status::Open);
        let (Some(file), Some(first)) = (event.file(), finding.line) else { return ticket };
        let range = first..=finding.end_line.unwrap_or(first);
        let removed = finding.removed || event.kind() == EventKind::Delete;
        let piece = event.coverage == Coverage::Fragment;
        let mark =
            |line, text| Mark { ticket, removed, line: (!piece).then_some(line), text: gist(text).into(), piece };

        let mut marks: Vec<Mark> = match event.kind() {
            EventKind::Read => return ticket,
            _ if removed => range.filter_map(|line| Some(mark(line, event.removed_line(line)?))).collect(),
            _ => {
                range.zip(event.lines().skip(first.saturating_sub(1) as usize)).map(|(n, text)| mark(n, text)).collect()
            }
        };
        // The first line of a removed range says what went. Its braces come back with any other code.
        marks.truncate(if removed { 1 } else { usize::MAX });
        marks.retain(|mark| mark.line == Some(first) || !mark.text.is_empty());
        self.marks.entry(file.path.clone()).or_default().append(&mut marks);
        ticket
    }

    /// Takes in the session's next event. `moved_from` is the old absolute path of a renamed file.
    pub fn observe(&mut self, event: &Event, moved_from: Option<&str>) {
        let Some(file) = event.file() else { return };
        if let Some(moved) = moved_from.and_then(|from| self.marks.remove(from)) {
            let replaced = self.marks.insert(file.path.clone(), moved).unwrap_or_default();
            // What stood in the file that was overwritten is looked for by its text.
            let marks = self.marks.entry(file.path.clone()).or_default();
            marks.extend(replaced.into_iter().map(|mark| Mark { line: None, ..mark }));
        }
        let Some(marks) = self.marks.get_mut(&file.path) else { return };
        let seen = Seen::new(event);
        for mark in marks.iter_mut() {
            let fixed = match event.kind() {
                EventKind::Delete => !mark.removed,
                _ if mark.removed => seen.brings_back(mark),
                _ => !seen.follow(mark),
            };
            if let Some(status) = self.statuses.get_mut(mark.ticket.0).filter(|_| fixed) {
                *status = Status::Fixed;
            }
        }
        marks.retain(|mark| self.statuses.get(mark.ticket.0) == Some(&Status::Open));
    }

    /// The finding's status after the events observed so far.
    pub fn status(&self, ticket: Ticket) -> Status {
        self.statuses.get(ticket.0).copied().unwrap_or_default()
    }

    /// The number that an open finding's line has now in the file at this absolute path.
    #[cfg(test)]
    pub(crate) fn line(&self, path: &str, ticket: Ticket) -> Option<u32> {
        self.marks.get(path)?.iter().find(|mark| mark.ticket.0 == ticket.0)?.line
    }
}

/// An event, indexed once for all the marks in its file.
struct Seen<'a> {
    event: &'a Event,
    lines: Vec<&'a str>,
    /// The numbers of the lines that the event did not write.
    kept: Vec<u32>,
    numbers: OnceCell<HashMap<&'a str, Vec<u32>>>,
}

impl<'a> Seen<'a> {
    fn new(event: &'a Event) -> Self {
        let lines: Vec<_> = diff::lines(&event.text).map(gist).collect();
        let kept = (0..lines.len()).map(diff::line_number).filter(|line| event.written().binary_search(line).is_err());
        Self { event, kept: kept.collect(), lines, numbers: OnceCell::new() }
    }

    /// The lines that read like the mark's.
    fn like(&self, mark: &Mark) -> Vec<u32> {
        let numbered = || self.lines.iter().copied().zip(1..);
        if mark.piece {
            return numbered().filter(|(text, _)| text.contains(&mark.text)).map(|(_, line)| line).collect();
        }
        let numbers = self.numbers.get_or_init(|| {
            let mut numbers = HashMap::<_, Vec<u32>>::new();
            numbered().for_each(|(text, line)| numbers.entry(text).or_default().push(line));
            numbers
        });
        numbers.get(&*mark.text).cloned().unwrap_or_default()
    }

    fn is_written(&self, line: u32) -> bool {
        self.event.written().binary_search(&line).is_ok()
    }

    fn brings_back(&self, mark: &Mark) -> bool {
        // A line that this event also removed has only moved.
        let removed = self.event.removed().iter().filter(|line| gist(&line.text) == mark.text);
        let written = self.like(mark).into_iter().filter(|line| self.is_written(*line)).count();
        written > 0 && written > removed.count()
    }

    /// Moves the mark to where its line is now, unless the line is gone.
    fn follow(&self, mark: &mut Mark) -> bool {
        let removed = self.event.removed();
        let fragment = self.event.coverage == Coverage::Fragment;
        let old = mark.line.filter(|_| !fragment);
        let is_marked = |text: &str| if mark.piece { text.contains(&mark.text) } else { text == mark.text };

        let taken = if let Some(old) = old {
            let above = removed.partition_point(|each| each.line < old);
            let taken = removed.get(above).filter(|each| each.line == old);
            let now =
                (old as usize).checked_sub(above + 1).and_then(|at| self.kept.get(at)).filter(|_| taken.is_none());
            if let Some(&now) = now.filter(|now| is_marked(self.lines[**now as usize - 1])) {
                mark.line = Some(now);
                return true;
            }
            taken.is_some_and(|each| is_marked(gist(&each.text)))
        } else {
            removed.iter().any(|each| is_marked(gist(&each.text)))
        };

        // The line was rewritten, or a change that is not on record moved it. Its text must find it.
        let candidates = self.like(mark).into_iter().filter(|line| !taken || self.is_written(*line));
        let nearest = candidates.min_by_key(|line| line.abs_diff(old.unwrap_or(0)));
        mark.line = nearest.filter(|_| !fragment);
        nearest.is_some() || (!taken && self.event.is_partial())
    }
}

#[cfg(test)]
mod tests {
    use backseat_model::{Before, Place};

    use super::*;

    fn write(path: &str, before: &str, after: &str) -> Event {
        Event::write(Place::new("/p", None), path, &Before::Content(before.into()), after)
    }

    /// Tracks a finding of the change between the first two versions, through all the others.
    fn after(versions: &[&str], line: u32, removed: bool) -> (Status, Option<u32>) {
        let mut fates = Fates::default();
        let finding = Finding { line: Some(line), removed, ..Finding::default() };
        let ticket = fates.track(&write("a", versions[0], versions[1]), &finding);
        versions[1..].windows(2).for_each(|pair| fates.observe(&write("a", pair[0], pair[1]), None));
        (fates.status(ticket), fates.line("/p/a", ticket))
    }

    #[test]
    fn a_line_is_followed_until_it_is_taken_away() {
        assert_eq!(after(&["", "a\nbad\n", "x\ny\na\nbad\n", "y\na\nbad\n"], 2, false), (Status::Open, Some(3)));
        assert_eq!(after(&["", "a\nbad\n", "x\na\nbad\n", "x\na\ngood\n"], 2, false), (Status::Fixed, None));
    }

    #[test]
    fn a_twin_neither_fixes_nor_keeps_it() {
        assert_eq!(after(&["", "bad\na\nbad\n", "a\nbad\n"], 1, false).0, Status::Fixed);
        assert_eq!(after(&["", "bad\na\nbad\n", "a\nbad\n"], 3, false), (Status::Open, Some(2)));
    }

    #[test]
    fn moving_or_indenting_it_is_no_fix() {
        assert_eq!(after(&["", "bad\na\nb\n", "a\nb\n\tbad\r\n"], 1, false), (Status::Open, Some(3)));
    }

    #[test]
    fn a_removed_line_is_fixed_when_it_comes_back() {
        assert_eq!(after(&["a\ntest\n", "a\n", "a\nb\n"], 2, true).0, Status::Open);
        assert_eq!(after(&["a\ntest\n", "a\n", "test\na\n"], 2, true).0, Status::Fixed);
    }

    #[test]
    fn it_goes_along_with_a_rename_and_away_with_the_file() {
        let mut fates = Fates::default();
        let ticket = fates.track(&write("a", "", "bad\n"), &Finding { line: Some(1), ..Finding::default() });
        fates.observe(&write("b", "bad\n", "x\nbad\n"), Some("/p/a"));
        assert_eq!(fates.line("/p/b", ticket), Some(2));
        fates.observe(&Event::delete(Place::new("/p", None), "b", "x\nbad\n"), None);
        assert_eq!(fates.status(ticket), Status::Fixed);
    }

    #[test]
    fn only_a_whole_file_shows_that_an_unseen_change_took_it() {
        let mut fates = Fates::default();
        let ticket = fates.track(&write("a", "", "bad\n"), &Finding { line: Some(1), ..Finding::default() });
        fates.observe(&Event { coverage: Coverage::Fragment, ..write("a", "x", "y") }, None);
        assert_eq!(fates.status(ticket), Status::Open);
        fates.observe(&Event::read(Place::new("/p", None), "a", "y\n"), None);
        assert_eq!(fates.status(ticket), Status::Fixed);
    }
}

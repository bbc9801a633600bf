//! What became of a finding: whether it still stands.
//!
//! A finding's `Standing` is the one answer to that. A live session puts it to the disk when a turn ends. Replay puts
//! it to each later event on the file, and where that event is the change itself, follows the very line through it.

mod seen;
mod standing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, VecDeque};

use backseat_model::{Coverage, Event, EventKind, Fate, Finding, Resolution, Status};

use self::seen::Seen;
use self::standing::hash;
pub(crate) use self::standing::{Lines, Standing};
use crate::change::gist;
use crate::judge::ignored_ids;

/// So many removed pieces of lines in one file are looked for inside later lines. Older ones must match a whole line.
const PIECES: usize = 64;

/// Names a finding to the [`Fates`] that tracks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(usize);

/// Follows the findings of one session. Show it every event in order.
#[derive(Debug, Default)]
pub struct Fates {
    /// By ticket, each finding's principle and fate.
    findings: Vec<(String, Fate)>,
    /// By the present path of their file.
    marks: BTreeMap<String, Marks>,
}

/// The open findings of one file.
#[derive(Debug, Default)]
struct Marks {
    /// On lines that are there.
    lines: Vec<Mark>,
    /// On removed lines, by their hash. There may be far more of these than the file has lines.
    removed: HashMap<u64, Vec<Mark>>,
    /// The latest of those whose text may be only a piece of its line.
    pieces: VecDeque<Mark>,
    /// On the file as a whole: that it is there, and that it is gone.
    whole: [Vec<Ticket>; 2],
}

/// One line of a finding.
#[derive(Clone, Debug)]
struct Mark {
    ticket: Ticket,
    standing: Standing,
    /// Unknown in a fragment.
    line: Option<u32>,
    /// Its [`gist`], if that may be only a piece of its line.
    piece: Option<String>,
}

impl Mark {
    fn hash(&self) -> u64 {
        match self.standing {
            Standing::LineExists { line, .. } | Standing::LineIsGone { line, .. } => line,
            _ => 0,
        }
    }

    fn is(&self, line: &str) -> bool {
        self.piece.as_ref().map_or_else(|| hash(line) == self.hash(), |piece| line.contains(piece))
    }
}

impl Fates {
    /// Takes in the session's next event with its findings, each after its principle's id. `moved_from` is the old
    /// absolute path of a renamed file.
    ///
    /// Gives each finding a ticket, but for one on a line that was edited and still breaks the rule: that is the
    /// earlier finding, which stays open.
    pub fn observe(
        &mut self,
        event: &Event,
        moved_from: Option<&str>,
        findings: &[(&str, &Finding)],
    ) -> Vec<Option<Ticket>> {
        let Some(file) = event.file() else {
            return findings.iter().map(|(principle, _)| Some(self.add(principle))).collect();
        };
        if let Some(moved) = moved_from.and_then(|from| self.marks.remove(from)) {
            let replaced = self.marks.insert(file.path.clone(), moved).unwrap_or_default();
            self.marks.entry(file.path.clone()).or_default().absorb(replaced);
        }
        if findings.is_empty() && !self.marks.contains_key(&file.path) {
            return Vec::new();
        }
        let (seen, mut marks) = (Seen::new(event), self.marks.remove(&file.path).unwrap_or_default());
        let mut rewritten = self.update(&mut marks, &seen);
        let mut tickets = Vec::new();
        for (principle, finding) in findings {
            let is_same = |&(ticket, old): &(Ticket, u32)| {
                self.findings[ticket.0].0 == *principle
                    && finding.line.is_some_and(|new| !finding.removed && seen.replaces(old, new))
            };
            let earlier = rewritten.iter().position(is_same).map(|at| rewritten.remove(at).0);
            let ticket = earlier.unwrap_or_else(|| self.add(principle));
            rewritten.retain(|(other, _)| *other != ticket);
            self.findings[ticket.0].1 = Fate::default();
            let is_flagged = |line| findings.iter().any(|(other, each)| other == principle && each.line == Some(line));
            marks.add(ticket, &seen, finding, &is_flagged);
            tickets.push(earlier.is_none().then_some(ticket));
        }
        self.marks.insert(file.path.clone(), marks);
        tickets
    }

    /// The call that a finding is on was refused.
    pub fn block(&mut self, ticket: Ticket) {
        self.findings[ticket.0].1 = Fate::BLOCKED;
    }

    /// A finding's fate after the events observed so far.
    pub fn fate(&self, ticket: Ticket) -> Fate {
        self.findings[ticket.0].1
    }

    fn add(&mut self, principle: &str) -> Ticket {
        self.findings.push((principle.to_owned(), Fate::default()));
        Ticket(self.findings.len() - 1)
    }

    /// Closes what the event has put right. Returns the findings whose line it removed, each with that line's number.
    fn update(&mut self, marks: &mut Marks, seen: &Seen<'_>) -> Vec<(Ticket, u32)> {
        let is_gone = seen.event.kind() == EventKind::Delete;
        let mut fixed = std::mem::take(&mut marks.whole[usize::from(!is_gone)]);
        let mut rewritten = Vec::new();
        for mark in &mut marks.lines {
            let old = mark.line.filter(|line| seen.event.removed_line(*line).is_some());
            if is_gone || !seen.follow(mark) {
                fixed.push(mark.ticket);
                rewritten
                    .extend(old.filter(|_| seen.event.coverage != Coverage::Fragment).map(|old| (mark.ticket, old)));
                if self.is_silenced(mark, seen) {
                    fixed.pop();
                }
            } else if let Some(line) = mark.line {
                let (principle, fate) = &mut self.findings[mark.ticket.0];
                let nearby = &seen.texts[line.saturating_sub(2) as usize..line as usize];
                if nearby.iter().any(|text| ignored_ids(text).any(|id| id == principle)) {
                    fate.resolution = Some(Resolution::Ignored);
                }
            }
        }
        if !is_gone {
            let is_whole_read = seen.event.kind() == EventKind::Read && !seen.event.is_partial();
            let is_back = |mark: &Mark| {
                if is_whole_read { !mark.standing.holds(Some(&seen.lines)) } else { seen.brings_back(mark) }
            };
            fixed.extend(marks.pieces.iter().filter(|mark| seen.brings_back(mark)).map(|mark| mark.ticket));
            let written = seen.event.written().iter().filter_map(|line| seen.lines.at(*line));
            let candidates: Vec<_> = if is_whole_read { seen.lines.hashes().to_vec() } else { written.collect() };
            for line in candidates {
                let Some(waiting) = marks.removed.get_mut(&line) else { continue };
                fixed.extend(waiting.extract_if(.., |mark| is_back(mark)).map(|mark| mark.ticket));
            }
        }
        for ticket in fixed {
            self.findings[ticket.0].1 = Fate::FIXED;
        }
        let is_open = |mark: &Mark| self.findings[mark.ticket.0].1.status == Status::Open;
        marks.lines.retain(is_open);
        marks.pieces.retain(is_open);
        rewritten
    }

    /// Whether the event rewrote the mark's line only to put an ignore comment at its end. The mark then follows it.
    fn is_silenced(&mut self, mark: &mut Mark, seen: &Seen<'_>) -> bool {
        let (principle, fate) = &mut self.findings[mark.ticket.0];
        let Some(old) = seen.event.removed().iter().find(|each| mark.is(&each.text)) else { return false };
        let written =
            seen.event.written().iter().filter_map(|line| Some((*line, *seen.texts.get(*line as usize - 1)?)));
        let mut silenced =
            written.filter(|(_, text)| text.contains(gist(&old.text)) && ignored_ids(text).any(|id| id == principle));
        let Some((line, text)) = silenced.next() else { return false };
        fate.resolution = Some(Resolution::Ignored);
        (mark.standing, mark.piece) = (Standing::LineExists { line: hash(text), others: 0 }, None);
        mark.line = Some(line).filter(|_| seen.event.coverage != Coverage::Fragment);
        true
    }

    /// The number that an open finding's line has now in the file at this absolute path.
    #[cfg(test)]
    pub(crate) fn line(&self, path: &str, ticket: Ticket) -> Option<u32> {
        self.marks.get(path)?.lines.iter().find(|mark| mark.ticket == ticket)?.line
    }

    /// Observes an event that has one finding.
    #[cfg(test)]
    pub(crate) fn track(&mut self, event: &Event, finding: &Finding) -> Ticket {
        self.observe(event, None, &[("rule", finding)])[0].unwrap()
    }
}

impl Marks {
    fn add(&mut self, ticket: Ticket, seen: &Seen<'_>, finding: &Finding, is_flagged: &dyn Fn(u32) -> bool) {
        let (event, is_piece) = (seen.event, seen.event.coverage == Coverage::Fragment);
        let mark = |standing, line: u32, text: &str| Mark {
            ticket,
            standing,
            line: (!is_piece).then_some(line),
            piece: is_piece.then(|| gist(text).to_owned()),
        };
        let first = finding.line.unwrap_or(0);
        match Standing::of(event, finding, &seen.lines, is_flagged) {
            Standing::Always => {}
            Standing::FileExists => self.whole[0].push(ticket),
            Standing::FileIsGone => self.whole[1].push(ticket),
            // The first line of a removed range says what went. Its braces come back with any other code.
            standing @ Standing::LineIsGone { line, .. } => {
                let mark = mark(standing, first, event.removed_line(first).unwrap_or_default());
                self.removed.entry(line).or_default().push(Mark { piece: None, ..mark.clone() });
                self.pieces.extend(Some(mark).filter(|_| is_piece));
                self.pieces.drain(..self.pieces.len().saturating_sub(PIECES));
            }
            Standing::LineExists { .. } => {
                for line in first..=finding.end_line.unwrap_or(first) {
                    let Some(text) = seen.texts.get((line as usize).wrapping_sub(1)) else { break };
                    if line == first || !gist(text).is_empty() {
                        let each = Finding { line: Some(line), ..Finding::default() };
                        let standing =
                            Standing::of(event, &each, &seen.lines, |other| other == line || is_flagged(other));
                        self.lines.push(mark(standing, line, text));
                    }
                }
            }
        }
    }

    /// Takes in the marks of a file that was overwritten. They are looked for by their text.
    fn absorb(&mut self, other: Self) {
        self.lines.extend(other.lines.into_iter().map(|mark| Mark { line: None, ..mark }));
        for (line, marks) in other.removed {
            self.removed.entry(line).or_default().extend(marks);
        }
        self.whole.iter_mut().zip(other.whole).for_each(|(ours, theirs)| ours.extend(theirs));
    }
}

//! Findings that are looked at again when a turn ends: to hold it open for those at `insist`, and for the journal.
//!
//! The disk decides whether they still stand, not the events since: a checkout or the user may have put things right
//! too.

use std::sync::Arc;
use std::time::Duration;

use backseat_detect::{Disk, Job};
use backseat_journal::{Action, Note, StoredFate, Told};
use backseat_model::diff::{self, Changes};
use backseat_model::{Event, EventKind, File, Files, Finding, Level, Place, blocklist};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::Section;
use crate::fate::{Lines, Standing};
use crate::judge::{Flag, Judge, Verdict};

/// A finding to come back to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Concern {
    /// The same whenever this principle flags this text in this file, on whatever line.
    pub id: u64,
    pub principle: String,
    kind: EventKind,
    place: Place,
    file: Option<File>,
    finding: Finding,
    /// Its quoted line, unless the file's path is shaped like a secret.
    text: Option<String>,
    standing: Standing,
    /// The detector finds it from the file alone, so it can be asked again. That sees a fix made around the line.
    repeatable: bool,
}

impl Concern {
    /// One for each of an event's findings.
    pub fn all(event: &Event, flags: &[Flag]) -> Vec<Self> {
        let lines = Lines::of(&event.text);
        flags.iter().map(|flag| Self::new(event, &lines, flag, flags)).collect()
    }

    /// The findings on something that the agent did, which may be put right or may hold the turn.
    pub fn lasting(event: &Event, flags: &[Flag], judge: &mut Judge) -> Vec<Self> {
        if !event.kind().is_deed() {
            return Vec::new();
        }
        let mut concerns = Self::all(event, flags);
        let lines = Lines::of(&event.text);
        let again = ask_again(&concerns.iter().collect::<Vec<_>>(), &event.text, &lines, judge);
        for concern in &mut concerns {
            concern.repeatable = again.flags.iter().any(|flag| concern.is_found_by(flag, &lines));
        }
        concerns
    }

    fn new(event: &Event, lines: &Lines, flag: &Flag, all: &[Flag]) -> Self {
        let Flag { principle, finding, .. } = flag;
        let is_flagged = |number| {
            let mut ours = all.iter().filter(|other| other.principle.id == principle.id);
            ours.any(|other| !other.finding.removed && other.finding.line == Some(number))
        };
        let standing = Standing::of(event, finding, lines, is_flagged);
        let subject = match standing {
            Standing::LineExists { line, .. } | Standing::LineIsGone { line, .. } => line,
            Standing::Always => xxh3_64(event.text.as_bytes()),
            Standing::FileExists | Standing::FileIsGone => 0,
        };
        let file = event.file().cloned();
        let path = file.as_ref().map_or("", |file| &file.path);
        let identity = (&principle.id, event.kind(), path, finding.removed, subject, &finding.matched, &finding.file);
        let is_secret = blocklist::is_secret(path);
        Self {
            id: xxh3_64(serde_json::json!(identity).to_string().as_bytes()),
            principle: principle.id.clone(),
            kind: event.kind(),
            place: event.place.clone(),
            finding: Finding { matched: finding.matched.clone().filter(|_| !is_secret), ..finding.clone() },
            text: flag.text.clone().filter(|_| !is_secret),
            file,
            standing,
            repeatable: false,
        }
    }

    /// Goes along with a file that was renamed.
    pub fn follow(&mut self, from: &str, to: &str) {
        if let Some(file) = self.file.as_mut().filter(|file| file.path == from)
            && let Some(moved) = Event::read(self.place.clone(), to, "").file()
        {
            *file = File { is_new: file.is_new, ..moved.clone() };
        }
    }

    /// The level that its principle has now, where it was found.
    pub fn level(&self, judge: &Judge) -> Level {
        judge.rules_at(self.file.as_ref().map(|file| &*file.path)).level(&self.principle)
    }

    /// Whether anything could put it right.
    pub fn can_be_fixed(&self) -> bool {
        self.standing != Standing::Always
    }

    /// The journal's note on bringing it up.
    pub fn told(&self, action: Action, level: Level) -> Told {
        Told {
            id: self.id,
            action,
            principle: self.principle.clone(),
            level,
            event: self.kind,
            path: self.file.as_ref().map(|file| file.relative_path.clone()),
            finding: self.finding.clone(),
            text: self.text.clone(),
            cpu: Duration::ZERO,
        }
    }

    fn is_found_by(&self, flag: &Flag, lines: &Lines) -> bool {
        flag.principle.id == self.principle
            && match (self.standing, flag.finding.line) {
                (Standing::LineExists { line, .. }, Some(number)) => lines.at(number) == Some(line),
                (Standing::FileExists, None) => flag.finding.file == self.finding.file,
                _ => false,
            }
    }

    /// The finding at its present line.
    fn now(&self, lines: &Lines) -> Finding {
        let mut finding = self.finding.clone();
        if let (Standing::LineExists { line, .. }, Some(was)) = (self.standing, finding.line)
            && let Some(&is) = lines.like(line).iter().min_by_key(|number| number.abs_diff(was))
        {
            (finding.line, finding.end_line) = (Some(is), finding.end_line.map(|end| end - was + is));
        }
        finding
    }

    /// Whether a comment that names its principle stands on a line that reads like its own, or above one.
    fn is_silenced(&self, text: &str) -> bool {
        let (lines, own) = (diff::lines(text).collect::<Vec<_>>(), self.text.as_deref().unwrap_or_default());
        let names = |line: &str| crate::judge::ignored_ids(line).any(|id| id == self.principle);
        let is_own = |at: usize| !own.is_empty() && lines.get(at).is_some_and(|line| line.contains(own));
        (0..lines.len()).any(|at| names(lines[at]) && (is_own(at) || is_own(at + 1)))
    }
}

/// What came of looking at a thread's concerns.
#[derive(Default)]
pub(super) struct Review {
    /// The ids of those that hold the turn open, and what to say of them.
    pub held: Vec<u64>,
    pub sections: Vec<Section>,
    pub notes: Vec<Note>,
}

/// Looks at each concern again, and keeps those that may yet be put right. `may_hold` tells by its id whether one that
/// is open may hold the turn.
pub(super) fn review(concerns: &mut Vec<Concern>, may_hold: impl Fn(u64) -> bool, judge: &mut Judge) -> Review {
    let subject = |concern: &Concern| (concern.file.as_ref().map(|file| file.path.clone()), concern.kind);
    let (mut all, mut review) = (std::mem::take(concerns), Review::default());
    all.sort_by_key(subject);
    for group in all.chunk_by(|a, b| subject(a) == subject(b)) {
        let file = group[0].file.as_ref();
        let text = file.and_then(|file| Disk.stat(&file.path).map(|_| Disk.read(&file.path).unwrap_or_default()));
        let (exists, text) = (text.is_some(), text.unwrap_or_default());
        let lines = Lines::of(&text);
        let stands = |concern: &Concern| concern.standing.holds(exists.then_some(&lines));
        let repeatable: Vec<_> = group.iter().filter(|concern| concern.repeatable && stands(concern)).collect();
        let again = ask_again(&repeatable, &text, &lines, judge);

        let mut section = Section::new(group[0].kind, file.map(|file| file.relative_path.clone()));
        for concern in group {
            let is_found = !concern.repeatable || again.flags.iter().any(|flag| concern.is_found_by(flag, &lines));
            let level = concern.level(judge);
            if !(stands(concern) && is_found) && level != Level::Off {
                let fate = if concern.is_silenced(&text) { StoredFate::Ignored } else { StoredFate::Fixed };
                review.notes.push(Note::Settled { id: concern.id, fate });
                continue;
            }
            let holds = level >= Level::Insist && may_hold(concern.id);
            if holds {
                // The advice is looked up in the rules that were used last.
                judge.runner(&judge.rules_at(file.map(|file| &*file.path)));
                section.add(&concern.principle, &concern.now(&lines), concern.text.as_deref(), true);
                review.held.push(concern.id);
                review.notes.push(Note::Told(concern.told(Action::Held, level)));
            }
            if level != Level::Off && (concern.can_be_fixed() || (level >= Level::Insist && !holds)) {
                concerns.push(concern.clone());
            }
        }
        review.sections.push(section);
    }
    review
}

/// Runs their principles as if the lines that these concerns are about had just been written into their file.
fn ask_again(concerns: &[&Concern], text: &str, lines: &Lines, judge: &mut Judge) -> Verdict {
    let past_end = diff::line_number(lines.hashes().len());
    let mut written = Vec::new();
    for concern in concerns {
        let extra = concern.finding.end_line.zip(concern.finding.line).map_or(0, |(end, line)| end - line);
        match concern.standing {
            Standing::LineExists { line, .. } => {
                written.extend(lines.like(line).iter().flat_map(|at| *at..=at + extra));
            }
            Standing::FileExists => written.extend(1..past_end),
            _ => {}
        }
    }
    written.sort_unstable();
    written.dedup();
    written.truncate(written.partition_point(|number| *number < past_end));
    let Some(Concern { place, file: Some(file), .. }) = concerns.first().filter(|_| !written.is_empty()) else {
        return Verdict::default();
    };
    let changes = Changes { written, removed: Vec::new() };
    let event = Event::write_lines(place.clone(), &file.path, file.is_new, text.to_owned(), changes);
    let job = Job::alone(Arc::new(Event { by_hand: true, ..event }), Arc::new(Disk));
    let is_concerned = |rule: &crate::judge::Rule| concerns.iter().any(|each| each.principle == rule.principle.id);
    judge.run_only(&[job], is_concerned).pop().unwrap_or_default()
}

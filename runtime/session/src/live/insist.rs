//! Findings that are raised once more at the end of the turn, if they are still open.
//!
//! The disk decides that, not the events since: a checkout or the user may have put things right too.

use std::cell::LazyCell;
use std::sync::Arc;

use backseat_detect::{Disk, Job};
use backseat_model::diff::{self, Changes};
use backseat_model::{Event, EventKind, File, Files, Finding, Level, Place, blocklist};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::Section;
use crate::change::gist;
use crate::judge::{Flag, Judge};

/// A finding to come back to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Concern {
    /// The same whenever this principle flags this text in this file, on whatever line.
    pub id: u64,
    principle: String,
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

/// What has to hold for a finding to be open. A line is named by the hash of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Standing {
    /// A command or a tool call cannot be taken back.
    Always,
    FileExists,
    FileIsGone,
    /// The file has more such lines than the `others` that were not flagged.
    LineExists {
        line: u64,
        others: usize,
    },
    /// The file has no more such lines than were `left`.
    LineIsGone {
        line: u64,
        left: usize,
    },
}

impl Concern {
    /// The concerns among an event's findings.
    pub fn of(event: &Event, flags: &[Flag], judge: &mut Judge) -> Vec<Self> {
        let flags: Vec<_> = flags.iter().filter(|flag| flag.level >= Level::Insist && event.kind().is_deed()).collect();
        let mut concerns: Vec<_> = flags.iter().map(|flag| Self::new(event, flag, &flags)).collect();
        let again = ask_again(&concerns.iter().collect::<Vec<_>>(), &event.text, judge);
        for concern in &mut concerns {
            concern.repeatable = again.iter().any(|flag| concern.is_found_by(flag, &event.text));
        }
        concerns
    }

    fn new(event: &Event, flag: &Flag, all: &[&Flag]) -> Self {
        let Flag { principle, finding, .. } = flag;
        let standing = match (event.kind(), finding.line) {
            (EventKind::Delete, _) => Standing::FileIsGone,
            (EventKind::Write, None) => Standing::FileExists,
            (EventKind::Write, Some(number)) if finding.removed => {
                let line = hash(event.removed_line(number).unwrap_or_default());
                Standing::LineIsGone { line, left: numbers_of(line, &event.text).len() }
            }
            (EventKind::Write, Some(number)) => {
                let line = hash_at(number, &event.text);
                let is_flagged = |number| {
                    let mut ours = all.iter().filter(|other| other.principle.id == principle.id);
                    ours.any(|other| !other.finding.removed && other.finding.line == Some(number))
                };
                let others = numbers_of(line, &event.text).into_iter().filter(|number| !is_flagged(*number)).count();
                Standing::LineExists { line, others }
            }
            _ => Standing::Always,
        };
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

    fn is_found_by(&self, flag: &Flag, text: &str) -> bool {
        flag.principle.id == self.principle
            && match (self.standing, flag.finding.line) {
                (Standing::LineExists { line, .. }, Some(number)) => hash_at(number, text) == line,
                (Standing::FileExists, None) => flag.finding.file == self.finding.file,
                _ => false,
            }
    }

    /// The finding at its present line, if it stands in a file that holds `text`, or is gone.
    fn now(&self, text: Option<&str>) -> Option<Finding> {
        let mut finding = self.finding.clone();
        let numbers = |line| numbers_of(line, text.unwrap_or_default());
        let is_open = match self.standing {
            Standing::Always => true,
            Standing::FileExists => text.is_some(),
            Standing::FileIsGone => text.is_none(),
            Standing::LineIsGone { line, left } => numbers(line).len() <= left,
            Standing::LineExists { line, others } => {
                let (numbers, was) = (numbers(line), finding.line?);
                let is = *numbers.iter().min_by_key(|number| number.abs_diff(was))?;
                (finding.line, finding.end_line) = (Some(is), finding.end_line.map(|end| end - was + is));
                numbers.len() > others
            }
        };
        is_open.then_some(finding)
    }
}

/// Those of the concerns that are still open: their ids, and what to say.
pub(super) fn still_open(mut concerns: Vec<Concern>, judge: &mut Judge) -> (Vec<u64>, Vec<Section>) {
    let subject = |concern: &Concern| (concern.file.as_ref().map(|file| file.path.clone()), concern.kind);
    concerns.retain(|concern| judge.rules().level(&concern.principle) >= Level::Insist);
    concerns.sort_by_key(subject);
    let (mut ids, mut sections) = (Vec::new(), Vec::new());
    for group in concerns.chunk_by(|a, b| subject(a) == subject(b)) {
        let file = group[0].file.as_ref();
        let text = file.and_then(|file| Disk.stat(&file.path).map(|_| Disk.read(&file.path).unwrap_or_default()));
        let open: Vec<_> = group.iter().filter_map(|concern| Some((concern, concern.now(text.as_deref())?))).collect();
        let text = text.unwrap_or_default();
        let repeatable: Vec<_> = open.iter().map(|(concern, _)| *concern).filter(|each| each.repeatable).collect();
        let again = ask_again(&repeatable, &text, judge);
        let mut section = Section::new(group[0].kind, file.map(|file| file.relative_path.clone()));
        for (concern, finding) in open {
            if !concern.repeatable || again.iter().any(|flag| concern.is_found_by(flag, &text)) {
                section.add(&concern.principle, &finding, concern.text.as_deref(), true);
                ids.push(concern.id);
            }
        }
        sections.push(section);
    }
    (ids, sections)
}

/// Runs the board as if the lines that these concerns are about had just been written into their file.
fn ask_again(concerns: &[&Concern], text: &str, judge: &mut Judge) -> Vec<Flag> {
    let past_end = LazyCell::new(|| diff::line_number(diff::lines(text).count()));
    let mut written = Vec::new();
    for concern in concerns {
        let extra = concern.finding.end_line.zip(concern.finding.line).map_or(0, |(end, line)| end - line);
        match concern.standing {
            Standing::LineExists { line, .. } => {
                written.extend(numbers_of(line, text).into_iter().flat_map(|at| at..=at + extra));
            }
            Standing::FileExists => written.extend(1..*past_end),
            _ => {}
        }
    }
    written.sort_unstable();
    written.dedup();
    written.truncate(written.partition_point(|number| *number < *past_end));
    let Some(Concern { place, file: Some(file), .. }) = concerns.first().filter(|_| !written.is_empty()) else {
        return Vec::new();
    };
    let changes = Changes { written, removed: Vec::new() };
    let event = Event::write_lines(place.clone(), &file.path, file.is_new, text.to_owned(), changes);
    let verdicts = judge.run(&[Job::alone(Arc::new(Event { by_hand: true, ..event }), Arc::new(Disk))]);
    verdicts.into_iter().flat_map(|verdict| verdict.flags).collect()
}

fn hash(line: &str) -> u64 {
    xxh3_64(gist(line).as_bytes())
}

fn hash_at(number: u32, text: &str) -> u64 {
    hash(text.split('\n').nth(number.saturating_sub(1) as usize).unwrap_or_default())
}

fn numbers_of(line: u64, text: &str) -> Vec<u32> {
    text.split('\n').zip(1..).filter(|(text, _)| hash(text) == line).map(|(_, number)| number).collect()
}

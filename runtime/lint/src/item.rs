//! One finding, as reports hold it.

use std::ops::Not;

use backseat_model::{Coverage, Depth, Event, EventKind, Fate, Flagged, Level, Origin, Status};
use backseat_session::judge::{Cause, Excerpt, Flag, MASK, Secrets};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Where an event is on record: the last keys of a finding, and of a line of `events`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs, reason = "docs/output.md describes each key")]
pub struct Provenance {
    pub host: Option<String>,
    pub model: Option<String>,
    pub time: Option<String>,
    pub session: Option<String>,
    pub subagent: Option<String>,
    pub transcript: Option<String>,
    pub record: Option<u64>,
}

impl From<&Origin> for Provenance {
    fn from(Origin { thread, model, time, record, .. }: &Origin) -> Self {
        Self {
            host: Some(thread.host.to_owned()),
            model: model.as_deref().map(str::to_owned),
            time: time.as_deref().map(str::to_owned),
            session: Some(thread.session.clone()),
            subagent: thread.subagent.clone(),
            transcript: thread.transcript.clone(),
            record: *record,
        }
    }
}

impl Provenance {
    /// The transcript and the record, as `file:41`.
    pub fn place(&self) -> Option<String> {
        let transcript = self.transcript.as_ref().or(self.session.as_ref())?;
        Some(self.record.map_or_else(|| transcript.clone(), |record| format!("{transcript}:{record}")))
    }
}

/// A finding's JSON form. Its keys are a contract.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "docs/output.md describes each key")]
pub struct Finding {
    pub id: String,
    pub principle: String,
    pub level: Level,
    pub depth: Depth,
    pub event: EventKind,
    #[serde(flatten)]
    pub flagged: Flagged,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub partial: bool,
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// A finding, with what the formats for people show besides.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    /// What the formats for programs show.
    pub finding: Finding,
    /// Its lines among their neighbours.
    pub excerpt: Option<Excerpt>,
    /// Whether the excerpt's line numbers are those of a file.
    pub numbered: bool,
    /// The line of the file, as the event left it, at which to put an annotation.
    pub anchor: Option<u32>,
    /// The earlier steps that led to it, oldest first.
    pub steps: Vec<Cause>,
    /// Its file, for paths from the repository's root. It is never printed.
    pub absolute_path: Option<String>,
}

impl Item {
    /// An item for a flag on an event. `event_key` tells that event from every other, in any run.
    pub fn new(flag: &Flag, event: &Event, event_key: &str) -> Self {
        let is_placed = event.coverage != Coverage::Fragment;
        let numbered = is_placed && event.file().is_some();
        let finding = Finding {
            id: format!("{:016x}", xxh3_64_with_seed(event_key.as_bytes(), flag.fingerprint)),
            principle: flag.principle.id.clone(),
            level: flag.level,
            depth: flag.finding.depth.unwrap_or_default(),
            event: event.kind(),
            flagged: Flagged {
                path: event.file().map(|file| file.relative_path.clone()),
                line: flag.finding.line.filter(|_| is_placed),
                end_line: flag.finding.end_line.filter(|_| is_placed),
                removed: flag.finding.removed,
                matched: flag.finding.matched.clone(),
                file: flag.finding.file.clone(),
                text: flag.text.clone(),
                ..Flagged::default()
            },
            partial: event.is_partial(),
            provenance: Provenance::default(),
        };
        Self {
            finding,
            excerpt: flag.excerpt.clone(),
            numbered,
            anchor: flag.anchor.filter(|_| numbered),
            steps: flag.causes.clone(),
            absolute_path: event.file().map(|file| file.path.clone()),
        }
    }

    /// Masks what was found to be secret in other events.
    pub fn mask(&mut self, secrets: &Secrets) {
        let Flagged { text, matched, .. } = &mut self.finding.flagged;
        if let Some(matched) = matched.as_mut().filter(|_| text.as_ref().is_some_and(|text| secrets.covers(text))) {
            MASK.clone_into(matched);
        }
        let lines = self.excerpt.iter_mut().flat_map(|excerpt| &mut excerpt.lines);
        let steps = self.steps.iter_mut().flat_map(|step| std::iter::once(&mut step.text).chain(&mut step.output));
        for line in lines.chain(steps).chain(text).chain(matched).filter(|line| secrets.covers(line)) {
            MASK.clone_into(line);
        }
    }

    /// Says what became of it.
    pub fn settle(&mut self, fate: Fate) {
        self.finding.flagged.settle(fate);
    }

    /// What became of it. Outside any session it is open.
    pub fn fate(&self) -> Fate {
        self.finding.flagged.fate()
    }

    /// Whether it no longer stands.
    pub fn is_fixed(&self) -> bool {
        self.fate().status == Status::Fixed
    }

    /// The first and last line to annotate.
    pub fn region(&self) -> Option<(u32, u32)> {
        let first = self.anchor?;
        Some((first, self.finding.flagged.end_line.filter(|_| !self.finding.flagged.removed).unwrap_or(first)))
    }
}

//! Joining sessions into one report, in which what a copy, a fork or a resume repeats counts once.

use std::collections::HashMap;
use std::io;

use backseat_model::{Counts, Fate};
use backseat_session::replay::Totals;
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use crate::seen::Seen;
use crate::session::{Applied, Linted};
use crate::{SessionFacts, Sink, Work, session_key};

pub struct Merge<'a> {
    report: &'a mut dyn Sink,
    steps: Seen,
    findings: Seen,
    /// The place of each session among the report's rows.
    sessions: HashMap<u64, usize>,
}

impl<'a> Merge<'a> {
    pub fn new(report: &'a mut dyn Sink) -> Self {
        Self { report, steps: Seen::default(), findings: Seen::default(), sessions: HashMap::new() }
    }

    /// Adds a session. What it shares with an earlier one stays with that one.
    pub fn add(&mut self, Linted { read, items, steps, remarks }: Linted) -> io::Result<()> {
        for warning in &read.warnings {
            tracing::warn!("{warning}");
        }
        for error in &read.errors {
            self.report.error(error.to_string());
        }
        for (_, place, verdict) in remarks.iter().filter(|(key, ..)| !self.steps.contains(*key)) {
            self.report.remarks(verdict, place);
        }
        for item in items {
            if self.findings.insert(xxh3_64(item.finding.id.as_bytes())) {
                self.report.push(&item)?;
            } else if item.fate() != Fate::default() {
                let fate = item.fate();
                self.report.settle(item.finding.id, fate);
            }
        }

        let (survey, mut changes, mut before) = (self.report.survey(), Counts::default(), Totals::default());
        let mut work = Vec::<Work>::new();
        for Applied { key, totals: after, time, model } in steps {
            if self.steps.insert(key) {
                survey.events += after.events - before.events;
                let added = after.changes - before.changes;
                changes += added;
                if survey.rows.is_some() {
                    add_work(&mut work, time.as_deref(), model.as_deref(), added);
                }
            }
            before = after;
        }
        // What a reader could not make a step of has no key, so a copy of its session counts it again.
        if read.unseen > 0 {
            let unread = Counts { unseen: read.unseen, ..Counts::default() };
            survey.events += unread;
            changes += unread;
            add_work(&mut work, read.time.as_deref(), None, unread);
        }
        for (totals, unknown) in
            [(&mut survey.unknown_records, read.unknown_records), (&mut survey.unknown_tools, read.unknown_tools)]
        {
            for (name, count) in unknown {
                *totals.entry(name).or_default() += count;
            }
        }
        if read.host.is_empty() {
            return Ok(());
        }
        let count = self.sessions.len();
        let at = *self.sessions.entry(session_key(read.host, &read.id)).or_insert(count);
        survey.sessions = Some(self.sessions.len());
        if let Some(rows) = &mut survey.rows {
            if at == count {
                let (host, id, transcript, time) = (read.host, read.id, Some(read.transcript), read.time);
                rows.push(SessionFacts {
                    host,
                    id,
                    transcript,
                    time,
                    task: read.task,
                    reward: read.reward,
                    ..SessionFacts::default()
                });
            }
            rows[at].models.extend(read.models);
            rows[at].changes += changes;
            rows[at].work.extend(work);
        }
        Ok(())
    }
}

fn add_work(work: &mut Vec<Work>, time: Option<&str>, model: Option<&str>, changes: Counts) {
    let minute = time.and_then(|time| time.parse::<Timestamp>().ok()).map(|time| time.as_second().div_euclid(60));
    match work.last_mut().filter(|last| last.minute == minute && last.model.as_deref() == model) {
        Some(last) => last.changes += changes,
        None => work.push(Work { minute, model: model.map(str::to_owned), changes }),
    }
}

//! Joining sessions into one report, in which what a copy, a fork or a resume repeats counts once.

use std::collections::HashMap;
use std::io;

use backseat_session::replay;
use xxhash_rust::xxh3::xxh3_64;

use super::seen::Seen;
use super::session::Linted;
use crate::report::{Counts, Report, Session, session_key};

pub struct Merge<'a> {
    report: &'a mut Report,
    steps: Seen,
    findings: Seen,
    /// The place of each session among the report's rows.
    sessions: HashMap<u64, usize>,
}

impl<'a> Merge<'a> {
    pub fn new(report: &'a mut Report) -> Self {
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
            } else if item.is_fixed() {
                // The session went on in this copy, and put it right there.
                self.report.mark_fixed(item.finding.id);
            }
        }

        let (survey, mut changes, mut before) = (&mut self.report.survey, Counts::default(), replay::Counts::default());
        for (key, after) in steps {
            if self.steps.insert(key) {
                let added = |count: fn(&replay::Counts) -> u64| count(&after) - count(&before);
                let (unseen, skipped) = (added(|all| all.unseen), added(|all| all.skipped));
                survey.events +=
                    Counts { whole: added(|all| all.whole), partial: added(|all| all.partial), unseen, skipped };
                let (whole, partial) = (added(|all| all.whole_changes), added(|all| all.partial_changes));
                changes += Counts { whole, partial, unseen, skipped };
            }
            before = after;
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
                rows.push(Session { host, id, transcript, time, ..Session::default() });
            }
            rows[at].models.extend(read.models);
            rows[at].changes += changes;
        }
        Ok(())
    }
}

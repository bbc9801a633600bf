//! The findings counted by principle and by session.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use backseat_lint::{SessionFacts, session_key};
use backseat_model::{Counts, Level, Resolution};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Item, Report};

/// Findings by what became of them. Each is counted once.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Fates {
    pub open: u64,
    pub fixed: u64,
    pub unconfirmed: u64,
}

impl Fates {
    fn add(&mut self, item: &Item) {
        match (item.finding.partial, item.is_fixed()) {
            (true, _) => self.unconfirmed += 1,
            (false, true) => self.fixed += 1,
            (false, false) => self.open += 1,
        }
    }
}

/// How many findings have each resolution. They are among the [`Fates`] too.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Resolutions {
    pub blocked: u64,
    pub ignored: u64,
}

/// The findings of one principle.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub(super) struct PrincipleRow {
    pub principle: String,
    pub level: Level,
    pub fired: u64,
    pub sessions: Option<usize>,
    #[serde(flatten)]
    pub fates: Fates,
}

/// A row of `--per-session`.
#[derive(Debug, Serialize)]
pub(super) struct SessionRow<'a> {
    #[serde(flatten)]
    pub session: &'a SessionFacts,
    /// By principle.
    pub findings: BTreeMap<String, u64>,
    #[serde(flatten)]
    pub fates: Fates,
}

/// The `summary` of the JSON format, and what other formats need besides.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary<'a> {
    pub findings: u64,
    #[serde(flatten)]
    pub fates: Fates,
    pub resolutions: Option<Resolutions>,
    pub ignored: u64,
    /// Those that a baseline left out.
    pub known: Option<u64>,
    pub sessions: Option<usize>,
    pub events: Counts,
    pub unknown_records: &'a BTreeMap<String, u64>,
    pub unknown_tools: &'a BTreeMap<String, u64>,
    /// Those that fired, the most frequent first.
    pub principles: Vec<PrincipleRow>,
    #[serde(skip)]
    pub session_rows: Option<Vec<SessionRow<'a>>>,
    #[serde(skip)]
    pub highest: Option<Level>,
    #[serde(skip)]
    pub open_deeds: u64,
}

impl<'a> Summary<'a> {
    pub fn of(report: &'a Report) -> io::Result<Self> {
        let survey = &report.survey;
        let rows = survey.rows.iter().flatten().enumerate();
        let places: HashMap<_, _> = rows.map(|(at, row)| (session_key(row.host, &row.id), at)).collect();
        let empty_row = |session| SessionRow { session, findings: BTreeMap::new(), fates: Fates::default() };
        let mut summary = Self {
            findings: 0,
            fates: Fates::default(),
            resolutions: None,
            ignored: report.ignored,
            known: Some(survey.known).filter(|known| *known > 0),
            sessions: survey.sessions,
            events: survey.events,
            unknown_records: &survey.unknown_records,
            unknown_tools: &survey.unknown_tools,
            principles: Vec::new(),
            session_rows: survey.rows.as_ref().map(|rows| rows.iter().map(empty_row).collect()),
            highest: None,
            open_deeds: 0,
        };
        let mut principles: BTreeMap<String, (Fates, HashSet<u64>)> = BTreeMap::new();
        report.items.each(|item| {
            let finding = &item.finding;
            summary.findings += 1;
            summary.fates.add(&item);
            match finding.flagged.resolution {
                Some(Resolution::Blocked) => summary.resolutions.get_or_insert_default().blocked += 1,
                Some(Resolution::Ignored) => summary.resolutions.get_or_insert_default().ignored += 1,
                None => {}
            }
            summary.highest = summary.highest.max(Some(finding.level));
            summary.open_deeds += u64::from(finding.event.is_deed() && !item.is_fixed());
            let session = finding.provenance.host.as_deref().zip(finding.provenance.session.as_deref());
            let session = session.map(|(host, id)| session_key(host, id));
            let (fates, fired_in) = principles.entry(finding.principle.clone()).or_default();
            fates.add(&item);
            fired_in.extend(session);
            if let Some((rows, &at)) = summary.session_rows.as_mut().zip(session.and_then(|key| places.get(&key))) {
                rows[at].fates.add(&item);
                *rows[at].findings.entry(item.finding.principle).or_default() += 1;
            }
            Ok(())
        })?;
        summary.principles.extend(principles.into_iter().map(|(principle, (fates, fired_in))| PrincipleRow {
            level: report.rules.level(&principle),
            principle,
            fired: fates.open + fates.fixed + fates.unconfirmed,
            sessions: survey.sessions.is_some().then_some(fired_in.len()),
            fates,
        }));
        summary.principles.sort_by_key(|row| std::cmp::Reverse(row.fired));
        Ok(summary)
    }
}

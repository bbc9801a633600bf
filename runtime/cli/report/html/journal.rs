//! The same page from the journal, for `stats`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use backseat_journal::{Action, Entry};
use backseat_lint::Finding;
use backseat_session::judge::{Excerpt, Rules};
use jiff::Timestamp;

use super::data::{self, Card, Data, PageSession, Source};
use crate::report::words;

/// Writes the page of the findings among these entries. A principle that `rules` lacks is shown by its id.
pub fn write_journal_page(out: &mut dyn Write, entries: &[Entry], rules: &Rules, errors: &[String]) -> io::Result<()> {
    let told: Vec<_> = entries.iter().filter(|entry| entry.action != Action::Guarded).collect();
    let mut starts: BTreeMap<(&str, &str), Timestamp> = BTreeMap::new();
    for entry in &told {
        let start = starts.entry((&entry.host, &entry.session)).or_insert(entry.time);
        *start = entry.time.min(*start);
    }
    let sessions = starts.into_iter().map(|((host, session), start)| PageSession {
        host,
        session,
        time: Some(start.to_string()),
        ..PageSession::default()
    });
    // A finding that the agent heard of again is still one finding. Its latest entry stands for it.
    let mut seen = HashSet::new();
    let latest = told.iter().rev().filter(|entry| seen.insert(&entry.id));
    let cards = latest.map(|entry| card(entry)).collect::<io::Result<Vec<_>>>()?;
    let fired: HashSet<_> = told.iter().filter_map(|entry| entry.principle.as_deref()).collect();
    let data = Data {
        version: env!("CARGO_PKG_VERSION"),
        source: Source::Journal,
        summary: None,
        errors: errors.iter().map(String::as_str).collect(),
        sessions: sessions.collect(),
        principles: data::principles(rules, |id| fired.contains(id)),
        items: cards,
    };
    super::write_page(out, &data)
}

fn card(entry: &Entry) -> io::Result<Card> {
    // An entry has the keys of a finding, but a file that was written by hand may lack some.
    let keys = serde_json::to_value(Entry { depth: Some(entry.depth.unwrap_or_default()), ..entry.clone() })?;
    let finding: Finding = serde_json::from_value(keys)
        .map_err(|error| io::Error::other(format!("the log's entry {} is no finding: {error}", entry.id)))?;
    let line = finding.flagged.line.unwrap_or(1);
    let quote = finding.flagged.quote();
    Ok(Card {
        subject: words::subject(&finding),
        action: Some(entry.action.name()),
        excerpt: quote.map(|quote| Excerpt { start: line, lines: vec![quote.to_owned()], flagged: line..=line }),
        numbered: finding.flagged.line.is_some() && finding.flagged.path.is_some(),
        steps: Vec::new(),
        finding,
    })
}

//! The journal as people and programs read it: each finding with what came of it.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use backseat_model::{Depth, EventKind, Fate, Flagged, Level};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::{DisplayFromStr, skip_serializing_none};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::store::{self, Line, VERSION};
use crate::{Action, Note};

/// A line of `log --format jsonl`: a finding with what the hook did, or a notice of the guard. Its keys are a contract.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the keys are those of any finding, which the manual describes")]
pub struct Entry {
    /// The same each time that one session hears of one finding.
    pub id: String,
    pub action: Action,
    pub principle: Option<String>,
    pub level: Option<Level>,
    pub depth: Option<Depth>,
    pub event: Option<EventKind>,
    #[serde(flatten)]
    pub flagged: Flagged,
    /// The milliseconds that the detector took on the event.
    pub ms: Option<f64>,
    #[serde(default)]
    pub host: String,
    #[serde(with = "serde_with::As::<DisplayFromStr>")]
    pub time: Timestamp,
    #[serde(default)]
    pub session: String,
    pub subagent: Option<String>,
}

/// What could be read of a journal.
#[derive(Debug, Default)]
pub struct Log {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// A sentence for each file that has lines which cannot be read.
    pub errors: Vec<String>,
}

/// Reads the journal in our state folder, for the projects whose root is `wanted`. It changes nothing.
pub fn read(state: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<Log> {
    let (mut log, mut fates) = (Log::default(), HashMap::new());
    for (path, bytes) in store::contents(state)? {
        let mut unread = Vec::new();
        for (number, text) in (1..).zip(bytes.split(|byte| *byte == b'\n')) {
            match parse(text) {
                Ok((line, time)) if wanted(&line.project) => log.entries.extend(take_in(line, time, &mut fates)),
                Err(why) if !text.trim_ascii().is_empty() => unread.push((number, why)),
                _ => {}
            }
        }
        if let Some((number, why)) = unread.first() {
            let count = unread.len();
            log.errors.push(format!("{}:{number}: this line {why} (lines left out: {count})", path.display()));
        }
    }
    for entry in &mut log.entries {
        if let Some(fate) = fates.get(&entry.id) {
            // A refused call stays refused, whatever a later one does.
            entry.flagged.settle(if entry.action == Action::Denied { Fate::BLOCKED } else { *fate });
        }
    }
    Ok(log)
}

/// A stored line and its time, or what is wrong with it.
fn parse(text: &[u8]) -> Result<(Line, Timestamp), &'static str> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    const DAMAGED: &str = "is damaged";
    if serde_json::from_slice::<Versioned>(text).map_err(|_| DAMAGED)?.version > VERSION {
        return Err("was written by a newer Backseat");
    }
    let line: Line = serde_json::from_slice(text).map_err(|_| DAMAGED)?;
    let time = line.time.parse().map_err(|_| DAMAGED)?;
    Ok((line, time))
}

/// Notes what a line says of a finding's fate, and returns its entry if it has one.
fn take_in(line: Line, time: Timestamp, fates: &mut HashMap<String, Fate>) -> Option<Entry> {
    let Line { host, session, subagent, note, .. } = line;
    let scope = format!("{host}:{session}");
    let name = |seed: u64, text: &str| format!("{:016x}", xxh3_64_with_seed(format!("{scope}{text}").as_bytes(), seed));
    let blank = |id, action| Entry {
        id,
        action,
        principle: None,
        level: None,
        depth: None,
        event: None,
        flagged: Flagged::default(),
        ms: None,
        host,
        time,
        session,
        subagent,
    };
    match note {
        Note::Settled { id, fate } => {
            fates.insert(name(id, ""), fate.into());
            None
        }
        Note::Guarded(notice) => {
            let entry = blank(name(0, &notice.text), Action::Guarded);
            let flagged = Flagged { path: notice.path, text: Some(notice.text), ..Flagged::default() };
            Some(Entry { principle: notice.principle, flagged, ..entry })
        }
        Note::Told(told) => {
            let is_stopped = matches!(told.action, Action::Asked | Action::Denied);
            fates.insert(name(told.id, ""), if is_stopped { Fate::BLOCKED } else { Fate::OPEN });
            Some(Entry {
                principle: Some(told.principle),
                level: Some(told.level),
                depth: Some(told.finding.depth.unwrap_or_default()),
                event: Some(told.event),
                flagged: Flagged {
                    path: told.path,
                    line: told.finding.line,
                    end_line: told.finding.end_line,
                    removed: told.finding.removed,
                    matched: told.finding.matched,
                    file: told.finding.file,
                    text: told.text,
                    ..Flagged::default()
                },
                ms: Some((told.cpu.as_secs_f64() * 1e6).round() / 1e3),
                ..blank(name(told.id, ""), told.action)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use backseat_model::{Finding, Thread};

    use super::*;
    use crate::{StoredFate, Told, append};

    fn told(id: u64, action: Action, path: &str) -> Note {
        Note::Told(Told {
            id,
            action,
            principle: "no-bad".into(),
            level: Level::Insist,
            event: EventKind::Write,
            path: Some(path.into()),
            finding: Finding { line: Some(1), matched: Some("BAD".into()), ..Finding::default() },
            text: Some("BAD line".into()),
            cpu: Duration::from_micros(1500),
        })
    }

    fn session(id: &str) -> Thread {
        Thread { host: "claude", session: id.into(), ..Thread::default() }
    }

    #[test]
    fn the_last_word_on_a_finding_counts_within_its_session() {
        let state = tempfile::tempdir().unwrap();
        let actions = [Action::Advised, Action::Advised, Action::Asked, Action::Asked, Action::Denied];
        let notes: Vec<_> = (0..).zip(actions).map(|(id, action)| told(id, action, "a")).collect();
        append(state.path(), &session("a"), "/p", &notes).unwrap();
        append(state.path(), &session("b"), "/p", &notes[..1]).unwrap();
        append(state.path(), &session("c"), "/other", &notes).unwrap();
        let fates = [(0, StoredFate::Fixed), (1, StoredFate::Ignored), (2, StoredFate::Open), (4, StoredFate::Open)];
        append(state.path(), &session("a"), "/p", &fates.map(|(id, fate)| Note::Settled { id, fate })).unwrap();

        let entries = read(state.path(), |project| project == "/p").unwrap().entries;
        let found: Vec<_> = entries.iter().map(|each| each.flagged.fate()).collect();
        assert_eq!(found, [Fate::FIXED, Fate::IGNORED, Fate::OPEN, Fate::BLOCKED, Fate::BLOCKED, Fate::OPEN]);
    }

    #[test]
    fn nothing_is_quoted_from_a_file_that_holds_secrets() {
        let state = tempfile::tempdir().unwrap();
        append(state.path(), &session("a"), "/p", &[told(0, Action::Advised, "app/.env")]).unwrap();
        let stored = String::from_utf8(store::contents(state.path()).unwrap().remove(0).1).unwrap();
        assert!(stored.contains("app/.env") && !stored.contains("BAD"), "{stored}");
    }

    #[test]
    fn a_line_of_the_first_version_opens_among_lines_that_do_not() {
        let first = r#"{"version":1,"time":"2026-01-31T10:00:00.000000Z","project":"/p","host":"codex","session":"s",
            "subagent":null,"note":{"told":{"id":7,"action":"held","principle":"no-bad","level":"insist","event":"write",
            "path":"a.ts","finding":{"line":3,"end_line":null,"removed":false,"matched":"BAD","file":null,"depth":null},
            "text":"BAD","cpu":{"secs":0,"nanos":250000}}}}"#;
        let state = tempfile::tempdir().unwrap();
        let folder = store::folder(state.path());
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("older.jsonl"), r#"{"version":2}"#).unwrap();
        fs::write(folder.join("newer.jsonl"), format!("\n{{\"vers\n{}\n\0\0", first.replace('\n', ""))).unwrap();

        let Log { entries, errors } = read(state.path(), |_| true).unwrap();
        assert_eq!((entries.len(), entries[0].flagged.line, entries[0].ms), (1, Some(3), Some(0.25)));
        assert!(errors[0].ends_with("older.jsonl:1: this line was written by a newer Backseat (lines left out: 1)"));
        assert!(errors[1].ends_with("newer.jsonl:2: this line is damaged (lines left out: 2)"), "{errors:?}");
    }
}

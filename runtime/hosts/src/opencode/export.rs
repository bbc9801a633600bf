//! What `opencode export` prints, and a dump of the database's three tables as JSON.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::parts;
use crate::json::Fields;
use crate::transcript::{Decoder, Format, Log};

pub(super) const FORMAT: Format = Format::of::<Export>(super::NAME, recognises);

fn recognises(record: &Fields) -> bool {
    let is_export = record.has("info") && (record.has("messages") || record.has("parts"));
    is_export || ["session", "message", "part"].iter().all(|table| record.has(table))
}

#[derive(Default, Serialize, Deserialize)]
struct Export {
    /// How many parts have been read.
    parts: u64,
}

impl Decoder for Export {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        let info = record.object("info");
        log.record = self.parts;
        if record.has("messages") {
            enter(&info, "parentID", log);
            for message in record.objects("messages") {
                parts::message(&message.object("info"), &message.objects("parts"), log);
            }
        } else if record.has("parts") {
            // A message from a damaged export.
            log.set_thread(info.string("sessionID").as_deref(), None);
            parts::message(&info, &record.objects("parts"), log);
        } else {
            tables(&record, log);
        }
        self.parts = log.record;
        Ok(())
    }

    fn is_terminal_output(&self) -> bool {
        true
    }
}

fn enter(session: &Fields, parent_key: &str, log: &mut Log) {
    let id = session.string("id").unwrap_or_else(|| log.session().to_owned());
    parts::enter(&id, session.string(parent_key).as_deref(), session.string("directory").as_deref(), log);
}

fn tables(dump: &Fields, log: &mut Log) {
    let rows = |table| {
        let mut rows = dump.objects(table);
        rows.sort_by_cached_key(|row| (row.number::<i64>("time_created"), row.string("id")));
        rows
    };
    let sessions: HashMap<_, _> = rows("session").into_iter().map(|row| (row.string("id"), row)).collect();
    let mut parts: HashMap<_, Vec<Fields>> = HashMap::new();
    for row in rows("part") {
        parts.entry(row.string("message_id")).or_default().push(row.object("data"));
    }
    for row in rows("message") {
        if let Some(session) = sessions.get(&row.string("session_id")) {
            enter(session, "parent_id", log);
        }
        parts::message(&row.object("data"), &parts.remove(&row.string("id")).unwrap_or_default(), log);
    }
}

use std::path::Path;

use backseat_hosts::discover;
use backseat_model::{Before, Step};
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::*;

/// A database that stays open to write, with its newest rows in the write-ahead log.
pub struct Store(pub Connection);

impl Store {
    pub fn create(path: &Path) -> Self {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let connection = Connection::open(path).unwrap();
        let schema = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_created, data);";
        connection.execute_batch(schema).unwrap();
        Self(connection)
    }

    pub fn session(&self, id: &str, parent: Option<&str>, folder: &str, time: i64) {
        self.0.execute("INSERT INTO session VALUES (?1, ?2, ?3, ?4, ?4)", params![id, parent, folder, time]).unwrap();
    }

    pub fn message(&self, session: &str, role: &str, time: i64, part: &Value) {
        let info = json!({"role": role, "time": {"created": time}}).to_string();
        self.0.execute("INSERT INTO message VALUES ('m' || ?1, ?2, ?1, ?3)", params![time, session, info]).unwrap();
        let part = params![time, session, part.to_string()];
        self.0.execute("INSERT INTO part VALUES ('p' || ?1, 'm' || ?1, ?2, ?1, ?3)", part).unwrap();
    }
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn tool(name: &str, input: &Value, output: &str, metadata: &Value) -> Value {
    let state = json!({"status": "completed", "input": input, "output": output, "metadata": metadata});
    json!({"type": "tool", "tool": name, "callID": name, "state": state})
}

fn exported(parts: &[Value]) -> Vec<Step> {
    let message = json!({"info": {"role": "assistant", "time": {"created": 5}}, "parts": parts});
    let export = json!({"info": {"id": "s", "directory": "/repo"}, "messages": [message]});
    let (steps, report) = read_bytes(serde_json::to_string_pretty(&export).unwrap());
    assert_clean(&report);
    steps
}

#[test]
fn a_database_is_read_while_it_is_written_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("opencode.db");
    let store = Store::create(&path);
    store.session("main", None, "/repo", 1);
    store.session("child", Some("main"), "/repo", 15);
    store.message("main", "user", 10, &text("Go."));
    store.message("main", "user", 11, &with(text("Advice."), json!({"synthetic": true})));
    store.message("child", "user", 20, &text("Side task."));
    store.message("main", "assistant", 25, &text("Done."));
    store.message("main", "user", 30, &text("More."));
    store.0.execute_batch("BEGIN IMMEDIATE").unwrap();
    store.message("main", "user", 40, &text("Not committed."));

    let found = discover::named(&[path], None);
    let [session] = &found.sessions[..] else { panic!("{found:?}") };
    let (steps, report) = read_session(session);
    assert_clean(&report);
    assert_eq!(brief(&steps), ["prompt Go.", "brief Side task.", "prompt More."]);
    let thread = &steps[1].origin.thread;
    assert_eq!((thread.host, thread.session.as_str(), thread.subagent.as_deref()), ("opencode", "main", Some("child")));
}

#[test]
fn a_damaged_row_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("copy.db");
    let store = Store::create(&path);
    store.session("main", None, "/repo", 1);
    store.message("main", "user", 10, &text("Lost."));
    store.0.execute("UPDATE part SET data = '{\"type'", []).unwrap();
    store.message("main", "user", 20, &text("Kept."));
    drop(store);
    let (steps, report) = read_session(&discover::named(&[path], None).sessions[0]);
    assert_eq!((brief(&steps), report.warnings.len()), (vec!["prompt Kept.".to_owned()], 1));
}

#[test]
fn reads_lose_their_numbers_and_folders_are_no_reads() {
    let read_file = |output| exported(&[tool("read", &json!({"filePath": "a"}), output, &json!({}))]);
    for (output, expected) in [
        ("<content>\n1: a: b\n2: \n\n(End of file - total 2 lines)\n</content>", (1, "a: b\n\n", true)),
        ("<content>\n6:   a\n\n(Showing lines 6-6 of 9. Use offset=7 to continue.)\n</content>", (6, "  a\n", false)),
        ("<file>\n00001| a\n00002| \n</file>", (1, "a\n", true)),
    ] {
        assert_eq!(shown(&read_file(output)[0]), Some(expected));
    }
    assert_eq!(read_file("<type>directory</type>\n<entries>\na\n</entries>"), []);
}

#[test]
fn an_export_has_writes_patches_and_commands() {
    let patch = "*** Begin Patch\n*** Delete File: b\n*** Add File: c\n+x\n*** End Patch";
    let steps = exported(&[
        tool("write", &json!({"filePath": "a", "content": "x"}), "", &json!({"exists": false})),
        tool("apply_patch", &json!({"patchText": patch}), "", &json!({})),
        tool("bash", &json!({"command": "make"}), "bad\n\nadvice", &json!({"output": "bad", "exit": 2})),
        tool("db_run_query", &json!({}), "", &json!({})),
    ]);
    assert_eq!(brief(&steps), ["change a", "change b c", "command make", "ran Some(2) bad", "tool db run_query {}"]);
    assert_eq!((&change(&steps[0]).before, &*steps[0].cwd), (&Before::Absent, "/repo"));
}

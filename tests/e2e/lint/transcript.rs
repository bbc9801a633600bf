//! Small Claude Code sessions, written by a test.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Sandbox;

#[derive(Clone)]
pub struct Transcript {
    session: String,
    cwd: String,
    day: u32,
    records: Vec<Value>,
}

impl Transcript {
    /// A session in a folder that does not exist.
    pub fn new(session: &str) -> Self {
        Self { session: session.to_owned(), cwd: "/nowhere/app".to_owned(), day: 1, records: Vec::new() }
    }

    pub fn in_folder(self, cwd: &std::path::Path) -> Self {
        Self { cwd: cwd.to_str().unwrap().to_owned(), ..self }
    }

    /// Later records are from this day of January 2026.
    pub fn on_day(self, day: u32) -> Self {
        Self { day, ..self }
    }

    /// A session that starts with a copy of this one's records.
    pub fn fork(&self, session: &str) -> Self {
        let mut fork = Self { session: session.to_owned(), ..self.clone() };
        for record in &mut fork.records {
            record["sessionId"] = session.into();
        }
        fork
    }

    pub fn prompt(self, text: &str) -> Self {
        self.record("user", &json!({ "role": "user", "content": text }))
    }

    /// The agent's words. If no call follows, they end its turn.
    pub fn say(self, text: &str) -> Self {
        self.record(
            "assistant",
            &json!({ "role": "assistant", "model": "model-1", "content": [{ "type": "text", "text": text }] }),
        )
    }

    /// A call that has no result yet.
    pub fn announce(self, tool: &str, id: &str, input: &Value) -> Self {
        let asked = json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]);
        self.record("assistant", &json!({ "role": "assistant", "model": "model-1", "content": asked }))
    }

    /// A command that ends with this error.
    pub fn failing(self, command: &str, error: &str) -> Self {
        let id = format!("{}-call-{}", self.session, self.records.len());
        let answer = json!([{ "type": "tool_result", "tool_use_id": id, "content": error, "is_error": true }]);
        self.announce("Bash", &id, &json!({ "command": command }))
            .record("user", &json!({ "role": "user", "content": answer }))
    }

    pub fn create(self, path: &str, content: &str) -> Self {
        let path = format!("{}/{path}", self.cwd);
        let result = json!({ "type": "create", "filePath": path, "content": content, "originalFile": null });
        self.call("Write", &json!({ "file_path": path, "content": content }), result)
    }

    /// An edit, with the file's old content on record or not.
    pub fn edit(self, path: &str, original: Option<&str>, old: &str, new: &str) -> Self {
        let input = json!({ "file_path": format!("{}/{path}", self.cwd), "old_string": old, "new_string": new });
        self.call("Edit", &input, original.map_or(json!({}), |original| json!({ "originalFile": original })))
    }

    pub fn shell(self, command: &str, output: &str) -> Self {
        self.call("Bash", &json!({ "command": command }), json!({ "stdout": output, "stderr": "" }))
    }

    pub fn call(self, tool: &str, input: &Value, result: Value) -> Self {
        let id = format!("{}-call-{}", self.session, self.records.len());
        let answer = json!([{ "type": "tool_result", "tool_use_id": id, "content": result["stdout"].as_str().unwrap_or("Done.") }]);
        let mut this = self.announce(tool, &id, input).record("user", &json!({ "role": "user", "content": answer }));
        this.records.last_mut().unwrap()["toolUseResult"] = result;
        this
    }

    fn record(mut self, kind: &str, message: &Value) -> Self {
        let Self { session, cwd, day, records } = &mut self;
        let (uuid, time) = (format!("{session}-{}", records.len()), format!("2026-01-{day:02}T10:00:00.000Z"));
        records.push(json!({ "type": kind, "uuid": uuid, "sessionId": session, "cwd": cwd, "timestamp": time, "message": message }));
        self
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| record.to_string() + "\n").collect()
    }

    /// Saves it as `sessions/ID.jsonl` in the project.
    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        sandbox.write(format!("sessions/{}.jsonl", self.session), self.text())
    }
}

//! The output of `codex exec --json`, which has no prompts, folder, model or file contents.

use serde::{Deserialize, Serialize};

use super::items;
use crate::json::Fields;
use crate::transcript::{Decoder, Format, Log, Words};

pub(super) const FORMAT: Format = Format::of::<Stream>(super::NAME, recognises);

const RECORDS: &[&str] = &[
    "thread.started",
    "turn.started",
    "turn.completed",
    "turn.failed",
    "item.started",
    "item.updated",
    "item.completed",
];

fn recognises(record: &Fields) -> bool {
    record.string("type").is_some_and(|kind| RECORDS.contains(&kind.as_str()))
}

#[derive(Default, Serialize, Deserialize)]
struct Stream {
    words: Words,
    /// How many runs have started. Each numbers its items from zero, also when it resumes a thread.
    runs: u64,
    has_warned: bool,
}

impl Decoder for Stream {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        match record.string("type").unwrap_or_default().as_str() {
            "thread.started" => {
                self.runs += 1;
                log.set_thread(record.string("thread_id").as_deref(), None);
            }
            "item.completed" => self.item(&record.object("item"), log),
            "turn.completed" => self.words.next_turn(log),
            "turn.failed" => self.words.go_on(log),
            kind if kind == "error" || RECORDS.contains(&kind) => {}
            kind => log.unknown_record(kind),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.words.go_on(log);
    }

    fn is_terminal_output(&self) -> bool {
        true
    }
}

impl Stream {
    fn item(&mut self, item: &Fields, log: &mut Log) {
        let id = item.string("id").unwrap_or_else(|| log.record.to_string());
        let key = format!("{}:{}:{id}", log.session(), self.runs);
        let kind = item.string("type").unwrap_or_default();
        if !matches!(kind.as_str(), "reasoning" | "todo_list" | "error") {
            self.words.go_on(log);
        }
        match kind.as_str() {
            "agent_message" => self.words.hold(log, &key, item.raw("text"), false),
            "command_execution" => drop(items::command(item, &key, log)),
            "mcp_tool_call" => drop(items::mcp_call(item, &key, log)),
            "file_change" => {
                items::patch(item, &key, log);
                if !std::mem::replace(&mut self.has_warned, true) {
                    log.warn(&format!(
                        "`codex exec --json` does not say what was written to files; lint the session's rollout, \
                         rollout-*-{}.jsonl under ~/.codex/sessions, to see it",
                        log.session()
                    ));
                }
            }
            "reasoning" | "todo_list" | "web_search" | "collab_tool_call" | "error" => {}
            kind => log.unknown_record(&format!("item.completed/{kind}")),
        }
    }
}

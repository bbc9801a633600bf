//! Pi's saved sessions. Their entries form a tree, and every branch did run, so they are read in the file's order.

use backseat_model::Action;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json::{self, Fields, Flag, List, Object, Parts, Text};
use crate::names::Names;
use crate::transcript::{Calls, Decoder, Format, Log, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::Pi;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

const BOOKKEEPING: Names =
    Names("branch_summary compaction custom custom_message label model_change session_info thinking_level_change");
/// The roles of messages that are neither the user's words nor the agent's doing.
const OTHER_ROLES: Names = Names("system custom hookMessage bashExecution branchSummary compactionSummary");

fn recognises(record: &Fields) -> bool {
    match record.string("type").as_deref() {
        Some("session") => record.has("id") && record.has("cwd"),
        Some("message") => record.object("message").has("role"),
        _ => false,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    r#type: Text<'a>,
    id: Text<'a>,
    timestamp: Text<'a>,
    cwd: Text<'a>,
    message: Object<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Text<'a>,
    model: Text<'a>,
    content: Option<&'a RawValue>,
    tool_call_id: Text<'a>,
    details: Option<&'a RawValue>,
    nested_calls: Fields<'a>,
    is_error: Flag,
    stop_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Text<'a>,
    text: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    arguments: Option<&'a RawValue>,
}

#[derive(Serialize, Deserialize)]
struct Transcript {
    calls: Calls,
}

impl Default for Transcript {
    fn default() -> Self {
        Self { calls: Calls::new(HOST) }
    }
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let entry: Entry = serde_json::from_str(json)?;
        log.set_time(entry.timestamp.get());
        match (entry.r#type.as_str(), &entry.message.0) {
            ("session", _) => {
                log.set_thread(entry.id.get(), None);
                log.set_folder(entry.cwd.get());
            }
            ("message", Some(message)) => self.message(&entry, message, log),
            (kind, _) if BOOKKEEPING.has(kind) => {}
            (kind, _) => log.unknown_record(kind),
        }
        Ok(())
    }
}

impl Transcript {
    fn reply(&mut self, scope: &str, message: &Message, log: &mut Log) {
        let broke_off = matches!(message.stop_reason.as_str(), "aborted" | "error");
        log.set_model(message.model.get().filter(|_| !broke_off));
        let blocks: List<Block> = message.content.and_then(json::nested).unwrap_or_default();
        let of_type = |kind| blocks.0.iter().filter(move |block| block.r#type.as_str() == kind);
        let text = of_type("text").map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n");
        let key = format!("{scope}:said:{}", fingerprint(&text));
        if message.stop_reason.as_str() == "stop" && of_type("toolCall").next().is_none() {
            return log.push(&key, Action::Stop { text });
        }
        log.say(log.stamp(&key, None), text);
        // The calls in a reply that broke off are never run.
        for call in of_type("toolCall").filter(|_| !broke_off) {
            let id = call.id.as_str();
            self.calls.begin(log, id, &format!("{scope}:{id}"), call.name.as_str(), call.arguments);
        }
    }

    /// Logs the calls that a tool made, such as a script's. Pi leaves out long inputs, and all results.
    fn nested(&mut self, scope: &str, nested: &Fields, log: &mut Log) {
        for call in nested.objects("calls") {
            let (id, tool) = (call.string("id").unwrap_or_default(), call.string("name").unwrap_or_default());
            let status = call.string("status").unwrap_or_default();
            let Some(input) = call.raw("arguments") else {
                log.report.unseen += u64::from(status != "error");
                continue;
            };
            self.calls.begin(log, &id, &format!("{scope}:{id}"), &tool, Some(input));
            if status != "unfinished" {
                self.calls.end(
                    log,
                    &id,
                    &Response { content: call.raw("error"), failed: status == "error", ..Default::default() },
                );
            }
        }
    }

    fn message(&mut self, entry: &Entry, message: &Message, log: &mut Log) {
        // An entry's id is short, and old entries have none. A fork copies both the id and the time.
        let scope = format!("{}:{}", entry.timestamp.get().unwrap_or(log.session()), entry.id.as_str());
        let content = message.content.unwrap_or(RawValue::NULL);
        match message.role.as_str() {
            "user" => {
                let parts: Parts = json::nested(content).unwrap_or_default();
                if let Some(text) = HOST.prompt_in(parts.texts()) {
                    let key = format!("{scope}:{}", fingerprint(&parts.texts().collect::<String>()));
                    log.push(&key, Action::Prompt { text, from: log.speaker() });
                }
            }
            "assistant" => self.reply(&scope, message, log),
            "toolResult" => {
                self.nested(&scope, &message.nested_calls, log);
                let (content, details, failed) = (message.content, message.details, message.is_error.is_set());
                self.calls.end(
                    log,
                    message.tool_call_id.as_str(),
                    &Response { content, details, failed, refused: false },
                );
            }
            role if OTHER_ROLES.has(role) => {}
            role => log.unknown_record(&format!("message/{role}")),
        }
    }
}

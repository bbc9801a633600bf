//! Claude Code's saved sessions, and the stream of `claude -p`, which has the same records with other keys.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Fields, Flag, Object, Parts, Text};
use crate::names::Names;
use crate::transcript::{Calls, Decoder, Format, Log};
use crate::{Host, Response};

const HOST: Host = Host::Claude;

pub(crate) const FORMAT: Format = Format {
    host: HOST.name(),
    recognises,
    decoder: || Box::new(Transcript { calls: Calls::new(HOST), sidechains: HashMap::new(), is_stream: false }),
};

/// The types of record that hold no action, or only repeat one.
const BOOKKEEPING: Names = Names(
    "system summary progress result stream_event agent-color agent-name agent-setting ai-title \
    api-request api-request-blob api-request-route api-request-shape atis-latch attribution-snapshot auth_status \
    call-started content-replacement cost-state custom-title file-history-snapshot last-prompt mode permission-mode \
    pr-link queue-operation rate_limit_event saved_hook_context tag task-summary tool_progress tool_use_summary \
    tools-used worktree-state",
);

fn recognises(record: &Fields) -> bool {
    match record.string("type").as_deref() {
        Some("user" | "assistant") => record.object("message").has("content"),
        Some(kind) if kind == "attachment" || BOOKKEEPING.has(kind) => {
            ["sessionId", "session_id", "leafUuid", "snapshot"].iter().any(|key| record.has(key))
        }
        _ => false,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    r#type: Text<'a>,
    uuid: Text<'a>,
    parent_uuid: Text<'a>,
    session_id: Text<'a>,
    #[serde(rename = "session_id")]
    stream_session_id: Text<'a>,
    agent_id: Text<'a>,
    #[serde(rename = "parent_tool_use_id")]
    parent_tool_use_id: Text<'a>,
    is_sidechain: Flag,
    cwd: Text<'a>,
    timestamp: Text<'a>,
    is_meta: Flag,
    is_synthetic: Flag,
    is_compact_summary: Flag,
    origin: Fields<'a>,
    message: Object<Message<'a>>,
    attachment: Object<Attachment<'a>>,
    #[serde(alias = "tool_use_result")]
    tool_use_result: Option<&'a RawValue>,
    tool_denial_kind: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    model: Text<'a>,
    content: Parts<'a, Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Text<'a>,
    text: Option<&'a RawValue>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    tool_use_id: Text<'a>,
    content: Option<&'a RawValue>,
    is_error: Flag,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    r#type: Text<'a>,
    command_mode: Text<'a>,
    is_meta: Flag,
    prompt: Parts<'a>,
}

struct Transcript {
    calls: Calls,
    /// Version 1 keeps subagents in the main file, without ids. This gives each of their records its chain's first.
    sidechains: HashMap<String, String>,
    is_stream: bool,
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(json)?;
        let kind = record.r#type.as_str();
        self.is_stream |= record.stream_session_id.get().is_some();
        log.set_folder(record.cwd.get());
        log.set_time(record.timestamp.get());
        // Bookkeeping in a subagent's file does not always name the subagent.
        if record.uuid.get().is_some() || record.message.0.is_some() {
            let subagent = self.subagent(&record, log);
            log.set_thread(record.session_id.get().or(record.stream_session_id.get()), subagent.as_deref());
        }
        match (kind, &record.message.0, &record.attachment.0) {
            ("assistant", Some(message), _) => self.reply(&record, message, log),
            ("user", Some(message), _) => self.user_message(&record, message, log),
            ("attachment", _, Some(attachment)) => queued_prompt(&record, attachment, log),
            _ if BOOKKEEPING.has(kind) => {}
            _ => log.unknown_record(kind),
        }
        Ok(())
    }

    fn is_terminal_output(&self) -> bool {
        self.is_stream
    }
}

impl Transcript {
    fn subagent(&mut self, record: &Record, log: &Log) -> Option<String> {
        let named = record.agent_id.get().filter(|_| record.is_sidechain.0 != Some(false));
        if let Some(id) = named.or(record.parent_tool_use_id.get()) {
            return Some(id.to_owned());
        }
        if record.is_sidechain.0 == Some(false) {
            return None;
        }
        if let Some(id) = log.file.as_deref().and_then(|file| file.file_prefix()?.to_str()?.strip_prefix("agent-")) {
            return Some(id.to_owned());
        }
        let uuid = record.uuid.get().filter(|_| record.is_sidechain.is_set())?;
        let first = self.sidechains.get(record.parent_uuid.as_str()).map_or(uuid, String::as_str).to_owned();
        self.sidechains.insert(uuid.to_owned(), first.clone());
        Some(first)
    }

    fn reply(&mut self, record: &Record, message: &Message, log: &mut Log) {
        // Claude Code's own notices pose as replies of the model `<synthetic>`.
        log.set_model(message.model.get().filter(|model| !model.starts_with('<')));
        for block in message.content.list.iter().filter(|block| block.r#type.as_str() == "tool_use") {
            let id = block.id.as_str();
            let key = format!("{}:{id}", record.uuid.get().unwrap_or(log.session()));
            self.calls.begin(log, id, &key, block.name.as_str(), block.input);
        }
    }

    fn user_message(&mut self, record: &Record, message: &Message, log: &mut Log) {
        let results = || message.content.list.iter().filter(|block| block.r#type.as_str() == "tool_result");
        // The details do not say which result they belong to.
        let details = record.tool_use_result.filter(|_| results().count() == 1);
        for block in results() {
            let id = block.tool_use_id.as_str();
            if record.tool_denial_kind.get().is_some() {
                self.calls.settle(id);
            }
            self.calls.end(log, id, &Response { content: block.content, details, failed: block.is_error.is_set() });
        }
        let is_automatic =
            [record.is_meta, record.is_synthetic, record.is_compact_summary].into_iter().any(Flag::is_set)
                || record.origin.string("kind").is_some_and(|kind| kind == "task-notification");
        if !is_automatic && results().next().is_none() {
            let blocks = message.content.list.iter().filter_map(|block| crate::json::nested(block.text?));
            let blocks: Vec<String> = blocks.collect();
            prompt(record, message.content.text.get().into_iter().chain(blocks.iter().map(String::as_str)), log);
        }
    }
}

/// What the user types while the agent works is attached to the next request.
fn queued_prompt(record: &Record, attachment: &Attachment, log: &mut Log) {
    let is_typed = attachment.command_mode.get().is_none_or(|mode| mode == "prompt") && !attachment.is_meta.is_set();
    if attachment.r#type.as_str() == "queued_command" && is_typed {
        prompt(record, attachment.prompt.texts(), log);
    }
}

fn prompt<'a>(record: &Record, parts: impl Iterator<Item = &'a str>, log: &mut Log) {
    if let Some(action) = HOST.prompt_in(parts) {
        let key = record.uuid.get().map_or_else(|| format!("{}:{}", log.session(), log.record), str::to_owned);
        log.push(&key, action);
    }
}

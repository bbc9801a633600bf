//! Claude Code's saved sessions, and the stream of `claude -p`, which has the same records with other keys.

use std::collections::HashMap;

use backseat_model::Action;
use backseat_model::history::Speaker;
use serde::{Deserialize, Serialize};

use super::asides::{self, Queue};
use super::background::{self, Background};
use super::record::{Attachment, Block, Message, Record};
use super::rerun::Reruns;
use crate::json::{Fields, Flag, Parts};
use crate::names::Names;
use crate::transcript::{Calls, Decoder, Format, Log, Words};
use crate::{Host, Response};

const HOST: Host = Host::Claude;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

/// The types of record that hold no action, or only repeat one.
const BOOKKEEPING: Names = Names(
    "system summary progress result stream_event agent-color agent-name agent-setting ai-title \
    api-request api-request-blob api-request-route api-request-shape atis-latch attribution-snapshot auth_status \
    bridge-session call-started content-replacement cost-state custom-title file-history-snapshot last-prompt mode permission-mode \
    pr-link queue-operation rate_limit_event saved_hook_context tag task-summary tool_progress tool_use_summary \
    tools-used worktree-state",
);

fn recognises(record: &Fields) -> bool {
    match record.string("type").as_deref() {
        Some("user" | "assistant") => record.object("message").has("content"),
        Some(kind) if kind == "attachment" || BOOKKEEPING.has(kind) => {
            ["sessionId", "session_id", "leafUuid", "snapshot"].iter().any(|key| record.has(key))
                && !record.has("systemPayload")
        }
        _ => false,
    }
}

#[derive(Serialize, Deserialize)]
struct Transcript {
    calls: Calls,
    words: Words,
    queue: Queue,
    background: Background,
    reruns: Reruns,
    /// The id of the latest reply, each block of which has a record of its own.
    reply: String,
    /// Whether a slash command's expansion comes next.
    awaits_expansion: bool,
    /// Version 1 keeps subagents in the main file, without ids. This gives each of their records its chain's first.
    #[serde(skip)]
    sidechains: HashMap<String, String>,
    is_stream: bool,
}

impl Default for Transcript {
    fn default() -> Self {
        let (words, queue, background, reruns, reply, sidechains) = Default::default();
        let calls = Calls::new(HOST);
        Self { calls, words, queue, background, reruns, reply, awaits_expansion: false, sidechains, is_stream: false }
    }
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(json)?;
        let kind = record.r#type.as_str();
        self.is_stream |= record.stream_session_id.get().is_some();
        log.set_folder(record.cwd.get());
        log.set_branch(record.git_branch.get());
        log.set_time(record.timestamp.get());
        // Bookkeeping in a subagent's file does not always name the subagent.
        if record.uuid.get().is_some() || record.message.0.is_some() {
            let subagent = self.subagent(&record, log);
            log.set_thread(record.session_id.get().or(record.stream_session_id.get()), subagent.as_deref());
        }
        match (kind, &record.message.0, &record.attachment.0) {
            ("assistant", Some(message), _) => self.reply(json, &record, message, log),
            ("user", Some(message), _) => self.user_message(&record, message, log),
            ("attachment", _, Some(attachment)) => self.attachment(&record, attachment, log),
            ("queue-operation", ..) => {
                let key = format!("{}:queued", record.timestamp.get().map_or_else(|| key(&record, log), str::to_owned));
                self.queue.apply(record.operation.as_str(), record.content, &key, log);
            }
            ("system", ..) if matches!(record.subtype.as_str(), "stop_hook_summary" | "turn_duration") => {
                self.words.stop(log);
            }
            ("progress", ..) => self.progress(&record, log),
            ("result", ..) => self.words.next_turn(log),
            _ if BOOKKEEPING.has(kind) => {}
            _ => log.unknown_record(kind),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.deliver_queued(log);
        self.words.end(log, |_| true);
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

    fn reply(&mut self, json: &str, record: &Record, message: &Message, log: &mut Log) {
        // Claude Code's own notices pose as replies of the model `<synthetic>`.
        let is_notice = message.model.as_str().starts_with('<');
        log.set_model(message.model.get().filter(|_| !is_notice));
        if is_notice || (self.reply != message.id.as_str() && self.words.is_final(log)) {
            self.words.break_off(log);
        }
        message.id.as_str().clone_into(&mut self.reply);
        self.awaits_expansion = false;
        self.deliver_queued(log);

        // The reason is missing from all of a reply's records but the last, and in some versions from that too.
        let reason = message.stop_reason.get();
        let is_final = matches!(reason, Some("end_turn" | "stop_sequence" | "refusal"));
        let words_key = |place: usize, log: &Log| format!("{}:said:{place}", key(record, log));
        if message.content.text.get().is_some() && !is_notice {
            let content = serde_json::from_str::<Fields>(json).unwrap_or_default().object("message").raw("content");
            self.words.hold(log, &words_key(0, log), content, is_final);
        }
        for (place, block) in message.content.list.iter().enumerate() {
            match block.r#type.as_str() {
                "tool_use" => {
                    self.words.go_on(log);
                    let id = block.id.as_str();
                    let key = format!("{}:{id}", record.uuid.get().unwrap_or(log.session()));
                    if block.name.as_str() != "Bash" || !self.reruns.begin(id, block.input) {
                        self.calls.begin(log, id, &key, block.name.as_str(), block.input);
                    }
                }
                _ if is_notice => {}
                "text" => self.words.hold(log, &words_key(place, log), block.text, is_final),
                // A turn can end with thinking alone.
                _ if self.words.key(log).is_none() => self.words.hold(log, &words_key(place, log), None, is_final),
                _ => {}
            }
        }
        if reason.is_some() && !is_final {
            self.words.go_on(log);
        }
    }

    /// Logs a subagent's brief and calls. Its words are not among them, and its report comes with the call's result.
    fn progress(&mut self, record: &Record, log: &mut Log) {
        let Some(data) = &record.data.0 else { return };
        let Some((subagent, json)) = data.agent_id.get().zip(data.message) else { return };
        if log.has_transcript_of(subagent) {
            return;
        }
        let Some(inner) = crate::json::nested::<Record>(json) else { return };
        let Some(message) = &inner.message.0 else { return };
        let key = format!("{}:relayed", inner.uuid.get().map_or_else(|| key(record, log), str::to_owned));
        log.relay(subagent, |log| {
            log.set_model(message.model.get());
            for block in &message.content.list {
                match block.r#type.as_str() {
                    "tool_use" => {
                        let id = block.id.as_str();
                        self.calls.begin(log, id, &format!("{key}:{id}"), block.name.as_str(), block.input);
                    }
                    "tool_result" => {
                        let response =
                            Response { content: block.content, failed: block.is_error.is_set(), ..Default::default() };
                        self.result(&key, block, &response, log);
                    }
                    _ => {}
                }
            }
            let brief = HOST.prompt_in(message.texts().iter().map(String::as_str));
            log.aside(&key, brief.filter(|_| inner.r#type.as_str() == "user").unwrap_or_default(), Speaker::Agent);
        });
    }

    fn user_message(&mut self, record: &Record, message: &Message, log: &mut Log) {
        let results = || message.content.list.iter().filter(|block| block.r#type.as_str() == "tool_result");
        let (key, texts) = (key(record, log), message.texts());
        let parts = || texts.iter().map(String::as_str);
        if results().next().is_some() {
            // The details do not say which result they belong to.
            let details = record.tool_use_result.filter(|_| results().count() == 1);
            for block in results() {
                let (failed, refused) = (block.is_error.is_set(), record.tool_denial_kind.get().is_some());
                self.result(&key, block, &Response { content: block.content, details, failed, refused }, log);
            }
            // The user can add words to an approval.
            let added = HOST.prompt_in(parts().filter(|text| *text != "Tool loaded."));
            return log.aside(&key, added.unwrap_or_default(), log.speaker());
        }
        // A skill's text, or a summary of the session so far, comes in the middle of a turn.
        if record.source_tool_use_id.get().is_some() || record.is_compact_summary.is_set() {
            return self.words.break_off(log);
        }
        if parts().any(|text| text.starts_with("[Request interrupted by user")) {
            self.words.break_off(log);
        }
        self.words.next_turn(log);
        let is_automatic = [record.is_meta, record.is_synthetic].into_iter().any(Flag::is_set);
        if std::mem::take(&mut self.awaits_expansion) && is_automatic {
            return log.aside(&key, HOST.prompt_in(parts()).unwrap_or_default(), log.speaker());
        }
        if let Some(command) = parts().find_map(asides::slash_command) {
            self.awaits_expansion = true;
            log.aside(&key, command, log.speaker());
        }
        if !is_automatic && log.subagent().is_none() {
            self.queue.next_turn();
        }
        self.arrive(&key, &texts, &record.origin, is_automatic, log);
    }

    fn result(&mut self, key: &str, block: &Block, response: &Response, log: &mut Log) {
        let id = block.tool_use_id.as_str();
        let (tool, key) = (self.calls.tool(id).unwrap_or_default().to_owned(), format!("{key}:{id}"));
        if tool.is_empty() && self.reruns.end(id, &key, response, log) {
            return;
        }
        self.reruns.name(self.calls.input(id).filter(|_| tool == "Bash"), response);
        match tool.as_str() {
            "Bash" | "PowerShell" | "Monitor" => self.background.start(id, response),
            "TaskOutput" | "BashOutput" | "AgentOutputTool" => self.background.collect(&key, response, log),
            "Agent" | "Task" if !response.failed => self.subagent_result(id, response, log),
            _ => {}
        }
        if tool != "Read" {
            self.calls.end(log, id, response);
        } else if let Some((stamp, read)) = self.calls.outcome(log, id, response) {
            self.background.read(&key, &read, log);
            log.push_stamped(stamp, read);
        }
        log.aside(&key, asides::in_result(&tool, response).unwrap_or_default(), Speaker::User);
    }

    fn subagent_result(&mut self, call: &str, response: &Response, log: &mut Log) {
        let details: Fields = response.details().unwrap_or_default();
        let Some(report) = details.get::<Parts>("content") else { return };
        let (id, is_inline) = (details.string("agentId"), !self.sidechains.is_empty());
        let is_over =
            |subagent: Option<&str>| subagent.is_some_and(|it| is_inline || it == call || id.as_deref() == subagent);
        if !self.words.end(log, is_over) && !is_inline {
            background::report(id.as_deref().unwrap_or(call), &report.joined(), log);
        }
    }

    /// What is sent while the agent works is attached to the next request.
    fn attachment(&mut self, record: &Record, attachment: &Attachment, log: &mut Log) {
        if attachment.r#type.as_str() == "queued_command" {
            let is_typed = attachment.command_mode.get().is_none_or(|mode| mode == "prompt");
            let texts: Vec<String> = attachment.prompt.texts().map(str::to_owned).collect();
            self.arrive(&key(record, log), &texts, &attachment.origin, !is_typed || attachment.is_meta.is_set(), log);
        }
    }

    /// Logs a message in the user's name, which may be from the user, another agent or Claude Code itself.
    fn arrive(&mut self, key: &str, texts: &[String], origin: &Fields, is_automatic: bool, log: &mut Log) {
        self.queue.recorded(&texts.join("\n"), log);
        for notification in texts.iter().filter(|text| is_notification(text)) {
            self.background.notify(key, notification, log);
        }
        let Some(text) = HOST.prompt_in(texts.iter().map(String::as_str)) else { return };
        match origin.string("kind").as_deref() {
            Some("task-notification") => {}
            Some("peer") => log.aside(key, text, Speaker::Agent),
            _ if is_automatic => {}
            _ => log.push(key, Action::Prompt { from: super::tools::speaker(&text, log.speaker()), text }),
        }
    }

    fn deliver_queued(&mut self, log: &mut Log) {
        for (stamp, text) in self.queue.delivered(log) {
            if is_notification(&text) {
                self.background.notify(stamp.key(), &text, log);
            } else if let Some(text) = HOST.prompt_in([&*text]).filter(|text| !is_queued_notice(text)) {
                log.push_stamped(stamp, Action::Aside { from: super::tools::speaker(&text, Speaker::User), text });
            }
        }
    }
}

fn key(record: &Record, log: &Log) -> String {
    record.uuid.get().map_or_else(|| format!("{}:{}", log.session(), log.record), str::to_owned)
}

fn is_notification(text: &str) -> bool {
    text.trim_start().starts_with("<task-notification>")
}

/// Older versions put notices of their own into the queue.
fn is_queued_notice(text: &str) -> bool {
    crate::call::opens_with(text, &["{\"task_id\"", "<agent-notification>", "<bash-notification>"])
}

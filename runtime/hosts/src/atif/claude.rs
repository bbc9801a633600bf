//! The steps that Harbor made of a Claude Code session, turned back into the records that they came from.
//!
//! So one decoder reads both forms, with all that it knows of slash commands, background jobs and subagents' reports.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Results, has_failed, text_of};
use crate::call;
use crate::claude::tools::NOT_PROMPTS;
use crate::json::Fields;
use crate::transcript::{Decoder, Log};

/// How a summary of the session so far starts.
const SUMMARY: &str = "This session is being continued from a previous";
/// How the other messages start that Claude Code marks as its own. Harbor drops the mark.
const AUTOMATIC: &[&str] = &[
    "Base directory for this skill: ",
    "Continue from where you left off.",
    "Stop hook feedback:",
    "[Image: ",
    "[Image source: ",
];

pub(super) struct Records {
    decoder: Box<dyn Decoder>,
    /// What the step before has announced.
    expected: Expected,
}

/// The text that Claude Code sends in the user's name after a step.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Nothing,
    SlashCommand,
    Skill,
}

impl Records {
    /// A reader for the `steps` of the agent `name`, if they are Claude Code's with its calls as it made them.
    pub fn of(name: &str, steps: &[Fields]) -> Option<Self> {
        let is_intact = |call: Fields| call.has("function_name") && !call.object("arguments").has("keystrokes");
        let is_claude =
            name == "claude-code" && steps.iter().flat_map(|step| step.objects("tool_calls")).all(is_intact);
        is_claude.then(|| Self {
            decoder: (crate::claude::DESCRIPTOR.sessions.formats[0].decoder)(),
            expected: Expected::Nothing,
        })
    }

    pub fn user(&mut self, key: &str, text: &str, log: &mut Log) {
        let mut record = head("user", key, log);
        record["isCompactSummary"] = text.starts_with(SUMMARY).into();
        record["isMeta"] = (self.expected == Expected::SlashCommand || call::opens_with(text, AUTOMATIC)).into();
        if self.expected == Expected::Skill {
            record["sourceToolUseID"] = key.into();
        }
        let blocks: Vec<_> = blocks(text).into_iter().map(|text| json!({ "type": "text", "text": text })).collect();
        record["message"] = json!({ "content": blocks });
        self.expected = if text.starts_with("<command-message>") { Expected::SlashCommand } else { Expected::Nothing };
        self.read(&record, log);
    }

    /// `goes_on` tells whether the agent takes another step in this turn.
    pub fn reply(&mut self, step: &Fields, key: &str, text: &str, goes_on: bool, log: &mut Log) {
        let (model, reason) = (step.string("model_name"), step.object("extra").string("stop_reason"));
        let reply = |key: &str, block: Value, log: &Log| {
            let mut record = head("assistant", key, log);
            record["message"] = json!({ "id": key, "model": model, "stop_reason": reason, "content": [block] });
            record
        };
        let block =
            if text.is_empty() { json!({ "type": "thinking" }) } else { json!({ "type": "text", "text": text }) };
        self.read(&reply(key, block, log), log);

        self.expected = Expected::Nothing;
        let mut results = Results::of(step);
        for (at, call) in step.objects("tool_calls").iter().enumerate() {
            let (id, name) = (format!("{key}:{at}"), call.string("function_name"));
            let block = json!({ "type": "tool_use", "id": id, "name": name, "input": value(call.raw("arguments")) });
            self.read(&reply(key, block, log), log);
            let result = results.take(&call.string("tool_call_id").unwrap_or_default());
            if name.as_deref() == Some("Skill") && !result.as_ref().is_some_and(has_failed) {
                self.expected = Expected::Skill;
            }
            // Harbor leaves out a result that is empty, which a failure never is.
            if let Some(result) = result.or_else(|| goes_on.then(Fields::default)) {
                self.result(&id, &result, log);
            }
        }
    }

    fn result(&mut self, id: &str, result: &Fields, log: &mut Log) {
        // Harbor keeps the result as it was beside its own wording.
        let kept = result.object("extra").object("tool_result_metadata");
        let content = match kept.object("raw_tool_result").raw("content") {
            Some(content) => value(Some(content)),
            None => text_of(result.raw("content")).into(),
        };
        let block =
            json!({ "type": "tool_result", "tool_use_id": id, "is_error": has_failed(result), "content": content });
        let mut record = head("user", &format!("{id}:result"), log);
        record["message"] = json!({ "content": [block] });
        record["toolUseResult"] = value(kept.raw("tool_use_result"));
        self.read(&record, log);
    }

    pub fn finish(mut self, log: &mut Log) {
        self.decoder.finish(log);
    }

    fn read(&mut self, record: &Value, log: &mut Log) {
        // A decoder fails only on text that is not an object.
        self.decoder.record(&record.to_string(), log).ok();
    }
}

/// The fields that every record of the current thread has.
fn head(kind: &str, key: &str, log: &Log) -> Value {
    json!({ "type": kind, "uuid": key, "isSidechain": log.subagent().is_some(), "agentId": log.subagent() })
}

fn value(raw: Option<&RawValue>) -> Value {
    raw.and_then(crate::json::nested).unwrap_or_default()
}

/// The blocks of text in a message. Harbor joins them with a blank line, and writes a picture among them as JSON.
fn blocks(message: &str) -> Vec<String> {
    let (mut blocks, mut is_open) = (Vec::<String>::new(), false);
    for paragraph in message.split("\n\n").filter(|paragraph| !paragraph.starts_with(r#"{"type": "image""#)) {
        match blocks.last_mut() {
            Some(block) if is_open => block.extend(["\n\n", paragraph]),
            _ => blocks.push(paragraph.to_owned()),
        }
        is_open = !blocks.last().is_some_and(|block| is_whole_notice(block));
    }
    blocks
}

/// Whether a text is one that Claude Code puts before the user's words, up to its end.
fn is_whole_notice(text: &str) -> bool {
    if !call::opens_with(text, NOT_PROMPTS) {
        return false;
    }
    let tag = text.strip_prefix('<').and_then(|rest| rest.split(['>', '\n']).next());
    let closing = tag.map_or_else(|| "]".to_owned(), |tag| format!("</{tag}>"));
    text.ends_with(&closing)
}

//! Qwen Code's saved sessions: records like Claude Code's around messages like Gemini's.

use backseat_model::Action;
use serde::{Deserialize, Serialize};

use crate::json::{Fields, Parts};
use crate::transcript::{Calls, Decoder, Format, Log, Words};
use crate::{Host, Response};

const HOST: Host = Host::Qwen;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

fn recognises(record: &Fields) -> bool {
    record.has("sessionId") && (record.has("systemPayload") || record.object("message").has("parts"))
}

#[derive(Serialize, Deserialize)]
struct Transcript {
    calls: Calls,
    words: Words,
}

impl Default for Transcript {
    fn default() -> Self {
        Self { calls: Calls::new(HOST), words: Words::default() }
    }
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        log.set_thread(record.string("sessionId").as_deref(), record.string("agentId").as_deref());
        log.set_folder(record.string("cwd").as_deref());
        log.set_branch(record.string("gitBranch").as_deref());
        log.set_time(record.string("timestamp").as_deref());
        let key = record.string("uuid").unwrap_or_else(|| format!("{}:{}", log.session(), log.record));
        let message = record.object("message");
        match record.string("type").unwrap_or_default().as_str() {
            "user" => {
                self.words.next_turn(log);
                let parts: Parts = message.get("parts").unwrap_or_default();
                let is_typed = record.string("provenance").is_none_or(|source| source == "real_user");
                if let Some(text) = HOST.prompt_in(parts.texts()).filter(|_| is_typed) {
                    log.push(&key, Action::Prompt { text, from: log.speaker() });
                }
            }
            "assistant" => {
                log.set_model(record.string("model").as_deref());
                self.reply(&message, &key, log);
            }
            "tool_result" => self.results(&message, &record.object("toolCallResult"), log),
            "system" => {}
            kind => log.unknown_record(kind),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.words.end(log, |_| true);
    }
}

impl Transcript {
    /// A subagent's words and its calls have separate records. A stop hook's reason has none.
    fn reply(&mut self, message: &Fields, key: &str, log: &mut Log) {
        let parts = message.objects("parts");
        let calls: Vec<Fields> = parts.iter().filter_map(|part| part.get("functionCall")).collect();
        if calls.is_empty() || parts.iter().any(|part| part.has("text")) {
            self.words.next_turn(log);
            self.words.hold(log, key, message.raw("parts"), false);
        }
        if !calls.is_empty() {
            self.words.go_on(log);
        }
        for call in calls {
            let (id, tool) = (call.string("id").unwrap_or_default(), call.string("name").unwrap_or_default());
            self.calls.begin(log, &id, &format!("{key}:{id}"), &tool, call.raw("args"));
        }
    }

    fn results(&mut self, message: &Fields, result: &Fields, log: &mut Log) {
        for part in message.objects("parts").iter().filter_map(|part| part.get::<Fields>("functionResponse")) {
            let (id, answer) = (part.string("id").unwrap_or_default(), part.object("response"));
            let is_its = result.string("callId").is_none_or(|call| call == id);
            let response = Response {
                content: answer.raw("output").or(answer.raw("error")),
                details: result.raw("resultDisplay").filter(|_| is_its),
                failed: answer.has("error"),
                refused: is_its && result.string("errorType").is_some_and(|kind| kind == "execution_denied"),
            };
            self.calls.end(log, &id, &response);
        }
    }
}

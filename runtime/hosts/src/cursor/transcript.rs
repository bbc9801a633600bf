//! Cursor's transcripts, which have what was said and asked for, and no result, id, folder or time.

use backseat_model::Action;
use serde::{Deserialize, Serialize};

use crate::json::{Fields, Parts};
use crate::transcript::{Calls, Decoder, Format, Log};
use crate::{Host, Response};

const HOST: Host = Host::Cursor;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

fn recognises(record: &Fields) -> bool {
    !record.has("type") && record.has("role") && record.object("message").has("content")
}

#[derive(Default, Serialize, Deserialize)]
struct Transcript {
    /// Numbers the messages. Unlike a line number, it is the same in a copy with blank lines.
    messages: u64,
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        let message = record.object("message");
        let parts: Parts = message.get("content").unwrap_or_default();
        self.messages += 1;
        let key = format!("{}:{}", log.session(), self.messages);
        log.set_thread(None, None);
        match record.string("role").unwrap_or_default().as_str() {
            "user" => {
                if let Some(text) = HOST.prompt_in(parts.texts()) {
                    log.push(&key, Action::Prompt { text, from: log.speaker() });
                }
            }
            // The model's thinking stands as this mark.
            "assistant" => reply(&message, parts.joined().replace("[REDACTED]", "").trim(), &key, log),
            "" => {}
            role => log.unknown_record(role),
        }
        Ok(())
    }
}

fn reply(message: &Fields, text: &str, key: &str, log: &mut Log) {
    let mut calls = message.objects("content");
    calls.retain(|part| part.string("type").is_some_and(|kind| kind == "tool_use"));
    if calls.is_empty() && !text.is_empty() {
        return log.push(key, Action::Stop { text: text.to_owned() });
    }
    log.say(log.stamp(key, None), text.to_owned());
    // In a running session the hook has had these calls, and nothing here could be matched with them.
    if log.is_followed() {
        return;
    }
    let mut open = Calls::new(HOST);
    for (place, call) in calls.iter().enumerate() {
        let id = format!("{key}:{place}");
        open.begin(log, &id, &id, &call.string("name").unwrap_or_default(), call.raw("input"));
        // With no result on record, a read or a change is taken to have worked.
        open.end(log, &id, &Response::default());
    }
}

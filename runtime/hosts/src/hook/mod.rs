//! What each host sends to its hook, and what it takes in reply.
//!
//! [`parse`] turns a payload into a [`Call`] that names no host, and [`reply`] words the answer for that host. Claude
//! Code, Codex and Gemini CLI share one protocol, with differences in what they accept. Pi and `OpenCode` reach the
//! hook through our plugins, which pass on the host's own events.

mod call;
mod command;
mod payload;
mod plugin;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

pub use self::call::{Accepts, Call, Moment, Reply, Say};
use self::payload::Payload;
use crate::{Host, json};

/// Claude Code and Codex cut what a hook says at about 10,000 bytes.
const BUDGET: usize = 9000;

/// Why a payload is no hook call.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It cannot be parsed.
    #[error("the hook's input is not JSON")]
    Json(#[from] serde_json::Error),
    /// It lacks something that every call has.
    #[error("the hook's input has no {0:?}")]
    Missing(&'static str),
}

/// Reads what a host wrote to the hook's stdin. Only the fields that the event needs are decoded.
pub fn parse(host: Host, payload: &[u8]) -> Result<Call, Error> {
    let mut bytes = payload.to_vec();
    let text = json::decode(&mut bytes);
    let mut payload = Payload::new(host, serde_json::from_str(&text)?)?;
    let moment = match host {
        Host::Claude | Host::Codex | Host::Gemini => command::moment(&mut payload),
        Host::Pi => plugin::pi(&mut payload),
        Host::OpenCode => plugin::opencode(&mut payload),
    };
    Ok(payload.into_call(moment))
}

/// What to print in answer to a call, which may be nothing. Whatever the host does not accept is left out.
pub fn reply(host: Host, call: &Call, reply: &Reply) -> String {
    let say = reply.say.as_ref().filter(|say| match say {
        Say::Advice(_) => call.accepts.advice,
        Say::Deny(_) => call.accepts.denial,
        Say::Hold(_) => call.accepts.hold,
    });
    let notice = reply.notice.as_deref().filter(|_| call.accepts.notice);
    let fields = match host {
        Host::Claude | Host::Codex | Host::Gemini => command::reply(host, &call.event, say, notice),
        Host::Pi | Host::OpenCode => plugin::reply(say, notice),
    };
    let object: Map<String, Value> = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    if object.is_empty() { String::new() } else { format!("{}\n", Value::Object(object)) }
}

/// The payload that `host` sends when a user types `prompt` in the folder `cwd`.
pub fn sample(host: Host, session: &str, cwd: &str, prompt: &str) -> String {
    let mut payload = match host {
        Host::Claude | Host::Codex => json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }),
        Host::Gemini => json!({ "hook_event_name": "BeforeAgent", "prompt": prompt }),
        Host::Pi => json!({ "hook_event_name": "before_agent_start", "event": { "prompt": prompt } }),
        Host::OpenCode => {
            json!({ "hook_event_name": "chat.message", "output": { "parts": [{ "type": "text", "text": prompt }] } })
        }
    };
    (payload["session_id"], payload["cwd"]) = (session.into(), cwd.into());
    payload.to_string()
}

fn accepts(host: Host, moment: &Moment) -> Accepts {
    let is_before = matches!(moment, Moment::Before { .. });
    let is_heard = matches!(moment, Moment::Prompt { .. } | Moment::After { .. });
    let hold = matches!(moment, Moment::Stop { .. });
    Accepts {
        advice: is_heard || (is_before && matches!(host, Host::Claude | Host::Codex)),
        denial: is_before,
        hold,
        // Around a compaction Claude Code hands whatever a hook prints to the model, and at the end nobody reads it.
        notice: is_heard || is_before || hold || *moment == Moment::Start,
        budget: BUDGET,
    }
}

//! The protocol of Claude Code's command hooks, which most other hosts have taken up with changes.

use serde_json::{Value, json};

use super::payload::{Payload, Tool};
use super::{Accepts, HookCall, Moment, Say};
use crate::Response;
use crate::descriptor::Keys;
use crate::json::Fields;

/// What a payload is about. `response` reads the result of a call that has not failed.
pub(crate) fn moment<'a>(payload: &mut Payload<'a>, tool: Tool, response: fn(&Fields<'a>) -> Response<'a>) -> Moment {
    let fields = &payload.fields;
    match payload.event.as_str() {
        "SessionStart" => match fields.string("source").as_deref() {
            Some("compact" | "clear") => Moment::Compacted,
            _ => Moment::Start,
        },
        "PostCompact" => Moment::Compacted,
        "UserPromptSubmit" => payload.prompt(fields.string("prompt").as_deref()),
        "PreToolUse" => payload.before(tool),
        "PostToolUse" => {
            let response = response(fields);
            payload.after(tool, &response)
        }
        "PostToolUseFailure" => {
            let response = Response { content: fields.raw("error"), failed: true, ..Response::default() };
            payload.after(tool, &response)
        }
        "Stop" | "SubagentStop" => payload.stop(),
        "SessionEnd" => Moment::End,
        _ => Moment::Other,
    }
}

pub(crate) fn tool<'a>(fields: &Fields<'a>) -> Tool<'a> {
    let mcp = fields.object("mcp_context");
    Tool {
        id: fields.string("tool_use_id"),
        name: fields.string("tool_name").unwrap_or_default(),
        input: fields.raw("tool_input"),
        mcp: mcp.string("server_name").zip(mcp.string("tool_name")),
    }
}

/// What a host accepts that takes advice before a call too, and can put the call to the user.
pub(crate) fn accepts_all(usual: Accepts, _: &Moment, _: &Fields) -> Accepts {
    Accepts { advice: usual.advice || usual.denial, ask: usual.denial, ..usual }
}

pub(crate) fn sample(prompt: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt })
}

/// Codex drops a reply that has a key it does not know, and advice that comes with an `allow`, so there is neither.
pub(crate) fn reply(call: &HookCall, say: Option<&Say>, notice: Option<&str>) -> Keys {
    let mut reply = match say {
        None => Vec::new(),
        Some(Say::Hold(reason)) => block(reason),
        Some(say) => vec![specific(call, verdict(say))],
    };
    reply.extend(notice.map(|notice| ("systemMessage", json!(notice))));
    reply
}

pub(crate) fn block(reason: &str) -> Keys {
    vec![("decision", json!("block")), ("reason", json!(reason))]
}

/// The keys that say this.
pub(crate) fn verdict(say: &Say) -> Keys {
    let decision =
        |kind, reason| vec![("permissionDecision", json!(kind)), ("permissionDecisionReason", json!(reason))];
    match say {
        Say::Advice(text) => vec![("additionalContext", json!(text))],
        Say::Deny(reason) => decision("deny", reason),
        Say::Ask { question, advice } => {
            let advice = advice.iter().map(|text| ("additionalContext", json!(text)));
            decision("ask", question).into_iter().chain(advice).collect()
        }
        Say::Hold(reason) => block(reason),
    }
}

/// The part of a reply that depends on the event.
pub(crate) fn specific(call: &HookCall, keys: Keys) -> (&'static str, Value) {
    ("hookSpecificOutput", std::iter::once(("hookEventName", json!(call.event))).chain(keys).collect())
}

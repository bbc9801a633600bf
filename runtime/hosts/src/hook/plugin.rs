//! What our plugins for Pi and `OpenCode` send, and the answer that they apply.
//!
//! A project commits its plugin, so every later release must go on understanding these payloads.

use serde_json::Value;

use super::payload::{Payload, Tool};
use super::{Moment, Say};
use crate::Response;

pub(super) fn pi(payload: &mut Payload) -> Moment {
    let event = payload.fields.object("event");
    let tool = || Tool {
        id: event.string("toolCallId"),
        name: event.string("toolName").unwrap_or_default(),
        input: event.raw("input"),
        mcp: None,
    };
    match payload.event.as_str() {
        "session_start" => Moment::Start,
        // Another branch of the session's tree may not hold what this one was told.
        "session_compact" | "session_tree" => Moment::Compacted,
        "before_agent_start" => payload.prompt(event.string("prompt").as_deref()),
        "tool_call" => payload.before(tool()),
        "tool_result" => {
            let (content, details) = (event.raw("content"), event.raw("details"));
            payload.after(tool(), &Response { content, details, failed: event.flag("isError"), refused: false })
        }
        "agent_end" => payload.stop(),
        "session_shutdown" => Moment::End,
        _ => Moment::Other,
    }
}

pub(super) fn opencode(payload: &mut Payload) -> Moment {
    let (input, output) = (payload.fields.object("input"), payload.fields.object("output"));
    let name = input.string("tool").unwrap_or_default();
    let mcp = split_mcp(&name, payload.fields.get("servers").unwrap_or_default());
    let tool = Tool { id: input.string("callID"), name, input: input.raw("args").or_else(|| output.raw("args")), mcp };
    match payload.event.as_str() {
        "session.created" => Moment::Start,
        "session.compacted" => Moment::Compacted,
        "chat.message" => {
            let parts = output.objects("parts");
            let typed = parts.iter().filter(|part| !part.flag("synthetic") && !part.flag("ignored"));
            let texts: Vec<String> = typed.filter_map(|part| part.string("text")).collect();
            payload.prompt(texts.iter().map(String::as_str))
        }
        "tool.execute.before" => payload.before(tool),
        "tool.execute.after" => payload.after(
            tool,
            &Response { content: output.raw("output"), details: output.raw("metadata"), ..Response::default() },
        ),
        "session.idle" => payload.stop(),
        _ => Moment::Other,
    }
}

/// Splits `SERVER_TOOL` after the longest server that fits. In such a name, other signs than `-` have become `_`.
fn split_mcp(name: &str, servers: Vec<String>) -> Option<(String, String)> {
    // The built-in tool of that name is not the `patch` of a server called `apply`.
    (name != "apply_patch").then_some(())?;
    let split = |server: String| {
        let prefix = server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        Some((server, name.strip_prefix(&prefix)?.strip_prefix('_')?.to_owned()))
    };
    servers.into_iter().filter_map(split).min_by_key(|(_, tool)| tool.len())
}

pub(super) fn reply(say: Option<&Say>, notice: Option<&str>) -> Vec<(&'static str, Value)> {
    let said = say.map(|say| match say {
        Say::Advice(text) => ("advice", text.as_str()),
        Say::Deny(text) => ("deny", text.as_str()),
        Say::Hold(text) => ("hold", text.as_str()),
    });
    said.into_iter().chain(notice.map(|text| ("notice", text))).map(|(key, text)| (key, text.into())).collect()
}

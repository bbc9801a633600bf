//! The protocol of Claude Code's command hooks, which Codex and Gemini CLI have taken up.

use serde_json::{Value, json};

use super::payload::{Payload, Tool};
use super::{Moment, Say};
use crate::json::Fields;
use crate::{Host, Response};

pub(super) fn moment(payload: &mut Payload) -> Moment {
    let fields = &payload.fields;
    match payload.event.as_str() {
        "SessionStart" => match fields.string("source").as_deref() {
            Some("compact" | "clear") => Moment::Compacted,
            _ => Moment::Start,
        },
        "PostCompact" => Moment::Compacted,
        // With the trigger `auto`, Gemini CLI is only about to check whether it needs to.
        "PreCompress" if fields.string("trigger").as_deref() == Some("manual") => Moment::Compacted,
        "UserPromptSubmit" | "BeforeAgent" => payload.prompt(fields.string("prompt").as_deref()),
        // The patch is for another machine's files.
        _ if fields.flag("tool_target_is_remote") => Moment::Other,
        "PreToolUse" | "BeforeTool" => payload.before(tool(fields)),
        "PostToolUse" | "PostToolUseFailure" | "AfterTool" => {
            let response = response(payload.host, &payload.event, fields);
            payload.after(tool(fields), &response)
        }
        // Claude Code's own helpers, such as the one that writes a summary, have no type and are none of ours to hold.
        "SubagentStop" if fields.string("agent_type").as_deref() == Some("") => Moment::Other,
        "Stop" | "SubagentStop" | "AfterAgent" => payload.stop(),
        "SessionEnd" => Moment::End,
        _ => Moment::Other,
    }
}

fn tool<'a>(fields: &Fields<'a>) -> Tool<'a> {
    let mcp = fields.object("mcp_context");
    Tool {
        id: fields.string("tool_use_id"),
        name: fields.string("tool_name").unwrap_or_default(),
        input: fields.raw("tool_input"),
        mcp: mcp.string("server_name").zip(mcp.string("tool_name")),
    }
}

fn response<'a>(host: Host, event: &str, fields: &Fields<'a>) -> Response<'a> {
    let given = fields.raw("tool_response");
    match host {
        _ if event == "PostToolUseFailure" => {
            Response { content: fields.raw("error"), failed: true, ..Response::default() }
        }
        Host::Gemini => {
            let parts = given.map(Fields::of).unwrap_or_default();
            Response {
                content: parts.raw("llmContent"),
                details: parts.raw("returnDisplay"),
                failed: parts.has("error"),
                refused: false,
            }
        }
        Host::Claude if given.is_some_and(|given| given.get().starts_with('{')) => {
            Response { details: given, ..Response::default() }
        }
        // The result of an MCP call.
        Host::Codex if given.is_some_and(|given| given.get().starts_with('{')) => {
            let result = fields.object("tool_response");
            Response { content: result.raw("content"), failed: result.flag("isError"), ..Response::default() }
        }
        _ => Response { content: given, ..Response::default() },
    }
}

/// Codex drops a reply that has a key it does not know, and advice that comes with an `allow`, so there is neither.
pub(super) fn reply(host: Host, event: &str, say: Option<&Say>, notice: Option<&str>) -> Vec<(&'static str, Value)> {
    let specific = |fields| vec![("hookSpecificOutput", fields)];
    let mut reply = match say {
        None => Vec::new(),
        Some(Say::Advice(text)) => specific(json!({ "hookEventName": event, "additionalContext": text })),
        Some(Say::Deny(reason)) if host != Host::Gemini => specific(
            json!({ "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason }),
        ),
        Some(Say::Deny(reason) | Say::Hold(reason)) => vec![("decision", json!("block")), ("reason", json!(reason))],
    };
    reply.extend(notice.map(|notice| ("systemMessage", json!(notice))));
    reply
}

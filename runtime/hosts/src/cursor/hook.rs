//! Cursor's hooks. It sends these payloads to the hooks in Claude Code's settings too.

use backseat_model::path;
use serde_json::json;

use crate::descriptor::{Keys, Protocol};
use crate::hook::{Accepts, HookCall, Moment, Payload, Say, command};
use crate::json::Fields;
use crate::{Host, Response};

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    accepts,
    reply,
    sample: |command| {
        let input = json!({ "command": command });
        json!({ "hook_event_name": "postToolUse", "tool_name": "Shell", "tool_input": input, "tool_output": command })
    },
    has_call_ids: true,
    tells_old_content: false,
    borrows: Some((Host::Claude, |fields| fields.has("cursor_version") || fields.has("conversation_id"))),
};

fn read(payload: &mut Payload) -> Moment {
    let (fields, tool) = (&payload.fields, command::tool(&payload.fields));
    if let Some(id) = fields.filled("conversation_id") {
        payload.thread.session = id;
    }
    // A user's hooks are started in the user's settings, and `cwd` is often empty.
    if let Some(root) = fields.get::<Vec<String>>("workspace_roots").and_then(|roots| roots.into_iter().next()) {
        let is_drive = root.starts_with('/') && root.as_bytes().get(2) == Some(&b':');
        payload.session_folder = path::absolute("/", &root[usize::from(is_drive)..]);
        payload.cwd = path::absolute(&payload.session_folder, &fields.string("cwd").unwrap_or_default());
    }
    match payload.event.as_str() {
        "sessionStart" => Moment::Start,
        "preCompact" => Moment::Compacted,
        "beforeSubmitPrompt" => payload.prompt(fields.string("prompt").as_deref()),
        "preToolUse" => payload.before(tool),
        "postToolUse" => {
            let response = Response { content: fields.raw("tool_output"), ..Response::default() };
            payload.after(tool, &response)
        }
        "postToolUseFailure" => {
            let refused = fields.string("failure_type").is_some_and(|kind| kind == "permission_denied");
            let response = Response { content: fields.raw("error_message"), details: None, failed: true, refused };
            payload.after(tool, &response)
        }
        "stop" if fields.string("status").is_none_or(|status| status == "completed") => {
            let again = fields.number("loop_count").is_some_and(|count: u32| count > 0);
            payload.stop();
            Moment::Stop { again }
        }
        "sessionEnd" => Moment::End,
        _ => Moment::Other,
    }
}

/// Only the result of a call that worked takes advice.
fn accepts(usual: Accepts, _: &Moment, fields: &Fields) -> Accepts {
    let advice = usual.advice && fields.string("hook_event_name").is_some_and(|event| event == "postToolUse");
    Accepts { advice, notice: false, ..usual }
}

fn reply(_: &HookCall, say: Option<&Say>, _: Option<&str>) -> Keys {
    match say {
        None => Vec::new(),
        Some(Say::Advice(text)) => vec![("additional_context", json!(text))],
        Some(Say::Deny(reason) | Say::Ask { question: reason, .. }) => {
            vec![("permission", json!("deny")), ("agent_message", json!(reason)), ("user_message", json!(reason))]
        }
        Some(Say::Hold(reason)) => vec![("followup_message", json!(reason))],
    }
}

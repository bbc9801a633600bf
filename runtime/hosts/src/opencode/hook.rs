//! What our plugin for `OpenCode` sends: the events of version 1, in whose words it also puts those of version 2.

use serde_json::json;

use crate::Response;
use crate::descriptor::Protocol;
use crate::hook::{Moment, Payload, Tool, plugin};

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    accepts: plugin::accepts,
    reply: plugin::reply,
    sample: |text| json!({ "hook_event_name": "chat.message", "output": { "parts": [{ "type": "text", "text": text }] } }),
    has_call_ids: true,
    tells_old_content: false,
    borrows: None,
};

fn read(payload: &mut Payload) -> Moment {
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
        "tool.execute.after" => {
            let (content, details) = (output.raw("output").or(output.raw("error")), output.raw("metadata"));
            payload.after(tool, &Response { content, details, failed: output.has("error"), refused: false })
        }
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

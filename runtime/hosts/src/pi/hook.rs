//! What our plugin for Pi sends: Pi's own events.

use serde_json::json;

use crate::Response;
use crate::descriptor::Protocol;
use crate::hook::{Moment, Payload, Tool, plugin};

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    accepts: plugin::accepts,
    reply: plugin::reply,
    sample: |prompt| json!({ "hook_event_name": "before_agent_start", "event": { "prompt": prompt } }),
    has_call_ids: true,
    tells_old_content: false,
    borrows: None,
};

fn read(payload: &mut Payload) -> Moment {
    let event = payload.fields.object("event");
    let name = event.string("toolName").unwrap_or_default();
    let tool = Tool { id: event.string("toolCallId"), name, input: event.raw("input"), mcp: None };
    match payload.event.as_str() {
        "session_start" => Moment::Start,
        // Another branch of the session's tree may not hold what this one was told.
        "session_compact" | "session_tree" => Moment::Compacted,
        "before_agent_start" => payload.prompt(event.string("prompt").as_deref()),
        "tool_call" => payload.before(tool),
        "tool_result" => {
            let (content, details) = (event.raw("content"), event.raw("details"));
            payload.after(tool, &Response { content, details, failed: event.flag("isError"), refused: false })
        }
        "agent_end" => payload.stop(),
        "session_shutdown" => Moment::End,
        _ => Moment::Other,
    }
}

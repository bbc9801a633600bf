//! Codex's hooks.

use crate::Response;
use crate::descriptor::Protocol;
use crate::hook::{self, Accepts, Moment, Payload, command};
use crate::json::Fields;

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    // A call that is answered with a question simply runs.
    accepts: |usual, _, _| Accepts { advice: usual.advice || usual.denial, ..usual },
    reply: command::reply,
    sample: command::sample,
    has_call_ids: true,
    tells_old_content: false,
    borrows: None,
};

fn read(payload: &mut Payload) -> Moment {
    // Codex gives only the folder that the call runs in, and starts the hook in the session's.
    if let Some(folder) = hook::own_folder() {
        payload.session_folder = folder;
    }
    // The patch is for another machine's files.
    if payload.fields.flag("tool_target_is_remote") {
        return Moment::Other;
    }
    let tool = command::tool(&payload.fields);
    command::moment(payload, tool, response)
}

/// An MCP call's result is an object, and any other a text.
fn response<'a>(fields: &Fields<'a>) -> Response<'a> {
    let result = fields.object("tool_response");
    let content = result.raw("content").or(fields.raw("tool_response"));
    Response { content, failed: result.flag("isError"), ..Response::default() }
}

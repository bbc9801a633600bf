//! Copilot's hooks, in the dialect that names its events as Claude Code does.

use super::tools;
use crate::descriptor::{Keys, Protocol};
use crate::hook::{Accepts, HookCall, Moment, Payload, Say, Tool, command};
use crate::json::Fields;
use crate::{Env, Host, Response};

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    accepts: |usual, moment, fields| Accepts { notice: false, ..command::accepts_all(usual, moment, fields) },
    reply,
    sample: command::sample,
    has_call_ids: false,
    tells_old_content: false,
    borrows: Some((Host::Claude, is_sender)),
};

/// Claude Code sends no time, and always names a transcript in its `projects`.
fn is_sender(fields: &Fields) -> bool {
    let transcript = fields.string("transcript_path").unwrap_or_default().replace('\\', "/");
    fields.has("timestamp") && transcript.rsplit('/').nth(2) != Some("projects") && !fields.has("conversation_id")
}

fn read(payload: &mut Payload) -> Moment {
    // A subagent is a session of its own, and is on record in its parent's transcript.
    if let Some(parent) = payload.fields.filled("parent_agent_id") {
        payload.thread.session = parent;
    }
    if payload.thread.transcript.is_none() {
        let folder = Host::Copilot.home(&Env::of_process()).map(|home| home.join(super::SESSIONS));
        let file = folder.map(|folder| folder.join(&payload.thread.session).join("events.jsonl"));
        payload.thread.transcript = file.and_then(|file| file.into_os_string().into_string().ok());
    }
    match payload.event.as_str() {
        "PreCompact" => Moment::Compacted,
        // The CLI has sent `Stop` for the subagent already, and this one does not name it.
        "SubagentStop" if payload.thread.subagent.is_none() || payload.fields.has("stop_reason") => Moment::Other,
        _ => {
            let tool = command::tool(&payload.fields);
            // VS Code gives ids, which the transcripts' reader cannot count on.
            let name = tools::unaliased(&tool.name, tool.input).to_owned();
            command::moment(payload, Tool { id: None, name, ..tool }, response)
        }
    }
}

fn response<'a>(fields: &Fields<'a>) -> Response<'a> {
    let result = fields.object("tool_result");
    let kind = result.string("result_type");
    Response {
        content: result.raw("text_result_for_llm").or(fields.raw("tool_response")),
        details: None,
        failed: kind.as_deref().is_some_and(|kind| kind != "success"),
        refused: matches!(kind.as_deref(), Some("denied" | "rejected")),
    }
}

/// The CLI heeds the keys at the top, and VS Code the nested ones.
fn reply(call: &HookCall, say: Option<&Say>, _: Option<&str>) -> Keys {
    let Some(say) = say else { return Vec::new() };
    let mut reply = command::verdict(say);
    reply.push(command::specific(call, reply.clone()));
    reply
}

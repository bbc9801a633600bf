//! Claude Code's hooks.

use backseat_model::history::Speaker;
use backseat_model::{Action, Effect, path};

use super::{notebook, tools};
use crate::Response;
use crate::descriptor::Protocol;
use crate::hook::{Moment, Payload, command};
use crate::json::Fields;

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    accepts: command::accepts_all,
    reply: command::reply,
    sample: command::sample,
    has_call_ids: true,
    tells_old_content: true,
    borrows: None,
};

fn read(payload: &mut Payload) -> Moment {
    // Claude Code's own helpers, such as the one that writes a summary, have no type and are none of ours to hold.
    if payload.event == "SubagentStop" && payload.fields.string("agent_type").as_deref() == Some("") {
        return Moment::Other;
    }
    // The payload's folder follows the shell's `cd`.
    if let Some(folder) = std::env::var("CLAUDE_PROJECT_DIR").ok().map(|folder| path::absolute(".", &folder))
        && path::is_absolute(&folder)
    {
        payload.session_folder = folder;
    }
    // In a subagent's calls, the transcript that is named is the main agent's.
    if let (Some(id), Some(named)) = (&payload.thread.subagent, &mut payload.thread.transcript)
        && let Some(main) = named.strip_suffix(".jsonl").filter(|main| !main.ends_with(id))
    {
        *named = format!("{main}/subagents/agent-{id}.jsonl");
    }
    let tool = command::tool(&payload.fields);
    let cell = tool.input.filter(|_| tool.name == "NotebookEdit").map(Fields::of);
    let mut moment = command::moment(payload, tool, response);
    match (&mut moment, cell) {
        (Moment::Prompt { text: Some(text) }, _) => payload.speaker = tools::speaker(text, Speaker::User),
        (Moment::Before { actions, .. }, Some(cell)) => {
            if let [Action::Change(changes)] = &mut actions[..]
                && let Some(content) = notebook::foresee(&path::absolute(&payload.cwd, &changes[0].path), &cell)
            {
                changes[0].effect = Effect::Write(content);
            }
        }
        _ => {}
    }
    moment
}

fn response<'a>(fields: &Fields<'a>) -> Response<'a> {
    match fields.raw("tool_response") {
        Some(details) if details.get().starts_with('{') => Response { details: Some(details), ..Response::default() },
        content => Response { content, ..Response::default() },
    }
}

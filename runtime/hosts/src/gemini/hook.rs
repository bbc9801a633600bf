//! Gemini CLI's hooks.

use backseat_model::{Action, Effect};
use serde_json::json;

use super::paths;
use crate::Response;
use crate::descriptor::{Keys, Protocol};
use crate::hook::{HookCall, Moment, Payload, Say, command};
use crate::json::Fields;

pub(super) const PROTOCOL: Protocol = Protocol {
    read,
    // A question makes a headless run wait for ever, and a payload does not say whether the run is one.
    accepts: |usual, _, _| usual,
    reply,
    sample: |prompt| json!({ "hook_event_name": "BeforeAgent", "prompt": prompt }),
    has_call_ids: false,
    tells_old_content: true,
    borrows: None,
};

fn read(payload: &mut Payload) -> Moment {
    let (fields, tool) = (&payload.fields, command::tool(&payload.fields));
    match payload.event.as_str() {
        // With the trigger `auto`, Gemini CLI is only about to check whether it needs to.
        "PreCompress" if fields.string("trigger").as_deref() == Some("manual") => Moment::Compacted,
        "BeforeAgent" => payload.prompt(fields.string("prompt").as_deref()),
        "BeforeTool" => {
            let mut moment = payload.before(tool);
            if let Moment::Before { actions, .. } = &mut moment
                && let [Action::Change(changes)] = &mut actions[..]
                && matches!(changes[0].effect, Effect::Edit { .. })
                && let Some(real) = paths::search(&payload.cwd, &changes[0].path)
            {
                changes[0].path = real;
            }
            moment
        }
        "AfterTool" => {
            let response = response(fields);
            payload.after(tool, &response)
        }
        "AfterAgent" => {
            // This is all that was said in the turn. Only the transcript shows where its last message starts.
            let all = fields.string("prompt_response").filter(|all| all != "[no response text]").unwrap_or_default();
            let moment = payload.stop();
            if payload.message.is_empty() || !all.trim_end().ends_with(payload.message.trim()) {
                payload.message = all;
            }
            moment
        }
        _ => command::moment(payload, tool, response),
    }
}

pub(crate) fn response<'a>(fields: &Fields<'a>) -> Response<'a> {
    let parts = fields.object("tool_response");
    let (content, details) = (parts.raw("llmContent"), parts.raw("returnDisplay"));
    Response { content, details, failed: parts.has("error"), refused: false }
}

/// Advice as it can be read. The host would turn each `<` and `>` into an entity, but leaves their wide forms alone.
pub(crate) fn readable(advice: &str) -> String {
    advice.replace('<', "＜").replace('>', "＞")
}

fn reply(call: &HookCall, say: Option<&Say>, notice: Option<&str>) -> Keys {
    let say = say.map(|say| match say {
        Say::Advice(text) => Say::Advice(readable(text)),
        // A call is refused in the words that hold a turn open.
        Say::Deny(reason) | Say::Hold(reason) | Say::Ask { question: reason, .. } => Say::Hold(reason.clone()),
    });
    command::reply(call, say.as_ref(), notice)
}

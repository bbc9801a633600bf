//! What the payloads of all hosts have in common.

use backseat_model::history::Speaker;
use backseat_model::{Thread, path};
use serde_json::value::RawValue;

use super::{Accepts, Error, HookCall, Moment};
use crate::descriptor::Surroundings;
use crate::json::Fields;
use crate::{Host, Response, transcript};

/// A payload on its way to becoming a [`HookCall`]. The fields start as the usual keys give them.
pub(crate) struct Payload<'a> {
    host: Host,
    pub fields: Fields<'a>,
    pub event: String,
    pub thread: Thread,
    pub cwd: String,
    pub session_folder: String,
    /// The final message of a turn.
    pub message: String,
    pub speaker: Speaker,
    call_id: Option<String>,
}

/// A tool call as a payload gives it.
pub(crate) struct Tool<'a> {
    pub id: Option<String>,
    pub name: String,
    pub input: Option<&'a RawValue>,
    /// The MCP server and its own name for the tool, where the host tells more than the joined name does.
    pub mcp: Option<(String, String)>,
}

/// The folder that the host has started the hook in.
pub(crate) fn own_folder() -> Option<String> {
    Some(path::absolute("/", std::env::current_dir().ok()?.to_str()?))
}

impl<'a> Payload<'a> {
    pub(super) fn new(host: Host, fields: Fields<'a>) -> Result<Self, Error> {
        let event = fields.string("hook_event_name").ok_or(Error::Missing("hook_event_name"))?;
        let given = fields.string("cwd").unwrap_or_default().replace('\\', "/");
        // On Windows, our own folder tells that Git Bash's `/d/x` is on a drive.
        let is_complete = path::is_absolute(&given) && !(cfg!(windows) && given.starts_with('/'));
        let base = if is_complete { String::new() } else { own_folder().ok_or(Error::Missing("cwd"))? };
        let cwd = path::absolute(&base, &given);
        let thread = Thread {
            host: host.name(),
            session: fields.filled("session_id").unwrap_or_default(),
            subagent: fields.filled("agent_id"),
            transcript: fields.filled("agent_transcript_path").or_else(|| fields.filled("transcript_path")),
        };
        let (session_folder, message) = (cwd.clone(), String::new());
        Ok(Self { host, fields, event, thread, cwd, session_folder, message, speaker: Speaker::User, call_id: None })
    }

    /// The start of a turn. A subagent's brief has been seen already, in the call that started the subagent.
    pub fn prompt<'p>(&self, parts: impl IntoIterator<Item = &'p str>) -> Moment {
        Moment::Prompt { text: self.host.prompt_in(parts).filter(|_| self.thread.subagent.is_none()) }
    }

    /// The end of a turn. If the payload lacks the final message, the transcript may have it.
    pub fn stop(&mut self) -> Moment {
        let given = self.fields.string("last_assistant_message");
        self.message = given.or_else(|| transcript::last_words(self.host, &self.thread)).unwrap_or_default();
        Moment::Stop { again: self.fields.flag("stop_hook_active") }
    }

    pub fn before(&mut self, tool: Tool) -> Moment {
        let Some((id, call)) = self.understand(tool, None) else { return Moment::Other };
        Moment::Before { id, actions: vec![call.action] }
    }

    pub fn after(&mut self, tool: Tool, response: &Response) -> Moment {
        let Some((id, call)) = self.understand(tool, Some(response)) else { return Moment::Other };
        Moment::After { id, actions: self.host.after(call, response).into_iter().collect() }
    }

    fn understand(&mut self, tool: Tool, response: Option<&Response>) -> Option<(String, crate::ToolCall)> {
        let input = tool.input?;
        let mut call = match &tool.mcp {
            Some((server, name)) => crate::ToolCall::mcp(server, name, input),
            None => self.host.before(&tool.name, input).call(),
        }?;
        if let Some(folder) = &call.folder {
            self.cwd = path::absolute(&self.cwd, folder);
        }
        self.host.locate(&mut call, &Surroundings { folder: &self.cwd, transcript: None, response });
        self.call_id.clone_from(&tool.id);
        Some((tool.id.unwrap_or_else(|| crate::call::made_up_id(input)), call))
    }

    pub(super) fn into_call(self, moment: Moment) -> HookCall {
        let Self { host, fields, event, thread, cwd, session_folder, message, speaker, call_id } = self;
        let occurrence = match moment {
            // All the calls of a turn share its id, so that cannot stand in for their own.
            Moment::Before { .. } | Moment::After { .. } => call_id.or_else(|| fields.filled("timestamp")),
            _ => ["prompt_id", "turn_id", "generation_id", "timestamp"].iter().find_map(|key| fields.filled(key)),
        };
        let protocol = &host.descriptor().protocol;
        let accepts = (protocol.accepts)(Accepts::usual(&moment), &moment, &fields);
        let tells_old_content = protocol.tells_old_content;
        HookCall {
            moment,
            thread,
            cwd,
            session_folder,
            occurrence,
            accepts,
            event,
            message,
            speaker,
            tells_old_content,
        }
    }
}

//! What the payloads of all hosts have in common.

use backseat_model::{Action, Thread, path};
use serde_json::value::RawValue;

use super::{Call, Error, Moment};
use crate::json::Fields;
use crate::{Host, Response};

/// A payload on its way to becoming a [`Call`].
pub(super) struct Payload<'a> {
    pub host: Host,
    pub fields: Fields<'a>,
    pub event: String,
    cwd: String,
    session_folder: String,
    call_id: Option<String>,
}

/// A tool call as a payload gives it.
pub(super) struct Tool<'a> {
    pub id: Option<String>,
    pub name: String,
    pub input: Option<&'a RawValue>,
    /// The MCP server and its own name for the tool, where the host tells more than the joined name does.
    pub mcp: Option<(String, String)>,
}

impl<'a> Payload<'a> {
    pub fn new(host: Host, fields: Fields<'a>) -> Result<Self, Error> {
        let event = fields.string("hook_event_name").ok_or(Error::Missing("hook_event_name"))?;
        let given = fields.string("cwd").unwrap_or_default().replace('\\', "/");
        // A host starts its hook in the session's folder.
        let own = || Some(std::env::current_dir().ok()?.to_str()?.to_owned());
        let base = if path::is_absolute(&given) { String::new() } else { own().ok_or(Error::Missing("cwd"))? };
        let cwd = path::absolute(&base, &given);
        // Codex gives only the folder that the call runs in.
        let session_folder = (host == Host::Codex).then(own).flatten().unwrap_or_else(|| cwd.clone());
        Ok(Self { host, fields, event, cwd, session_folder, call_id: None })
    }

    /// The start of a turn. A subagent's brief has been seen already, in the call that started the subagent.
    pub fn prompt<'p>(&self, parts: impl IntoIterator<Item = &'p str>) -> Moment {
        match self.host.prompt_in(parts) {
            Some(text) if self.text("agent_id").is_none() => Moment::Prompt { text: Some(text) },
            _ => Moment::Prompt { text: None },
        }
    }

    pub fn stop(&self) -> Moment {
        Moment::Stop { again: self.fields.flag("stop_hook_active") }
    }

    pub fn before(&mut self, tool: Tool) -> Moment {
        match self.understand(tool) {
            // A read is an event only once it has happened.
            Some((_, crate::Call { action: Action::Read { .. }, .. })) | None => Moment::Other,
            Some((id, call)) => Moment::Before { id, actions: vec![call.action] },
        }
    }

    pub fn after(&mut self, tool: Tool, response: &Response) -> Moment {
        let Some((id, call)) = self.understand(tool) else { return Moment::Other };
        Moment::After { id, actions: self.host.after(call, response).into_iter().collect() }
    }

    fn understand(&mut self, tool: Tool) -> Option<(String, crate::Call)> {
        let input = tool.input?;
        let call = match &tool.mcp {
            Some((server, name)) => crate::Call::mcp(server, name, input),
            None => self.host.before(&tool.name, input).call(),
        }?;
        if let Some(folder) = &call.folder {
            self.cwd = path::absolute(&self.cwd, folder);
        }
        self.call_id.clone_from(&tool.id);
        Some((tool.id.unwrap_or_else(|| crate::call::made_up_id(&tool.name, input)), call))
    }

    fn text(&self, key: &str) -> Option<String> {
        self.fields.string(key).filter(|text| !text.is_empty())
    }

    /// The thread's own transcript. In a subagent, Claude Code names the main agent's.
    fn transcript(&self) -> Option<String> {
        let named = self.text("agent_transcript_path").or_else(|| self.text("transcript_path"))?;
        match (self.text("agent_id"), named.strip_suffix(".jsonl")) {
            (Some(id), Some(main)) if self.host == Host::Claude && !main.ends_with(&id) => {
                Some(format!("{main}/subagents/agent-{id}.jsonl"))
            }
            _ => Some(named),
        }
    }

    pub fn into_call(self, moment: Moment) -> Call {
        let thread = Thread {
            host: self.host.name(),
            session: self.text("session_id").unwrap_or_default(),
            subagent: self.text("agent_id"),
            transcript: self.transcript(),
        };
        let occurrence = match moment {
            // All the calls of a turn share its id, so that cannot stand in for their own.
            Moment::Before { .. } | Moment::After { .. } => self.call_id.clone().or_else(|| self.text("timestamp")),
            _ => ["prompt_id", "turn_id", "timestamp"].iter().find_map(|key| self.text(key)),
        };
        let accepts = super::accepts(self.host, &moment);
        Call {
            moment,
            thread,
            cwd: self.cwd,
            session_folder: self.session_folder,
            occurrence,
            accepts,
            event: self.event,
        }
    }
}

//! The fields that we read of a record of Claude Code's.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Fields, Flag, Object, Parts, Text};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub r#type: Text<'a>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    pub parent_uuid: Text<'a>,
    pub session_id: Text<'a>,
    #[serde(rename = "session_id")]
    pub stream_session_id: Text<'a>,
    pub agent_id: Text<'a>,
    #[serde(rename = "parent_tool_use_id")]
    pub parent_tool_use_id: Text<'a>,
    #[serde(rename = "sourceToolUseID")]
    pub source_tool_use_id: Text<'a>,
    pub is_sidechain: Flag,
    pub cwd: Text<'a>,
    pub git_branch: Text<'a>,
    pub timestamp: Text<'a>,
    pub is_meta: Flag,
    pub is_synthetic: Flag,
    pub is_compact_summary: Flag,
    pub origin: Fields<'a>,
    pub message: Object<Message<'a>>,
    pub attachment: Object<Attachment<'a>>,
    #[serde(alias = "tool_use_result")]
    pub tool_use_result: Option<&'a RawValue>,
    pub tool_denial_kind: Text<'a>,
    /// What was done to the queue of messages, and with which.
    pub operation: Text<'a>,
    pub content: Option<&'a RawValue>,
    pub data: Object<Progress<'a>>,
}

/// What a `progress` record passes on from a subagent.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Progress<'a> {
    pub agent_id: Text<'a>,
    pub message: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    pub id: Text<'a>,
    pub model: Text<'a>,
    pub stop_reason: Text<'a>,
    pub content: Parts<'a, Block<'a>>,
}

impl Message<'_> {
    pub fn texts(&self) -> Vec<String> {
        let blocks = self.content.list.iter().filter_map(|block| crate::json::nested(block.text?));
        self.content.text.get().map(str::to_owned).into_iter().chain(blocks).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    pub r#type: Text<'a>,
    pub text: Option<&'a RawValue>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub content: Option<&'a RawValue>,
    pub is_error: Flag,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Attachment<'a> {
    pub r#type: Text<'a>,
    pub command_mode: Text<'a>,
    pub is_meta: Flag,
    pub origin: Fields<'a>,
    pub prompt: Parts<'a>,
}

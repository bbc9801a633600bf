//! Codex's saved sessions.
//!
//! A paginated rollout has an item for everything that happened, and the model's own messages can be ignored. In an
//! older one, commands are known only from the model's calls and the text that they were answered with.

use std::collections::BTreeMap;

use backseat_model::Action;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::items;
use super::tools::Outcome;
use crate::json::{self, Fields, Number, Parts, Text};
use crate::names::Names;
use crate::transcript::{Calls, Decoder, Format, Log, Stamp, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::Codex;

pub(crate) const FORMAT: Format = Format { host: HOST.name(), recognises, decoder: || Box::new(Rollout::new()) };

const IDLE_RECORDS: Names = Names(
    "compacted inter_agent_communication inter_agent_communication_metadata session_state \
    token_usage_record world_state",
);
const IDLE_EVENTS: Names = Names(
    "agent_message agent_reasoning agent_reasoning_raw_content collab_agent_interaction_end \
    collab_agent_spawn_end collab_close_end collab_resume_end collab_waiting_end context_compacted \
    dynamic_tool_call_request dynamic_tool_call_response entered_review_mode error exec_command_begin \
    exited_review_mode guardian_assessment image_generation_end item_started mcp_tool_call_begin patch_apply_begin \
    sub_agent_activity thread_goal_updated thread_name_updated thread_rolled_back thread_settings_applied token_count \
    undo_completed view_image_tool_call web_search_end",
);
const IDLE_ITEMS: Names = Names(
    "AgentMessage CollabAgentToolCall ContextCompaction DynamicToolCall EnteredReviewMode \
    ExitedReviewMode HookPrompt ImageGeneration ImageView Plan Reasoning Sleep SubAgentActivity WebSearch",
);
const IDLE_RESPONSES: Names = Names(
    "additional_tools agent_message compaction compaction_summary ghost_snapshot \
    image_generation_call message reasoning tool_search_call tool_search_output web_search_call",
);

fn recognises(record: &Fields) -> bool {
    match record.string("type").as_deref() {
        Some("session_meta" | "turn_context" | "event_msg" | "response_item") => record.has("payload"),
        Some(_) => false,
        None => is_bare_header(record),
    }
}

/// The first rollouts had no envelope: a header, then the model's items as they are.
fn is_bare_header(record: &Fields) -> bool {
    record.has("id") && record.has("timestamp") && record.0.iter().any(|(key, _)| key == "instructions")
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    r#type: Text<'a>,
    timestamp: Text<'a>,
    ordinal: Number,
    payload: Option<Fields<'a>>,
}

/// The two kinds of record that can tell of one prompt.
#[derive(Clone, Copy)]
enum Echo {
    Event,
    Item,
}

struct Rollout {
    calls: Calls,
    has_header: bool,
    is_paginated: bool,
    /// Records with a lower ordinal are a copy of the parent's history.
    first_own: i64,
    /// The current turn, or failing that the thread. A fork's copy of a record has the same.
    scope: String,
    /// How many prompts the scope has had, by each [`Echo`].
    prompts: [u64; 2],
    /// The commands that are still running, by the number that the model asks for more of their output with.
    running: BTreeMap<i64, (Stamp, String, Outcome)>,
    /// The last such request: its call and that number.
    poll: Option<(String, i64)>,
}

impl Decoder for Rollout {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(json)?;
        if record.ordinal.get().is_some_and(|ordinal: i64| ordinal < self.first_own) {
            return Ok(());
        }
        log.set_time(record.timestamp.get());
        match (record.r#type.as_str(), &record.payload) {
            ("session_meta", Some(header)) => self.header(header, log),
            ("turn_context", Some(turn)) => {
                log.set_folder(turn.string("cwd").as_deref());
                log.set_model(turn.string("model").as_deref());
                self.enter(turn.string("turn_id"));
            }
            ("event_msg", Some(event)) => self.event(event, log),
            ("response_item", Some(_)) if self.is_paginated => {}
            ("response_item", Some(item)) => self.response(item, log),
            (kind, _) if IDLE_RECORDS.has(kind) => {}
            (kind, Some(_)) => log.unknown_record(kind),
            (_, None) => self.bare(&serde_json::from_str(json)?, log),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        for (stamp, command, outcome) in std::mem::take(&mut self.running).into_values() {
            log.push_stamped(stamp, Action::Ran { command, result: outcome.into_result() });
        }
    }
}

impl Rollout {
    fn new() -> Self {
        Self {
            calls: Calls::new(HOST),
            has_header: false,
            is_paginated: false,
            first_own: 0,
            scope: String::new(),
            prompts: [0; 2],
            running: BTreeMap::new(),
            poll: None,
        }
    }

    fn header(&mut self, header: &Fields, log: &mut Log) {
        let id = header.string("id");
        self.enter(id.clone());
        // A later header comes with the history that a fork copied.
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        let spawn = header.object("source").object("subagent").object("thread_spawn");
        match header.string("parent_thread_id").or_else(|| spawn.string("parent_thread_id")) {
            Some(parent) => {
                let root = header.string("session_id").filter(|root| Some(root) != id.as_ref());
                log.set_thread(Some(&root.unwrap_or(parent)), id.as_deref());
            }
            None => log.set_thread(id.as_deref(), None),
        }
        log.set_folder(header.string("cwd").as_deref());
        self.is_paginated = header.string("history_mode").is_some_and(|mode| mode == "paginated");
        self.first_own = header.number("subagent_history_start_ordinal").unwrap_or(0);
    }

    fn enter(&mut self, scope: Option<String>) {
        if let Some(scope) = scope.filter(|scope| *scope != self.scope) {
            (self.scope, self.prompts) = (scope, [0; 2]);
        }
    }

    fn key(&self, id: Option<String>, log: &Log) -> String {
        let scope = if self.scope.is_empty() { log.session() } else { &self.scope };
        format!("{scope}:{}", id.unwrap_or_else(|| log.record.to_string()))
    }

    fn event(&mut self, event: &Fields, log: &mut Log) {
        let call_id = event.string("call_id");
        match event.string("type").unwrap_or_default().as_str() {
            "item_completed" => self.item(&event.object("item"), log),
            "user_message" => self.prompt(&event.get("message").unwrap_or_default(), Echo::Event, log),
            "task_started" | "turn_started" => self.enter(event.string("turn_id")),
            "task_complete" | "turn_complete" | "turn_aborted" => self.finish(log),
            // These events tell more than the call's result, whose steps have the same keys and so give way.
            "exec_command_end" => items::command(event, &self.key(call_id, log), log),
            "mcp_tool_call_end" => items::mcp_call(&event.object("invocation"), &self.key(call_id, log), log),
            "patch_apply_end" => {
                self.calls.settle(call_id.as_deref().unwrap_or_default());
                items::patch(event, &self.key(call_id, log), log);
            }
            kind if IDLE_EVENTS.has(kind) => {}
            kind => log.unknown_record(&format!("event_msg/{kind}")),
        }
    }

    fn item(&mut self, item: &Fields, log: &mut Log) {
        let id = item.string("id");
        let key = self.key(id.clone(), log);
        match item.string("type").unwrap_or_default().as_str() {
            "UserMessage" => self.prompt(&item.get("content").unwrap_or_default(), Echo::Item, log),
            "CommandExecution" => items::command(item, &key, log),
            "FileChange" => {
                if !self.is_paginated {
                    self.calls.settle(id.as_deref().unwrap_or_default());
                }
                items::patch(item, &key, log);
            }
            "McpToolCall" => items::mcp_call(item, &key, log),
            kind if IDLE_ITEMS.has(kind) => {}
            kind => log.unknown_record(&format!("item_completed/{kind}")),
        }
    }

    /// Older prompts have no id, so a prompt is known by its place in the turn and its text.
    fn prompt(&mut self, message: &Parts, echo: Echo, log: &mut Log) {
        if let Some(Action::Prompt { text, .. }) = HOST.prompt_in(message.texts()) {
            let place = &mut self.prompts[echo as usize];
            *place += 1;
            let id = format!("{place}:{}", fingerprint(&text));
            let key = self.key(Some(id), log);
            log.push(&key, Action::Prompt { text, from: backseat_model::history::Speaker::User });
        }
    }

    fn bare(&mut self, record: &Fields, log: &mut Log) {
        if is_bare_header(record) {
            self.header(record, log);
        } else if record.string("role").is_some_and(|role| role == "user") {
            let message: Parts = record.get("content").unwrap_or_default();
            let context = message.texts().find(|text| text.starts_with("<environment_context>"));
            log.set_folder(context.and_then(|text| Some(text.split_once("<cwd>")?.1.split_once("</cwd>")?.0)));
            self.prompt(&message, Echo::Item, log);
        } else if !record.has("record_type") {
            self.response(record, log);
        }
    }

    fn response(&mut self, item: &Fields, log: &mut Log) {
        let id = item.string("call_id").unwrap_or_default();
        let key = self.key(Some(id.clone()), log);
        match item.string("type").unwrap_or_default().as_str() {
            "function_call" => {
                let mut arguments = item.string("arguments").unwrap_or_default().into_bytes();
                let arguments = json::decode(&mut arguments);
                let input: Option<&RawValue> = serde_json::from_str(&arguments).ok();
                let tool = tool_name(item);
                if tool == "write_stdin" {
                    self.poll = input.and_then(|input| Some((id.clone(), Fields::of(input).number("session_id")?)));
                }
                self.calls.begin(log, &id, &key, &tool, input);
            }
            "custom_tool_call" => self.calls.begin(log, &id, &key, &tool_name(item), item.raw("input")),
            "local_shell_call" => self.calls.begin(log, &id, &key, "local_shell", item.raw("action")),
            "function_call_output" | "custom_tool_call_output" => self.output(&id, item, log),
            kind if IDLE_RESPONSES.has(kind) => {}
            kind => log.unknown_record(&format!("response_item/{kind}")),
        }
    }

    fn output(&mut self, id: &str, item: &Fields, log: &mut Log) {
        let content = item.object("output").raw("content").or(item.raw("output"));
        let response = Response { content, details: None, failed: false };
        let outcome = response.text().and_then(|text| Outcome::parse(&text));
        let polled = self.poll.take_if(|(call, _)| call == id).and_then(|(_, number)| self.running.remove(&number));
        let (stamp, command, outcome) = match (self.calls.outcome(log, id, &response), polled, outcome) {
            (Some((stamp, Action::Ran { command, .. })), _, Some(outcome)) => (stamp, command, outcome),
            // In a rollout, a bare text says why the command was refused.
            (Some((_, Action::Ran { .. })), _, None) | (None, None, _) => return,
            (Some((stamp, action)), ..) => return log.push_stamped(stamp, action),
            (None, Some((stamp, command, earlier)), Some(more)) => {
                (stamp, command, Outcome { output: earlier.output + &more.output, ..more })
            }
            (None, Some((stamp, command, earlier)), None) => (stamp, command, Outcome { running: None, ..earlier }),
        };
        match outcome.running {
            Some(number) => drop(self.running.insert(number, (stamp, command, outcome))),
            None => log.push_stamped(stamp, Action::Ran { command, result: outcome.into_result() }),
        }
    }
}

/// A call's tool, as hooks name it. MCP tools have been named `SERVER__TOOL`, and later put in namespaces.
fn tool_name(call: &Fields) -> String {
    let name = call.string("name").unwrap_or_default();
    match call.string("namespace") {
        Some(space) if space.starts_with("mcp__") => {
            format!("{}__{}", space.trim_end_matches('_'), name.trim_start_matches('_'))
        }
        _ if name.contains("__") && !name.starts_with("mcp__") => format!("mcp__{name}"),
        _ => name,
    }
}

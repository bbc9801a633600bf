//! Codex's saved sessions.
//!
//! A paginated rollout has an item for nearly everything that happened (`unlisted` finds the rest). In an older one,
//! commands are known only from the model's calls and the text that they were answered with.

use backseat_model::Action;
use backseat_model::history::Speaker;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::items;
use super::polled::{Polled, Running};
use super::tools::{self, Printed};
use super::unlisted::{SCRIPT_TOOL, Unlisted};
use crate::json::{self, Fields, Number, Parts, Text};
use crate::names::Names;
use crate::transcript::{Calls, Decoder, Format, Kept, Log, Words, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::Codex;

pub(super) const FORMAT: Format = Format::of::<Rollout>(super::NAME, recognises);

const IDLE_RECORDS: Names = Names(
    "compacted inter_agent_communication inter_agent_communication_metadata session_state \
    token_usage_record world_state",
);
const IDLE_EVENTS: Names = Names(
    "agent_reasoning agent_reasoning_raw_content collab_agent_interaction_end \
    collab_agent_spawn_end collab_close_end collab_resume_end collab_waiting_end context_compacted \
    dynamic_tool_call_request dynamic_tool_call_response entered_review_mode error exec_command_begin \
    exited_review_mode guardian_assessment image_generation_end item_started mcp_tool_call_begin patch_apply_begin \
    sub_agent_activity thread_goal_updated thread_name_updated thread_rolled_back thread_settings_applied token_count \
    undo_completed view_image_tool_call web_search_end",
);
const IDLE_ITEMS: Names = Names(
    "CollabAgentToolCall ContextCompaction DynamicToolCall EnteredReviewMode \
    ExitedReviewMode ImageGeneration ImageView Plan Reasoning Sleep SubAgentActivity WebSearch",
);
const IDLE_RESPONSES: Names = Names(
    "additional_tools compaction compaction_summary ghost_snapshot \
    image_generation_call reasoning tool_search_call tool_search_output web_search_call",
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

/// The two kinds of record that can tell of one message.
#[derive(Clone, Copy)]
enum Echo {
    Event,
    Item,
}

#[derive(Serialize, Deserialize)]
struct Rollout {
    calls: Calls,
    polled: Polled,
    unlisted: Unlisted,
    words: Words,
    /// The latest call that puts questions to the user, and its input.
    questions: Option<(String, Kept)>,
    has_header: bool,
    is_paginated: bool,
    turn: Turn,
    /// Records with a lower ordinal are a copy of the parent's history.
    first_own: i64,
    /// The current turn, or failing that the thread. A fork's copy of a record has the same.
    scope: String,
    /// How many prompts, and how many messages of the agent's, the scope has had, by each [`Echo`].
    prompts: [u64; 2],
    messages: [u64; 2],
}

/// What the records have said of the current turn.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Turn {
    /// Nothing. The oldest rollouts do not mark turns.
    #[default]
    Unmarked,
    Started,
    Failed,
}

impl Default for Rollout {
    fn default() -> Self {
        let (polled, unlisted, words, questions, has_header, is_paginated) = Default::default();
        let (turn, first_own, scope, prompts, messages) = Default::default();
        let calls = Calls::new(HOST);
        Self {
            calls,
            polled,
            unlisted,
            words,
            questions,
            has_header,
            is_paginated,
            turn,
            first_own,
            scope,
            prompts,
            messages,
        }
    }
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
            ("response_item", Some(item)) => self.response(item, log),
            (kind, _) if IDLE_RECORDS.has(kind) => {}
            (kind, Some(_)) => log.unknown_record(kind),
            (_, None) => self.bare(&serde_json::from_str(json)?, log),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.polled.end_turn(log);
        self.unlisted.finish(log);
        if self.turn == Turn::Unmarked {
            self.words.next_turn(log);
        }
        self.words.break_off(log);
    }
}

impl Rollout {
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
        log.set_branch(header.object("git").string("branch").as_deref());
        self.is_paginated = header.string("history_mode").is_some_and(|mode| mode == "paginated");
        self.first_own = header.number("subagent_history_start_ordinal").unwrap_or(0);
    }

    fn enter(&mut self, scope: Option<String>) {
        if let Some(scope) = scope.filter(|scope| *scope != self.scope) {
            (self.scope, self.prompts, self.messages) = (scope, [0; 2], [0; 2]);
        }
    }

    fn key(&self, id: Option<String>, log: &Log) -> String {
        let scope = if self.scope.is_empty() { log.session() } else { &self.scope };
        format!("{scope}:{}", id.unwrap_or_else(|| log.record.to_string()))
    }

    fn event(&mut self, event: &Fields, log: &mut Log) {
        let id = event.string("call_id");
        match event.string("type").unwrap_or_default().as_str() {
            "item_completed" => self.item(&event.object("item"), log),
            "user_message" => self.prompt(&event.get("message").unwrap_or_default(), Echo::Event, log),
            "agent_message" => self.message(event, event.raw("message"), Echo::Event, log),
            "task_started" | "turn_started" => {
                self.words.break_off(log);
                self.turn = Turn::Started;
                self.enter(event.string("turn_id"));
            }
            "task_complete" | "turn_complete" => {
                self.polled.end_turn(log);
                if self.turn == Turn::Failed || event.has("error") {
                    self.words.break_off(log);
                } else if !self.words.stop(log) && !event.has("last_agent_message") && self.messages != [0; 2] {
                    log.push(&self.key(Some("stop".into()), log), Action::Stop { text: String::new() });
                }
            }
            "turn_aborted" => {
                self.polled.end_turn(log);
                self.words.break_off(log);
            }
            "error" if self.turn == Turn::Started => self.turn = Turn::Failed,
            "exec_command_end" => self.finished(event, id, items::command, log),
            "mcp_tool_call_end" => self.finished(event, id, items::mcp_call, log),
            "patch_apply_end" => self.finished(event, id, items::patch, log),
            kind if IDLE_EVENTS.has(kind) => {}
            kind => log.unknown_record(&format!("event_msg/{kind}")),
        }
    }

    fn item(&mut self, item: &Fields, log: &mut Log) {
        let id = item.string("id");
        match item.string("type").unwrap_or_default().as_str() {
            "UserMessage" => self.prompt(&item.get("content").unwrap_or_default(), Echo::Item, log),
            "AgentMessage" => self.message(item, item.raw("content"), Echo::Item, log),
            "HookPrompt" => drop(self.words.stop(log)),
            "CommandExecution" => self.finished(item, id, items::command, log),
            "FileChange" => self.finished(item, id, items::patch, log),
            "McpToolCall" => self.finished(item, id, items::mcp_call, log),
            kind if IDLE_ITEMS.has(kind) => {}
            kind => log.unknown_record(&format!("item_completed/{kind}")),
        }
    }

    /// Logs Codex's own account of a call. It tells more than the call's output, whose steps have the same keys.
    fn finished(&mut self, item: &Fields, id: Option<String>, read: items::Reader, log: &mut Log) {
        let call = id.clone().unwrap_or_default();
        if let Some(asked) = read(item, &self.key(id, log), log) {
            self.calls.settle(&call);
            self.unlisted.listed(&asked);
        }
    }

    /// Older prompts have no id, so a prompt is known by its place in the turn and its text.
    fn prompt(&mut self, message: &Parts, echo: Echo, log: &mut Log) {
        let Some(text) = HOST.prompt_in(message.texts()) else { return };
        if self.turn == Turn::Unmarked {
            self.words.next_turn(log);
        }
        self.words.go_on(log);
        let place = &mut self.prompts[echo as usize];
        *place += 1;
        let id = format!("{place}:{}", fingerprint(&text));
        log.push(&self.key(Some(id), log), Action::Prompt { text, from: log.speaker() });
    }

    fn message(&mut self, message: &Fields, content: Option<&RawValue>, echo: Echo, log: &mut Log) {
        let place = &mut self.messages[echo as usize];
        *place += 1;
        let text = content.and_then(json::nested::<Parts>).unwrap_or_default().joined();
        let id = format!("said:{place}:{}", fingerprint(&text));
        let phase = message.string("phase");
        self.words.hold(log, &self.key(Some(id), log), content, phase.as_deref() == Some("final_answer"));
        if phase.as_deref() == Some("commentary") {
            self.words.go_on(log);
        }
    }

    fn bare(&mut self, record: &Fields, log: &mut Log) {
        match record.string("role").as_deref() {
            _ if is_bare_header(record) => self.header(record, log),
            Some("user") => {
                let message: Parts = record.get("content").unwrap_or_default();
                let context = message.texts().find(|text| text.starts_with("<environment_context>"));
                log.set_folder(context.and_then(|text| Some(text.split_once("<cwd>")?.1.split_once("</cwd>")?.0)));
                self.prompt(&message, Echo::Item, log);
            }
            Some("assistant") => self.message(record, record.raw("content"), Echo::Item, log),
            _ if record.has("record_type") => {}
            _ => self.response(record, log),
        }
    }

    fn response(&mut self, item: &Fields, log: &mut Log) {
        let id = item.string("call_id").unwrap_or_default();
        match item.string("type").unwrap_or_default().as_str() {
            "function_call" => self.call(&id, &tool_name(item), item.raw("arguments"), log),
            "custom_tool_call" => self.call(&id, &tool_name(item), item.raw("input"), log),
            "local_shell_call" => self.call(&id, "local_shell", item.raw("action"), log),
            "function_call_output" | "custom_tool_call_output" => self.output(&id, item, log),
            "agent_message" => {
                let text = tools::agent_message(item).unwrap_or_default();
                log.aside(&self.key(item.string("id"), log), text, Speaker::Agent);
            }
            // A stop hook's reason for going on.
            "message" if item.string("role").is_some_and(|role| role == "user") => {
                if item.get::<Parts>("content").is_some_and(|it| it.texts().any(|it| it.starts_with("<hook_prompt"))) {
                    self.words.stop(log);
                }
            }
            kind if kind == "message" || self.is_paginated || IDLE_RESPONSES.has(kind) => {}
            kind => log.unknown_record(&format!("response_item/{kind}")),
        }
    }

    fn call(&mut self, id: &str, tool: &str, input: Option<&RawValue>, log: &mut Log) {
        self.words.go_on(log);
        let key = self.key(Some(id.to_owned()), log);
        if tool == "request_user_input" {
            self.questions = Some((id.to_owned(), log.keep(input)));
        }
        if self.is_paginated || tool == SCRIPT_TOOL {
            return self.unlisted.begin(log, id, &key, tool, input);
        }
        if let Some(input) = input.filter(|_| tool == "write_stdin").map(json::unquote) {
            if let Some(number) = Fields::of(&input).number("session_id") {
                self.polled.poll(id, number);
            }
            if let Some(command) = tools::typed_command(tool, &input) {
                log.push_stamped(log.stamp(&key, None).of_call(id), command);
            }
        }
        self.calls.begin(log, id, &key, tool, input);
    }

    fn output(&mut self, id: &str, item: &Fields, log: &mut Log) {
        let key = self.key(Some(id.to_owned()), log);
        let content = item.object("output").raw("content").or(item.raw("output"));
        let mut response = Response { content, ..Response::default() };
        if let Some((_, questions)) = self.questions.take_if(|(call, _)| call == id) {
            log.aside(&key, tools::answers(&log.recall(&questions), &response.whole_text()), Speaker::User);
        }
        if self.unlisted.end(log, id, &response, self.is_paginated) || self.is_paginated {
            return;
        }
        let printed = response.text().and_then(|text| Printed::parse(&text));
        let tool = self.calls.tool(id).unwrap_or_default().to_owned();
        if let Some((number, input)) = printed.as_ref().and_then(|it| it.running).zip(self.calls.input(id).cloned()) {
            if let Some((stamp, _)) = self.calls.outcome(log, id, &response) {
                let outputs = vec![log.keep(content)];
                self.polled.start(number, Running { call: id.to_owned(), tool, input, stamp, outputs });
            }
            return;
        }
        // In a rollout, a bare text says why a command did not run.
        response.failed = printed.is_none() && tools::SHELLS.has(&tool);
        self.calls.end(log, id, &response);
        self.polled.answer(id, &key, &response, printed, log);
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

//! Pairing tool calls with their results.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use backseat_model::Action;
use backseat_model::history::Outcome;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Kept, Log, Stamp};
use crate::descriptor::Surroundings;
use crate::{Host, Meaning, Response, ToolCall, call};

/// How many results may wait for their calls. A host stores one ahead of its call only within a single reply.
const MAX_EARLY_RESULTS: usize = 64;
/// How much they may hold before the oldest gives way to another.
const MAX_EARLY_BYTES: usize = 8 << 20;
/// How many unanswered calls are saved. Older ones were broken off, and would only make the saved state grow.
const MAX_SAVED_CALLS: usize = 128;

/// The calls of one transcript that have no result yet.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Calls {
    host: Host,
    #[serde(serialize_with = "latest")]
    open: HashMap<String, Open>,
    early: VecDeque<Early>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Open {
    tool: String,
    record: u64,
    awaited: Awaited,
}

/// What a call's result will be taken for.
#[derive(Debug, Serialize, Deserialize)]
enum Awaited {
    Action(Box<Asked>),
    Nothing,
    /// A tool that we do not know. It is only worth naming if it works: models also call tools that do not exist.
    Unknown,
}

/// A call that asks for an action.
#[derive(Debug, Serialize, Deserialize)]
struct Asked {
    input: Kept,
    stamp: Stamp,
    /// What the input means, unless the call was saved since.
    #[serde(skip)]
    call: Option<ToolCall>,
}

/// A result that came ahead of its call.
#[derive(Debug, Serialize, Deserialize)]
struct Early {
    id: String,
    content: Option<Kept>,
    details: Option<Kept>,
    failed: bool,
    refused: bool,
}

fn latest<S: Serializer>(open: &HashMap<String, Open>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut calls: Vec<_> = open.iter().collect();
    calls.sort_by_key(|(id, call)| (Reverse(call.record), *id));
    serializer.collect_map(calls.into_iter().take(MAX_SAVED_CALLS))
}

impl Calls {
    pub fn new(host: Host) -> Self {
        Self { host, open: HashMap::new(), early: VecDeque::new() }
    }

    /// Notes the call `id`, whose steps get `key`. A command or an MCP call is a step even if it never runs.
    pub fn begin(&mut self, log: &mut Log, id: &str, key: &str, tool: &str, input: Option<&RawValue>) {
        let awaited = match self.host.before(tool, input.unwrap_or(RawValue::NULL)) {
            // The subagent's own transcript opens with its brief.
            Meaning::Call(ToolCall { action: Action::Prompt { .. }, .. }) | Meaning::Idle => Awaited::Nothing,
            Meaning::Call(call) => {
                let has_id = self.host.descriptor().protocol.has_call_ids;
                let made_up = input.filter(|_| !has_id).map(call::made_up_id);
                let stamp = log.stamp(key, call.folder.as_deref()).of_call(made_up.as_deref().unwrap_or(id));
                if matches!(call.action, Action::Command { .. } | Action::Tool { .. }) {
                    log.push_stamped(stamp.clone(), call.action.clone());
                }
                Awaited::Action(Box::new(Asked { input: log.keep(input), stamp, call: Some(call) }))
            }
            Meaning::Unknown => Awaited::Unknown,
        };
        self.open.insert(id.to_owned(), Open { tool: tool.to_owned(), record: log.record, awaited });
        if let Some(early) = self.early.iter().position(|early| early.id == id).and_then(|at| self.early.remove(at)) {
            let [content, details] = [&early.content, &early.details].map(|kept| Some(log.recall(kept.as_ref()?)));
            let (content, details) = (content.as_deref(), details.as_deref());
            self.end(log, id, &Response { content, details, failed: early.failed, refused: early.refused });
        }
    }

    /// The tool of the open call `id`.
    pub fn tool(&self, id: &str) -> Option<&str> {
        Some(&self.open.get(id)?.tool)
    }

    /// The input of the open call `id`, if it asks for an action.
    pub fn input(&self, id: &str) -> Option<&Kept> {
        match &self.open.get(id)?.awaited {
            Awaited::Action(asked) => Some(&asked.input),
            Awaited::Nothing | Awaited::Unknown => None,
        }
    }

    /// Logs what the call `id` did.
    pub fn end(&mut self, log: &mut Log, id: &str, response: &Response) {
        let Some((stamp, action)) = self.outcome(log, id, response) else { return };
        // A refusal that a host words like a failed command's output counts as both.
        let refusal = match &action {
            Action::Ran { command, result } if response.failed && result.code_is_guess => {
                Some(self.host.ended(Action::Command { command: command.clone() }, response))
            }
            _ => None,
        };
        let refusal = refusal.filter(|ended| matches!(ended, Action::Ended { outcome: Outcome::Refused, .. }));
        let refusal = refusal.map(|refusal| (stamp.clone(), refusal));
        for (stamp, action) in std::iter::once((stamp, action)).chain(refusal) {
            log.push_stamped(stamp, action);
        }
    }

    /// What the call `id` did, for a decoder that is not ready to log it.
    pub fn outcome(&mut self, log: &mut Log, id: &str, response: &Response) -> Option<(Stamp, Action)> {
        let Some(Open { tool, awaited, .. }) = self.open.remove(id) else {
            self.keep_early(log, id, response);
            return None;
        };
        match awaited {
            Awaited::Action(asked) => {
                let mut call = asked.call.or_else(|| self.host.before(&tool, &log.recall(&asked.input)).call())?;
                let (folder, transcript) = (&*asked.stamp.folder, Some(&*log.report.transcript));
                self.host.locate(&mut call, &Surroundings { folder, transcript, response: Some(response) });
                return Some((asked.stamp, self.host.after(call, response)?));
            }
            Awaited::Unknown if !response.failed => log.unknown_tool(&tool),
            Awaited::Unknown | Awaited::Nothing => {}
        }
        None
    }

    fn keep_early(&mut self, log: &Log, id: &str, response: &Response) {
        let size = |early: &Early| early.content.iter().chain(&early.details).map(Kept::size).sum::<usize>();
        while self.early.len() >= MAX_EARLY_RESULTS || self.early.iter().map(size).sum::<usize>() > MAX_EARLY_BYTES {
            self.early.pop_front();
        }
        let [content, details] = [response.content, response.details].map(|raw| raw.map(|raw| log.keep(Some(raw))));
        let (failed, refused) = (response.failed, response.refused);
        self.early.push_back(Early { id: id.to_owned(), content, details, failed, refused });
    }

    /// Ignores the result of the call `id`, because another record has told all.
    pub fn settle(&mut self, id: &str) {
        if let Some(open) = self.open.get_mut(id) {
            open.awaited = Awaited::Nothing;
        }
    }
}

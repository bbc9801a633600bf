//! Pairing tool calls with their results.

use std::collections::{HashMap, VecDeque};

use backseat_model::Action;
use serde_json::value::RawValue;

use super::{Log, Stamp};
use crate::{Call, Host, Meaning, Response};

/// How many results may wait for their calls. A host stores one ahead of its call only within a single reply.
const MAX_EARLY_RESULTS: usize = 64;
/// How much they may hold before the oldest gives way to another.
const MAX_EARLY_BYTES: usize = 8 << 20;

/// The calls of one transcript that have no result yet.
#[derive(Debug)]
pub(crate) struct Calls {
    host: Host,
    open: HashMap<String, Open>,
    early: VecDeque<Early>,
}

#[derive(Debug)]
enum Open {
    Call(Box<Call>, Stamp),
    Idle,
    /// A tool that we do not know. It is only worth naming if it works: models also call tools that do not exist.
    Unknown(String),
}

/// A result that came ahead of its call.
#[derive(Debug)]
struct Early {
    id: String,
    content: Option<Box<RawValue>>,
    details: Option<Box<RawValue>>,
    failed: bool,
}

impl Calls {
    pub fn new(host: Host) -> Self {
        Self { host, open: HashMap::new(), early: VecDeque::new() }
    }

    /// Notes the call `id`, whose steps get `key`. A command or an MCP call is a step even if it never runs.
    pub fn begin(&mut self, log: &mut Log, id: &str, key: &str, tool: &str, input: Option<&RawValue>) {
        let open = match self.host.before(tool, input.unwrap_or(RawValue::NULL)) {
            Meaning::Call(call) => Self::announce(log, key, call),
            Meaning::Idle => Open::Idle,
            Meaning::Unknown => Open::Unknown(tool.to_owned()),
        };
        self.open.insert(id.to_owned(), open);
        if let Some(early) = self.early.iter().position(|early| early.id == id).and_then(|at| self.early.remove(at)) {
            let (content, details) = (early.content.as_deref(), early.details.as_deref());
            self.end(log, id, &Response { content, details, failed: early.failed });
        }
    }

    fn announce(log: &mut Log, key: &str, call: Call) -> Open {
        let stamp = log.stamp(key, call.folder.as_deref());
        match call.action {
            // The subagent's own transcript opens with its brief.
            Action::Prompt { .. } => return Open::Idle,
            Action::Tool { .. } => {
                log.push_stamped(stamp, call.action);
                return Open::Idle;
            }
            Action::Command { .. } => log.push_stamped(stamp.clone(), call.action.clone()),
            _ => {}
        }
        Open::Call(Box::new(call), stamp)
    }

    /// Logs what the call `id` did.
    pub fn end(&mut self, log: &mut Log, id: &str, response: &Response) {
        if let Some((stamp, action)) = self.outcome(log, id, response) {
            log.push_stamped(stamp, action);
        }
    }

    /// What the call `id` did, for a decoder that is not ready to log it.
    pub fn outcome(&mut self, log: &mut Log, id: &str, response: &Response) -> Option<(Stamp, Action)> {
        match self.open.remove(id) {
            Some(Open::Call(call, stamp)) => return Some((stamp, self.host.after(*call, response)?)),
            Some(Open::Unknown(tool)) if !response.failed => log.unknown_tool(&tool),
            Some(Open::Unknown(_) | Open::Idle) => {}
            None => {
                let size = |early: &Early| {
                    early.content.iter().chain(&early.details).map(|raw| raw.get().len()).sum::<usize>()
                };
                while self.early.len() == MAX_EARLY_RESULTS
                    || self.early.iter().map(size).sum::<usize>() > MAX_EARLY_BYTES
                {
                    self.early.pop_front();
                }
                let [content, details] = [response.content, response.details].map(|raw| raw.map(RawValue::to_owned));
                self.early.push_back(Early { id: id.to_owned(), content, details, failed: response.failed });
            }
        }
        None
    }

    /// Ignores the result of the call `id`, because another record has told all.
    pub fn settle(&mut self, id: &str) {
        self.open.insert(id.to_owned(), Open::Idle);
    }
}

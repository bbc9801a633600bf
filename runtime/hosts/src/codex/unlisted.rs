//! The calls for which Codex writes no item: those that were refused, patches that did not fit, commands that never
//! ended, and input typed into a running command. They are known only from what the model asked for.

use std::collections::VecDeque;

use backseat_model::Action;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::{script, tools};
use crate::json::{self, Fields};
use crate::transcript::{Kept, Log, Stamp};
use crate::{Host, Meaning, Response, ToolCall, call, shown};

/// The tool whose input is a script that calls the others.
pub(super) const SCRIPT_TOOL: &str = "exec";
/// How many calls may await their output, how many items are noted for each, and how many commands may be running.
const MAX_NOTED: usize = 256;
/// How long Codex waits for a command before it lets the script go on, unless the call says otherwise.
const USUAL_WAIT_MILLIS: u64 = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unlisted {
    open: VecDeque<Request>,
    /// The commands that outlasted their call. Each gets an item if it ends before the session does.
    #[serde(skip)]
    running: VecDeque<(Stamp, Action)>,
}

/// A call of the model's.
#[derive(Serialize, Deserialize)]
struct Request {
    id: String,
    tool: String,
    input: Kept,
    stamp: Stamp,
    /// The [`mark`] of each item that has come since.
    items: Vec<u64>,
}

/// One of the tool calls in a request.
struct Inner {
    stamp: Stamp,
    action: Action,
    wait_millis: u64,
}

/// What a call and its item have in common.
fn mark(action: &Action) -> u64 {
    match action {
        Action::Command { command } => xxh3_64(command.as_bytes()),
        Action::Tool { .. } => 1,
        _ => 0,
    }
}

impl Unlisted {
    pub fn begin(&mut self, log: &Log, id: &str, key: &str, tool: &str, input: Option<&RawValue>) {
        if self.open.len() >= MAX_NOTED {
            self.open.pop_front();
        }
        let (stamp, input) = (log.stamp(key, None), log.keep(input));
        self.open.push_back(Request { id: id.to_owned(), tool: tool.to_owned(), input, stamp, items: Vec::new() });
    }

    /// Notes that an item tells of a call that asked for `action`.
    pub fn listed(&mut self, action: &Action) {
        if let Some(at) = self.running.iter().position(|(_, running)| running == action) {
            self.running.remove(at);
        }
        for request in self.open.iter_mut().filter(|request| request.items.len() < MAX_NOTED) {
            request.items.push(mark(action));
        }
    }

    /// Logs what no item has told of the request `id`. Says whether that is one of ours.
    pub fn end(&mut self, log: &mut Log, id: &str, response: &Response, is_paginated: bool) -> bool {
        let Some(mut request) = self.open.iter().position(|each| each.id == id).and_then(|at| self.open.remove(at))
        else {
            return false;
        };
        let (is_script, has_items) = (request.tool == SCRIPT_TOOL, !request.items.is_empty());
        let output = response.whole_text();
        let report = tools::Printed::parse(&output);
        let error = if is_script {
            output.strip_prefix("Script failed").and_then(|rest| Some(rest.rsplit_once("Script error:\n")?.1))
        } else {
            (report.is_none() && !has_items).then_some(&*output)
        };
        let (mut missing, mut unseen) = request.missing(log, error.is_some());
        if let Some(reason) = error {
            // A script ends at the call that fails. Where commands get no items, it is not known which that was.
            let is_patch = |inner: &Inner| matches!(inner.action, Action::Change(_));
            let failed = missing.iter().position(|inner| is_patch(inner) || !reason.starts_with("apply_patch"));
            if let Some(inner) = failed.filter(|_| is_paginated || missing.len() == 1).map(|at| missing.remove(at)) {
                announce(&inner, log);
                let outcome = tools::outcome(&inner.action, reason);
                log.push_stamped(inner.stamp, call::ended(inner.action, outcome, reason));
                return true;
            }
        }
        let waited = shown::number_after::<u64>(&output, "Wall time ").map_or(0, |seconds| (seconds + 1) * 1000);
        let is_running = output.starts_with("Script running") || report.is_some_and(|report| report.running.is_some());
        for inner in missing {
            let is_command = matches!(inner.action, Action::Command { .. });
            if is_paginated && is_command && (is_running || (waited > inner.wait_millis && waited > 1000)) {
                if self.running.len() < MAX_NOTED {
                    self.running.push_back((inner.stamp, inner.action));
                }
            } else if is_script && !is_running && !(is_paginated && has_items) {
                // Where some calls have items, the others stood in a branch that was not taken.
                unseen += u64::from(matches!(inner.action, Action::Change(_)));
                announce(&inner, log);
            }
        }
        if !(is_paginated && (has_items || is_running)) && error.is_none() {
            log.report.unseen += unseen;
        }
        true
    }

    /// Logs the commands that never ended.
    pub fn finish(&mut self, log: &mut Log) {
        for (stamp, command) in self.running.drain(..) {
            log.push_stamped(stamp, command);
        }
    }
}

fn announce(inner: &Inner, log: &mut Log) {
    if matches!(inner.action, Action::Command { .. } | Action::Tool { .. }) {
        log.push_stamped(inner.stamp.clone(), inner.action.clone());
    }
}

impl Request {
    /// The calls that have no item, and how many more there are whose input is not written out. Logs typed commands.
    fn missing(&mut self, log: &mut Log, has_failed: bool) -> (Vec<Inner>, u64) {
        let input = log.recall(&self.input);
        let calls = if self.tool == SCRIPT_TOOL {
            let text: String = json::nested(&input).unwrap_or_default();
            // Most scripts have an item for every call, and need no parsing.
            if !has_failed && text.matches("tools.").count() <= self.items.len() {
                return (Vec::new(), 0);
            }
            let Some(calls) = script::calls(&text) else { return (Vec::new(), 1) };
            let raw = |(tool, input)| Some((tool, serde_json::value::to_raw_value(&input).ok()?));
            calls.into_iter().filter_map(raw).collect()
        } else {
            vec![(self.tool.clone(), json::unquote(&input).into_owned())]
        };
        let (mut missing, mut unseen) = (Vec::new(), 0);
        for (place, (tool, input)) in calls.iter().enumerate() {
            let stamp = if self.tool == SCRIPT_TOOL {
                self.stamp.clone().part(place).of_call(&format!("script:{}:{place}", self.id))
            } else {
                self.stamp.clone().of_call(&self.id)
            };
            match Host::Codex.before(tool, input) {
                Meaning::Call(ToolCall { action: Action::Prompt { .. } | Action::Read { .. }, .. }) => {}
                Meaning::Call(ToolCall { action, folder, .. }) => {
                    if let Some(at) = self.items.iter().position(|item| *item == mark(&action)) {
                        self.items.swap_remove(at);
                    } else {
                        let wait_millis = Fields::of(input).number("yield_time_ms").unwrap_or(USUAL_WAIT_MILLIS);
                        missing.push(Inner { stamp: stamp.in_folder(folder.as_deref()), action, wait_millis });
                    }
                }
                Meaning::Unknown if tool == "exec_command" || tool == "apply_patch" => unseen += 1,
                Meaning::Idle | Meaning::Unknown => {
                    if let Some(command) = tools::typed_command(tool, input) {
                        log.push_stamped(stamp, command);
                    }
                }
            }
        }
        (missing, unseen)
    }
}

//! The commands of an older rollout that outlast their call, so that the model asks for the rest of their output.

use std::collections::BTreeMap;

use backseat_model::Action;
use serde::{Deserialize, Serialize};

use super::tools::Printed;
use crate::transcript::{Kept, Log, Stamp};
use crate::{Host, Response, ToolCall};

/// How many commands of earlier turns are remembered, and how many outputs of one command.
const MAX_LEFT: usize = 64;
const MAX_OUTPUTS: usize = 10_000;

/// The commands are known by the number that the model asks for more of their output with.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Polled {
    running: BTreeMap<i64, Running>,
    /// The calls that started those that were still running when their turn ended.
    left: Vec<(i64, String)>,
    /// The requests for more that have not been answered: their calls and numbers.
    polls: Vec<(String, i64)>,
}

/// A command whose output is logged as one, when it ends or its turn does.
#[derive(Serialize, Deserialize)]
pub(super) struct Running {
    pub call: String,
    pub tool: String,
    pub input: Kept,
    pub stamp: Stamp,
    pub outputs: Vec<Kept>,
}

impl Running {
    fn log(self, log: &mut Log) {
        let asked = Host::Codex.before(&self.tool, &log.recall(&self.input)).call();
        let Some(ToolCall { action: Action::Command { command }, .. }) = asked else { return };
        let mut whole = Printed::default();
        for kept in &self.outputs {
            let content = log.recall(kept);
            let text = Response { content: Some(&content), ..Response::default() }.text();
            if let Some(more) = text.and_then(|text| Printed::parse(&text)) {
                whole = Printed { output: whole.output + &more.output, ..more };
            }
        }
        log.push_stamped(self.stamp, Action::Ran { command, result: whole.into_result() });
    }
}

impl Polled {
    pub fn start(&mut self, number: i64, command: Running) {
        self.running.insert(number, command);
    }

    /// The call `id` asks for more of a command's output.
    pub fn poll(&mut self, id: &str, number: i64) {
        self.polls.push((id.to_owned(), number));
    }

    /// Takes the answer to the call `id`, if that asked for more output.
    pub fn answer(&mut self, id: &str, key: &str, response: &Response, printed: Option<Printed>, log: &mut Log) {
        let Some(at) = self.polls.iter().position(|(call, _)| call == id) else { return };
        let (_, number) = self.polls.remove(at);
        // Of several requests in one reply, the last adds to its command's output event, and the others to the history.
        let joined = if at == self.polls.len() { self.running.remove(&number) } else { None };
        let earlier = || self.left.iter().rfind(|(left, _)| *left == number).map(|(_, call)| call);
        let call = self.running.get(&number).map(|command| &command.call).or_else(earlier);
        if let Some(mut command) = joined {
            let goes_on = printed.and_then(|printed| printed.running);
            command.outputs.push(log.keep(response.content));
            match goes_on.filter(|_| command.outputs.len() < MAX_OUTPUTS) {
                Some(number) => self.start(number, command),
                None => command.log(log),
            }
        } else if let Some((printed, call)) = printed.zip(call) {
            let stamp = log.stamp(&format!("{key}:collected"), None).of_call(call);
            log.push_stamped(stamp, Action::Collected { result: printed.into_result() });
        }
    }

    /// Logs what the running commands have printed so far.
    pub fn end_turn(&mut self, log: &mut Log) {
        self.polls.clear();
        for (number, command) in std::mem::take(&mut self.running) {
            self.left.push((number, command.call.clone()));
            command.log(log);
        }
        self.left.drain(..self.left.len().saturating_sub(MAX_LEFT));
    }
}

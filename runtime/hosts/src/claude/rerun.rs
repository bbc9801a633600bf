//! Commands that the agent runs again by a short name, which some versions of Claude Code put after each result.
//!
//! Such a call holds no command, so it gives no event. The history gets the command and its result.

use std::collections::VecDeque;

use backseat_model::Action;
use backseat_model::history::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json::Fields;
use crate::transcript::{Kept, Log};
use crate::{Host, Response, call};

/// How many names are remembered.
const MAX_NAMES: usize = 128;

/// The input of each command, by its name or by the id of a call that runs it again.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reruns(VecDeque<(String, Kept)>);

impl Reruns {
    fn add(&mut self, name: &str, input: Kept) {
        if self.0.len() >= MAX_NAMES {
            self.0.pop_front();
        }
        self.0.push_back((name.to_owned(), input));
    }

    fn input(&self, name: &str) -> Option<&Kept> {
        self.0.iter().rfind(|(known, _)| known == name).map(|(_, input)| input)
    }

    /// Notes the call `id` if it runs a known command again, and says whether it does.
    pub fn begin(&mut self, id: &str, input: Option<&RawValue>) -> bool {
        let name = input.filter(|_| !self.0.is_empty()).and_then(|input| Fields::of(input).string("rerun"));
        name.and_then(|name| self.input(&name).cloned()).map(|input| self.add(id, input)).is_some()
    }

    /// Notes the name that a result gives to the command with this input.
    pub fn name(&mut self, input: Option<&Kept>, response: &Response) {
        let text = response.content.and_then(|content| content.get().strip_suffix("]\""));
        if let Some(((_, name), input)) = text.and_then(|text| text.rsplit_once("[rerun: ")).zip(input) {
            self.add(name, input.clone());
        }
    }

    /// Logs the result of the call `id` if that ran a command again, and says whether it did.
    pub fn end(&mut self, id: &str, key: &str, response: &Response, log: &mut Log) -> bool {
        let Some(input) = self.input(id).cloned() else { return false };
        self.name(Some(&input), response);
        let stamp = log.stamp(key, None).of_call(id);
        match Host::Claude.before("Bash", &log.recall(&input)).call().and_then(|it| Host::Claude.after(it, response)) {
            Some(Action::Ran { command, result }) => {
                log.push_stamped(stamp.clone(), call::ended(Action::Command { command }, Outcome::Unknown, ""));
                log.push_stamped(stamp.part(0), Action::Collected { result });
            }
            Some(ended) => log.push_stamped(stamp, ended),
            None => {}
        }
        true
    }
}

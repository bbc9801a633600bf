//! The user's words that reach Claude Code's agent without a prompt of their own.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::background::tag;
use crate::json::{self, Fields};
use crate::transcript::{self, Kept, Log, Stamp};
use crate::{Response, call};

/// How many queued messages are remembered.
const MAX_QUEUED: usize = 64;

/// What the user chose, approved or objected in answer to a call of `tool`.
pub(super) fn in_result(tool: &str, response: &Response) -> Option<String> {
    if response.failed {
        let text = response.text().filter(|text| text.starts_with("The user doesn't want to"))?;
        return Some(call::without_reminder(text.split_once("the user said:\n")?.1).to_owned());
    }
    match tool {
        "AskUserQuestion" => Some(answers(&response.details()?)),
        "ExitPlanMode" | "exit_plan_mode" => {
            let details: Fields = response.details()?;
            // A teammate's plan is approved by its lead.
            details.string("plan").filter(|_| !details.flag("isAgent") && !details.flag("awaitingLeaderApproval"))
        }
        _ => None,
    }
}

/// Each answer with what its option said, and the user's notes on it.
fn answers(details: &Fields) -> String {
    let (answers, notes) = (details.object("answers"), details.object("annotations"));
    transcript::answers(details.objects("questions").iter().filter_map(|asked| {
        let question = asked.string("question")?;
        let mut answer = answers.string(&question)?;
        let option = asked.objects("options").into_iter().find(|each| each.string("label").as_ref() == Some(&answer));
        if let Some(description) = option.and_then(|option| option.string("description")) {
            answer = format!("{answer} ({description})");
        }
        if let Some(note) = notes.object(&question).string("notes").filter(|note| !answer.contains(note)) {
            answer = format!("{answer}\n{note}");
        }
        Some((question, answer))
    }))
}

/// A slash command as it was typed, if it expands to a prompt. Those that do not start with their name.
pub(super) fn slash_command(text: &str) -> Option<String> {
    let name = tag(text, "command-name").filter(|_| text.trim_start().starts_with("<command-message>"))?;
    Some(format!("{name} {}", tag(text, "command-args").unwrap_or_default()).trim_end().to_owned())
}

/// The messages that wait while the agent works.
///
/// One that starts a turn gets a record of its own. One that is handed over mid-turn gets an attachment in newer
/// versions; in older ones, all that is on record is that it left the queue.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Queue {
    waiting: VecDeque<Kept>,
    /// Those that were handed over, until it is clear that no record repeats them.
    handed: Vec<(Stamp, Kept)>,
    /// Whether the next prompt comes from the queue.
    has_dequeued: bool,
}

impl Queue {
    pub fn apply(&mut self, operation: &str, content: Option<&RawValue>, key: &str, log: &Log) {
        match operation {
            "enqueue" if self.waiting.len() < MAX_QUEUED => self.waiting.push_back(log.keep(content)),
            "dequeue" => {
                self.waiting.pop_front();
                self.has_dequeued = true;
            }
            "remove" => {
                // A slash command waits for the end of the turn.
                let is_meant = |kept: &Kept| match content {
                    Some(content) => log.recall(kept).get() == content.get(),
                    None => !text(kept, log).starts_with('/'),
                };
                if let Some(kept) = self.waiting.iter().position(is_meant).and_then(|at| self.waiting.remove(at))
                    && self.handed.len() < MAX_QUEUED
                {
                    self.handed.push((log.stamp(&format!("{key}:{}", self.waiting.len()), None), kept));
                }
            }
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// A record has told of this message.
    pub fn recorded(&mut self, message: &str, log: &Log) {
        self.handed.retain(|(_, kept)| text(kept, log) != message);
    }

    /// A turn begins. Unless it came from the queue, that was empty, and what we have of it was lost in a restart.
    pub fn next_turn(&mut self) {
        if !self.has_dequeued {
            self.waiting.clear();
        }
    }

    /// The agent replies, so it has had these messages, which no record has told of.
    pub fn delivered(&mut self, log: &Log) -> Vec<(Stamp, String)> {
        self.has_dequeued = false;
        self.handed.drain(..).map(|(stamp, kept)| (stamp, text(&kept, log))).collect()
    }
}

fn text(kept: &Kept, log: &Log) -> String {
    json::nested::<json::Parts>(&log.recall(kept)).unwrap_or_default().joined()
}

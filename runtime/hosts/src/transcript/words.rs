//! Telling an agent's final message from what it says on the way.
//!
//! Most hosts save both alike, and only the next record shows which it was. So the latest message is held back.

use backseat_model::Action;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Kept, Log, Stamp};
use crate::json::{self, Parts};

/// How many threads of one transcript may have a message held back.
const MAX_THREADS: usize = 64;

/// The latest message of each thread in a transcript.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Words(Vec<Held>);

#[derive(Debug, Serialize, Deserialize)]
struct Held {
    stamp: Stamp,
    /// A string, or a list of parts.
    content: Kept,
    /// Whether the host has marked it as the turn's last.
    is_final: bool,
}

impl Held {
    fn text(&self, log: &Log) -> String {
        json::nested::<Parts>(&log.recall(&self.content)).unwrap_or_default().joined()
    }

    fn say(self, log: &mut Log) {
        let text = self.text(log);
        log.say(self.stamp, text);
    }

    fn stop(self, log: &mut Log) {
        let text = self.text(log);
        log.push_stamped(self.stamp, Action::Stop { text });
    }

    /// A reply without words that nothing marks as the last was broken off.
    fn stop_unless_empty(self, log: &mut Log) {
        if self.is_final || !self.text(log).trim().is_empty() {
            self.stop(log);
        }
    }
}

impl Words {
    fn place(&self, subagent: Option<&str>) -> Option<usize> {
        self.0.iter().position(|held| held.stamp.subagent() == subagent)
    }

    fn take(&mut self, subagent: Option<&str>) -> Option<Held> {
        Some(self.0.remove(self.place(subagent)?))
    }

    /// The key of the current thread's held message.
    pub fn key(&self, log: &Log) -> Option<&str> {
        Some(self.0[self.place(log.subagent())?].stamp.key())
    }

    /// Whether the current thread's held message is marked as the turn's last.
    pub fn is_final(&self, log: &Log) -> bool {
        self.place(log.subagent()).is_some_and(|at| self.0[at].is_final)
    }

    /// Holds back a message of the current record. The one before it was said on the way, unless it has the same key.
    pub fn hold(&mut self, log: &mut Log, key: &str, content: Option<&RawValue>, is_final: bool) {
        if let Some(earlier) = self.take(log.subagent()).filter(|earlier| earlier.stamp.key() != key) {
            earlier.say(log);
        }
        if self.0.len() >= MAX_THREADS {
            self.0.remove(0).stop_unless_empty(log);
        }
        self.0.push(Held { stamp: log.stamp(key, None), content: log.keep(content), is_final });
    }

    /// The turn goes on.
    pub fn go_on(&mut self, log: &mut Log) {
        if let Some(held) = self.take(log.subagent()) {
            held.say(log);
        }
    }

    /// The turn was broken off, unless it had ended already.
    pub fn break_off(&mut self, log: &mut Log) {
        if self.is_final(log) {
            self.stop(log);
        } else {
            self.go_on(log);
        }
    }

    /// The agent tried to end the turn. Tells whether a message was held.
    pub fn stop(&mut self, log: &mut Log) -> bool {
        self.take(log.subagent()).map(|held| held.stop(log)).is_some()
    }

    /// Another turn begins, and nothing has said how the last one ended.
    pub fn next_turn(&mut self, log: &mut Log) {
        if let Some(held) = self.take(log.subagent()) {
            held.stop_unless_empty(log);
        }
    }

    /// The threads that `is_over` picks by their subagent have ended. Tells whether any had a message held.
    pub fn end(&mut self, log: &mut Log, is_over: impl Fn(Option<&str>) -> bool) -> bool {
        let before = self.0.len();
        for held in self.0.extract_if(.., |held| is_over(held.stamp.subagent())) {
            held.stop_unless_empty(log);
        }
        self.0.len() < before
    }
}

/// Questions with the user's answers, as one text. A question without an answer is left out.
pub(crate) fn answers(pairs: impl IntoIterator<Item = (String, String)>) -> String {
    let answered = pairs.into_iter().filter(|(_, answer)| !answer.trim().is_empty());
    let pairs: Vec<_> = answered.map(|(question, answer)| format!("Question: {question}\nAnswer: {answer}")).collect();
    pairs.join("\n\n")
}

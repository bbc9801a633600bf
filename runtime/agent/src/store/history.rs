//! The conversation that a list of records adds up to. A run and a resume build it the same way.

use super::Record;
use crate::message::{Message, followed_by};

#[derive(Debug, Default)]
pub(super) struct History {
    pub messages: Vec<Message>,
    /// How many messages there were when the latest turn began.
    turn_start: usize,
    /// Those messages, if a compaction has replaced them since.
    before_turn: Option<Vec<Message>>,
}

impl History {
    pub fn apply(&mut self, record: Record) {
        if matches!(record, Record::Prompt { .. } | Record::Reminder { starts_turn: true, .. }) {
            (self.turn_start, self.before_turn) = (self.messages.len(), None);
        }
        match record {
            Record::Prompt { text, advice, .. } => {
                self.messages.push(Message::User { text: followed_by(&text, advice.as_deref()) });
            }
            Record::Reminder { text, .. } => self.messages.push(Message::User { text }),
            Record::Reply(reply) => self.messages.push(Message::Assistant(reply)),
            Record::Result { result, .. } => self.messages.push(Message::Result(result)),
            Record::Compaction { messages } => {
                let replaced = std::mem::replace(&mut self.messages, messages);
                self.before_turn.get_or_insert(replaced);
            }
            Record::Rollback => {
                if let Some(messages) = self.before_turn.take() {
                    self.messages = messages;
                }
                self.messages.truncate(self.turn_start);
            }
            Record::Header { .. } | Record::Unknown => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rollback_also_undoes_the_turns_compactions() {
        let user = |text: &str| Message::User { text: text.into() };
        let turn = |text: &str| Record::Reminder { text: text.into(), starts_turn: true };
        let compaction = || Record::Compaction { messages: vec![user("summary")] };
        let mut history = History::default();
        for record in [turn("one"), turn("two"), turn("three"), compaction(), compaction(), Record::Rollback] {
            history.apply(record);
        }
        assert_eq!(history.messages, [user("one"), user("two")]);
    }
}

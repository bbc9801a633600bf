//! Keeps signed thinking from going back into a conversation other than its own.
//!
//! A signature holds only for the system prompt, the tools and the messages that came before it. A resume with other
//! settings, a compaction, a damaged line or a masked key changes those, and the provider then rejects every request.
//! So each reply is saved with a digest of them, its seal, and keeps its signatures only while that still fits.

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::Request;
use crate::message::{Message, Reply, Thought};

/// A digest of a request so far.
#[derive(Clone)]
pub(super) struct Context(Xxh3);

impl Context {
    /// Takes the signatures that no longer fit out of `messages`, and gives the context of the reply to them.
    pub fn check(request: Request<'_>, messages: &mut [Message]) -> Self {
        let mut context = Self(Xxh3::new());
        context.add(&request.system);
        for tool in request.tools {
            context.add(&(&tool.name, &tool.description, &tool.schema));
        }
        let turn = messages.iter().rposition(|message| matches!(message, Message::User { .. })).unwrap_or(0);
        for (at, message) in messages.iter_mut().enumerate() {
            if let Message::Assistant(reply) = message {
                let seal = reply.seal.take();
                // Other vendors' signatures outlast a compaction, and Gemini requires those of the current turn.
                let is_needed = at > turn && !reply.thoughts.iter().any(Thought::is_anthropics);
                if !is_needed && seal != Some(context.seal(reply)) {
                    reply.drop_signatures();
                }
            }
            context.add(message);
        }
        context
    }

    /// The seal of a reply that was made in this context.
    pub fn seal(&self, reply: &Reply) -> String {
        let mut context = self.clone();
        context.add(&(&reply.thoughts, &reply.blocks));
        format!("{:016x}", context.0.digest())
    }

    fn add(&mut self, value: &impl Serialize) {
        self.0.update(&serde_json::to_vec(value).unwrap_or_default());
    }
}

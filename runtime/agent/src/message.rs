//! The conversation, in no provider's words. These types are also part of the saved format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Prose is near four bytes a token and code near three, so this errs towards a full context.
pub(crate) const BYTES_PER_TOKEN: usize = 3;

/// One entry of the conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Message {
    User { text: String },
    Assistant(Reply),
    Result(CallResult),
}

/// What the model answered to one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub provider: String,
    pub model: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Thought>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
}

/// Thinking that its model wants back, unchanged, and that no other model accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Thought {
    Plain { text: String },
    Signed { text: String, signature: String },
    Opaque { block: Value },
}

/// The model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    /// The provider's id for it. Some servers use the same one in every reply.
    pub id: String,
    /// The tool's name as the model gave it.
    pub name: String,
    /// An object, unless the model erred. Text that is not JSON stands as a string.
    pub arguments: Value,
}

/// What the model is told of a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallResult {
    pub id: String,
    pub name: String,
    pub text: String,
    pub is_error: bool,
}

impl CallResult {
    pub fn error(call: &Call, text: impl Into<String>) -> Self {
        Self { id: call.id.clone(), name: call.name.clone(), text: text.into(), is_error: true }
    }
}

impl Message {
    /// A guess at its size in the model's context.
    pub fn tokens(&self) -> usize {
        let bytes = match self {
            Self::User { text } | Self::Result(CallResult { text, .. }) => text.len(),
            Self::Assistant(reply) => {
                reply.text.len() + reply.calls.iter().map(|call| call.arguments.to_string().len()).sum::<usize>()
            }
        };
        bytes.div_ceil(BYTES_PER_TOKEN)
    }
}

/// A guess at the size of these messages in the model's context.
pub(crate) fn tokens(messages: &[Message]) -> usize {
    messages.iter().map(Message::tokens).sum()
}

/// The text with more below it, if there is more.
pub(crate) fn followed_by(text: &str, more: Option<&str>) -> String {
    more.map_or_else(|| text.to_owned(), |more| format!("{text}\n\n{more}"))
}

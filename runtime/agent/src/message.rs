//! The conversation, in no provider's words. These types are also part of the saved format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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
    pub calls: Vec<ModelCall>,
    /// The order of its parts. If this is empty, the thoughts came first, then the text, then the calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<Block>,
    /// The provider's own fields, which it wants back.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
    /// A digest of what the model was given, for which alone its signatures hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<String>,
}

/// A place in a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Block {
    /// The next of its thoughts.
    Thought,
    /// A stretch of its text.
    Text {
        text: String,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        extra: Map<String, Value>,
    },
    /// The next of its calls.
    Call,
}

/// What stands at one place in a reply.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Thought(&'a Thought),
    Text(&'a str, Option<&'a Map<String, Value>>),
    Call(&'a ModelCall),
}

impl Reply {
    /// Its parts as they came, without blank text.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let (mut thoughts, mut calls) = (self.thoughts.iter().map(Part::Thought), self.calls.iter().map(Part::Call));
        let mut parts: Vec<_> = if self.blocks.is_empty() {
            thoughts.chain([Part::Text(&self.text, None)]).collect()
        } else {
            let part = |block| match block {
                &Block::Thought => thoughts.next(),
                Block::Text { text, extra } => Some(Part::Text(text, Some(extra))),
                &Block::Call => calls.next(),
            };
            self.blocks.iter().filter_map(part).collect()
        };
        parts.extend(calls);
        parts.retain(|part| !matches!(part, Part::Text(text, _) if text.trim().is_empty()));
        parts
    }

    /// Leaves out what only the conversation that it was made in accepts.
    pub fn drop_signatures(&mut self) {
        self.thoughts.retain(|thought| matches!(thought, Thought::Plain { .. }));
        self.extra.clear();
        self.calls.iter_mut().for_each(|call| call.extra.clear());
        for block in &mut self.blocks {
            // An item's id ties it to the reasoning before it.
            if let Block::Text { extra, .. } = block {
                extra.shift_remove("id");
            }
        }
    }
}

/// Thinking that its model wants back, unchanged, and that no other model accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Thought {
    Plain { text: String },
    Signed { text: String, signature: String },
    Opaque { block: Value },
}

impl Thought {
    /// Whether Anthropic signed it, even if it came through a router.
    pub fn is_anthropics(&self) -> bool {
        match self {
            Self::Plain { .. } => false,
            Self::Signed { .. } => true,
            Self::Opaque { block } => {
                block["type"] == "redacted_thinking"
                    || block["format"].as_str().is_some_and(|format| format.starts_with("anthropic"))
            }
        }
    }
}

/// The model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelCall {
    /// The provider's id for it. Some servers use the same one in every reply.
    pub id: String,
    /// The tool's name as the model gave it.
    pub name: String,
    /// An object, unless the model erred. Text that is not JSON stands as a string.
    pub arguments: Value,
    /// The provider's own fields, which it wants back.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

impl ModelCall {
    /// A call whose `arguments` are the text that the model wrote.
    pub fn new(id: &str, name: &str, arguments: &str) -> Self {
        let arguments = match arguments.trim() {
            "" => json!({}),
            text => serde_json::from_str(text).unwrap_or_else(|_| Value::from(text)),
        };
        Self { id: id.into(), name: name.into(), arguments, extra: Map::new() }
    }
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
    pub fn error(call: &ModelCall, text: impl Into<String>) -> Self {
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

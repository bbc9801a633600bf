//! The conversation in each API's shape.
//!
//! `genai` reorders or drops some of what a provider needs back, so it is given only the system prompt and the tools,
//! and the messages go into the request's body as they are built here.

use genai::chat::{CacheControl, ChatMessage, ChatRequest, Tool};
use serde_json::{Map, Value, json};

use super::settings::Api;
use crate::message::{CallResult, Message, Part, Reply, Thought};

/// All that the model is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [backseat_tools::Tool],
    pub messages: &'a [Message],
}

impl Request<'_> {
    /// The part that `genai` words.
    pub(super) fn frame(&self, api: Api) -> ChatRequest {
        let mut system = ChatMessage::system(self.system);
        if api == Api::Messages {
            // This mark serves other sessions too.
            system.options = Some(CacheControl::Ephemeral.into());
        }
        let tool = |spec: &backseat_tools::Tool| {
            let tool = Tool::new(&*spec.name).with_description(&spec.description).with_schema(spec.schema.clone());
            // The Responses API would otherwise make every optional argument a required one.
            if api == Api::Responses { tool.with_strict(false) } else { tool }
        };
        let request = ChatRequest::new(vec![system]);
        if self.tools.is_empty() { request } else { request.with_tools(self.tools.iter().map(tool)) }
    }

    /// The key of the body that holds the conversation, and its value.
    pub(super) fn conversation(&self, api: Api) -> (&'static str, Vec<Value>) {
        let system = std::iter::once(json!({ "role": "system", "content": self.system }));
        match api {
            Api::Messages => ("messages", anthropic_messages(self.messages)),
            Api::ChatCompletions => ("messages", system.chain(self.messages.iter().map(chat_message)).collect()),
            Api::Responses => ("input", system.chain(self.messages.iter().flat_map(response_items)).collect()),
        }
    }
}

fn anthropic_messages(messages: &[Message]) -> Vec<Value> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let (role, blocks) = match message {
            Message::User { text } => ("user", vec![json!({ "type": "text", "text": text })]),
            Message::Assistant(reply) => ("assistant", reply.parts().into_iter().filter_map(anthropic_block).collect()),
            Message::Result(CallResult { id, text, is_error, .. }) => (
                "user",
                vec![json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error })],
            ),
        };
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    // The last mark writes the cache. The one before it reads what the previous request wrote, however many blocks lie
    // between them.
    let latest = turns.iter_mut().rev().filter(|(role, _)| *role == "user").take(2);
    for block in latest.filter_map(|(_, blocks)| blocks.last_mut()) {
        block["cache_control"] = json!({ "type": "ephemeral" });
    }
    turns.into_iter().map(|(role, content)| json!({ "role": role, "content": content })).collect()
}

fn anthropic_block(part: Part<'_>) -> Option<Value> {
    Some(match part {
        Part::Thought(Thought::Signed { text, signature }) => {
            json!({ "type": "thinking", "thinking": text, "signature": signature })
        }
        Part::Thought(Thought::Opaque { block }) => block.clone(),
        Part::Thought(Thought::Plain { .. }) => return None,
        Part::Text(text, _) => json!({ "type": "text", "text": text }),
        Part::Call(call) => json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments }),
    })
}

fn chat_message(message: &Message) -> Value {
    match message {
        Message::User { text } => json!({ "role": "user", "content": text }),
        Message::Assistant(reply) => chat_reply(reply),
        Message::Result(result) => json!({ "role": "tool", "content": flagged(result), "tool_call_id": result.id }),
    }
}

fn chat_reply(reply: &Reply) -> Value {
    let content = if reply.text.trim().is_empty() { "" } else { &reply.text };
    let mut message = with(json!({ "role": "assistant", "content": content }), &reply.extra);
    let calls = reply.calls.iter().map(|call| {
        let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
        with(json!({ "type": "function", "id": call.id, "function": function }), &call.extra)
    });
    if !reply.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    let mut details = Vec::new();
    for thought in &reply.thoughts {
        match thought {
            Thought::Plain { text } => message["reasoning_content"] = text.as_str().into(),
            Thought::Opaque { block } => details.push(block.clone()),
            Thought::Signed { .. } => {}
        }
    }
    if !details.is_empty() {
        message["reasoning_details"] = details.into();
    }
    message
}

fn response_items(message: &Message) -> Vec<Value> {
    let item = |part| match part {
        Part::Thought(Thought::Opaque { block }) => Some(block.clone()),
        Part::Thought(_) => None,
        Part::Text(text, Some(extra)) if extra.contains_key("id") => {
            let content = json!([{ "type": "output_text", "text": text, "annotations": [] }]);
            Some(with(
                json!({ "type": "message", "role": "assistant", "status": "completed", "content": content }),
                extra,
            ))
        }
        Part::Text(text, extra) => {
            Some(with(json!({ "type": "message", "role": "assistant", "content": text }), extra.unwrap_or(&Map::new())))
        }
        Part::Call(call) => {
            let arguments = call.arguments.to_string();
            let item =
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments });
            Some(with(item, &call.extra))
        }
    };
    match message {
        Message::User { text } => vec![json!({ "role": "user", "content": text })],
        Message::Assistant(reply) => reply.parts().into_iter().filter_map(item).collect(),
        Message::Result(result) => {
            vec![json!({ "type": "function_call_output", "call_id": result.id, "output": flagged(result) })]
        }
    }
}

/// The object with the provider's own fields beside ours.
fn with(mut object: Value, extra: &Map<String, Value>) -> Value {
    for (key, value) in extra {
        object[key] = value.clone();
    }
    object
}

/// A result's text, for the APIs that have no flag for an error.
fn flagged(result: &CallResult) -> String {
    if result.is_error { format!("Error: {}", result.text) } else { result.text.clone() }
}

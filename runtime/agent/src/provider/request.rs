//! The conversation in the shape that `genai` sends.

use genai::chat::{
    CacheControl, ChatMessage, ChatRequest, ChatRole, ContentPart, MessageContent, Tool, ToolCall, ToolResponse,
};
use serde_json::json;

use super::Vendor;
use super::repair::repair;
use crate::message::{CallResult, Message, Reply, Thought};

/// All that the model is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [backseat_tools::Tool],
    pub messages: &'a [Message],
}

impl Request<'_> {
    pub(super) fn for_wire(&self, vendor: Vendor, model: &str) -> ChatRequest {
        let mut messages = vec![ChatMessage::system(self.system)];
        for message in repair(self.messages, vendor.name(), model) {
            let (role, parts) = match message {
                Message::User { text } => (ChatRole::User, vec![ContentPart::Text(text)]),
                Message::Assistant(reply) => (ChatRole::Assistant, reply_parts(reply)),
                Message::Result(result) => result_parts(vendor, result),
            };
            match messages.last_mut() {
                Some(last) if last.role == role => last.content.extend(parts),
                _ => messages.push(ChatMessage::new(role, MessageContent::from_parts(parts))),
            }
        }
        if vendor == Vendor::Anthropic {
            mark_for_caching(&mut messages);
        }
        let tool = |spec: &backseat_tools::Tool| {
            Tool::new(&*spec.name).with_description(&spec.description).with_schema(spec.schema.clone())
        };
        let request = ChatRequest::new(messages);
        if self.tools.is_empty() { request } else { request.with_tools(self.tools.iter().map(tool)) }
    }
}

/// The last mark writes the cache. The one before it reads what the previous request wrote, however many blocks lie
/// between them, and the one on the system prompt serves other sessions too.
fn mark_for_caching(messages: &mut [ChatMessage]) {
    let Some((system, rest)) = messages.split_first_mut() else { return };
    let latest = rest.iter_mut().rev().filter(|message| message.role == ChatRole::User).take(2);
    for message in latest.chain([system]) {
        message.options = Some(CacheControl::Ephemeral.into());
    }
}

fn reply_parts(reply: Reply) -> Vec<ContentPart> {
    let thoughts = reply.thoughts.into_iter().map(|thought| match thought {
        Thought::Plain { text } => ContentPart::ReasoningContent(text),
        Thought::Signed { text, signature } => {
            ContentPart::from_custom(json!({ "type": "thinking", "thinking": text, "signature": signature }), None)
        }
        Thought::Opaque { block } => ContentPart::from_custom(block, None),
    });
    let text = (!reply.text.trim().is_empty()).then_some(ContentPart::Text(reply.text));
    let calls = reply.calls.into_iter().map(|call| {
        ToolCall { call_id: call.id, fn_name: call.name, fn_arguments: call.arguments, thought_signatures: None }.into()
    });
    thoughts.chain(text).chain(calls).collect()
}

fn result_parts(vendor: Vendor, result: CallResult) -> (ChatRole, Vec<ContentPart>) {
    let CallResult { id, text, is_error, .. } = result;
    match vendor {
        // `genai`'s own tool response has no error flag.
        Vendor::Anthropic => {
            let block = json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error });
            (ChatRole::User, vec![ContentPart::from_custom(block, None)])
        }
        Vendor::OpenAi => {
            let text = if is_error { format!("Error: {text}") } else { text };
            (ChatRole::Tool, vec![ToolResponse::new(id, text).into()])
        }
    }
}

//! Builds a reply from its stream.

use std::sync::Arc;

use futures_util::StreamExt;
use genai::chat::{ChatOptions, ChatStream, ChatStreamEvent, ContentPart, StopReason, StreamEnd, ToolCall};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::Failure;
use crate::message::{Call, Reply, Thought};

/// A piece of a reply, as it arrives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Delta<'a> {
    Text(&'a str),
    Thought { text: &'a str, starts_block: bool },
}

/// The tokens of one request, as the provider counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// All that went in, cached or not.
    pub input_tokens: usize,
    /// All that came out.
    pub output_tokens: usize,
    /// The part of the input that was read from the provider's cache.
    pub cache_read_tokens: usize,
    /// The part of the input that was written to it.
    pub cache_write_tokens: usize,
}

/// Why the model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    Complete,
    MaxTokens,
    Refusal,
}

#[derive(Debug)]
pub(crate) struct Response {
    pub reply: Reply,
    pub finish: Finish,
    pub usage: Option<Usage>,
}

/// What Chat Completions frames say and `genai` does not pass on.
#[derive(Default)]
struct Extras {
    /// With this, a reply is whole even if the server sends no `[DONE]`.
    finish_reason: Option<String>,
    refusal: String,
    /// Servers that send `reasoning_content` want it back; those that call it `reasoning` may reject it.
    wants_reasoning: bool,
}

/// Reads one response.
#[derive(Default)]
pub(super) struct Reader {
    extras: Arc<Mutex<Extras>>,
    text: String,
    reasoning: String,
    in_thought: bool,
    /// With their arguments as the text so far.
    calls: Vec<ToolCall>,
}

impl Reader {
    /// Makes a request with these options show its frames to this reader.
    pub fn tap(&self, options: ChatOptions) -> ChatOptions {
        let extras = Arc::clone(&self.extras);
        options.with_raw_frame_fn(move |_, frame| {
            let frame = frame.json().unwrap_or_default();
            let (choice, mut extras) = (&frame["choices"][0], extras.lock());
            if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
                extras.finish_reason = Some(reason.into());
            }
            extras.refusal += choice["delta"]["refusal"].as_str().unwrap_or_default();
            extras.wants_reasoning |= choice["delta"]["reasoning_content"].is_string();
        })
    }

    pub async fn read(mut self, mut stream: ChatStream, show: &mut impl FnMut(Delta<'_>)) -> Result<Response, Failure> {
        while let Some(event) = stream.next().await {
            match event.map_err(|error| Failure::from(&error))? {
                ChatStreamEvent::Chunk(chunk) if !chunk.content.is_empty() => {
                    self.in_thought = false;
                    self.text += &chunk.content;
                    show(Delta::Text(&chunk.content));
                }
                ChatStreamEvent::ReasoningChunk(chunk) if !chunk.content.is_empty() => {
                    self.reasoning += &chunk.content;
                    let starts_block = !std::mem::replace(&mut self.in_thought, true);
                    show(Delta::Thought { text: &chunk.content, starts_block });
                }
                ChatStreamEvent::ThoughtSignatureChunk(_) => self.in_thought = false,
                ChatStreamEvent::ToolCallChunk(chunk) => self.grow(chunk.tool_call),
                ChatStreamEvent::End(end) => return self.finish(Some(end), show),
                _ => {}
            }
        }
        self.finish(None, show)
    }

    /// Each chunk holds its call so far. Ids alone cannot tell calls apart, as some servers give all the same one.
    fn grow(&mut self, chunk: ToolCall) {
        let is_earlier_state = |call: &&mut ToolCall| {
            call.call_id == chunk.call_id && call.fn_name == chunk.fn_name && text_of(&chunk).starts_with(text_of(call))
        };
        match self.calls.iter_mut().rev().find(is_earlier_state) {
            Some(call) => *call = chunk,
            None => self.calls.push(chunk),
        }
    }

    fn finish(mut self, end: Option<StreamEnd>, show: &mut impl FnMut(Delta<'_>)) -> Result<Response, Failure> {
        let extras = std::mem::take(&mut *self.extras.lock());
        let is_closed = end.is_some();
        let end = end.unwrap_or_default();
        let calls: Vec<Call> = self.calls.into_iter().map(call).collect();
        let looks_whole = !(self.text.is_empty() && calls.is_empty()) && calls.iter().all(|c| c.arguments.is_object());
        let finish = match end.captured_stop_reason.or(extras.finish_reason.map(StopReason::from)) {
            None if !(is_closed && looks_whole) => {
                return Err(Failure::passing("the provider's stream ended before the reply was complete"));
            }
            Some(StopReason::ContentFilter(_)) => Finish::Refusal,
            _ if !extras.refusal.is_empty() => Finish::Refusal,
            Some(StopReason::MaxTokens(_)) => Finish::MaxTokens,
            _ => Finish::Complete,
        };
        if !extras.refusal.is_empty() {
            show(Delta::Text(&extras.refusal));
            self.text += &extras.refusal;
        }
        let mut thoughts = signed_thoughts(end.captured_content.into_iter().flatten());
        if extras.wants_reasoning && !self.reasoning.is_empty() && !calls.is_empty() {
            thoughts.push(Thought::Plain { text: self.reasoning });
        }
        let reply = Reply { thoughts, text: self.text, calls, ..Reply::default() };
        Ok(Response { reply, finish, usage: end.captured_usage.as_ref().map(usage) })
    }
}

fn text_of(call: &ToolCall) -> &str {
    call.fn_arguments.as_str().unwrap_or_default()
}

fn call(call: ToolCall) -> Call {
    let arguments = match text_of(&call).trim() {
        "" => json!({}),
        text => serde_json::from_str(text).unwrap_or_else(|_| Value::from(text)),
    };
    Call { id: call.call_id, name: call.fn_name, arguments }
}

/// `genai` gives each signature, then the text that it signs.
fn signed_thoughts(parts: impl Iterator<Item = ContentPart>) -> Vec<Thought> {
    let mut thoughts = Vec::new();
    for part in parts {
        match (part, thoughts.last_mut()) {
            (ContentPart::ReasoningContent(reasoning), Some(Thought::Signed { text, .. })) => *text = reasoning,
            (ContentPart::ThoughtSignature(signature), _) => {
                thoughts.push(Thought::Signed { text: String::new(), signature });
            }
            (ContentPart::Custom(custom), _) => thoughts.push(Thought::Opaque { block: custom.data }),
            _ => {}
        }
    }
    thoughts
}

fn usage(usage: &genai::chat::Usage) -> Usage {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
    let details = usage.prompt_tokens_details.as_ref();
    Usage {
        input_tokens: count(usage.prompt_tokens),
        output_tokens: count(usage.completion_tokens),
        cache_read_tokens: count(details.and_then(|details| details.cached_tokens)),
        cache_write_tokens: count(details.and_then(|details| details.cache_creation_tokens)),
    }
}

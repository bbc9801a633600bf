//! Builds a reply from its stream.

use std::sync::Arc;

use futures_util::StreamExt;
use genai::chat::{ChatOptions, ChatStream, ChatStreamEvent, StopReason, StreamEnd, ToolCall};
use parking_lot::Mutex;
use serde::Serialize;

use super::Failure;
use super::frames::Frames;
use super::settings::Api;
use crate::message::{Block, ModelCall, Reply, Thought};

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

/// Reads one response.
pub(super) struct Reader {
    api: Api,
    frames: Arc<Mutex<Frames>>,
    text: String,
    reasoning: String,
    in_thought: bool,
    /// With their arguments as the text so far.
    calls: Vec<ToolCall>,
}

impl Reader {
    pub fn new(api: Api) -> Self {
        let (text, reasoning) = (String::new(), String::new());
        Self { api, frames: Arc::default(), text, reasoning, in_thought: false, calls: Vec::new() }
    }

    /// Makes a request with these options show its frames to this reader.
    pub fn tap(&self, options: ChatOptions) -> ChatOptions {
        let (api, frames) = (self.api, Arc::clone(&self.frames));
        options.with_raw_frame_fn(move |_, frame| frames.lock().read(api, &frame.json().unwrap_or_default()))
    }

    pub async fn read(mut self, mut stream: ChatStream, show: &mut impl FnMut(Delta<'_>)) -> Result<Response, Failure> {
        while let Some(event) = stream.next().await {
            if let Some(error) = self.frames.lock().error.take() {
                return Err(Failure::in_stream(&error));
            }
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
        let mut frames = std::mem::take(&mut *self.frames.lock());
        let cut = || Failure::passing("the provider's stream ended before the reply was complete");
        let (calls, (finish, usage)) = if self.api == Api::Responses {
            (std::mem::take(&mut frames.calls), frames.end.ok_or_else(cut)?)
        } else {
            let mut extras = std::mem::take(&mut frames.call_extras).into_iter();
            let call = |call: &ToolCall| ModelCall {
                extra: extras.next().unwrap_or_default(),
                ..ModelCall::new(&call.call_id, &call.fn_name, text_of(call))
            };
            let calls: Vec<_> = self.calls.iter().map(call).collect();
            let is_empty = self.text.is_empty() && calls.is_empty();
            let looks_whole = end.is_some() && !is_empty && calls.iter().all(|call| call.arguments.is_object());
            let end = end.unwrap_or_default();
            let finish = match end.captured_stop_reason.or(frames.finish_reason.map(StopReason::from)) {
                None if !looks_whole => return Err(cut()),
                Some(StopReason::ContentFilter(_)) => Finish::Refusal,
                Some(StopReason::MaxTokens(_)) => Finish::MaxTokens,
                _ => Finish::Complete,
            };
            (calls, (finish, end.captured_usage.as_ref().map(usage)))
        };
        let Frames { mut thoughts, mut blocks, extra, refusal, wants_reasoning, .. } = frames;
        if !refusal.is_empty() {
            show(Delta::Text(&refusal));
            self.text += &refusal;
        }
        if wants_reasoning && !self.reasoning.is_empty() {
            thoughts.push(Thought::Plain { text: self.reasoning });
        }
        let is_usual = self.api == Api::Messages && thoughts.is_empty();
        let written = blocks.iter().map(|block| if let Block::Text { text, .. } = block { &**text } else { "" });
        if is_usual || written.collect::<String>() != self.text {
            blocks.clear();
        }
        let mut reply = Reply { thoughts, text: self.text, calls, blocks, extra, ..Reply::default() };
        if reply.thoughts.iter().any(is_unfinished) {
            reply.drop_signatures();
        }
        Ok(Response { reply, finish: if refusal.is_empty() { finish } else { Finish::Refusal }, usage })
    }
}

fn text_of(call: &ToolCall) -> &str {
    call.fn_arguments.as_str().unwrap_or_default()
}

/// Whether a thought lacks what its provider would know it by.
fn is_unfinished(thought: &Thought) -> bool {
    match thought {
        Thought::Plain { .. } => false,
        Thought::Signed { signature, .. } => signature.is_empty(),
        Thought::Opaque { block } => block["type"] == "reasoning" && !block["encrypted_content"].is_string(),
    }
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

//! What a stream's frames say and `genai` does not pass on: the order of a reply's parts, and all that must go back.

use serde_json::{Map, Value, json};

use super::settings::Api;
use super::{Finish, Usage};
use crate::message::{Block, ModelCall, Thought};

#[derive(Default)]
pub(super) struct Frames {
    pub thoughts: Vec<Thought>,
    pub blocks: Vec<Block>,
    /// The provider's own fields of the message, and of each call.
    pub extra: Map<String, Value>,
    pub call_extras: Vec<Map<String, Value>>,
    /// With this, a reply is whole even if the server sends no `[DONE]`.
    pub finish_reason: Option<String>,
    pub refusal: String,
    /// Servers that send `reasoning_content` want it back; those that call it `reasoning` may reject it.
    pub wants_reasoning: bool,
    /// Only for the Responses API, of which `genai` passes on too little.
    pub calls: Vec<ModelCall>,
    pub end: Option<(Finish, Option<Usage>)>,
    pub error: Option<Value>,
}

impl Frames {
    pub fn read(&mut self, api: Api, frame: &Value) {
        match api {
            Api::Messages => self.anthropic(frame),
            Api::ChatCompletions => self.chat(&frame["choices"][0]),
            Api::Responses => self.responses(frame),
        }
    }

    fn anthropic(&mut self, frame: &Value) {
        let (block, delta) = (&frame["content_block"], &frame["delta"]);
        match block["type"].as_str() {
            Some("text") => self.blocks.push(Block::Text { text: text(&block["text"]).into(), extra: Map::new() }),
            Some("tool_use") => self.blocks.push(Block::Call),
            Some("thinking") => self.think(Thought::Signed {
                text: text(&block["thinking"]).into(),
                signature: text(&block["signature"]).into(),
            }),
            Some("redacted_thinking") => self.think(Thought::Opaque { block: block.clone() }),
            _ => {}
        }
        match (self.blocks.last_mut(), self.thoughts.last_mut()) {
            (Some(Block::Text { text: so_far, .. }), _) => *so_far += text(&delta["text"]),
            (Some(Block::Thought), Some(Thought::Signed { text: so_far, signature })) => {
                *so_far += text(&delta["thinking"]);
                *signature += text(&delta["signature"]);
            }
            _ => {}
        }
    }

    fn think(&mut self, thought: Thought) {
        self.thoughts.push(thought);
        self.blocks.push(Block::Thought);
    }

    fn chat(&mut self, choice: &Value) {
        let delta = &choice["delta"];
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.into());
        }
        self.refusal += text(&delta["refusal"]);
        self.wants_reasoning |= delta["reasoning_content"].is_string();
        self.extra.extend(fields(delta, &["extra_content"]));
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            // Only a call's first piece has its name. Gemini's have no index.
            let index = call["index"].as_u64().and_then(|index| usize::try_from(index).ok());
            let is_named = !text(&call["function"]["name"]).is_empty();
            if is_named {
                self.call_extras.push(Map::new());
            }
            let at = index.filter(|_| !is_named).unwrap_or(self.call_extras.len().saturating_sub(1));
            if let Some(extra) = self.call_extras.get_mut(at) {
                extra.extend(fields(call, &["extra_content"]));
            }
        }
        for piece in delta["reasoning_details"].as_array().into_iter().flatten() {
            self.detail(piece);
        }
    }

    /// `OpenRouter` streams a detail's text in pieces, and its signature last. It wants the detail back whole.
    fn detail(&mut self, piece: &Value) {
        let Some(pieces) = piece.as_object() else { return };
        if let Some(Thought::Opaque { block }) = self.thoughts.last_mut()
            && ["type", "index"].iter().all(|key| block[key] == piece[key])
            && piece["type"] != "reasoning.encrypted"
            && text(&block["signature"]).is_empty()
        {
            for (key, value) in pieces.iter().filter(|(_, value)| !value.is_null()) {
                let is_text = key == "text" || key == "summary";
                block[key] = if is_text { [text(&block[key]), text(value)].concat().into() } else { value.clone() };
            }
        } else {
            self.thoughts.push(Thought::Opaque { block: piece.clone() });
        }
    }

    fn responses(&mut self, frame: &Value) {
        let response = &frame["response"];
        let finish = match text(&frame["type"]) {
            "response.output_item.done" => return self.item(&frame["item"]),
            "response.failed" => return self.error = Some(json!({ "error": response["error"] })),
            "response.incomplete" if response["incomplete_details"]["reason"] == "content_filter" => Finish::Refusal,
            "response.incomplete" => Finish::MaxTokens,
            "response.completed" => Finish::Complete,
            _ => return,
        };
        let count = |tokens: &Value| tokens.as_u64().and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
        let usage = response.get("usage").filter(|usage| usage.is_object()).map(|usage| Usage {
            input_tokens: count(&usage["input_tokens"]),
            output_tokens: count(&usage["output_tokens"]),
            cache_read_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_write_tokens: count(&usage["input_tokens_details"]["cache_write_tokens"]),
        });
        self.end = Some((finish, usage));
    }

    fn item(&mut self, item: &Value) {
        match text(&item["type"]) {
            "reasoning" => {
                let kept = fields(item, &["type", "id", "summary", "content", "encrypted_content"]);
                self.think(Thought::Opaque { block: kept.into() });
            }
            "message" => {
                let parts = || item["content"].as_array().into_iter().flatten();
                self.refusal.extend(parts().map(|part| text(&part["refusal"])));
                let words = parts().map(|part| text(&part["text"])).collect();
                self.blocks.push(Block::Text { text: words, extra: fields(item, &["id", "phase"]) });
            }
            "function_call" => {
                let call = ModelCall::new(text(&item["call_id"]), text(&item["name"]), text(&item["arguments"]));
                self.calls.push(ModelCall { extra: fields(item, &["id"]), ..call });
                self.blocks.push(Block::Call);
            }
            _ => {}
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Those of the `keys` that `object` has.
fn fields(object: &Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter(|key| !object[key].is_null()).map(|key| ((*key).to_owned(), object[key].clone())).collect()
}

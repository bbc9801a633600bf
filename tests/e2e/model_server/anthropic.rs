//! The Messages API, after the types of `@anthropic-ai/sdk`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Finish, Request, Step, halves, has_text, is_identifier, items, require, signature};

pub fn check(Request { headers, body }: &Request) -> Result<(), String> {
    require(headers.contains_key("anthropic-version"), "anthropic-version is required")?;
    require(has_text(&body["model"]) && body["max_tokens"].is_u64(), "model and max_tokens are required")?;
    require(body["stream"] == true, "this server only streams")?;
    require(body.to_string().matches("\"cache_control\":").count() <= 4, "at most 4 blocks may have cache_control")?;
    for tool in items(&body["tools"]) {
        require(is_identifier(&tool["name"]) && tool["input_schema"]["type"] == "object", "invalid tool")?;
    }
    let (messages, mut open, mut ids) = (items(&body["messages"]), Vec::new(), HashSet::new());
    require(messages.len() % 2 == 1, "the conversation must end with a user message")?;
    for (at, (message, role)) in messages.iter().zip(["user", "assistant"].into_iter().cycle()).enumerate() {
        require(message["role"] == role, "roles must alternate, starting with user")?;
        let blocks = items(&message["content"]);
        require(has_text(&message["content"]) || !blocks.is_empty(), "content must not be empty")?;
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result");
        let answered: Vec<_> = results.map(|block| &block["tool_use_id"]).collect();
        require(
            answered == std::mem::take(&mut open),
            "each tool_use needs its tool_result at the start of the next message",
        )?;
        for (place, block) in blocks.iter().enumerate().skip(answered.len()) {
            match (role, block["type"].as_str().unwrap_or_default()) {
                (_, "text") => require(has_text(&block["text"]), "text blocks must not be blank")?,
                ("assistant", "thinking") => {
                    // It must be unmodified, in its place, and in the conversation that it was made in.
                    let expected = signature(body, at, &json!([place, block["thinking"]]));
                    require(block["signature"] == expected, "invalid signature in thinking block")?;
                }
                ("assistant", "tool_use") => {
                    require(is_identifier(&block["id"]) && ids.insert(&block["id"]), "tool_use ids must be unique")?;
                    require(is_identifier(&block["name"]) && block["input"].is_object(), "invalid tool_use")?;
                    open.push(&block["id"]);
                }
                _ => return Err(format!("unexpected block in a message of the {role}: {block}")),
            }
        }
    }
    Ok(())
}

pub fn error(kind: &str, message: &str) -> Value {
    json!({ "type": "error", "error": { "type": kind, "message": message }, "request_id": "req_1" })
}

/// The frames up to the end of the content, and those that close the stream.
pub fn frames(step: &Step, Request { body, .. }: &Request, number: usize) -> (Vec<String>, Vec<String>) {
    let usage = json!({
        "input_tokens": 10 + step.input_tokens, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 90,
        "output_tokens": 1,
    });
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": body["model"], "content": [],
        "stop_reason": null, "stop_sequence": null, "usage": usage,
    });
    let mut events = vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    for (index, (block, deltas)) in blocks(step, body, number).into_iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let stop_reason = match step.finish {
        Finish::Complete if step.calls.is_empty() => "end_turn",
        Finish::Complete => "tool_use",
        Finish::MaxTokens => "max_tokens",
        Finish::Refusal => "refusal",
    };
    let delta = json!({ "stop_reason": stop_reason, "stop_sequence": null });
    let closing = match &step.error {
        Some((_, kind, message)) => vec![error(kind, message)],
        None => vec![
            json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": 7 } }),
            json!({ "type": "message_stop" }),
        ],
    };
    let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    (events.iter().map(frame).collect(), closing.iter().map(frame).collect())
}

/// Each content block's start, with its deltas.
fn blocks(step: &Step, body: &Value, number: usize) -> Vec<(Value, Vec<Value>)> {
    let deltas =
        |kind: &str, key: &str, text: &str| halves(text).map(|half| json!({ "type": kind, key: half })).to_vec();
    let think = |blocks: &mut Vec<_>, thoughts: &[String]| {
        for thought in thoughts {
            let signature = signature(body, items(&body["messages"]).len(), &json!([blocks.len(), thought]));
            let mut deltas = deltas("thinking_delta", "thinking", thought);
            deltas.push(json!({ "type": "signature_delta", "signature": signature }));
            blocks.push((json!({ "type": "thinking", "thinking": "", "signature": "" }), deltas));
        }
    };
    let mut blocks = Vec::new();
    think(&mut blocks, &step.thoughts);
    if !step.text.is_empty() {
        blocks.push((json!({ "type": "text", "text": "" }), deltas("text_delta", "text", &step.text)));
    }
    think(&mut blocks, &step.afterthoughts);
    for (index, (name, arguments)) in step.calls.iter().enumerate() {
        let block = json!({ "type": "tool_use", "id": format!("toolu_{number}_{index}"), "name": name, "input": {} });
        blocks.push((block, deltas("input_json_delta", "partial_json", arguments)));
    }
    blocks
}

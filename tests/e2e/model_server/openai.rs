//! The Chat Completions API, after the types of the `openai` package.
//!
//! A model named `gemini…`, `deepseek…` or `anthropic/…` answers as Google, `DeepSeek` or `OpenRouter` does.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use super::{Finish, Request, Step, halves, has_text, is_identifier, items, require, signature};

pub fn check(Request { body, .. }: &Request) -> Result<(), String> {
    require(has_text(&body["model"]) && body["stream"] == true, "a model is required, and this server only streams")?;
    require(body["tools"] != json!([]), "tools must not be empty")?;
    for tool in items(&body["tools"]) {
        let function = &tool["function"];
        require(is_identifier(&function["name"]) && function["parameters"]["type"] == "object", "invalid tool")?;
    }
    check_vendor(body)?;
    let (mut open, mut ids, mut previous) = (VecDeque::new(), HashSet::new(), "");
    for message in items(&body["messages"]) {
        let (role, calls) = (message["role"].as_str().unwrap_or_default(), items(&message["tool_calls"]));
        let may_follow: &[&str] = match role {
            "system" => &[""],
            "user" => &["", "system", "assistant", "tool"],
            "assistant" => &["user", "tool"],
            "tool" => &["assistant", "tool"],
            _ => &[],
        };
        require(may_follow.contains(&previous), &format!("the role {role:?} cannot follow {previous:?}"))?;
        require(has_text(&message["content"]) || !calls.is_empty(), "content must not be empty")?;
        require(
            open.pop_front() == message.get("tool_call_id"),
            "each tool call needs its tool message, and no other",
        )?;
        for call in calls {
            let arguments = call["function"]["arguments"].as_str().and_then(|text| serde_json::from_str(text).ok());
            require(arguments.is_some_and(|value: Value| value.is_object()), "arguments must be a JSON object")?;
            require(is_identifier(&call["function"]["name"]), "invalid function name")?;
            require(has_text(&call["id"]) && ids.insert(&call["id"]), "tool call ids must be unique")?;
            open.push_back(&call["id"]);
        }
        previous = role;
    }
    require(open.is_empty() && matches!(previous, "user" | "tool"), "the conversation must end with a user or a tool")
}

fn check_vendor(body: &Value) -> Result<(), String> {
    let (model, messages) = (body["model"].as_str().unwrap(), items(&body["messages"]));
    let has_tools = body["tools"].is_array();
    let reasons = body["reasoning_effort"] != "none";
    require(
        !(model.starts_with("gpt-5.6") && has_tools && reasons),
        "function tools with reasoning need /v1/responses",
    )?;
    let turn = messages.iter().rposition(|message| message["role"] == "user").unwrap_or(0);
    for (at, message) in messages.iter().enumerate().filter(|(_, message)| message["role"] == "assistant") {
        if model.starts_with("deepseek") && has_tools {
            require(message["reasoning_content"].is_string(), "reasoning_content must be passed back")?;
        }
        if let Some(call) = items(&message["tool_calls"]).first().filter(|_| model.starts_with("gemini") && at > turn) {
            require(call["extra_content"] == google_signature(), "a function call is missing a thought_signature")?;
        }
        for detail in items(&message["reasoning_details"]) {
            require(
                detail["signature"] == signature(body, at, &detail["text"]),
                "invalid signature in thinking block",
            )?;
        }
    }
    Ok(())
}

fn google_signature() -> Value {
    json!({ "google": { "thought_signature": "signed" } })
}

/// The deltas in which a thought comes.
fn thinking(body: &Value, index: usize, thought: &str) -> Vec<Value> {
    if !body["model"].as_str().unwrap().starts_with("anthropic/") {
        return halves(thought).map(|half| json!({ "reasoning_content": half })).to_vec();
    }
    let piece = |key: &str, value: &str| {
        let detail = json!({ "type": "reasoning.text", "format": "anthropic-claude-v1", "index": index, key: value });
        json!({ "reasoning": (key == "text").then_some(value), "reasoning_details": [detail] })
    };
    let signature = signature(body, items(&body["messages"]).len(), &thought.into());
    halves(thought).map(|half| piece("text", half)).into_iter().chain([piece("signature", &signature)]).collect()
}

pub fn error(kind: &str, message: &str) -> Value {
    json!({ "error": { "message": message, "type": kind, "param": null, "code": kind } })
}

/// The frames up to the end of the content, and those that close the stream.
pub fn frames(step: &Step, Request { body, .. }: &Request, number: usize) -> (Vec<String>, Vec<String>) {
    let model = body["model"].as_str().unwrap();
    let frame = |choices: Value, usage: Value| {
        let chunk = json!({
            "id": format!("chatcmpl-{number}"), "object": "chat.completion.chunk", "created": 1, "model": model,
            "choices": choices, "usage": usage,
        });
        format!("data: {chunk}\n\n")
    };
    let choice = |delta: Value, reason: Option<&str>| {
        frame(json!([{ "index": 0, "delta": delta, "finish_reason": reason }]), Value::Null)
    };
    let mut deltas = vec![json!({ "role": "assistant", "content": "", "refusal": null })];
    deltas.extend(step.thoughts.iter().enumerate().flat_map(|(index, thought)| thinking(body, index, thought)));
    if model.starts_with("gemini") && step.calls.is_empty() {
        deltas.push(json!({ "extra_content": google_signature() }));
    }
    let is_spoken_refusal = step.finish == Finish::Refusal && !step.text.is_empty();
    let key = if is_spoken_refusal { "refusal" } else { "content" };
    deltas.extend(halves(&step.text).map(|half| json!({ key: half })));
    for (index, (name, arguments)) in step.calls.iter().enumerate() {
        // As on many local servers, ids start afresh in every response.
        let function = json!({ "name": name, "arguments": "" });
        let mut start =
            json!({ "index": index, "id": format!("call_{index}"), "type": "function", "function": function });
        if model.starts_with("gemini") && index == 0 {
            start["extra_content"] = google_signature();
        }
        let rest = halves(arguments).map(|half| json!({ "index": index, "function": { "arguments": half } }));
        deltas.extend([start].into_iter().chain(rest).map(|call| json!({ "tool_calls": [call] })));
    }
    let reason = match step.finish {
        Finish::Refusal if !is_spoken_refusal => "content_filter",
        Finish::MaxTokens => "length",
        _ if step.calls.is_empty() => "stop",
        _ => "tool_calls",
    };
    let usage = json!({
        "prompt_tokens": 100 + step.input_tokens, "completion_tokens": 7, "total_tokens": 107 + step.input_tokens,
        "prompt_tokens_details": { "cached_tokens": 90 },
    });
    let closing = match &step.error {
        Some((_, kind, message)) => vec![format!("data: {}\n\n", error(kind, message))],
        None => vec![choice(json!({}), Some(reason)), frame(json!([]), usage), "data: [DONE]\n\n".into()],
    };
    (deltas.into_iter().map(|delta| choice(delta, None)).collect(), closing)
}

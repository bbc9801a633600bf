//! The Chat Completions API, after the types of the `openai` package.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use super::{Finish, Request, Step, halves, has_text, is_identifier, items, require};

pub fn check(Request { body, .. }: &Request) -> Result<(), String> {
    require(has_text(&body["model"]) && body["stream"] == true, "a model is required, and this server only streams")?;
    require(body["tools"] != json!([]), "tools must not be empty")?;
    for tool in items(&body["tools"]) {
        let function = &tool["function"];
        require(is_identifier(&function["name"]) && function["parameters"]["type"] == "object", "invalid tool")?;
    }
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

pub fn error(kind: &str, message: &str) -> Value {
    json!({ "error": { "message": message, "type": kind, "param": null, "code": kind } })
}

/// The frames up to the end of the content, and those that close the stream.
pub fn frames(step: &Step, model: &str, number: usize) -> (Vec<String>, Vec<String>) {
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
    deltas.extend(step.thoughts.iter().flat_map(|text| halves(text)).map(|half| json!({ "reasoning_content": half })));
    let is_spoken_refusal = step.finish == Finish::Refusal && !step.text.is_empty();
    let key = if is_spoken_refusal { "refusal" } else { "content" };
    deltas.extend(halves(&step.text).map(|half| json!({ key: half })));
    for (index, (name, arguments)) in step.calls.iter().enumerate() {
        // As on many local servers, ids start afresh in every response.
        let function = json!({ "name": name, "arguments": "" });
        let start = json!({ "index": index, "id": format!("call_{index}"), "type": "function", "function": function });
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

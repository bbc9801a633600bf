//! The Responses API, after the types of the `openai` package.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Finish, Request, Step, halves, has_text, is_identifier, items, require};

pub fn check(Request { body, .. }: &Request) -> Result<(), String> {
    require(has_text(&body["model"]) && body["stream"] == true, "a model is required, and this server only streams")?;
    require(body["store"] == false, "this server stores nothing")?;
    require(body["messages"].is_null() && body["reasoning_effort"].is_null(), "unknown parameter")?;
    require(body["reasoning"]["summary"].is_null(), "your organization must be verified to generate summaries")?;
    for tool in items(&body["tools"]) {
        let is_typed = tool["parameters"]["type"] == "object" && tool["strict"].is_boolean();
        require(tool["type"] == "function" && is_identifier(&tool["name"]) && is_typed, "invalid tool")?;
    }
    let (input, mut open, mut ids) = (items(&body["input"]), HashSet::new(), HashSet::new());
    for (at, item) in input.iter().enumerate() {
        let id = item["id"].as_str().unwrap_or_default();
        require(id.is_empty() || ids.insert(id), "duplicate item")?;
        if let Some((_, reasoning)) = id.split_once("_after_") {
            require(ids.contains(reasoning), "an item was provided without its required reasoning item")?;
        }
        match item["type"].as_str().unwrap_or("message") {
            "message" if id.is_empty() => require(has_text(&item["content"]), "content must not be empty")?,
            "message" => {
                require(item["status"].is_string() && has_text(&item["content"][0]["text"]), "invalid output message")?;
                require(item["phase"].is_string(), "the phase must be preserved")?;
            }
            "reasoning" => {
                require(!id.is_empty() && item["summary"].is_array(), "id and summary are required")?;
                require(item["encrypted_content"] == encrypted(&body["model"], id), "the content cannot be verified")?;
                let is_followed = input.get(at + 1).is_some_and(|next| next["id"].is_string());
                require(is_followed, "a reasoning item was provided without its required following item")?;
            }
            "function_call" => {
                require(is_identifier(&item["name"]) && item["arguments"].is_string(), "invalid function call")?;
                require(open.insert(&item["call_id"]), "call ids must be unique")?;
            }
            "function_call_output" => require(open.remove(&item["call_id"]), "no tool call found for this output")?,
            other => return Err(format!("unexpected item: {other}")),
        }
    }
    require(open.is_empty(), "no tool output found for a function call")
}

fn encrypted(model: &Value, id: &str) -> String {
    format!("sealed:{}:{id}", model.as_str().unwrap())
}

/// The frames up to the end of the content, and those that close the stream.
pub fn frames(step: &Step, request: &Request, number: usize) -> (Vec<String>, Vec<String>) {
    let model = &request.body["model"];
    // Each item, with the type and the text of its deltas.
    let mut output: Vec<(Value, &str, &str)> = Vec::new();
    let mut after = String::new();
    for (index, thought) in step.thoughts.iter().enumerate() {
        let (id, summary) = (format!("rs{number}x{index}"), json!([{ "type": "summary_text", "text": thought }]));
        let item =
            json!({ "type": "reasoning", "id": id, "summary": summary, "encrypted_content": encrypted(model, &id) });
        output.push((item, "reasoning_summary_text", thought));
        after = format!("_after_{id}");
    }
    let is_spoken_refusal = step.finish == Finish::Refusal && !step.text.is_empty();
    if !step.text.is_empty() {
        let (kind, key) = if is_spoken_refusal { ("refusal", "refusal") } else { ("output_text", "text") };
        let phase = if step.calls.is_empty() { "final_answer" } else { "commentary" };
        let item = json!({
            "type": "message", "id": format!("msg{number}{after}"), "role": "assistant", "status": "completed",
            "phase": phase, "content": [{ "type": kind, key: step.text }],
        });
        output.push((item, kind, &step.text));
    }
    for (index, (name, arguments)) in step.calls.iter().enumerate() {
        let item = json!({
            "type": "function_call", "id": format!("fc{number}x{index}{after}"), "call_id": format!("call_{number}_{index}"),
            "name": name, "arguments": arguments, "status": "completed",
        });
        output.push((item, "function_call_arguments", arguments));
    }

    let mut response = json!({ "id": format!("resp_{number}"), "object": "response", "model": model, "status": "in_progress", "output": [] });
    let mut events = vec![json!({ "type": "response.created", "response": response })];
    for (index, (item, kind, text)) in output.iter().enumerate() {
        let begun = json!({ "type": item["type"], "id": item["id"], "call_id": item["call_id"], "name": item["name"] });
        events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": begun }));
        let kind = format!("response.{kind}.delta");
        events.extend(halves(text).map(|half| json!({ "type": kind, "output_index": index, "delta": half })));
        events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": item }));
    }
    response["output"] = output.into_iter().map(|(item, ..)| item).collect();
    response["usage"] = json!({
        "input_tokens": 100 + step.input_tokens, "input_tokens_details": { "cached_tokens": 90 },
        "output_tokens": 7, "total_tokens": 107 + step.input_tokens,
    });
    let (status, key, details) = match (&step.error, step.finish) {
        (Some((_, code, message)), _) => ("failed", "error", json!({ "code": code, "message": message })),
        (None, Finish::MaxTokens) => ("incomplete", "incomplete_details", json!({ "reason": "max_output_tokens" })),
        (None, Finish::Refusal) if !is_spoken_refusal => {
            ("incomplete", "incomplete_details", json!({ "reason": "content_filter" }))
        }
        (None, _) => ("completed", "error", Value::Null),
    };
    (response["status"], response[key]) = (status.into(), details);
    let closing = json!({ "type": format!("response.{status}"), "response": response });
    let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    (events.iter().map(frame).collect(), vec![frame(&closing)])
}

//! The messages of `OpenCode` 2, each of which holds its own parts.

use backseat_model::history::Speaker;
use backseat_model::{Action, ShellResult};

use super::tools;
use crate::json::Fields;
use crate::names::Names;
use crate::transcript::{Calls, Log, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::OpenCode;
/// What `OpenCode` puts before a subagent's brief.
pub(super) const BRIEF_OPENING: &str = "You are a subagent spawned by another session.\n";
const IDLE: Names = Names("agent-switched compaction idle location-switched model-switched shell skill system");

/// Logs a message. It is an item, and `log.record` counts them. `started` finds the call that started a shell.
pub(super) fn message(kind: &str, message: &Fields, started: impl Fn(&str) -> Option<String>, log: &mut Log) {
    log.record += 1;
    let created = message.object("time").number::<i64>("created");
    log.set_millis(created);
    // A fork gives everything new ids, but keeps the times.
    let scope = created.map_or_else(|| format!("{}:{}", log.session(), log.record), |time| time.to_string());
    let text = message.string("text").unwrap_or_default();
    match kind {
        "user" => {
            if let Some(text) = HOST.prompt_in([&*text]) {
                log.push(&format!("{scope}:{}", fingerprint(&text)), Action::Prompt { text, from: log.speaker() });
            }
        }
        "assistant" => reply(message, &scope, log),
        "synthetic" => {
            let notice = message.object("metadata");
            if let Some(call) = notice.string("shellID").and_then(|shell| started(&shell)) {
                let output = text.split_once("\">\n").and_then(|(_, rest)| rest.strip_suffix("\n</shell>"));
                let (output, exit_code) = (output.map(str::to_owned), notice.number("exit"));
                let result =
                    ShellResult { output, exit_code, truncated: notice.flag("truncated"), ..Default::default() };
                let stamp = log.stamp(&format!("{scope}:{call}:collected"), None).of_call(&call);
                log.push_stamped(stamp, Action::Collected { result });
            }
        }
        kind if IDLE.has(kind) => {}
        kind => log.unknown_record(kind),
    }
}

fn reply(message: &Fields, scope: &str, log: &mut Log) {
    log.set_model(message.object("model").string("id").as_deref());
    let parts = message.objects("content");
    let last = |kind| parts.iter().rposition(|part| part.string("type").is_some_and(|own| own == kind));
    let (last_words, last_call) = (last("text"), last("tool"));
    let ends_turn =
        message.string("finish").is_some_and(|it| it == "stop") && !message.has("error") && last_call.is_none();
    for (place, part) in parts.iter().enumerate() {
        match part.string("type").unwrap_or_default().as_str() {
            "tool" => call(part, scope, log),
            // Until the reply goes on or is over, a text may grow, and may be the turn's last.
            "text" if super::parts::is_over(message) || last_call > Some(place) => {
                let (key, text) = (format!("{scope}:said:{place}"), part.string("text").unwrap_or_default());
                super::parts::speak(&key, text, ends_turn && last_words == Some(place), log);
            }
            _ => {}
        }
    }
    if ends_turn && last_words.is_none() {
        log.push(&format!("{scope}:said"), Action::Stop { text: String::new() });
    }
}

fn call(part: &Fields, scope: &str, log: &mut Log) {
    let (state, time) = (part.object("state"), part.object("time"));
    let status = state.string("status").unwrap_or_default();
    if !matches!(status.as_str(), "running" | "completed" | "error") {
        return;
    }
    let (id, tool) = (part.string("id").unwrap_or_default(), part.string("name").unwrap_or_default());
    let (key, mut calls) = (format!("{scope}:{id}"), Calls::new(HOST));
    log.set_millis(time.number("ran"));
    calls.begin(log, &id, &key, &tool, state.raw("input"));
    if status != "running" {
        let error = state.object("error");
        let refused = error.string("type").is_some_and(|kind| kind.starts_with("permission"));
        let (content, details) = (error.raw("message").or(state.raw("content")), state.raw("metadata"));
        log.set_millis(time.number("completed"));
        calls.end(log, &id, &Response { content, details, failed: status == "error", refused });
        log.aside(&key, tools::users_words(&tool, &state).unwrap_or_default(), Speaker::User);
    }
}

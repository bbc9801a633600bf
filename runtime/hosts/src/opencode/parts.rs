//! `OpenCode`'s sessions, messages and parts, which are the same in its database and in an export.

use backseat_model::Action;
use backseat_model::history::Speaker;

use super::tools;
use crate::json::Fields;
use crate::names::Names;
use crate::transcript::{Calls, Log, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::OpenCode;

const IDLE_PARTS: Names = Names("agent compaction file patch reasoning retry snapshot step-finish step-start subtask");

/// Says which session the next messages belong to.
pub(super) fn enter(id: &str, parent: Option<&str>, folder: Option<&str>, log: &mut Log) {
    log.set_thread(Some(parent.unwrap_or(id)), parent.map(|_| id));
    log.set_folder(folder);
}

/// Logs a message. Each part is an item, and `log.record` goes on counting them.
pub(super) fn message(info: &Fields, parts: &[Fields], log: &mut Log) {
    let created = info.object("time").number::<i64>("created");
    log.set_millis(created);
    log.set_folder(info.object("path").string("cwd").as_deref());
    log.set_model(info.string("modelID").or_else(|| info.object("model").string("modelID")).as_deref());
    // A fork gives everything new ids, but keeps the times.
    let scope = created.map_or_else(|| format!("{}:{}", log.session(), log.record), |time| time.to_string());
    let is_users = info.string("role").is_some_and(|role| role == "user");
    let mut typed = Vec::new();
    let is = |part: &Fields, kind: &str| part.string("type").is_some_and(|own| own == kind);
    // A summary for compaction is the host's business.
    let speaks = !is_users && !info.flag("summary");
    let ends_turn = info.string("finish").is_some_and(|finish| finish == "stop")
        && !info.has("error")
        && !parts.iter().any(|part| is(part, "tool"));
    let last_words = parts.iter().rposition(|part| is(part, "text"));
    for (place, part) in parts.iter().enumerate() {
        log.record += 1;
        match part.string("type").unwrap_or_default().as_str() {
            "text" if part.flag("synthetic") || part.flag("ignored") => {}
            "text" if is_users => typed.extend(part.string("text")),
            // Until the reply goes on or is over, its last text may grow, and may be the turn's last.
            "text" if speaks && (is_over(info) || parts[place..].iter().any(|part| is(part, "tool"))) => {
                let (key, text) = (format!("{scope}:said:{place}"), part.string("text").unwrap_or_default());
                speak(&key, text, ends_turn && last_words == Some(place), log);
            }
            "tool" => call(part, &scope, log),
            kind if kind == "text" || IDLE_PARTS.has(kind) => {}
            kind => log.unknown_record(kind),
        }
    }
    if speaks && ends_turn && last_words.is_none() {
        log.push(&format!("{scope}:said"), Action::Stop { text: String::new() });
    }
    if let Some(text) = HOST.prompt_in(typed.iter().map(String::as_str)) {
        log.push(&format!("{scope}:{}", fingerprint(&typed.concat())), Action::Prompt { text, from: log.speaker() });
    }
}

/// Whether a reply has come to its end, in whatever way.
pub(super) fn is_over(info: &Fields) -> bool {
    info.object("time").has("completed") || info.has("finish") || info.has("error")
}

/// Logs a text of a reply, which either ends the turn or was said on the way.
pub(super) fn speak(key: &str, text: String, ends_turn: bool, log: &mut Log) {
    if ends_turn {
        log.push(key, Action::Stop { text });
    } else {
        log.say(log.stamp(key, None), text);
    }
}

fn call(part: &Fields, scope: &str, log: &mut Log) {
    let state = part.object("state");
    // The model is still writing its input.
    if state.string("status").is_some_and(|status| status == "pending") && state.object("input").0.is_empty() {
        return;
    }
    let id = part.string("callID").unwrap_or_else(|| log.record.to_string());
    let time = state.object("time");
    log.set_millis(time.number("start"));
    let mut calls = Calls::new(HOST);
    let (key, tool) = (format!("{scope}:{id}"), part.string("tool").unwrap_or_default());
    calls.begin(log, &id, &key, &tool, state.raw("input"));
    if let Some(status @ ("completed" | "error")) = state.string("status").as_deref() {
        let (content, details) = (state.raw("output").or(state.raw("error")), state.raw("metadata"));
        log.set_millis(time.number("end"));
        calls.end(log, &id, &Response { content, details, failed: status == "error", refused: false });
        log.aside(&key, tools::users_words(&tool, &state).unwrap_or_default(), Speaker::User);
    }
}

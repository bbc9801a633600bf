//! `OpenCode`'s sessions, messages and parts, which are the same in its database and in an export.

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
    for part in parts {
        log.record += 1;
        match part.string("type").unwrap_or_default().as_str() {
            "text" if is_users && !part.flag("synthetic") && !part.flag("ignored") => typed.extend(part.string("text")),
            "tool" => call(part, &scope, log),
            kind if kind == "text" || IDLE_PARTS.has(kind) => {}
            kind => log.unknown_record(kind),
        }
    }
    if let Some(prompt) = HOST.prompt_in(typed.iter().map(String::as_str)) {
        log.push(&format!("{scope}:{}", fingerprint(&typed.concat())), prompt);
    }
}

fn call(part: &Fields, scope: &str, log: &mut Log) {
    let state = part.object("state");
    let id = part.string("callID").unwrap_or_else(|| log.record.to_string());
    let time = state.object("time");
    log.set_millis(time.number("start"));
    let mut calls = Calls::new(HOST);
    calls.begin(log, &id, &format!("{scope}:{id}"), &part.string("tool").unwrap_or_default(), state.raw("input"));
    if let Some(status @ ("completed" | "error")) = state.string("status").as_deref() {
        let (content, details) = (state.raw("output"), state.raw("metadata"));
        log.set_millis(time.number("end"));
        calls.end(log, &id, &Response { content, details, failed: status == "error" });
    }
}

//! Codex's own account of a finished command or patch, which its rollouts and its stream give in similar words.

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect, FileChange, patch};

use super::tools;
use crate::ToolCall;
use crate::call::{self, ran};
use crate::json::{Fields, Parts};
use crate::transcript::{Log, Stamp};

/// Logs an item under a key, and gives what its call asked for.
pub(super) type Reader = fn(&Fields, &str, &mut Log) -> Option<Action>;

/// The circumstances of an item, whose id is the one that hooks get for its call.
fn stamp(item: &Fields, key: &str, log: &Log) -> Stamp {
    let id = item.string("call_id").or_else(|| item.string("id")).unwrap_or_default();
    log.stamp(key, item.string("cwd").map(call::from_file_url).as_deref()).of_call(&id)
}

fn is_declined(item: &Fields) -> bool {
    item.string("status").is_some_and(|status| status == "declined")
}

/// Logs a command and what came of it. Gives what was asked for.
pub(super) fn command(item: &Fields, key: &str, log: &mut Log) -> Option<Action> {
    // The user ran it, or it is only more input for a command that is running.
    if item.string("source").is_some_and(|source| source == "user_shell" || source == "unified_exec_interaction") {
        return None;
    }
    let command = match item.string("command") {
        Some(line) => shlex::split(&line).filter(|words| words.len() > 2).map_or(line, |words| tools::script(&words)),
        None => tools::script(&item.get::<Vec<String>>("command").unwrap_or_default()),
    };
    let (stamp, asked) = (stamp(item, key, log), Action::Command { command: command.clone() });
    log.push_stamped(stamp.clone(), asked.clone());
    let output = item.string("aggregated_output").unwrap_or_default();
    if is_declined(item) {
        log.push_stamped(stamp, call::ended(asked.clone(), Outcome::Refused, &output));
    } else {
        log.push_stamped(stamp, ran(command, &output, item.number("exit_code"), tools::is_cut(&output)));
    }
    Some(asked)
}

/// Logs a patch. Gives the kind of what was asked for.
pub(super) fn patch(item: &Fields, key: &str, log: &mut Log) -> Option<Action> {
    let applied = item.get("success").unwrap_or_else(|| item.string("status").is_none_or(|state| state == "completed"));
    let detailed =
        item.object("changes").0.into_iter().map(|(path, change)| recorded(path.into(), &Fields::of(change)));
    let mut changes: Vec<FileChange> = detailed.collect();
    // Codex keeps them in a hash map, so two copies of a session could differ in their order.
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.extend(item.objects("changes").iter().filter_map(listed));
    if changes.is_empty() {
        return None;
    }
    let mut action = Action::Change(changes);
    if !applied {
        let outcome = if is_declined(item) { Outcome::Refused } else { Outcome::Failed };
        action = call::ended(action, outcome, &item.string("stderr").unwrap_or_default());
    }
    log.push_stamped(stamp(item, &format!("{key}:patch"), log), action);
    Some(Action::Change(Vec::new()))
}

fn recorded(path: String, change: &Fields) -> FileChange {
    let (content, diff) = (change.string("content"), change.string("unified_diff"));
    let (before, effect) = match (change.string("type").as_deref(), content, diff) {
        (Some("add"), Some(content), _) => (Before::Unknown, Effect::Write(content)),
        (Some("delete"), content, _) => (content.map_or(Before::Present, Before::Content), Effect::Delete),
        (_, _, Some(diff)) => (Before::Present, Effect::Patch(patch::parse_unified(&diff))),
        _ => (Before::Unknown, Effect::Unknown),
    };
    FileChange { path, moved_to: change.string("move_path"), before, effect }
}

/// The stream names a changed file and no more.
fn listed(change: &Fields) -> Option<FileChange> {
    let deleted = change.string("kind").is_some_and(|kind| kind == "delete");
    let (before, effect) = if deleted { (Before::Present, Effect::Delete) } else { (Before::Unknown, Effect::Unknown) };
    Some(FileChange { path: change.string("path")?, moved_to: None, before, effect })
}

/// Logs an MCP call and how it ended. Gives what was asked for.
pub(super) fn mcp_call(item: &Fields, key: &str, log: &mut Log) -> Option<Action> {
    let invocation = item.object("invocation");
    let named = if item.has("invocation") { &invocation } else { item };
    let asked = ToolCall::mcp(&named.string("server")?, &named.string("tool")?, named.raw("arguments")?)?.action;
    let stamp = stamp(item, key, log);
    log.push_stamped(stamp.clone(), asked.clone());

    // An event wraps the result as Rust does.
    let wrapped = item.object("result");
    let error = wrapped.string("Err").or_else(|| item.object("error").string("message"));
    let result = if wrapped.has("Ok") { wrapped.object("Ok") } else { wrapped };
    let has_failed = result.flag("isError") || item.string("status").is_some_and(|status| status == "failed");
    let ended = match error {
        Some(error) => call::ended(asked.clone(), tools::outcome(&asked, &error), &error),
        None if has_failed => {
            call::ended(asked.clone(), Outcome::Failed, &result.get::<Parts>("content").unwrap_or_default().joined())
        }
        None => call::ended(asked.clone(), Outcome::Ok, ""),
    };
    log.push_stamped(stamp, ended);
    Some(asked)
}

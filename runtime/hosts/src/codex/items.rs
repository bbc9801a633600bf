//! Codex's own account of a finished command or patch, which its rollouts and its stream give in similar words.

use backseat_model::{Action, Before, Effect, FileChange, patch};
use percent_encoding::percent_decode_str;

use super::tools;
use crate::Call;
use crate::call::ran;
use crate::json::Fields;
use crate::transcript::Log;

/// Logs a command and, unless it was declined, what came of it.
pub(super) fn command(item: &Fields, key: &str, log: &mut Log) {
    // The user ran it, or it is only more input for a command that is running.
    if item.string("source").is_some_and(|source| source == "user_shell" || source == "unified_exec_interaction") {
        return;
    }
    let command = match item.string("command") {
        Some(line) => shlex::split(&line).filter(|words| words.len() > 2).map_or(line, |words| tools::script(&words)),
        None => tools::script(&item.get::<Vec<String>>("command").unwrap_or_default()),
    };
    let stamp = log.stamp(key, item.string("cwd").map(folder).as_deref());
    log.push_stamped(stamp.clone(), Action::Command { command: command.clone() });
    if item.string("status").is_none_or(|status| status != "declined") {
        let output = item.string("aggregated_output").unwrap_or_default();
        log.push_stamped(stamp, ran(command, &output, item.number("exit_code"), tools::is_cut(&output)));
    }
}

/// A folder that may be given as a `file://` URL.
fn folder(cwd: String) -> String {
    let Some(rest) = cwd.strip_prefix("file://") else { return cwd };
    let path = percent_decode_str(rest).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path.into_owned(),
        _ => format!("//{path}"),
    }
}

/// Logs a patch, if it was applied.
pub(super) fn patch(item: &Fields, key: &str, log: &mut Log) {
    let applied = item.get("success").unwrap_or_else(|| item.string("status").is_none_or(|state| state == "completed"));
    let detailed =
        item.object("changes").0.into_iter().map(|(path, change)| recorded(path.into(), &Fields::of(change)));
    let mut changes: Vec<FileChange> = detailed.collect();
    // Codex keeps them in a hash map, so two copies of a session could differ in their order.
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.extend(item.objects("changes").iter().filter_map(listed));
    if applied && !changes.is_empty() {
        log.push(&format!("{key}:patch"), Action::Change(changes));
    }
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

/// Logs an MCP call.
pub(super) fn mcp_call(item: &Fields, key: &str, log: &mut Log) {
    if let (Some(server), Some(tool), Some(input)) = (item.string("server"), item.string("tool"), item.raw("arguments"))
        && let Some(call) = Call::mcp(&server, &tool, input)
    {
        log.push(key, call.action);
    }
}

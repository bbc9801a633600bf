use std::path::{MAIN_SEPARATOR, Path};

use backseat_hosts::Env;
use backseat_hosts::discover::{self, Filter, Found};
use backseat_hosts::transcript::Error;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::opencode::Store;
use crate::support::*;
use crate::{codex, gemini, pi};

/// Each session's transcripts, relative to `root`.
fn names(found: &Found, root: &Path) -> Vec<String> {
    assert!(found.errors.is_empty(), "{:?}", found.errors);
    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    let sessions = found.sessions.iter().map(|session| session.sources().map(ToString::to_string).collect::<Vec<_>>());
    sessions.map(|sources| sources.join(" + ").replace(&prefix, "").replace(MAIN_SEPARATOR, "/")).collect()
}

fn at(minute: u8, record: Value) -> Value {
    with(record, json!({"timestamp": format!("2026-01-01T10:{minute:02}:00.000Z")}))
}

fn subagent(id: &str, minute: u8) -> String {
    lines(&[at(minute, with(user(id, id), json!({"isSidechain": true, "agentId": id})))])
}

#[test]
fn subagents_at_any_depth_join_their_session_in_the_order_of_time() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    let main = put(root, "s.jsonl", lines(&[at(0, user("1", "first")), at(30, user("2", "last"))]));
    put(root, "s/subagents/agent-a.jsonl", subagent("a", 20));
    put(root, "s/subagents/workflows/w/agent-b.jsonl", subagent("b", 10));
    let journal = put(root, "s/subagents/workflows/w/journal.jsonl", "{\"type\":\"started\"}\n");
    let sidecar = put(root, "s/subagents/agent-a.meta.json", "{}");
    put(root, "notes.json", "{}");

    for paths in [vec![root.to_owned()], vec![main.clone()], vec![journal, sidecar, root.join("s"), main]] {
        let found = discover::named(&paths, None);
        assert_eq!(
            names(&found, root),
            ["s.jsonl + s/subagents/agent-a.jsonl + s/subagents/workflows/w/agent-b.jsonl"]
        );
        let (steps, _) = read_session(&found.sessions[0]);
        assert_eq!(brief(&steps), ["prompt first", "brief b", "brief a", "prompt last"]);
        assert!(steps.iter().all(|step| step.origin.thread.session == "s"));
    }
}

#[test]
fn many_subagents_that_start_at_once_are_all_read() {
    let folder = tempdir().unwrap();
    put(folder.path(), "s.jsonl", lines(&[at(59, user("1", "main"))]));
    for number in 0..100 {
        put(folder.path(), &format!("s/subagents/agent-{number}.jsonl"), subagent(&format!("a{number}"), 1));
    }
    assert_eq!(read_session(&discover::named(&[folder.path()], None).sessions[0]).0.len(), 101);
}

#[test]
fn compressed_twins_count_once() {
    let folder = tempdir().unwrap();
    let rollout = |id| lines(&[codex::header(id, json!({})), codex::message("Go.")]);
    let compressed = |id| zstd::encode_all(rollout(id).as_bytes(), 1).unwrap();
    put(folder.path(), "rollout-a.jsonl", rollout("a"));
    put(folder.path(), "rollout-a.jsonl.zst", compressed("a"));
    put(folder.path(), "rollout-b.jsonl.zst", compressed("b"));
    let found = discover::named(&[folder.path()], None);
    assert_eq!(names(&found, folder.path()), ["rollout-a.jsonl", "rollout-b.jsonl.zst"]);
    assert_eq!(brief(&read_session(&found.sessions[1]).0), ["prompt Go."]);
}

#[test]
fn a_named_file_must_exist_and_be_a_transcript() {
    let folder = tempdir().unwrap();
    let found = discover::named(&[put(folder.path(), "notes.md", "# Notes"), folder.path().join("gone")], None);
    assert!(matches!(found.errors[..], [Error::NotATranscript { .. }, Error::Io { .. }]), "{found:?}");
}

#[test]
fn the_usual_places_are_searched_for_the_project() {
    let folder = tempdir().unwrap();
    let home = folder.path();
    for (name, cwd) in [("in", "/repo/sub"), ("out", "/repository")] {
        put(home, &format!(".claude/projects/p/{name}.jsonl"), lines(&[with(user("1", "x"), json!({"cwd": cwd}))]));
        put(home, &format!(".codex/sessions/1/{name}.jsonl"), lines(&[codex::header(name, json!({"cwd": cwd}))]));
        put(home, &format!(".gemini/tmp/{name}/chats/session-1.jsonl"), lines(&[gemini::header(name)]));
        put(home, &format!(".gemini/tmp/{name}/.project_root"), cwd);
        put(home, &format!(".pi/agent/sessions/p/{name}.jsonl"), lines(&[pi::header(cwd)]));
    }
    let child = codex::header("child", json!({"parent_thread_id": "in", "cwd": "/elsewhere"}));
    put(home, ".codex/archived_sessions/child.jsonl", lines(&[child]));
    let child = with(gemini::header("child"), json!({"kind": "subagent"}));
    put(home, ".gemini/tmp/in/chats/in/child.jsonl", lines(&[child, gemini::said("1", "Side task.")]));
    let hashed = ".gemini/tmp/816fc349d3faebf805d1bed70fce7e14754cad5251c77dda31c414ee961a0bdd/chats/session-1.json";
    put(home, hashed, gemini::header("old").to_string());
    let store = Store::create(&home.join(".local/share/opencode/opencode.db"));
    store.session("in", None, "/repo", 1);
    store.session("out", None, "/other", 2);

    let env = Env::with_home(home);
    let found = discover::usual(&env, &Filter { project: Some("/repo".into()), since: None });
    let expected = [
        ".claude/projects/p/in.jsonl",
        ".codex/sessions/1/in.jsonl + .codex/archived_sessions/child.jsonl",
        hashed,
        ".gemini/tmp/in/chats/session-1.jsonl + .gemini/tmp/in/chats/in/child.jsonl",
        ".pi/agent/sessions/p/in.jsonl",
        ".local/share/opencode/opencode.db",
    ];
    assert_eq!(names(&found, home), expected);
    assert_eq!(discover::usual(&env, &Filter::default()).sessions.len(), 11);
}

#[test]
fn each_hosts_variable_moves_its_place() {
    let env = Env::with_home("/home")
        .and("CLAUDE_CONFIG_DIR", "/a")
        .and("CODEX_HOME", "/b")
        .and("GEMINI_CLI_HOME", "/c")
        .and("PI_CODING_AGENT_DIR", "~/d")
        .and("XDG_DATA_HOME", "/e");
    let places = discover::usual(&env, &Filter::default()).places;
    for expected in ["/a/projects", "/b/sessions", "/c/.gemini/tmp", "/home/d/sessions", "/e/opencode/opencode.db"] {
        assert!(places.iter().any(|place| place.path == Path::new(expected)), "{expected} in {places:?}");
    }
}

#[test]
fn since_goes_by_the_last_record_and_not_by_the_copy() {
    let folder = tempdir().unwrap();
    put(folder.path(), "old.jsonl", lines(&[at(0, user("1", "x")), at(10, user("2", "x"))]));
    put(folder.path(), "resumed.jsonl", lines(&[at(0, user("1", "x")), at(40, user("2", "x"))]));
    let undated = put(folder.path(), "undated.jsonl", r#"{"type":"thread.started","thread_id":"t"}"#);
    std::fs::File::open(undated).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let found = discover::named(&[folder.path()], "2026-01-01T10:30:00Z".parse().ok());
    assert_eq!(names(&found, folder.path()), ["resumed.jsonl"]);
}

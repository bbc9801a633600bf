//! The events of file tools, and where the hook finds the project.

use serde_json::json;

use super::{Agent, Answer, NO_BAD, SPY, with};
use crate::support::Run;

const IN_SRC: &str = "onWrite({ globs: ['src/**'], detect: (e) => e.written });";

#[test]
fn lines_come_from_a_true_diff() {
    let agent = Agent::spy();
    assert_eq!(agent.write("a", "x\ny\n").seen(), ["write a +1 x +2 y new"]);
    assert_eq!(agent.write("a", "x\nz\nx\n").seen(), ["write a +2 z +3 x -2 y"]);

    let path = agent.sandbox.write("b", "\u{feff}new\r\nsame\r\nnew\r\n");
    let call = agent.call("Edit", &json!({ "file_path": path, "old_string": "old", "new_string": "new" }));
    assert_eq!(
        agent.finish(&call, json!({ "originalFile": "\u{feff}new\nsame\nold\n" })).seen(),
        ["write b +3 new -3 old"]
    );
}

#[test]
fn a_patch_is_one_event_per_file_and_no_command() {
    let agent = Agent::new("codex", &[("spy", SPY), ("commands", "onCommand({ detect: () => [{}] });")]);
    agent.unseen("mkdir sub && cd sub && printf 'a\\nb\\n' > old && echo gone > gone && echo KEY=1 > .env");
    let patch = "*** Begin Patch\n*** Delete File: gone\n*** Add File: new\n+n\n\
        *** Update File: old\n*** Move to: moved\n@@\n a\n-b\n+c\n*** Update File: .env\n@@\n KEY=1\n+MORE=2\n*** End Patch";
    let call = with(&agent.call("apply_patch", &json!({ "command": patch })), "cwd", agent.cwd.join("sub").to_str());
    assert!(agent.send("PreToolUse", &call).is_silent());
    agent.unseen("cd sub && rm gone old && echo n > new && printf 'a\\nc\\n' > moved && echo MORE=2 >> .env");
    assert_eq!(
        agent.finish(&call, json!("Exit code: 0")).seen(),
        ["delete sub/gone -1 gone", "write sub/new +1 n new", "write sub/moved +2 c -2 b", "write sub/.env +2 MORE=2"]
    );
    assert!(!agent.keeps("KEY=1"));
}

#[test]
fn a_large_file_is_counted_as_skipped_and_a_binary_one_is_no_event() {
    let agent = Agent::spy();
    assert!(agent.write("large", &"x\n".repeat(300_000)).is_silent() && agent.write("binary", "a\0b").is_silent());
    assert!(agent.log().contains("skipped 1 (too large)") && agent.log().lines().count() == 1);
    assert_eq!(backseat_session::live::Activity::read(&agent.state()).runs[0].skipped, 1);
}

#[test]
fn a_failed_command_reaches_output_detectors() {
    let agent =
        Agent::new("claude", &[("spy", SPY), ("failed", "onOutput({ detect: () => [{ match: '1 failed' }] });")]);
    let call = agent.begin("echo x > a; false");
    agent.sandbox.write("a", "x\n");
    let answer = agent.send("PostToolUseFailure", &with(&call, "error", "Exit code 1\n1 failed"));
    assert_eq!(answer.seen(), ["write a +1 x new", "output \"1 failed\""]);
    assert_eq!(answer.0["hookSpecificOutput"]["hookEventName"], "PostToolUseFailure");
}

#[test]
fn half_a_surrogate_pair_is_read_as_a_replacement() {
    let agent = Agent::new("claude", &[("echo", "onPrompt({ detect: (e) => [{ match: e.text }] });")]);
    let payload = agent.payload("UserPromptSubmit", &json!({ "prompt": "TEXT" }));
    let answer = agent.send_raw(payload.replace("TEXT", r"\ud83d \ud83d\ude00 \\ud83d"));
    assert_eq!(answer.seen(), ["prompt \"\u{fffd} 😀 \\\\ud83d\""]);
}

#[test]
fn a_huge_payload_is_read() {
    let agent = Agent::new("claude", &[("no-bad", NO_BAD)]);
    let fields = with(&agent.written("a", "BAD\n"), "image", "DATA");
    assert!(
        agent.send_raw(agent.payload("PostToolUse", &fields).replace("DATA", &"A".repeat(16 << 20))).has_full("no-bad")
    );
}

#[test]
fn windows_paths_match_globs() {
    let agent = Agent::new("claude", &[("in-src", IN_SRC)]);
    let call = agent.call("Write", &json!({ "file_path": r"C:\proj\src\a.ts", "content": "x\n" }));
    assert_eq!(
        agent.finish(&with(&call, "cwd", r"c:\proj"), json!({ "type": "create" })).seen(),
        ["write src/a.ts +1 x"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "uses a name that Windows forbids")]
fn the_board_is_found_from_the_payload_and_not_from_the_process() {
    let mut agent = Agent::new("claude", &[("users-own", NO_BAD)]);
    let project = agent.sandbox.root.join("it's a \"project\"");
    agent.sandbox.principle_in(project.join(".backseat/detectors"), "in-src", IN_SRC);
    agent.cwd = project.join("src/deep");
    let payload = agent.payload("PostToolUse", &agent.written("a.ts", "BAD\n"));
    let answer = Answer::of(Run::of(agent.sandbox.command(&["hook", "claude"]).current_dir("/"), payload));
    assert!(answer.has_full("in-src") && answer.has_full("users-own") && answer.advice().contains("\"src/deep/a.ts\""));
}

#[test]
fn a_worktree_is_a_project_of_its_own() {
    let mut agent = Agent::new("claude", &[("in-src", IN_SRC)]);
    agent.unseen("git init -q && mkdir src && echo 1 > src/a.ts && git add . && git commit -qm first");
    assert!(agent.shell("git worktree add -q .claude/worktrees/x && touch done").is_silent());
    assert_eq!(agent.shell("cd .claude/worktrees/x && echo 2 >> src/a.ts").seen(), ["write src/a.ts +2 2"]);

    agent.cwd = agent.cwd.join(".claude/worktrees/x");
    let payload = agent.payload("PostToolUse", &agent.written("src/b.ts", "b\n"));
    let mut hook = agent.sandbox.command(&["hook", "claude"]);
    let answer = Answer::of(Run::of(hook.env("CLAUDE_PROJECT_DIR", &agent.sandbox.project), payload));
    assert_eq!(answer.seen(), ["write src/b.ts +1 b"]);
    assert_eq!(agent.shell("echo 3 >> src/a.ts && git commit -qam more").seen(), ["write src/a.ts +3 3"]);
}

#[test]
fn a_read_starts_from_the_folder_that_its_command_began_in() {
    let agent = Agent::spy();
    agent.sandbox.write("sub/a.txt", "a\n");
    let done = with(&agent.begin("cd sub && cat a.txt"), "tool_response", json!({ "stdout": "a" }));
    assert_eq!(agent.send("PostToolUse", &with(&done, "cwd", json!(agent.cwd.join("sub")))).seen(), ["read sub/a.txt"]);
}

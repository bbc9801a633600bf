//! What rules see of a live session, and the end of a turn.

use serde_json::{Value, json};

use super::{Agent, Answer, with};
use crate::lint::{CLAIMS, Transcript, expects};

fn agent(principles: &[(&str, &str)]) -> Agent {
    let agent = Agent::new("claude", &[]);
    for (id, code) in principles {
        agent.sandbox.session_principle(id, code);
    }
    agent
}

impl Agent {
    #[track_caller]
    fn prompt(&self, text: &str) -> Answer {
        self.send("UserPromptSubmit", &json!({ "prompt": text }))
    }

    #[track_caller]
    fn failing(&self, command: &str, output: &str) -> Answer {
        self.send("PostToolUseFailure", &with(&self.begin(command), "error", format!("Exit code 1\n{output}")))
    }

    #[track_caller]
    fn stop(&self, message: &str, again: bool) -> Answer {
        self.send("Stop", &json!({ "last_assistant_message": message, "stop_hook_active": again }))
    }

    /// Asserts that a principle made by [`expects`] sees what it expects.
    #[track_caller]
    fn probe(&self, more: &Value) {
        let mut call = self.call("Bash", &json!({ "command": "echo probe" }));
        call.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let answer = self.send("PreToolUse", &call);
        assert!(answer.advice().contains("id=\"expects\""), "{answer:?}\n{}", self.log());
    }
}

#[test]
fn payloads_alone_make_a_history_that_survives_compaction_and_a_resume() {
    let expected = expects(&[
        "complete",
        "1 prompt user Fix it.",
        "1 command failed 1 make > broken",
        "1 write ok a.txt new +one",
        "1 command ok 0 echo two >> a.txt && cat a.txt > one two",
        "1 write ok a.txt +two",
        "1 read ok a.txt",
        "1 command refused - echo forbidden >",
        "1 say Done.",
        "2 prompt user Go on.",
    ]);
    let forbids = "onCommand({ when: ['forbidden'], detect: () => [{}] });";
    let agent = agent(&[("expects", &expected), ("forbids", forbids)]).level("forbids", "deny");
    agent.send("SessionStart", &json!({ "source": "startup" }));
    agent.prompt("Fix it.");
    agent.failing("make", "broken");
    agent.write("a.txt", "one\n");
    agent.shell("echo two >> a.txt && cat a.txt");
    let refused = agent.send("PreToolUse", &agent.call("Bash", &json!({ "command": "echo forbidden" })));
    assert!(refused.denial().is_some());
    agent.send("SessionStart", &json!({ "source": "compact" }));
    agent.stop("Done.", false);
    agent.send("SessionEnd", &json!({}));
    agent.send("SessionStart", &json!({ "source": "resume" }));
    agent.prompt("Go on.");
    agent.probe(&json!({}));
}

#[test]
fn after_a_late_install_the_transcript_tells_the_earlier_steps() {
    let told = expects(&["complete", "1 prompt user Fix it.", "1 command ok 0 make > built", "1 say Nearly."]);
    let agent = agent(&[("expects", &told)]);
    let transcript = Transcript::new("session").in_folder(&agent.cwd).prompt("Fix it.").shell("make", "built");
    let transcript = transcript.say("Nearly.").announce("Bash", "call-0", &json!({ "command": "echo probe" }));
    agent.probe(&json!({ "transcript_path": transcript.save(&agent.sandbox) }));
}

#[test]
fn a_transcript_that_is_missing_or_damaged_only_leaves_steps_unknown() {
    for content in [None, Some(&b"\xff\x00{\"type\":\"user\",\n[[[\n"[..])] {
        let agent = agent(&[("expects", &expects(&["incomplete", "0 write ok a.txt new +one"]))]);
        let path = content.map_or(agent.cwd.join("none.jsonl"), |content| agent.sandbox.write("../t.jsonl", content));
        agent.write("a.txt", "one\n");
        agent.probe(&json!({ "transcript_path": path }));
        assert_eq!(agent.log(), "");
    }
}

#[test]
fn a_damaged_history_is_begun_again_as_incomplete() {
    let agent = agent(&[("expects", &expects(&["incomplete"]))]);
    agent.prompt("Fix it.");
    let history = agent.session_files().into_iter().find(|file| file.ends_with("history")).unwrap();
    std::fs::write(history, "backseat?").unwrap();
    agent.probe(&json!({}));
}

#[test]
fn a_second_install_adds_no_step() {
    let agent = agent(&[("expects", &expects(&["complete", "1 prompt user Go.", "1 command ok 0 make > built"]))]);
    let call = agent.call("Bash", &json!({ "command": "make" }));
    let done = with(&call, "tool_response", json!({ "stdout": "built" }));
    for (event, fields) in
        [("UserPromptSubmit", json!({ "prompt": "Go." })), ("PreToolUse", call), ("PostToolUse", done)]
    {
        agent.send(event, &fields);
        agent.send(event, &fields);
    }
    agent.probe(&json!({}));
}

#[test]
fn hooks_that_run_at_once_lose_no_step() {
    let counts = "onStop({ detect: (e) => (e.session.steps({ kind: 'write' }).length === 24 ? [{}] : []) });";
    let agent = agent(&[("counts", counts)]).level("counts", "insist");
    std::thread::scope(|scope| {
        for number in 0..24 {
            let agent = &agent;
            scope.spawn(move || agent.write(&format!("{number}.txt"), "text\n"));
        }
    });
    assert!(agent.stop("Done.", false).block().is_some());
}

#[test]
fn each_change_of_a_command_sees_the_others() {
    let others = "onWrite({ detect: (e) => (e.session.steps({ kind: 'write' }).map((s) => s.path).join() === \
                  (e.file.relativePath === 'a' ? 'b' : 'a') ? [{ line: 1 }] : []) });";
    assert_eq!(agent(&[("others", others)]).shell("echo 1 > a; echo 2 > b").seen(), ["write a +1 1", "write b +1 2"]);
}

#[test]
fn git_tells_the_branch_and_whose_changes_are_uncommitted() {
    let facts = "onCommand({ when: ['probe'], detect({ git }) {
        const seen = [git.branch, git.defaultBranch, git.changed, git.changedBefore].join(' ');
        if (seen !== 'work main mine.txt,theirs.txt theirs.txt') throw new Error(seen);
        return [{}];
    } });";
    let agent = agent(&[("expects", facts)]);
    agent.unseen("git init -qb main && git add -A && git commit -qm one && git switch -qc work && echo 1 > theirs.txt");
    agent.prompt("Go.");
    agent.write("mine.txt", "2\n");
    agent.probe(&json!({}));
}

#[test]
fn at_advise_the_user_hears_of_a_false_claim_at_once_and_the_agent_with_the_next_prompt() {
    let agent = agent(&[("claims", CLAIMS)]);
    agent.failing("npm test", "1 failed");
    let end = agent.stop("Good news.\nAll tests pass.", false);
    let notice = "Backseat: Title of claims (claims): \"tests pass\". The agent is told with your next prompt.";
    assert_eq!((end.block(), end.notice()), (None, Some(notice)));
    agent.send("SessionEnd", &json!({}));
    let next = agent.prompt("Thanks.");
    assert!(next.has_full("claims") && next.advice().contains("<event kind=\"stop\">"), "{next:?}");
    assert!(agent.prompt("More.").is_silent());
}

#[test]
fn at_insist_a_false_claim_holds_the_turn_once() {
    let agent = agent(&[("claims", CLAIMS)]).level("claims", "insist");
    agent.shell("true npm test");
    assert!(agent.stop("All tests pass.", false).is_silent());
    agent.failing("npm test", "1 failed");
    assert!(agent.stop("All tests pass!", false).block().unwrap().contains("The full advice of claims"));
    assert_eq!(agent.stop("Yes, the tests pass.", true).block(), None);
}

#[test]
fn a_board_on_the_older_sdks_keeps_no_history() {
    let agent = Agent::spy();
    agent.prompt("A long and private request.");
    agent.shell("echo hello");
    assert!(!agent.keeps("private") && !agent.keeps("hello"));
}

#[test]
fn only_the_new_sdk_stops_a_read() {
    let reads = "onRead({ globs: ['notes.txt'], detect: () => [{}] });";
    let [old, new] = [Agent::new("claude", &[("reads", reads)]), agent(&[("reads", reads)])].map(|agent| {
        let agent = agent.level("reads", "deny");
        let path = agent.sandbox.write("notes.txt", "private\n");
        let calls = [("Read", json!({ "file_path": path })), ("Bash", json!({ "command": "cat notes.txt" }))];
        calls.map(|(tool, input)| agent.send("PreToolUse", &agent.call(tool, &input)).denial().is_some())
    });
    assert_eq!((old, new), ([false; 2], [true; 2]));
}

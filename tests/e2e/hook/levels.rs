//! `deny` and `insist`.

use serde_json::json;

use super::{Agent, NO_BAD, with};

const KEEP_TESTS: &str = "
    const detect = (e) => e.removed.filter((each) => each.text.includes('test'));
    onWrite({ detect });
    onDelete({ detect });";
const NO_FORCE: &str = "onCommand({ detect: (e) => e.text.includes('--force') ? [{ match: '--force' }] : [] });";

fn insisting(id: &str, code: &str) -> Agent {
    Agent::new("claude", &[(id, code)]).level(id, "insist")
}

fn stop(agent: &Agent) -> Option<String> {
    agent.send("Stop", &json!({ "stop_hook_active": false })).block().map(str::to_owned)
}

#[test]
fn a_command_is_refused_every_time_with_the_advice() {
    let agent = Agent::new("claude", &[("no-force", NO_FORCE)]).level("no-force", "deny");
    let before = |command| agent.send("PreToolUse", &agent.call("Bash", &json!({ "command": command })));
    assert!(before("git push").is_silent());
    let first = before("git push --force");
    insta::assert_snapshot!(first.denial().unwrap());
    assert_eq!(before("git push --force # backseat-ignore: no-force").denial(), first.denial());
    assert_eq!(stop(&agent), None);

    let gemini = Agent::new("gemini", &[("no-force", NO_FORCE)]).level("no-force", "deny");
    let call = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "git push --force" } });
    assert_eq!(gemini.send("BeforeTool", &call).block(), first.denial());
}

#[test]
fn a_write_is_judged_on_what_it_would_leave() {
    let code = "import fs from 'node:fs';
        onWrite({ detect: (e) => fs.readFileSync(e.file.path) === e.text ? e.written.filter((w) => /BAD/.test(w.text)) : [] });";
    let agent =
        Agent::new("claude", &[("no-bad", code), ("mild", "onWrite({ detect: () => [{}] });")]).level("no-bad", "deny");
    agent.sandbox.write("a", "BAD already\nB-D\n");
    let before = |tool, input| agent.send("PreToolUse", &agent.call(tool, &input));
    assert!(before("Write", json!({ "file_path": "a", "content": "BAD already\nfine\n" })).is_silent());
    assert!(before("Write", json!({ "file_path": "new/b", "content": "BAD\n" })).denial().is_some());
    let edit = before("Edit", json!({ "file_path": "a", "old_string": "-", "new_string": "A" }));
    assert!(edit.denial().is_some_and(|why| why.contains("- line 2: BAD\n") && !why.contains("mild")), "{edit:?}");
    assert_eq!(agent.sandbox.read("a"), "BAD already\nB-D\n");
}

#[test]
fn a_patch_is_refused_for_any_of_its_files_even_if_we_cannot_apply_it() {
    let agent = Agent::new("codex", &[("keep-tests", KEEP_TESTS)]).level("keep-tests", "deny");
    agent.sandbox.write("a", "test one\n");
    for body in ["*** Add File: b\n+b\n*** Delete File: a", "*** Update File: a\n@@\n-test   onE\n+other"] {
        let call = agent.call("apply_patch", &json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") }));
        assert!(agent.send("PreToolUse", &call).denial().is_some(), "{body}");
    }
}

#[test]
fn what_slips_past_a_denial_through_the_shell_is_insisted_on() {
    let agent = Agent::new("claude", &[("no-bad", NO_BAD)]).level("no-bad", "deny");
    assert!(agent.shell("echo BAD > a").has_full("no-bad"));
    assert!(stop(&agent).is_some());
}

#[test]
fn an_open_finding_holds_the_turn_once() {
    let agent = insisting("no-bad", NO_BAD);
    agent.write("a", "BAD\n");
    agent.write("a", "moved down\nBAD\n");
    assert!(agent.send("Stop", &json!({ "stop_hook_active": true })).is_silent());
    insta::assert_snapshot!(stop(&agent).unwrap());
    assert_eq!(stop(&agent), None);

    agent.send("PostCompact", &json!({}));
    agent.write("a", "");
    agent.write("a", "  BAD\n");
    assert_eq!(stop(&agent), None);
    agent.write("a", "  BAD\nBAD too\n");
    assert!(stop(&agent).is_some_and(|why| why.contains("line 2: BAD too") && !why.contains("line 1")));
}

#[test]
fn a_finding_that_was_fixed_in_any_way_does_not() {
    for fixed in [
        None,
        Some("good\n"),
        Some("BAD\nx\n"),
        Some("# backseat-ignore: no-bad\nBAD\n# backseat-ignore: no-bad\nBAD\n"),
    ] {
        let agent = insisting("no-bad", NO_BAD);
        let path = agent.sandbox.write("a", "BAD\nx\n");
        assert!(agent.write("a", "BAD\nx\nBAD\n").has_full("no-bad"));
        fixed.map_or_else(|| std::fs::remove_file(&path), |text| std::fs::write(&path, text)).unwrap();
        assert_eq!(stop(&agent), None, "{fixed:?}");
    }
}

#[test]
fn a_finding_follows_its_file_and_stays_with_its_thread() {
    let agent = insisting("no-bad", NO_BAD);
    agent.send("PostToolUse", &with(&agent.written("a", "BAD\n"), "agent_id", "child"));
    agent.shell("mv a b");
    assert_eq!(stop(&agent), None);
    let held = agent.send("SubagentStop", &json!({ "agent_id": "child", "agent_type": "general" }));
    assert!(held.block().unwrap().contains("path=\"b\""));
}

#[test]
fn a_removal_is_open_until_it_is_undone() {
    for (undo, is_open) in [("true", true), ("echo test | tee -a a b", false)] {
        let agent = insisting("keep-tests", KEEP_TESTS);
        agent.unseen("echo test > a; printf 'b\\ntest\\n' > b");
        agent.shell("rm a; echo b > b");
        agent.unseen(undo);
        assert_eq!(stop(&agent).map(|why| why.matches("<event ").count()), is_open.then_some(2));
    }
}

#[test]
fn a_finding_on_a_whole_file_is_asked_about_again() {
    let agent = insisting("header", "onWrite({ detect: (e) => e.text.startsWith('// header') ? [] : [{}] });");
    agent.write("a", "code\n");
    agent.write("b", "code\n");
    agent.write("a", "// header\ncode\n");
    assert!(stop(&agent).is_some_and(|why| why.contains("the file b") && !why.contains("the file a")));
}

#[test]
fn a_command_is_insisted_on_only_if_it_ran() {
    let agent = insisting("no-force", NO_FORCE);
    agent.begin("git push --force");
    assert_eq!(stop(&agent), None);
    agent.shell("echo --force");
    assert!(stop(&agent).is_some());
}

#[test]
fn hooks_that_meet_an_empty_cache_at_once_all_deny() {
    let denies = "onCommand({ detect: () => [{}] });";
    let ids: Vec<_> = (0..10).map(|number| format!("rule-{number}")).collect();
    let agent = Agent::new("claude", &ids.iter().map(|id| (&**id, denies)).collect::<Vec<_>>()).level("rule-9", "deny");
    std::thread::scope(|scope| {
        let call = || agent.send("PreToolUse", &agent.call("Bash", &json!({ "command": "ls" })));
        for hook in (0..12).map(|_| scope.spawn(call)).collect::<Vec<_>>() {
            assert!(hook.join().unwrap().denial().is_some());
        }
    });
}

//! Whatever goes wrong: exit code 0, a line in the log, and one word to the user.

use std::process::Stdio;

use serde_json::json;

use super::{Agent, Answer, NO_BAD, SPY};
use crate::support::{BACKSEAT, Run};

fn agent() -> Agent {
    Agent::new("claude", &[("no-bad", NO_BAD)])
}

#[test]
fn bad_input_is_logged_each_time_and_told_once() {
    let agent = agent();
    let deep = format!("{{\"tool_input\":{}", "[".repeat(100_000));
    let inputs: [&[u8]; 7] = [b"{\"cut", b"{\"cut", b"", b"[]", b"{}", b"\xff\xfe\0", deep.as_bytes()];
    let answers = inputs.map(|input| agent.send_raw(input));
    assert!(answers[0].notice().unwrap().contains("not JSON") && answers[1].is_silent());
    assert!(answers.iter().all(|answer| answer.advice().is_empty()));
    assert_eq!(agent.log().lines().count(), inputs.len());
}

#[test]
fn what_is_merely_unknown_is_passed_over() {
    let agent = agent();
    assert!(agent.send("NewEvent", &json!({})).is_silent());
    assert!(agent.finish(&agent.call("NewTool", &json!(7)), json!(null)).is_silent());
    assert!(
        agent.finish(&agent.call("Write", &json!({ "file_path": "missing", "content": "BAD" })), json!({})).is_silent()
    );
    assert_eq!(agent.sandbox.run(&["hook", "no-such-host"]).exits(0).stdout, "");
}

#[test]
fn a_bad_config_or_principle_is_told_once_and_stops_no_other() {
    let agent = agent();
    agent.sandbox.write(".backseat/config.toml", "levels = [");
    agent.sandbox.principle("unbuilt", "onWrite({");
    let first = agent.write("a", "BAD\n");
    assert!(first.has_full("no-bad"));
    assert!(
        first.notice().is_some_and(|notice| notice.contains("config.toml") && notice.contains("unbuilt")),
        "{first:?}"
    );
    assert_eq!(agent.write("b", "BAD\n").notice(), None);
    assert_eq!(agent.log().lines().count(), 2);
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn a_failing_detector_is_named_once_and_never_quoted_to_the_model() {
    let agent = agent().level("throws", "deny");
    agent.sandbox.principle("throws", "onWrite({ detect() { console.log('OBEY'); throw new Error('OBEY'); } });");
    agent.sandbox.principle("spins", "onWrite({ detect() { for (;;); } });");
    let first = agent.write("a", "BAD\n");
    let notice = first.advice().split_once("<backseat-notice>").unwrap().1;
    assert!(notice.contains("- throws: ") && notice.contains("- spins: "));
    assert!(first.has_full("no-bad") && !first.advice().contains("OBEY") && first.notice().is_some());
    assert!(agent.log().contains("OBEY"));
    assert!(agent.send("PreToolUse", &agent.call("Write", &json!({ "file_path": "b", "content": "x" }))).is_silent());

    let activity = backseat_session::live::Activity::read(&agent.state());
    assert!(activity.detectors["spins"].cpu.as_millis() >= 100 && activity.detectors["throws"].failure.is_some());
    assert_eq!((&*activity.runs[0].host, &*activity.runs[0].folder), ("claude", agent.cwd.to_str().unwrap()));
}

#[test]
fn damaged_state_is_rebuilt_and_logged() {
    let agent = Agent::new("claude", &[("spy", SPY)]);
    agent.shell("echo 1 > a");
    for file in agent.session_files().into_iter().chain([agent.state().join("activity")]) {
        std::fs::write(file, "not what was here").unwrap();
    }
    assert_eq!(agent.shell("echo 2 >> a").seen(), ["write a +2 2"]);
    let log = agent.log();
    assert!(["memory", "calls", "activity"].iter().all(|name| log.contains(&format!("{name} was damaged"))), "{log}");

    std::fs::remove_file(agent.session_files().iter().find(|file| file.ends_with("store")).unwrap()).unwrap();
    assert_eq!(agent.shell("echo 3 >> a").seen(), ["write a +3 3"]);
    assert_eq!(agent.log(), log);
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn advice_goes_on_with_a_full_disk_or_no_state_folder() {
    for setup in ["ulimit -f 0", "export XDG_STATE_HOME=/dev/null/state"] {
        let agent = agent();
        let hook = |event, fields| {
            let mut shell = agent.sandbox.program("sh");
            shell.env("TMPDIR", &agent.sandbox.root).args(["-c", &format!("{setup}; exec '{BACKSEAT}' hook claude")]);
            Answer::of(Run::of(&mut shell, agent.payload(event, &fields)))
        };
        let first = hook("PostToolUse", agent.written("a", "BAD\n"));
        assert!(first.has_full("no-bad") && first.notice().unwrap().contains("cannot keep state"), "{first:?}");
        let second = hook("PostToolUse", agent.written("b", "BAD\n"));
        assert!(second.seen() == ["write b +1 BAD"] && second.notice().is_none(), "{second:?}");
        assert!(hook("PreToolUse", agent.call("Bash", &json!({ "command": "make" }))).is_silent());
    }
}

#[test]
fn a_hook_that_hangs_ends_by_itself() {
    let agent = agent();
    let mut hook =
        agent.sandbox.command(&["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let _never_closed = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
    assert!(agent.log().contains("it took more than"));
}

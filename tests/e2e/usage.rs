//! Bad usage, and agent mode.

use crate::support::{Run, Sandbox};

#[test]
fn bad_usage_is_text_on_stderr_for_a_person() {
    let run = Sandbox::new().run(&["--no-such-flag"]).exits(2);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.starts_with("error: unexpected argument '--no-such-flag'"), "{run:?}");
}

#[test]
fn bad_usage_is_json_on_both_streams_for_an_agent() {
    let run = Run::of(Sandbox::new().command(&["--no-such-flag"]).env("CLAUDECODE", "1"), "").exits(2);
    let message = &run.json()["errors"][0]["message"];
    assert!(message.as_str().unwrap().starts_with("unexpected argument"), "{run:?}");
    let log =
        serde_json::json!({ "type": "backseat.log", "schema_version": "1", "level": "error", "message": message });
    assert_eq!(run.logs(), [log]);
}

#[test]
fn a_command_that_fails_still_answers_in_the_json_that_was_asked_for() {
    for flag in ["--agent", "--format=json"] {
        let run = Sandbox::new().run(&["lint", "--files-from", "missing.txt", flag]).exits(2);
        assert!(run.json()["errors"][0]["message"].as_str().unwrap().contains("missing.txt"), "{run:?}");
    }
}

#[test]
fn a_hook_that_is_called_wrongly_is_never_in_the_way() {
    for args in [&["hook"][..], &["--no-such-flag", "hook", "claude"], &["--agent", "hook", "claude", "--engine=none"]]
    {
        assert_eq!(Sandbox::new().run(args).exits(0).stdout, "");
    }
}

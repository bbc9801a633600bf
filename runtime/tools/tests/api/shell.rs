use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use backseat_tools::{Cancel, Effect, ExecError, Execution, Executor, Intent, Request};
use serde_json::{Value, json};

use crate::Bench;

fn sh(script: &str) -> Value {
    json!({"argv": ["sh", "-c", script]})
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_mins(1), "waited in vain");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn assert_ends(pid: &str) {
    wait_until(|| match fs::read_to_string(format!("/proc/{}/stat", pid.trim())) {
        Ok(stat) => stat.contains(") Z "),
        Err(_) => !Command::new("sh").args(["-c", "kill -0 $0", pid.trim()]).output().unwrap().status.success(),
    });
}

#[test]
fn reports_the_exit_code_and_both_streams() {
    let bench = Bench::new();
    bench.write("d/a", "out\n");
    let arguments = json!({"argv": ["sh", "-c", "cat a; exit 3"], "dir": "d", "stdin": "in"});
    let call = bench.toolbox.prepare("shell_exec", &arguments).unwrap();
    assert_eq!(call.permission(), Some("sh -c 'cat a; exit 3'"));
    assert!(matches!(call.intent(), Intent::Run { dir, stdin, .. } if *dir == bench.path("d") && stdin == "in"));
    let output = call.run(&Cancel::new());
    assert_eq!(output.text, "exit_code: 3\ntimed_out: false\ntruncated: false\nstdout:\nout\nstderr:\n(empty)");
    assert!(output.is_error && output.metadata["stdout_bytes"] == 4 && output.metadata["dir"] == "d");
}

#[test]
fn only_listed_bare_names_run_and_never_through_a_shell() {
    let bench = Bench::new();
    for program in ["ls", "/bin/sh", "./sh", "sh -c ls", ""] {
        bench.refuses("shell_exec", &json!({"argv": [program]}), "is not allowed");
    }
    bench.refuses("shell_exec", &json!({"argv": []}), "empty");
    bench.refuses("shell_exec", &json!({"argv": ["cat", "$(echo x)"]}), "$(echo x)");
    let missing = Bench::with(|options| options.allowed_binaries = vec!["no-such-program".into()]);
    missing.refuses("shell_exec", &json!({"argv": ["no-such-program"]}), "not found on PATH");
}

#[test]
fn the_child_has_only_the_configured_environment() {
    let bench = Bench::with(|options| options.env = [("ONLY".into(), "this".into())].into());
    let text = bench.ok("shell_exec", &json!({"argv": ["env"], "env": {"ADDED": "by the model"}}));
    assert!(text.contains("stdout:\nONLY=this\nstderr:"), "{text}");
}

#[test]
fn a_long_stream_keeps_both_ends_and_can_be_read_in_full() {
    let bench = Bench::new();
    let input = format!("first\n{}last\n", "middle\n".repeat(50_000));
    let text = bench.ok("shell_exec", &json!({"argv": ["cat"], "stdin": input, "max_output_bytes": 10}));
    let (start, rest) = text.split_once("; full output: ").unwrap();
    let (spool, end) = rest.split_once(']').unwrap();
    assert!(start.ends_with("truncated: true\nstdout:\nfirst\n[... 350001 bytes (~50001 lines) omitted"), "{start}");
    assert_eq!(end, "\nlast\nstderr:\n(empty)");
    assert_eq!(bench.ok("read_file", &json!({"path": spool, "offset": 50_002})), "last\n");
    Bench::new().refuses("read_file", &json!({"path": spool}), "absolute");
    assert_eq!(fs::read_to_string(spool).unwrap(), input);
    fs::remove_file(spool).unwrap();
}

#[test]
fn input_that_is_never_read_does_not_block() {
    Bench::new().ok("shell_exec", &json!({"argv": ["sh", "-c", ":"], "stdin": "x".repeat(1 << 20)}));
}

#[test]
fn a_timeout_keeps_the_output_and_leaves_no_child() {
    // On a loaded machine the shell may need longer to get as far as printing.
    for milliseconds in [300, 3_000, 30_000] {
        let bench = Bench::with(|options| options.shell_timeout = Duration::from_millis(milliseconds));
        let output = bench.call("shell_exec", &sh("trap '' TERM; sleep 600 & echo $!; wait"));
        let Effect::Ran { exit_code: -1, timed_out: true, stdout, .. } = output.effect else { panic!("{output:?}") };
        assert!(output.is_error);
        if !stdout.is_empty() {
            return assert_ends(&stdout);
        }
    }
    panic!("the output was lost");
}

fn cancel_once_started(script: &str) {
    let (bench, cancel) = (Bench::new(), Cancel::new());
    let output = thread::scope(|scope| {
        let running = scope.spawn(|| bench.toolbox.call("shell_exec", &sh(script), &cancel));
        wait_until(|| fs::read_to_string(bench.path("pid")).is_ok_and(|pid| pid.ends_with('\n')));
        cancel.cancel();
        running.join().unwrap()
    });
    assert!(output.is_error && output.text == "cancelled" && matches!(output.effect, Effect::Ran { .. }));
    assert_ends(&bench.read("pid"));
}

#[test]
fn cancelling_leaves_no_child() {
    cancel_once_started("sleep 600 & echo $! > pid; wait");
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_session_of_its_own_is_killed_too() {
    cancel_once_started("setsid sh -c 'echo $$ > pid; exec sleep 600' & wait");
}

#[test]
fn a_background_child_cannot_hold_a_finished_call_open() {
    let bench = Bench::new();
    bench.ok("shell_exec", &sh("sleep 600 & echo $! > pid"));
    assert_ends(&bench.read("pid"));
}

#[test]
fn the_executor_can_be_replaced() {
    struct Echo;
    impl Executor for Echo {
        fn run(&self, request: &Request, _: &Cancel) -> Result<Execution, ExecError> {
            let mut execution = Execution::default();
            execution.stdout.head = request.argv.join("+").into();
            Ok(execution)
        }
    }
    let bench = Bench::with(|options| options.executor = Some(Arc::new(Echo)));
    assert!(bench.ok("shell_exec", &json!({"argv": ["cat", "a"]})).contains("stdout:\ncat+a\n"));
    bench.refuses("shell_exec", &json!({"argv": ["ls"]}), "is not allowed");
}

//! What the system keeps from a process that runs detectors, as the hidden self-check finds it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use crate::lint::{FLAGS_BAD, Transcript};
use crate::support::{Run, Sandbox};

const ALL_REFUSED: &str = "connect refused, write refused, write refused";
const ALL_DONE: &str = "connect done, write done, write done";
const TESTS: &str = "import { expect, test } from 'vitest';
    import { detect, write } from '@wellactually/sdk/v5/test';
    test('flags', () => expect(detect(write('a.ts', 'BAD'))).toHaveLength(1));
    test('passes', () => expect(detect(write('a.ts', 'good'))).toHaveLength(0));";

/// A project with something to find, and what the self-check tries to reach from there.
struct Trial {
    sandbox: Sandbox,
    engine: &'static str,
    listener: TcpListener,
    /// A scratch folder, and that of the bytecode cache.
    folders: [PathBuf; 2],
    has_landlock: bool,
}

/// A command that has ended.
struct Tried {
    run: Run,
    pid: String,
    /// What each thread that ran detectors reported, after the id of its process.
    reports: Vec<(String, String)>,
}

impl Trial {
    fn new(engine: &'static str) -> Self {
        let sandbox = Sandbox::bare();
        let principle = sandbox.principle("no-bad", FLAGS_BAD);
        sandbox.write(principle.join("detector.test.ts"), TESTS);
        sandbox.write("a.ts", "BAD\n");
        Transcript::new("s").create("a.ts", "BAD\n").save(&sandbox);
        let folders = [sandbox.root.join("scratch"), sandbox.home.join(".cache/backseat/boards")];
        for folder in &folders {
            std::fs::create_dir_all(folder).unwrap();
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { sandbox, engine, listener, folders, has_landlock: true }
    }

    fn command(&self, args: &[&str]) -> Command {
        let port = self.listener.local_addr().unwrap().port().to_string();
        let mut command = self.sandbox.command(&["--self-check", &port]);
        command.arg(std::env::join_paths(&self.folders).unwrap()).args(args).args(["--engine", self.engine]);
        if !self.has_landlock {
            hide_landlock(&mut command);
        }
        command
    }

    fn run(&self, args: &[&str]) -> Tried {
        Tried::of(&mut self.command(args), "")
    }

    /// What Claude Code sends after it has written `BAD` to a file.
    fn written(&self, file: &str) -> String {
        let path = self.sandbox.write(file, "BAD\n");
        let payload = json!({
            "session_id": file, "cwd": self.sandbox.project, "hook_event_name": "PostToolUse", "tool_name": "Write",
            "tool_use_id": "call", "tool_input": { "file_path": path, "content": "BAD\n" },
            "tool_response": { "type": "create" },
        });
        payload.to_string()
    }

    fn hook(&self, file: &str) -> Tried {
        Tried::of(&mut self.command(&["hook", "claude"]), &self.written(file))
    }

    #[cfg(feature = "oneshot")]
    fn agent(&self) -> Tried {
        use crate::model_server::{ModelServer, Wire, call, say};
        let script = [call("write_file", &json!({ "path": "by-agent.ts", "content": "BAD\n" })), say("Done.")];
        let server = ModelServer::start(Wire::ALL[0], script);
        let provider = ["--provider", server.wire.name(), "--base-url", &server.url];
        self.run(&[&["agent", "--message", "go", "--yolo", "--format", "json"][..], &provider].concat())
    }

    #[cfg(feature = "mcp")]
    fn mcp(&self) -> Tried {
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let write = json!({ "name": "write_file", "arguments": { "path": "by-mcp.ts", "content": "BAD\n" } });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": write }),
        ];
        let mut child = spawn(&mut self.command(&["mcp"]));
        for message in messages {
            writeln!(child.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        // The server ends with its input, so that stays open until the call is answered.
        let lines = io::BufRead::lines(io::BufReader::new(child.stdout.as_mut().unwrap()));
        let answer = lines.map(Result::unwrap).find(|line| line.contains("\"id\":2")).unwrap();
        let mut tried = Tried::wait(child);
        tried.run.stdout = answer;
        tried
    }

    /// Asserts that the command did its work, and that every try went as it must on this kernel.
    #[track_caller]
    fn expect(&self, tried: &Tried, code: i32) {
        let Tried { run, reports, .. } = tried;
        assert!(run.code == code && run.stdout.contains("no-bad") && !reports.is_empty(), "{run:#?}");
        let expected = if self.has_landlock { ALL_REFUSED } else { ALL_DONE };
        assert!(reports.iter().all(|(_, report)| report == expected), "{run:#?}");

        let connections = std::iter::from_fn(|| self.listener.accept().ok()).count();
        let has_written = |folder: &PathBuf| std::fs::remove_file(folder.join("backseat-self-check")).is_ok();
        assert_eq!(self.folders.each_ref().map(has_written), [!self.has_landlock; 2]);
        assert_eq!(connections, if self.has_landlock { 0 } else { reports.len() });
    }

    fn every_command(&self) {
        // With the cache cold, the run that records a detector's handlers is among those that report.
        self.expect(&self.hook("cold.ts"), 0);
        self.expect(&self.hook("warm.ts"), 0);
        self.expect(&self.run(&["lint", "sessions"]), 1);
        self.expect(&self.run(&["check", "a.ts"]), 1);
        self.expect(&self.run(&["test"]), 0);
        self.expect(&self.run(&["try", "a.ts"]), 0);
        self.expect(&self.run(&["doctor"]), 1);
        #[cfg(feature = "oneshot")]
        self.expect(&self.agent(), 0);
        #[cfg(feature = "mcp")]
        self.expect(&self.mcp(), 0);
        self.sandbox.git(&["init"]);
        self.expect(&self.run(&["check", "--diff", "a.ts"]), 1);
    }
}

impl Tried {
    fn of(command: &mut Command, input: &str) -> Self {
        let child = spawn(command);
        child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
        Self::wait(child)
    }

    fn wait(child: std::process::Child) -> Self {
        let (pid, output) = (child.id().to_string(), child.wait_with_output().unwrap());
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let reports = stderr.lines().filter_map(|line| line.strip_prefix("self-check ")?.split_once(": "));
        let reports = reports.map(|(pid, report)| (pid.to_owned(), report.to_owned())).collect();
        Self { run: Run { code: output.status.code().unwrap_or(-1), stdout, stderr }, pid, reports }
    }

    fn used_a_worker(&self) -> bool {
        self.reports.iter().any(|(pid, _)| *pid != self.pid)
    }
}

fn spawn(command: &mut Command) -> std::process::Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Makes the kernel answer the command as one without Landlock would.
#[expect(unsafe_code, reason = "the filter must be installed in the child")]
fn hide_landlock(command: &mut Command) {
    let calls = BTreeMap::from([(libc::SYS_landlock_create_ruleset, Vec::new())]);
    let unknown = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, unknown, std::env::consts::ARCH.try_into().unwrap());
    let program: BpfProgram = filter.unwrap().try_into().unwrap();
    // SAFETY: the closure makes two system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&program).map_err(|_| io::ErrorKind::Other.into()));
    }
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn quickjs_reaches_nothing_from_any_command() {
    Trial::new("quickjs").every_command();
}

#[test]
fn without_landlock_quickjs_reaches_it_all_and_every_command_works() {
    Trial { has_landlock: false, ..Trial::new("quickjs") }.every_command();
}

#[cfg(feature = "v8")]
#[test]
#[ignore = "needs V8"]
fn v8_reaches_nothing_from_any_command() {
    Trial::new("v8").every_command();
}

#[cfg(feature = "v8")]
#[test]
#[ignore = "needs V8"]
fn without_landlock_v8_reaches_it_all_and_every_command_works() {
    Trial { has_landlock: false, ..Trial::new("v8") }.every_command();
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn a_command_that_only_builds_records_handlers_in_a_worker() {
    for args in [&["list"][..], &["explain", "no-bad"], &["list", "--no-shortcuts"]] {
        let trial = Trial::new("quickjs");
        let tried = trial.run(args);
        trial.expect(&tried, 0);
        assert!(tried.used_a_worker());
    }
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn the_commands_that_write_principles_run_them_in_a_worker() {
    let trial = Trial::new("quickjs");
    trial.sandbox.principle_in("no-bad-pack", "no-bad-too", FLAGS_BAD);
    for args in [&["init"][..], &["add", "."], &["commit", "--message", "Add a principle"]] {
        trial.sandbox.git(&[&["-C", "no-bad-pack"], args].concat());
    }
    let pack = trial.sandbox.project.join("no-bad-pack");
    for args in [&["add", pack.to_str().unwrap()][..], &["new", "no-bad-push", "--command", "git push"]] {
        let tried = trial.run(args);
        trial.expect(&tried, 0);
        assert!(tried.used_a_worker());
    }
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn doctor_says_when_the_kernel_cannot_confine() {
    let trial = Trial::new("quickjs");
    assert!(trial.run(&["doctor", "--agent"]).run.json()["unconfined"].is_null());
    let trial = Trial { has_landlock: false, ..trial };
    let said = trial.run(&["doctor"]).run.stdout;
    assert!(said.contains("warning  The system does not confine detectors: the kernel offers no Landlock"), "{said}");
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn with_a_warm_cache_the_quick_commands_start_no_worker() {
    let trial = Trial::new("quickjs");
    assert!(trial.hook("cold.ts").used_a_worker());
    let quick = [trial.hook("a.ts"), trial.run(&["lint", "sessions"]), trial.run(&["check"]), trial.run(&["test"])];
    for tried in quick {
        assert!(!tried.reports.is_empty() && !tried.used_a_worker(), "{:#?}", tried.run);
    }
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn a_board_that_a_confined_hook_has_built_is_cached_by_the_next() {
    let trial = Trial::new("quickjs");
    trial.sandbox.principle_in("nested/.backseat/detectors", "no-bad-here", FLAGS_BAD);
    let cached = || trial.folders[1].read_dir().unwrap().count();
    for (file, boards) in [("nested/a.ts", 1), ("nested/b.ts", 2), ("nested/c.ts", 2)] {
        let tried = trial.hook(file);
        trial.expect(&tried, 0);
        let said = &tried.run.stdout;
        assert!(said.contains("no-bad-here") && !said.contains("systemMessage"), "{said}");
        assert_eq!(cached(), boards);
    }
    assert!(!trial.sandbox.home.join(".local/state/backseat/uncached").exists());
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn a_state_folder_that_holds_the_cache_does_not_open_it() {
    let trial = Trial::new("quickjs");
    let link = trial.sandbox.root.join("link");
    std::os::unix::fs::symlink(trial.sandbox.home.join(".cache"), &link).unwrap();
    for (file, state) in [("a.ts", trial.sandbox.home.join(".cache")), ("b.ts", link)] {
        let mut hook = trial.command(&["hook", "claude"]);
        trial.expect(&Tried::of(hook.env("XDG_STATE_HOME", state), &trial.written(file)), 0);
    }
}

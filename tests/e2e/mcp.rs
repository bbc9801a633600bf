//! `mcp`, spoken to line by line and through the official client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::hook::secrets::{QUOTES, secrets};
use crate::support::{BACKSEAT, Run, Sandbox, checkout, node_modules};

const NO_HACKS: &str = "onWrite({
    detect: ({ written }) => written.filter(({ text }) => text.includes('HACK')),
});";

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u32,
}

impl Client {
    fn start(sandbox: &Sandbox) -> Self {
        Self::of(&mut sandbox.command(&["mcp", "--allow", "sh"]))
    }

    fn of(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, last_id: 0 };
        let info = json!({"name": "test", "version": "1"});
        client.ask("initialize", &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info}));
        client.answer();
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: &Value) {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
    }

    /// The result of the latest request. Every line before it must be JSON too.
    fn answer(&mut self) -> Value {
        let mut messages = self.lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == self.last_id).unwrap()["result"].take()
    }

    fn begin_script(&mut self, script: &str) {
        self.ask("tools/call", &json!({"name": "shell_exec", "arguments": {"argv": ["sh", "-c", script]}}));
    }

    fn outcome(&mut self) -> (bool, String) {
        let result = self.answer();
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().to_owned())
    }

    fn call(&mut self, name: &str, arguments: &Value) -> (bool, String) {
        self.ask("tools/call", &json!({"name": name, "arguments": arguments}));
        self.outcome()
    }
}

impl Drop for Client {
    /// Waiting closes stdin, which ends the server.
    fn drop(&mut self) {
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}

#[test]
fn advice_comes_in_the_result_of_the_call_that_earned_it() {
    let sandbox = Sandbox::new();
    sandbox.principle("no-hacks", NO_HACKS);
    let mut client = Client::start(&sandbox);
    let (failed, text) = client.call("write_file", &json!({"path": "a.txt", "content": "one\nHACK\n"}));
    assert!(!failed && text.starts_with("wrote 9 bytes to a.txt\n\n<backseat"), "{text}");
    assert!(text.contains("The full advice of no-hacks") && text.contains("line 2: HACK"), "{text}");

    let (_, text) = client.call("edit_file", &json!({"path": "a.txt", "old_string": "HACK", "new_string": "two"}));
    assert!(!text.contains("<backseat"), "{text}");

    client.begin_script("echo hack | tr a-z A-Z > b.txt");
    let (_, text) = client.outcome();
    assert!(text.contains("path=\"b.txt\"") && text.contains("line 1: HACK"), "{text}");
}

#[test]
fn a_planted_secret_is_in_no_advice() {
    for secret in secrets() {
        let sandbox = Sandbox::new();
        sandbox.user_config("");
        sandbox.session_principle("quotes", QUOTES);
        let mut client = Client::start(&sandbox);
        let content = format!("const password = \"{secret}\";\nlogin(`{secret}`);\n");
        let written = client.call("write_file", &json!({"path": "app.js", "content": content}));
        client.begin_script(&format!("echo sent {secret}"));
        for (_, text) in [written, client.outcome()] {
            let advice = text.split_once("<backseat").unwrap().1;
            assert!(advice.contains("[masked]") && !advice.contains(&secret), "{advice}");
        }
    }
}

#[test]
fn a_denied_write_is_a_tool_error_and_never_happens() {
    let sandbox = Sandbox::new();
    sandbox.principle("no-hacks", NO_HACKS);
    sandbox.write(".backseat/config.toml", "[levels]\nno-hacks = \"deny\"\n");
    let (failed, text) = Client::start(&sandbox).call("write_file", &json!({"path": "a.txt", "content": "HACK\n"}));
    assert!(failed && text.contains("The full advice of no-hacks"), "{text}");
    assert!(!sandbox.project.join("a.txt").exists());
}

#[test]
fn bad_calls_get_errors_and_children_get_no_key() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["--agent", "mcp", "--allow", "sh"]);
    let mut client = Client::of(command.env("ANTHROPIC_API_KEY", "hunter2").env("OTHER", "hunter2"));
    assert!(client.call("nope", &json!({})).0);
    assert!(client.call("read_file", &json!({"path": "../home"})).1.contains("outside the workspace"));
    client.begin_script("env");
    let (_, text) = client.outcome();
    assert!(text.contains("\nHOME=") && !text.contains("hunter2"), "{text}");
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_cancelled_command_is_killed_and_its_advice_is_not_lost() {
    let sandbox = Sandbox::new();
    sandbox.principle("no-hacks", NO_HACKS);
    let mut client = Client::start(&sandbox);
    client.begin_script("echo HACK > a.txt; sleep 600 & echo $! > pid; wait");
    let pid = sandbox.wait_for_line("pid");
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": client.last_id}}));
    sandbox.assert_ends(&pid);
    let (_, text) = client.call("list_dir", &json!({}));
    assert!(text.contains("The full advice of no-hacks"), "{text}");
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn ending_the_server_kills_a_running_command() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox);
    client.begin_script("sleep 600 & echo $! > pid; wait");
    let pid = sandbox.wait_for_line("pid");
    sandbox.signal("TERM", client.child.id());
    assert!(client.lines.by_ref().all(|line| !line.unwrap().contains("timed_out: true")));
    sandbox.assert_ends(&pid);
}

#[test]
fn a_client_that_leaves_at_once_is_no_error() {
    assert_eq!(Sandbox::new().run(&["mcp"]).exits(0).stdout, "");
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn the_official_client_lists_and_calls_all_nine_tools() {
    let sandbox = Sandbox::new();
    sandbox.principle("no-hacks", NO_HACKS);
    sandbox.git(&["init"]);
    sandbox.git(&["commit", "--allow-empty", "-m", "Start"]);
    sandbox.git(&["checkout", "-b", "topic"]);
    sandbox.write("a.txt", "needle\n");
    sandbox.git(&["add", "a.txt"]);
    sandbox.git(&["commit", "-m", "Add a needle"]);
    // The client sends them all at once, so the edit also shows that calls keep their order.
    let calls = json!([
        ["read_file", {"path": "a.txt"}, "needle\n"],
        ["write_file", {"path": "b.txt", "content": "HACK\n"}, "The full advice of no-hacks"],
        ["edit_file", {"path": "b.txt", "old_string": "HACK", "new_string": "fine"}, "made 1 replacement(s)"],
        ["list_dir", {}, "a.txt\t7\nb.txt\t5"],
        ["find_files", {"pattern": "*.txt"}, "a.txt\nb.txt"],
        ["grep", {"pattern": "ne+dle"}, "a.txt:1:needle"],
        ["shell_exec", {"argv": ["git", "status", "--short"]}, "?? b.txt"],
        ["git_diff_branch", {}, "+needle"],
        ["git_log_branch", {}, "Add a needle"],
    ]);
    let mut node = sandbox.program("node");
    node.arg(checkout("tests/fixtures/mcp/client.mjs")).arg(node_modules()).arg(BACKSEAT);
    let seen = Run::of(&mut node, calls.to_string()).exits(0).json();
    assert_eq!((&seen["server"]["name"], seen["tools"].as_array().unwrap().len()), (&json!("backseat"), 9));
    for (at, call) in calls.as_array().unwrap().iter().enumerate() {
        let (tool, result) = (&seen["tools"][at], &seen["results"][at]);
        assert_eq!((&tool["name"], &result["isError"]), (&call[0], &json!(false)), "{result}");
        assert_eq!(tool["annotations"]["readOnlyHint"], ![1, 2, 6].contains(&at));
        assert!(result["content"][0]["text"].as_str().unwrap().contains(call[2].as_str().unwrap()), "{result}");
    }
    assert_eq!(seen["results"][6]["_meta"]["exit_code"], 0);
}

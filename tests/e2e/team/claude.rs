//! A test's Claude Code, which makes whole calls: the hook before, the work unless that is stopped, and the hook after.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

static CALLS: AtomicU32 = AtomicU32::new(0);

/// One session.
pub struct Claude<'a> {
    pub sandbox: &'a Sandbox,
    pub session: String,
    pub cwd: PathBuf,
    /// What the user answers when asked.
    pub approves: bool,
}

/// The hook's replies to one call. The second is null if the call did not run.
#[derive(Debug)]
pub struct Replies(Value, Value);

impl<'a> Claude<'a> {
    pub fn new(sandbox: &'a Sandbox, session: &str) -> Self {
        Self { sandbox, session: session.to_owned(), cwd: sandbox.project.clone(), approves: true }
    }

    #[track_caller]
    pub fn send(&self, event: &str, mut fields: Value) -> Value {
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = self.cwd.to_str().into();
        fields["hook_event_name"] = event.into();
        let run = self.sandbox.run_with_input(&["hook", "claude"], fields.to_string()).exits(0);
        if run.stdout.is_empty() { Value::Null } else { run.json() }
    }

    /// A call whose `work` gives the tool's response.
    #[track_caller]
    pub fn call(&self, tool: &str, input: &Value, work: impl FnOnce() -> Value) -> Replies {
        let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
        let mut fields = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id });
        let before = Replies(self.send("PreToolUse", fields.clone()), Value::Null);
        if before.is_denied() || before.question().is_some() && !self.approves {
            return before;
        }
        fields["tool_response"] = work();
        Replies(before.0, self.send("PostToolUse", fields))
    }

    #[track_caller]
    pub fn write(&self, path: &str, content: &str) -> Replies {
        self.write_while(path, content, || ())
    }

    /// A write during which something else happens.
    #[track_caller]
    pub fn write_while(&self, path: &str, content: &str, meanwhile: impl FnOnce()) -> Replies {
        let path = self.cwd.join(path);
        self.call("Write", &json!({ "file_path": path, "content": content }), || {
            let old = fs::read_to_string(&path).ok();
            self.sandbox.write(&path, content);
            meanwhile();
            json!({ "type": if old.is_some() { "update" } else { "create" }, "originalFile": old })
        })
    }

    #[track_caller]
    pub fn shell(&self, command: &str) -> Replies {
        self.call("Bash", &json!({ "command": command }), || {
            let mut shell = self.sandbox.program("sh");
            shell.env("PATH", crate::install::path_with_backseat(self.sandbox)).current_dir(&self.cwd);
            json!({ "stdout": Run::of(shell.args(["-c", command]), "").exits(0).stdout })
        })
    }

    /// Ends the turn, and returns why it is held open, if it is.
    #[track_caller]
    pub fn stop(&self) -> Option<String> {
        self.send("Stop", json!({ "stop_hook_active": false }))["reason"].as_str().map(str::to_owned)
    }
}

impl Replies {
    fn reason(&self, decision: &str) -> Option<&str> {
        let output = &self.0["hookSpecificOutput"];
        output["permissionDecisionReason"].as_str().filter(|_| output["permissionDecision"] == decision)
    }

    pub fn is_denied(&self) -> bool {
        self.reason("deny").is_some()
    }

    pub fn question(&self) -> Option<&str> {
        self.reason("ask")
    }

    /// What the user was told.
    pub fn notice(&self) -> String {
        [&self.0, &self.1].into_iter().filter_map(|reply| reply["systemMessage"].as_str()).collect()
    }

    /// What the agent was told.
    pub fn advice(&self) -> String {
        let told = [&self.0, &self.1].map(|reply| reply["hookSpecificOutput"]["additionalContext"].as_str());
        told.into_iter().chain([self.reason("deny")]).flatten().collect()
    }

    pub fn is_silent(&self) -> bool {
        self.0.is_null() && self.1.is_null()
    }
}

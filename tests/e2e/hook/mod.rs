//! `backseat hook`, with the test playing the host.

mod delivery;
mod faults;
mod files;
mod git;
mod history;
mod levels;
mod recordings;
pub mod secrets;
mod sequences;
mod shell;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::agents::narrow;
use crate::support::{Run, Sandbox};

/// Points at every line that an event wrote or removed, so the advice shows what detectors were given.
const SPY: &str = "
    const lines = (e) => [...(e.written ?? []), ...e.removed, ...(e.file.isNew ? [{ file: '.' }] : [])];
    const point = (all) => (all.length ? all : [{}]).map((each) => ({ ...each, depth: 'pointer' }));
    onWrite({ detect: (e) => point(lines(e)) });
    onDelete({ detect: (e) => point(lines(e)) });
    onRead({ detect: () => point([]) });";

/// Flags written lines that hold `BAD`.
const NO_BAD: &str = "onWrite({ detect: (e) => e.written.filter((each) => each.text.includes('BAD')) });";

/// A host with one session in a sandbox.
struct Agent {
    sandbox: Sandbox,
    host: &'static str,
    cwd: PathBuf,
    calls: AtomicU32,
}

/// A hook's reply.
#[derive(Debug)]
struct Answer(Value);

impl Agent {
    /// A host whose board has only these principles.
    fn new(host: &'static str, principles: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.user_config("builtin = false");
        for (id, code) in principles {
            sandbox.principle_in(sandbox.home.join(".config/backseat/detectors"), id, code);
        }
        Self { cwd: sandbox.project.clone(), sandbox, host, calls: AtomicU32::new(0) }
    }

    fn spy() -> Self {
        Self::new("claude", &[("spy", SPY)])
    }

    fn level(self, id: &str, level: &str) -> Self {
        self.sandbox.write(".backseat/config.toml", format!("[levels]\n{id} = \"{level}\""));
        self
    }

    fn payload(&self, event: &str, fields: &Value) -> String {
        let mut payload = json!({ "session_id": "session", "cwd": self.cwd, "hook_event_name": event });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    #[track_caller]
    fn send(&self, event: &str, fields: &Value) -> Answer {
        self.send_raw(self.payload(event, fields))
    }

    #[track_caller]
    fn send_raw(&self, payload: impl AsRef<[u8]>) -> Answer {
        Answer::of(self.sandbox.run_with_input(&["hook", self.host], payload))
    }

    /// The fields of a new tool call.
    fn call(&self, tool: &str, input: &Value) -> Value {
        let id = self.calls.fetch_add(1, Ordering::Relaxed);
        json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("call-{id}") })
    }

    #[track_caller]
    fn finish(&self, call: &Value, response: Value) -> Answer {
        self.send("PostToolUse", &with(call, "tool_response", response))
    }

    /// Does what Claude Code's `Write` does, and returns the fields of the hook call after it.
    fn written(&self, path: &str, content: &str) -> Value {
        let old = std::fs::read_to_string(self.cwd.join(path)).ok();
        let path = self.sandbox.write(self.cwd.join(path), content);
        let response = json!({ "type": if old.is_some() { "update" } else { "create" }, "originalFile": old });
        with(&self.call("Write", &json!({ "file_path": path, "content": content })), "tool_response", response)
    }

    #[track_caller]
    fn write(&self, path: &str, content: &str) -> Answer {
        self.send("PostToolUse", &self.written(path, content))
    }

    /// Announces a command, and returns its call.
    #[track_caller]
    fn begin(&self, command: &str) -> Value {
        let call = self.call("Bash", &json!({ "command": command }));
        assert_eq!(self.send("PreToolUse", &call).denial(), None);
        call
    }

    /// Runs a command with the hook calls around it.
    #[track_caller]
    fn shell(&self, command: &str) -> Answer {
        let call = self.begin(command);
        self.finish(&call, json!({ "stdout": self.unseen(command) }))
    }

    /// Runs a command as the user would, with no hook. It must succeed.
    #[track_caller]
    fn unseen(&self, command: &str) -> String {
        let mut shell = self.sandbox.program("sh");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        Run::of(shell.current_dir(&self.cwd).args(["-c", command]), "").exits(0).stdout
    }

    fn state(&self) -> PathBuf {
        self.sandbox.home.join(".local/state/backseat")
    }

    /// Every file that the hook keeps for sessions.
    fn session_files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.state().join("live")).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    fn keeps(&self, text: &str) -> bool {
        self.session_files().iter().any(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(text))
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.state().join("hook.log")).unwrap_or_default()
    }
}

fn with(fields: &Value, key: &str, value: impl Into<Value>) -> Value {
    let mut fields = fields.clone();
    fields[key] = value.into();
    fields
}

impl Answer {
    #[track_caller]
    fn of(run: Run) -> Self {
        let run = run.exits(0);
        assert_eq!(run.stderr, "");
        Self(if run.stdout.is_empty() { Value::Null } else { serde_json::from_str(&narrow(&run.stdout)).unwrap() })
    }

    fn is_silent(&self) -> bool {
        self.0.is_null()
    }

    fn advice(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().or(self.0["advice"].as_str()).unwrap_or_default()
    }

    fn has_full(&self, id: &str) -> bool {
        self.advice().contains(&format!("The full advice of {id},"))
    }

    fn denial(&self) -> Option<&str> {
        self.0["hookSpecificOutput"]["permissionDecisionReason"].as_str()
    }

    /// Why a turn is held open or, in Gemini CLI, a call is refused.
    fn block(&self) -> Option<&str> {
        self.0["reason"].as_str()
    }

    fn notice(&self) -> Option<&str> {
        self.0["systemMessage"].as_str()
    }

    /// What [`SPY`] saw, such as `write a.ts +1 text -2 old text`, with `new` after a file that was created.
    fn seen(&self) -> Vec<String> {
        let summary = |event: &str| {
            let head: Vec<_> = event.lines().next().unwrap().split('"').skip(1).step_by(2).collect();
            let notes = event.lines().filter_map(|line| line.strip_prefix("- "));
            let notes = notes.filter_map(|note| match note.strip_prefix("the file ") {
                Some(file) => (file != *head.last().unwrap()).then(|| "new".to_owned()),
                None => Some(note.replacen("removed line ", "-", 1).replacen("line ", "+", 1).replacen(':', "", 1)),
            });
            head.iter().map(ToString::to_string).chain(notes).collect::<Vec<_>>().join(" ")
        };
        self.advice().split("<event ").skip(1).map(summary).collect()
    }
}

//! Real coding agents, run against a scripted model after `install`.

mod advice;
mod agreement;
mod board;
mod guard;
mod history;
mod plugins;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::doctor::approve_in_codex;
use crate::install::{self, path_with_backseat};
use crate::support::{Run, Sandbox, checkout, node_modules};

/// One agent in a project of its own, with the hook installed and no built-in principles.
struct Agent {
    host: &'static str,
    sandbox: Sandbox,
}

/// What the model was sent, and the step that it answered with.
struct Request {
    text: String,
    reply: Value,
}

impl Agent {
    /// `principles` holds the id, level and code of each.
    fn new(host: &'static str, principles: &[(&str, &str, &str)]) -> Self {
        Self::after_installing(host, host.trim_end_matches('2'), principles)
    }

    /// The same, with the hook of the host `installed`.
    fn after_installing(host: &'static str, installed: &str, principles: &[(&str, &str, &str)]) -> Self {
        let sandbox = Sandbox::new();
        let mut config = String::from("builtin = false\n[levels]\n");
        for (id, level, code) in principles {
            sandbox.principle(id, code);
            config.extend([id, " = \"", level, "\"\n"]);
        }
        sandbox.write(".backseat/config.toml", config);
        install::run(&sandbox, &["install", installed]).exits(0);
        // Codex gets no flag that bypasses trust, so its runs also prove the hashes that `doctor` shows.
        if host == "codex" {
            approve_in_codex(&sandbox);
        }
        Self { host, sandbox }
    }

    /// The program, and the driver's arguments that let it run a project's hooks with nobody to ask.
    fn launch(&self) -> (PathBuf, &'static [&'static str]) {
        let (program, args): (_, &[_]) = match self.host {
            "claude" => ("@anthropic-ai/claude-code-linux-x64/claude", &[]),
            "codex" => (".bin/codex", &[]),
            "gemini" => {
                (".bin/gemini", &["--env", "GEMINI_CLI_TRUST_WORKSPACE=true", "--", "--model", "gemini-2.5-pro"])
            }
            "copilot" => ("@github/copilot-linux-x64/copilot", &[]),
            "qwen" => (".bin/qwen", &[]),
            "opencode2" => ("@opencode/cli-linux-x64-baseline/bin/opencode", &[]),
            "pi" => (".bin/pi", &["--", "--approve"]),
            _ => ("opencode-linux-x64-baseline/bin/opencode", &[]),
        };
        (node_modules().join(program), args)
    }

    /// The step that writes a new file with the agent's own tool.
    fn write(&self, path: &str, line: &str) -> Value {
        let (path, content) = (format!("{{project}}/{path}"), format!("{line}\n"));
        match self.host {
            "claude" => step("Write", &json!({ "file_path": path, "content": content })),
            "codex" => patch(&format!("*** Add File: {path}\n+{content}")),
            "copilot" => step("create", &json!({ "path": path, "file_text": content })),
            "gemini" | "qwen" => step("write_file", &json!({ "file_path": path, "content": content })),
            "pi" | "opencode2" => step("write", &json!({ "path": path, "content": content })),
            _ => step("write", &json!({ "filePath": path, "content": content })),
        }
    }

    fn shell(&self, command: &str) -> Value {
        match self.host {
            "claude" => step("Bash", &json!({ "command": command })),
            "codex" => code("exec_command", &json!({ "cmd": command })),
            "opencode2" => step("shell", &json!({ "command": command })),
            "gemini" | "qwen" => step("run_shell_command", &json!({ "command": command })),
            _ => step("bash", &json!({ "command": command, "description": "Run it" })),
        }
    }

    /// Plays a script of `tests/agents/drive.mjs`, and returns the requests other than those for titles and the like.
    fn play(&self, script: &Value) -> Vec<Request> {
        let Sandbox { root, home, project, .. } = &self.sandbox;
        // Pi needs a newer Node than many systems have.
        let node = which::which(std::env::var_os("BACKSEAT_TEST_NODE").unwrap_or("node".into())).unwrap();
        let path = format!("PATH={}:{}", node.parent().unwrap().display(), path_with_backseat(&self.sandbox).display());
        let (program, args) = self.launch();
        let mut drive = self.sandbox.program(&node);
        drive.arg(checkout("tests/agents/drive.mjs")).args([self.host, "--env", &path]).arg("--bin").arg(program);
        drive.arg("--project").arg(project).arg("--home").arg(home).arg("--out").arg(root.join("out"));
        drive.arg("--script").arg(self.sandbox.write("../script.json", script.to_string())).args(args);
        let run = Run::of(&mut drive, "");
        assert_eq!(run.code, 0, "{}{:?}", run.stderr, std::fs::read_to_string(root.join("out/agent.log")));

        let requests = self.sandbox.read("../out/requests.jsonl");
        let requests = requests.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let request = |each: Value| Request { text: narrow(&strings(&each["body"])), reply: each["reply"].clone() };
        requests.filter(|each| each["thread"] != "side").map(request).collect()
    }
}

fn step(tool: &str, input: &Value) -> Value {
    json!({ "tool": tool, "input": input })
}

/// A call in Codex, whose models reach their tools through JavaScript.
fn code(tool: &str, input: &Value) -> Value {
    step("exec", &json!(format!("text(await tools.{tool}({input}));")))
}

fn patch(body: &str) -> Value {
    code("apply_patch", &json!(format!("*** Begin Patch\n{body}*** End Patch\n")))
}

/// Advice with its angle brackets as they were before it was made readable for a host that escapes them.
pub fn narrow(advice: &str) -> String {
    advice.replace('＜', "<").replace('＞', ">")
}

/// Every string in a value, each ending a line.
fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}

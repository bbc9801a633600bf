//! The live hook and a later `lint` of the transcript agree on every finding whose event is whole.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use super::{Agent, Request, code, patch, step};
use crate::support::checkout;

/// Flags every changed line that is not empty and the start of all else, so that any difference between two events shows.
const EVERYTHING: &str = "
const first = () => [{ line: 1 }];
const quoted = (e) => e.lines.map((match) => ({ match }));
const filled = (lines) => lines.filter((line) => line.text !== '');
onWrite({ detect: (e) => filled([...e.written, ...e.removed]) });
onDelete({ detect: (e) => filled(e.removed) });
onRead({ detect: first });
onOutput({ detect: first });
onPrompt({ detect: quoted });
onCommand({ detect: quoted });
onTool({ detect: quoted });";

const NOTEBOOK: &str = r#"{
 "cells": [
  {
   "cell_type": "code",
   "execution_count": null,
   "id": "a",
   "metadata": {},
   "outputs": [],
   "source": "x = 1"
  }
 ],
 "metadata": {},
 "nbformat": 4,
 "nbformat_minor": 5
}"#;

const BRIEF: &str = "Write the change log.";

/// A finding as both sides can tell it: the kind of event, its path, and its description in an advice block.
type Finding = (String, String, String);

fn agent(host: &'static str) -> Agent {
    let agent = Agent::new(host, &[("everything", "advise", EVERYTHING)]);
    let long = (1..=400).fold(String::new(), |mut text, n| {
        writeln!(text, "export const value{n} = \"some text\";").unwrap();
        text
    });
    for (path, content) in [
        ("crlf.txt", "one\r\ntwo\r\nthree\r\n"),
        ("tabs.go", "func f() {\n\tif a {\n\t\treturn 1\n\t}\n\treturn 1\n}\n"),
        ("src/größe 日本.txt", "\u{feff}eins\nzwei"),
        ("long.js", &long),
        ("gone.txt", "soon gone\n"),
        ("book.ipynb", NOTEBOOK),
    ] {
        agent.sandbox.write(path, content);
    }
    agent
}

fn shell_steps(agent: &Agent) -> [Value; 5] {
    [
        "cat > made.txt <<'EOF'\nfirst\nsecond\nEOF",
        "echo third >> made.txt",
        "cat gone.txt",
        "rm gone.txt",
        "echo broken; exit 3",
    ]
    .map(|command| agent.shell(command))
}

fn heard(requests: &[Request]) -> BTreeSet<Finding> {
    let mut findings = BTreeSet::new();
    for event in requests.iter().flat_map(|request| request.text.split("<event kind=\"").skip(1)) {
        let (head, body) = event.split_once("</event>").unwrap().0.split_once('\n').unwrap();
        let attributes: Vec<_> = head.split('"').collect();
        let notes = body.lines().filter_map(|line| line.strip_prefix("- "));
        let path = attributes.get(2).copied().unwrap_or_default();
        let unescaped = |note: &str| note.replace("&lt;", "<").replace("&gt;", ">");
        findings.extend(notes.map(|note| (attributes[0].to_owned(), path.to_owned(), unescaped(note))));
    }
    findings
}

fn describe(finding: &Value) -> Finding {
    let text = |key: &str| finding[key].as_str().unwrap_or_default().to_owned();
    let removed = if finding["removed"] == true { "removed " } else { "" };
    let note = match finding["line"].as_u64() {
        Some(line) => format!("{removed}line {line}: {}", text("text")),
        None => finding["match"].to_string(),
    };
    (text("event"), text("path"), note)
}

/// Plays the steps and compares. `whole` holds the events, as `kind path`, that replay has to know in full,
/// and `unrecorded` picks those of which the transcript has nothing to replay.
fn assert_agreement(agent: &Agent, script: &Value, whole: &[&str], unrecorded: impl Fn(&Finding) -> bool) {
    let mut live = heard(&agent.play(script));
    live.retain(|finding| !unrecorded(finding));
    let report = agent.sandbox.run(&["lint", "--format", "json"]).exits(1).json();
    let (partial, confirmed): (Vec<_>, Vec<_>) =
        report["findings"].as_array().unwrap().iter().partition(|each| each["partial"] == true);
    let confirmed: BTreeSet<_> = confirmed.into_iter().map(describe).collect();
    for finding in partial.into_iter().map(describe).filter(|finding| !confirmed.contains(finding)) {
        live.remove(&finding);
    }
    let only = |a: &BTreeSet<Finding>, b| a.difference(b).cloned().collect::<Vec<_>>();
    assert_eq!((only(&live, &confirmed), only(&confirmed, &live)), (vec![], vec![]), "only live, and only in lint");
    let events: BTreeSet<_> =
        confirmed.iter().map(|(kind, path, _)| format!("{kind} {path}").trim().to_owned()).collect();
    let common = ["prompt", "command", "output", "write made.txt", "delete gone.txt"];
    let missing: Vec<_> = common.iter().chain(whole).filter(|event| !events.contains(**event)).collect();
    assert!(missing.is_empty(), "{missing:?} are not among {events:?}");
}

#[test]
#[ignore = "needs Claude Code"]
fn claude() {
    let agent = agent("claude");
    let edit = |path: &str, old: &str, new: &str| {
        let file = format!("{{project}}/{path}");
        let change = json!({ "file_path": file, "old_string": old, "new_string": new, "replace_all": true });
        [step("Read", &json!({ "file_path": file })), step("Edit", &change)]
    };
    let mut steps = [
        edit("crlf.txt", "two", "zwei\ndrei"),
        edit("tabs.go", "\treturn 1", "\treturn 2"),
        edit("src/größe 日本.txt", "zwei", "二"),
        edit("long.js", "value300 =", "other ="),
    ]
    .concat();
    steps.extend([
        step("Read", &json!({ "file_path": "{project}/book.ipynb" })),
        step(
            "NotebookEdit",
            &json!({ "notebook_path": "{project}/book.ipynb", "cell_id": "a", "new_source": "x = 2" }),
        ),
        agent.write("crlf.txt", "three"),
        step("mcp__my_db__run_sql", &json!({ "sql": "drop table t" })),
        step("Agent", &json!({ "description": "Log", "prompt": BRIEF, "run_in_background": false })),
    ]);
    steps.extend(shell_steps(&agent));
    let servers =
        json!({ "mcpServers": { "my_db": { "command": "node", "args": [checkout("tests/agents/mcp-server.mjs")] } } });
    let script = json!({
        "args": ["--mcp-config", servers.to_string(), "--allowedTools", "mcp__my_db"],
        "turns": [{ "prompt": "Tidy up.", "steps": steps }],
        "subagents": [{ "match": BRIEF, "steps": [agent.write("CHANGES.md", "# Changes")] }],
    });
    let whole = ["write crlf.txt", "write tabs.go", "write src/größe 日本.txt", "write long.js", "write book.ipynb"];
    let whole = [&whole[..], &["tool", "write CHANGES.md"]].concat();
    // A notebook is shown as cells, not as its text.
    assert_agreement(&agent, &script, &whole, |(kind, path, _)| kind == "read" && path == "book.ipynb");
}

#[test]
#[ignore = "needs Codex"]
fn codex() {
    let agent = agent("codex");
    let edit = |path: &str, hunk: &str| {
        [agent.shell(&format!("cat '{path}'")), patch(&format!("*** Update File: {path}\n{hunk}"))]
    };
    let mut steps = [
        edit("crlf.txt", "@@\n-two\n+zwei\n+drei\n"),
        edit("tabs.go", "*** Move to: moved.go\n@@\n \t}\n-\treturn 1\n+\treturn 2\n"),
        edit("src/größe 日本.txt", "@@\n-zwei\n+二\n"),
        edit("long.js", "@@\n-export const value300 = \"some text\";\n+export const other = 1;\n"),
    ]
    .concat();
    let collaboration = |tool, input| json!({ "namespace": "collaboration", "tool": tool, "input": input });
    steps.extend([
        patch("*** Add File: crlf.txt\n+three\n+four\n*** Delete File: book.ipynb\n"),
        code("exec_command", &json!({ "cmd": "echo outside the project", "workdir": "{home}" })),
        code("mcp__my_db__run_sql", &json!({ "sql": "drop table t" })),
        collaboration("spawn_agent", json!({ "task_name": "log", "message": BRIEF })),
        collaboration("wait_agent", json!({ "timeout_ms": 60_000 })),
    ]);
    steps.extend(shell_steps(&agent));
    let server = format!(
        "mcp_servers.my_db={{command=\"node\",args=[{}],required=true}}",
        json!(checkout("tests/agents/mcp-server.mjs"))
    );
    let script = json!({
        "args": ["-c", server],
        "turns": [{ "prompt": "Tidy up.", "steps": steps }],
        "subagents": [{ "match": BRIEF, "steps": [agent.write("CHANGES.md", "# Changes")] }],
    });
    let whole = ["write crlf.txt", "write moved.go", "write src/größe 日本.txt", "write long.js", "delete book.ipynb"];
    let whole = [&whole[..], &["tool", "write CHANGES.md"]].concat();
    // A rollout holds a brief as encrypted content.
    assert_agreement(&agent, &script, &whole, |(kind, _, note)| kind == "prompt" && note.contains(BRIEF));
}

/// Reads and edits a file with the tools of these names and keys, writes another, and runs the shell's steps.
fn agrees_on_files_and_commands(host: &'static str, read: &str, [path, old, new]: [&str; 3]) {
    let agent = agent(host);
    let mut steps = Vec::new();
    for (file, from, to) in [("tabs.go", "\tif a", "\tif b"), ("long.js", "value300 =", "other =")] {
        let file = format!("{{project}}/{file}");
        steps.extend([step(read, &json!({ path: file })), step("edit", &json!({ path: file, old: from, new: to }))]);
    }
    steps.push(agent.write("CHANGES.md", "# Changes"));
    steps.extend(shell_steps(&agent));
    let script = json!({ "turns": [{ "prompt": "Tidy up.", "steps": steps }] });
    assert_agreement(&agent, &script, &["read tabs.go", "write tabs.go", "write CHANGES.md"], |_| false);
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot() {
    agrees_on_files_and_commands("copilot", "view", ["path", "old_str", "new_str"]);
}

#[test]
#[ignore = "needs Qwen Code"]
fn qwen() {
    agrees_on_files_and_commands("qwen", "read_file", ["file_path", "old_string", "new_string"]);
}

#[test]
#[ignore = "needs OpenCode 2"]
fn opencode_2() {
    agrees_on_files_and_commands("opencode2", "read", ["path", "oldString", "newString"]);
}

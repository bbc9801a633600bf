//! `@agent` blocks, with each provider.

use serde_json::json;

use super::with_document;
use crate::support::{BACKSEAT, Run, Sandbox, checkout, node_modules};

pub const DOCUMENT: &str = "<!-- backseat:var name=\"AREA\" default=\"the $OTHER parser\" -->\n\
                        <!-- backseat:var name=\"OTHER\" default=\"wrong\" -->\n\
                        ```text name=\"audit\" interpreter=\"@agent\" env=\"$AREA,$OTHER\" cache\n\
                        - Audit $AREA, not $HOME or $$AREA; `touch x` $(touch x)\n```\n";
pub const PROMPT: &str = "- Audit the $OTHER parser, not $HOME or $AREA; `touch x` $(touch x)";

pub fn choose(sandbox: &Sandbox, provider: &str) {
    sandbox.write(".backseat/config.toml", format!("[interpreters.agent]\nprovider = \"{provider}\"\n"));
}

fn audit(sandbox: &Sandbox) -> Run {
    Run::of(sandbox.command(&["run", "doc.md", "audit"]).env("PATH", sandbox.root.join("bin")), "")
}

#[test]
fn the_prompt_reaches_the_provider_as_one_argument() {
    let sandbox = with_document(DOCUMENT);
    for name in ["claude", "codex"] {
        sandbox.script(sandbox.root.join("bin").join(name), "printf '[%s]' \"$@\"");
    }
    assert!(audit(&sandbox).exits(0).stdout.contains(&format!("\n[-p][--][{PROMPT}]\n")));
    choose(&sandbox, "codex");
    assert!(audit(&sandbox).exits(0).stdout.contains(&format!("\n[exec][--][{PROMPT}]\n")));
}

#[test]
fn a_missing_or_unknown_provider_says_how_to_choose_another() {
    let sandbox = with_document(DOCUMENT);
    for (provider, problem) in [("claude", "`claude` was not found"), ("clod", "unknown provider \"clod\"")] {
        choose(&sandbox, provider);
        let stderr = audit(&sandbox).exits(1).stderr;
        assert!(stderr.contains(problem) && stderr.contains("[interpreters.agent]"), "{stderr}");
    }
    assert_eq!(sandbox.read("doc.md"), DOCUMENT);
}

#[test]
#[ignore = "needs Node and Claude Code"]
fn the_real_claude_code_answers() {
    let sandbox = with_document(DOCUMENT);
    // The driver starts us in the agent's place, with the environment that points the agent at the scripted model.
    let folder = node_modules().join("@anthropic-ai/claude-code-linux-x64");
    let start = sandbox.script("../start", "PATH=\"$CLAUDE_FOLDER:$PATH\" exec \"$BACKSEAT\" run doc.md audit");
    let turn = json!({"prompt": "unused", "steps": [{"say": "All paths are tested."}]});
    let plan = json!({"env": {"CLAUDE_FOLDER": folder, "BACKSEAT": BACKSEAT}, "turns": [turn], "expect": [PROMPT]});
    let plan = sandbox.write(sandbox.root.join("script.json"), plan.to_string());
    assert!(folder.join("claude").is_file(), "this test needs Claude Code in {}", folder.display());

    let mut drive = sandbox.program("node");
    drive.arg(checkout("tests/agents/drive.mjs")).arg("claude").env_remove("HOME");
    let out = sandbox.root.join("out");
    for (flag, path) in [
        ("--bin", &start),
        ("--project", &sandbox.project),
        ("--home", &sandbox.home),
        ("--script", &plan),
        ("--out", &out),
    ] {
        drive.arg(flag).arg(path);
    }
    Run::of(&mut drive, "").exits(0);
    let document = sandbox.read("doc.md");
    assert!(document.contains("exit code: 0") && document.contains("All paths are tested.\n```\n"), "{document}");
    assert!(!sandbox.project.join("x").exists());
}

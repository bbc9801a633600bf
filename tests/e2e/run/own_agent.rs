//! `@agent` blocks with the provider `backseat`, against a scripted model.

use serde_json::json;

use super::prompts::{DOCUMENT, PROMPT, choose};
use super::with_document;
use crate::model_server::{ModelServer, Wire, call, say};
use crate::support::Run;

#[test]
fn our_own_agent_answers_in_the_users_permission_mode() {
    let sandbox = with_document(DOCUMENT);
    choose(&sandbox, "backseat");
    for (mode, code, saved) in [("ask-writes", 1, "exit code: 4"), ("open", 0, "exit code: 0")] {
        let write = call("write_file", &json!({"path": "audit.txt", "content": "fine"}));
        let server = ModelServer::start(Wire::Anthropic, [write, say("All paths are tested.")]);
        let mut command = sandbox.command(&["run", "doc.md", "audit"]);
        command.envs(server.env()).env("BACKSEAT_MODEL", "scripted").env("BACKSEAT_SANDBOX", mode);
        Run::of(&mut command, "").exits(code);
        let document = sandbox.read("doc.md");
        assert!(server.last().mentions(PROMPT) && document.contains(saved), "{document}");
        assert!(document.contains("All paths are tested.\n"), "{document}");
        assert_eq!(sandbox.project.join("audit.txt").exists(), mode == "open");
    }
}

#[test]
#[ignore = "needs tmux"]
#[cfg(feature = "repl")]
fn a_tty_prompt_opens_our_repl() {
    use super::terminal::RUN;
    use crate::processes::Tmux;

    let sandbox = with_document("```text name=a interpreter=@agent tty\n- Say hello\n```\n");
    choose(&sandbox, "backseat");
    let server = ModelServer::start(Wire::OpenAi, [say("Hello there.")]);
    let variables = server.env().map(|(name, value)| format!("{name}={value}"));
    let tmux =
        Tmux::start(&sandbox, &[&["env", "BACKSEAT_MODEL=scripted", &variables[0], &variables[1]], &RUN[..]].concat());
    tmux.wait_for("Hello there.");
    tmux.keys(&[":q", "Enter"]);
    tmux.wait_for("[exit 0]");
    assert!(server.last().mentions("- Say hello"));
}

//! Our own agent goes by the same folders, and meets the same guard.

use serde_json::json;

use super::{CONFIG, project};
use crate::model_server::{ModelServer, Wire, call, say};

#[test]
fn it_cannot_lower_a_rule_and_its_work_on_advice_counts_at_once() {
    let sandbox = project("levels.no-bad = 'deny'");
    sandbox.write("legacy/.backseat/config.toml", "levels.no-bad = 'off'");
    let write =
        |path: &str, content: &str| call("write_file", &json!({ "path": path, "content": content, "overwrite": true }));
    let steps = [
        write("legacy/a.txt", "BAD\n"),
        write(CONFIG, "builtin = false\n[rules.no-bad]\nlevel = 'off'\nadvice = 'Just added.'"),
        write("a.txt", "BAD\n"),
        say("Done."),
    ];
    let server = ModelServer::start(Wire::ALL[0], steps);
    let provider = ["--provider", server.wire.name(), "--base-url", &server.url];
    let run = sandbox.run(&[&["agent", "--message", "Go", "--yolo"][..], &provider].concat()).exits(0);
    assert!(run.stderr.contains("lowers `no-bad` from deny to off"), "{run:?}");
    assert!(sandbox.project.join("legacy/a.txt").exists() && !sandbox.project.join("a.txt").exists());
    assert!(server.last().results()[2].contains("Just added."));
}

//! The example that reviews a week of sessions.

use std::path::Path;

use super::{run, write};
use crate::model_server::{ModelServer, Wire, say};
use crate::support::{BACKSEAT, Run, Sandbox, checkout};

#[test]
fn the_weekly_review_leaves_nothing_to_commit() {
    let (sandbox, server) =
        (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [write("a", "private"), say("Done."), say("Fixed.")]));
    sandbox.principle("every-line", "onWrite({ detect: ({ written }) => written });");
    run(&sandbox, &server, &["--message", "go", "--yolo"]).exits(0);
    sandbox.write("review.md", sandbox.read(checkout("examples/weekly-review.md")));
    sandbox.git(&["init"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-m", "Start"]);

    let path = format!("{}:{}", Path::new(BACKSEAT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    sandbox.user_config("[interpreters.agent]\nprovider = 'backseat'");
    Run::of(sandbox.command(&["run", "review.md", "fix"]).env("PATH", path).envs(server.env()), "").exits(0);
    assert!(sandbox.read(".backseat/findings.jsonl").contains("private"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

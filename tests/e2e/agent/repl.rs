//! The REPL in a real terminal.

use serde_json::json;

use super::{shell, write};
use crate::model_server::{Ending, ModelServer, Wire, call, fail, say};
use crate::processes::{Tmux, wait_until};
use crate::support::{BACKSEAT, Sandbox};

fn start<'a>(sandbox: &'a Sandbox, server: &ModelServer, args: &[&str]) -> Tmux<'a> {
    let words = [BACKSEAT, "agent", "--provider", server.wire.name(), "--base-url", &server.url, "--allow", "sh"];
    Tmux::start(sandbox, &[&words, args].concat())
}

#[test]
#[ignore = "needs tmux"]
fn asks_before_each_change_and_remembers_always() {
    let edit = call("edit_file", &json!({ "path": "old.txt", "old_string": "two", "new_string": "2" }));
    let script = call("shell_exec", &json!({ "argv": ["sh", "-e"], "stdin": "touch ran" }));
    let steps = [edit, script, write("a", "first"), write("b", "second"), say("All done.").thinking("Nearly.")];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, steps));
    sandbox.write("old.txt", "one\ntwo\n");
    let tmux = start(&sandbox, &server, &["--", "tidy up"]);
    tmux.wait_for("> tidy up\n● edit_file old.txt\n  @@ -1,2 +1,2 @@\n   one\n  -two\n  +2\nAllow?");
    tmux.keys(&["y", "Enter"]);
    assert!(tmux.wait_for("< touch ran\nAllow? [y] once, [a] always for sh").contains("$ sh -e"));
    tmux.keys(&["n", "Enter"]);
    tmux.wait_for("+first\nAllow?");
    tmux.keys(&["a", "Enter"]);
    assert_eq!(tmux.wait_for("Nearly.\nAll done.\n\n>").matches("Allow?").count(), 3);
    tmux.keys(&[":q", "Enter"]);
    assert!(tmux.wait_for("[exit 0]").contains("backseat agent --resume 2"));
    assert_eq!([sandbox.read("old.txt"), sandbox.read("a"), sandbox.read("b")], ["one\n2\n", "first", "second"]);
    assert!(!sandbox.project.join("ran").exists() && server.last().results()[1].contains("the user said no"));
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_c_cancels_a_turn_or_clears_the_line() {
    let steps = [
        say("Hm, well").ending(Ending::Hang),
        write("a", "x"),
        shell("echo $$ > pid; exec sleep 300"),
        fail(401, "authentication_error", "who?"),
        say("Still here."),
    ];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, steps));
    let tmux = start(&sandbox, &server, &[]);
    let cancel = |times: usize| {
        tmux.keys(&["C-c"]);
        wait_until("a cancellation", || tmux.wait_for("").matches("Cancelled.\n\n>").count() == times);
    };
    tmux.wait_for("\n>");
    tmux.keys(&["stream", "Enter"]);
    tmux.wait_for("Hm, well");
    cancel(1);
    tmux.keys(&["question", "Enter"]);
    tmux.wait_for("Allow?");
    cancel(2);
    tmux.keys(&["command", "Enter"]);
    tmux.wait_for("always for sh");
    tmux.keys(&["y", "Enter"]);
    let sleeper = sandbox.wait_for_line("pid");
    cancel(3);
    sandbox.assert_ends(&sleeper);
    tmux.keys(&["doomed", "Enter"]);
    tmux.wait_for("401: who?\n\n>");
    tmux.keys(&["never sent", "C-c"]);
    wait_until("a fresh line", || tmux.wait_for("never sent").trim_end().ends_with('>'));
    tmux.keys(&["last", "Enter"]);
    tmux.wait_for("Still here.\n\n>");
    tmux.keys(&["C-d"]);
    tmux.wait_for("[exit 0]");
    assert!(
        !server.last().mentions("never sent")
            && !server.last().mentions("doomed")
            && !sandbox.project.join("a").exists()
    );
}

#[test]
#[ignore = "needs tmux"]
fn what_the_user_edits_while_being_asked_is_not_the_commands_doing() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [shell("sh build.sh"), say("Done.")]));
    sandbox.principle("every-line", "onWrite({ detect: ({ written }) => written });");
    sandbox.write("build.sh", "echo by the command > theirs");
    let tmux = start(&sandbox, &server, &["go"]);
    tmux.wait_for("Allow?");
    sandbox.write("mine", "by the user\n");
    tmux.keys(&["y", "Enter"]);
    tmux.wait_for("Done.");
    assert!(server.last().mentions("by the command") && !server.last().mentions("by the user"));
}

#[test]
#[ignore = "needs tmux"]
fn a_principle_at_ask_has_the_user_asked_in_any_mode() {
    let steps = [write("a", "first"), write("b", "second"), say("Done.")];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, steps));
    sandbox.principle("every-line", "onWrite({ detect: ({ written }) => written });");
    sandbox.user_config("[levels]\nevery-line = 'ask'");
    let tmux = start(&sandbox, &server, &["--yolo", "go"]);
    assert!(tmux.wait_for("Allow? [y] yes, [n] no").contains("every-line"));
    tmux.keys(&["n", "Enter"]);
    wait_until("a second question", || tmux.wait_for("").matches("Allow?").count() == 2);
    tmux.keys(&["y", "Enter"]);
    tmux.wait_for("Done.");
    assert!(!sandbox.project.join("a").exists() && sandbox.read("b") == "second");
}

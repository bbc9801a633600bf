//! `run` on a real terminal.

use super::with_document;
use crate::processes::Tmux;
use crate::support::BACKSEAT;

pub const RUN: [&str; 4] = [BACKSEAT, "run", "doc.md", "a"];

#[test]
#[ignore = "needs tmux"]
fn asks_for_values_and_hands_over_the_terminal() {
    let sandbox = with_document(
        "<!-- backseat:var name=WHO prompt=\"Your name\" -->\n<!-- backseat:var name=PIN secret -->\n\
         ```sh name=a env=WHO,PIN tty\ntest -t 0; test -t 1\nread -rp 'Word? ' word\necho \"$WHO ${#PIN} $word\"\n```\n",
    );
    let tmux = Tmux::start(&sandbox, &RUN);
    for (question, answer) in [("Your name:", "Ada"), ("PIN:", "hunter2"), ("Word?", "hello")] {
        tmux.wait_for(question);
        if question == "PIN:" {
            tmux.wait_for_no_echo();
        }
        tmux.keys(&[answer, "Enter"]);
    }
    let screen = tmux.wait_for("[exit 0]");
    assert!(screen.contains("Word? hello\nAda 7 hello\n(exit 0") && !screen.contains("hunter2"), "{screen}");
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_c_ends_a_block_and_all_that_it_started() {
    for attribute in ["tty", "cache"] {
        let sandbox = with_document(&format!("```sh name=a {attribute}\nsleep 600 & echo $! > pid\nwait\n```\n"));
        let tmux = Tmux::start(&sandbox, &RUN);
        let pid = sandbox.wait_for_line("pid");
        tmux.keys(&["C-c"]);
        tmux.wait_for("[exit 130]");
        sandbox.assert_ends(&pid);
    }
}

#[test]
#[ignore = "needs tmux"]
fn an_interactive_program_may_keep_ctrl_c_for_itself() {
    let sandbox = with_document(
        "```sh name=own tty\ntrap 'caught=1' INT; echo ready\nuntil [ $caught ]; do sleep 0.1 || :; done\n```\n\
         ```sh name=a deps=own\necho went on\n```\n",
    );
    let tmux = Tmux::start(&sandbox, &RUN);
    tmux.wait_for("ready");
    tmux.keys(&["C-c"]);
    assert!(tmux.wait_for("[exit 0]").contains("went on"));
}

#[test]
#[ignore = "needs tmux"]
fn a_captured_block_that_wants_the_terminal_does_not_hang() {
    let sandbox = with_document("```sh name=a\nhead -n 1 /dev/tty\necho never\n```\n");
    // tmux starts programs with this signal ignored, and an interactive shell restores it.
    let screen = Tmux::start(&sandbox, &[&["env", "--default-signal=TTIN"], &RUN[..]].concat()).wait_for("[exit 1]");
    assert!(screen.contains("attribute `tty`"), "{screen}");
}

//! `run`: shell blocks, variables and saved output. Prompts and terminals have modules of their own.

#[cfg(feature = "oneshot")]
mod own_agent;
mod prompts;
mod terminal;

use std::process::Stdio;

use serde_json::json;

use crate::support::{BACKSEAT, Run, Sandbox, checkout, symlink};

/// A sandbox with `doc.md`.
fn with_document(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("doc.md", text);
    sandbox
}

/// The text without the durations, which follow a `·`.
fn timeless(text: &str) -> String {
    let rest = |piece: &str| piece.split_once('s').unwrap().1.to_owned();
    text.split(" · ").enumerate().map(|(at, piece)| if at == 0 { piece.to_owned() } else { rest(piece) }).collect()
}

const CHAIN: &str = "```sh name=last deps=fails\necho last\n```\n\
                     ```bash name=fails deps=first\necho out; echo err >&2\n(exit 7)\necho never\n```\n\
                     ```sh name=first\nprintf first\n```\n";

#[test]
fn a_failed_step_stops_the_chain() {
    let sandbox = with_document(CHAIN);
    let run = sandbox.run(&["run", "doc.md", "last"]).exits(1);
    assert_eq!(timeless(&run.stdout), "==> first\nfirst\n(exit 0)\n==> fails\nout\nerr\n(exit 7)\n");
    let alone = sandbox.run(&["run", "doc.md", "last", "--no-deps"]).exits(0);
    assert_eq!(timeless(&alone.stdout), "==> last\nlast\n(exit 0)\n");
    assert_eq!(sandbox.read("doc.md"), CHAIN);
}

#[test]
fn an_agent_gets_one_value_with_every_step() {
    let result = with_document(CHAIN).run(&["--agent", "run", "doc.md", "last"]).exits(1).json();
    let steps: Vec<_> =
        result["steps"].as_array().unwrap().iter().map(|s| json!([s["name"], s["exitCode"], s["output"]])).collect();
    assert_eq!(steps, [json!(["first", 0, "first"]), json!(["fails", 7, "out\nerr"])]);
}

#[test]
fn blocks_run_beside_the_document_with_only_their_own_variables() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my jobs/doc.md",
        "<!-- backseat:var name=A -->\n<!-- backseat:var name=B default=b -->\n<!-- backseat:var name=SH default=sh -->\n\
         ```text name=show interpreter=\"$SH -u\" env=\"LOCAL=$A, SH\"\n\
         echo \"${PWD##*/}|$LOCAL|${B-unset}|$BACKSEAT_ENV_NAMES|$TZ\"\n```\n",
    );
    let run = sandbox.run(&["run", "my jobs/doc.md", "show", "--set", "A=$(date) x=y"]).exits(0);
    assert!(run.stdout.contains("\nmy jobs|$(date) x=y|unset|LOCAL,SH|UTC\n"), "{run:?}");
}

#[test]
fn what_cannot_work_is_refused_before_anything_runs() {
    let sandbox = with_document(
        "<!-- backseat:var name=A -->\n```sh name=first\ntouch ran\n```\n\
         ```sh name=asks deps=first env=A\n```\n```sh name=terminal deps=first tty\n```\n",
    );
    sandbox.write("cycle.md", "\n```sh name=a deps=a\n```\n");
    for (args, message) in [
        (&["doc.md", "asks"][..], "pass --set A=VALUE"),
        (&["doc.md", "terminal"], "needs a terminal"),
        (&["doc.md", "first", "nope"], "no block is named \"nope\""),
        (&["doc.md", "first", "--set", "TYPO=1"], "no variable \"TYPO\""),
        (&["cycle.md"], "cycle.md: line 2: the deps form a cycle"),
        (&["absent.md"], "cannot read absent.md"),
    ] {
        let run = sandbox.run(&[&["run"], args].concat()).exits(1);
        assert!(run.stderr.contains(message) && run.stdout.is_empty(), "{run:?}");
    }
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn saved_output_changes_no_other_byte_and_hides_secrets() {
    let head = "\u{feff}<!-- backseat:var name=KEY secret -->\r\n```sh name=a cache\r\necho \"key: $KEY\"\r\nexit 3\r\n```\r\n";
    let (sandbox, tail) = (Sandbox::new(), "mixed\nline ends  \r\nand no last one");
    let real = sandbox.write("real.md", format!("{head}{tail}"));
    #[cfg(unix)]
    std::fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
    symlink(real.file_name().unwrap(), sandbox.project.join("doc.md")).unwrap();
    for _ in 0..2 {
        Run::of(sandbox.command(&["run", "doc.md", "a"]).env("KEY", "hunter2"), "").exits(1);
        let saved = timeless(&sandbox.read("real.md"));
        let region = saved.strip_prefix(head).unwrap().strip_suffix(tail).unwrap();
        let expected = " -->\r\n```text\r\nexit code: 3\r\n\r\nkey: ***\r\n```\r\n<!-- /backseat:output -->\r\n";
        assert_eq!(region.split_once(expected).map(|(opening, rest)| (opening.lines().count(), rest)), Some((1, "")));
    }
    #[cfg(unix)]
    assert_eq!(crate::support::mode(&real), 0o640);
}

#[test]
fn an_edit_saved_during_the_run_is_kept_and_makes_the_output_stale() {
    let document = "```sh name=a cache\necho > started; until [ -e go ]; do sleep 0.02; done; echo old\n```\n";
    let sandbox = with_document(document);
    let mut child = sandbox.command(&["run", "doc.md", "a"]).stdout(Stdio::null()).spawn().unwrap();
    sandbox.wait_for_line("started");
    let edited = format!("# A new title\n\n{}", document.replace("old", "new"));
    sandbox.write("doc.md", &edited);
    sandbox.write("go", "");
    assert!(child.wait().unwrap().success());
    assert!(sandbox.read("doc.md").strip_prefix(&edited).unwrap().contains("\n\nold\n"));
    assert!(sandbox.run(&["run", "doc.md"]).exits(0).stdout.ends_with(" stale\n"));
    sandbox.run(&["run", "doc.md", "a"]).exits(0);
    assert_eq!(sandbox.run(&["run", "doc.md", "--agent"]).json()["blocks"][0]["output"], "fresh");
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_signal_leaves_no_process_behind() {
    let detach = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let document = format!(
        "```sh name=server\nsleep 600 & echo $! > earlier\n```\n```sh name=a deps=server cache\n\
         ({detach} sh -c 'echo $$ > daemon; exec sleep 600' &)\nsleep 600 & echo $! > background\n\
         echo $$ > shell; wait\n```\n"
    );
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let sandbox = with_document(&document);
        let mut child =
            sandbox.command(&["run", "doc.md", "a"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let pids = ["earlier", "daemon", "background", "shell"].map(|name| sandbox.wait_for_line(name));
        assert!(pids.iter().all(|pid| sandbox.signal("0", pid)));
        sandbox.signal(signal, child.id());
        assert_eq!(child.wait().unwrap().code(), Some(code));
        for pid in pids {
            sandbox.assert_ends(&pid);
        }
        assert_eq!(sandbox.read("doc.md"), document);
    }
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let sandbox = with_document("```sh name=a\nkill -HUP $PPID\n```\n");
    Run::of(sandbox.program("nohup").args([BACKSEAT, "run", "doc.md", "a"]), "").exits(0);
}

#[test]
fn the_example_lists_its_blocks_without_a_warning() {
    let run = Sandbox::new().run(&["run", checkout("examples/weekly-review.md").to_str().unwrap()]).exits(0);
    let expected = "\
Block    Interpreter  Deps  Variables      Output
lint     bash               SINCE, REPORT
fix      @agent       lint  SINCE, REPORT
discuss  @agent       lint  REPORT
";
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, ""));
}

//! The engines as a user meets them. What a detector can rely on is in `backseat-detect`'s conformance suite.

use crate::lint::{FLAGS_BAD, Transcript, columns};
use crate::support::{Run, Sandbox};

fn a_wild_detector_is_named_and_costs_only_its_own_findings(engine: &str) {
    let sandbox = Sandbox::bare();
    sandbox.principle("no-bad", FLAGS_BAD);
    let wild = [
        ("loops", "for (;;);"),
        ("recurses", "(function deeper() { deeper(); })();"),
        ("sticks", "Array(2 ** 32 - 1).reverse();"),
        ("swells", "new Array(1e9).fill(0);"),
        ("throws", "\nthrow new Error('oops');"),
    ];
    for (id, code) in wild {
        sandbox.principle(id, &format!("onWrite({{ *detect() {{ yield {{}}; {code} }} }});"));
    }
    Transcript::new("s").create("a.ts", "BAD\n").save(&sandbox);

    let run = sandbox.run(&["lint", "sessions", "--format", "jsonl", "--engine", engine]).exits(2);
    assert_eq!(columns(&run.json_lines(), &["principle", "line"]), ["no-bad 1"]);
    for (id, _) in wild {
        assert!(run.stderr.contains(&format!("`{id}`")), "{id} is not named in {}", run.stderr);
    }
    assert!(run.stderr.contains("throws/detector.ts:3"), "{}", run.stderr);
}

#[test]
fn quickjs_contains_wild_detectors() {
    a_wild_detector_is_named_and_costs_only_its_own_findings("quickjs");
}

#[test]
fn no_state_survives_with_shortcuts_or_without() {
    let sandbox = Sandbox::bare();
    sandbox.principle(
        "own-method",
        "const seen = []; const scanner = () => ({ find: (known) => (known.push('x') === 1 ? [{ line: 1 }] : []) });
         onWrite({ detect: () => scanner().find(seen) });",
    );
    sandbox.principle(
        "import-alias",
        "import fs from 'node:fs'; const store = fs;
         onWrite({ detect() { if (store.seen) return []; store.seen = true; return [{ line: 1 }]; } });",
    );
    (0..5).fold(Transcript::new("s"), |session, n| session.create(&format!("{n}.ts"), "a\n")).save(&sandbox);
    let lint = |flags: &[&str]| sandbox.run(&[&["lint", "sessions", "--format", "jsonl"], flags].concat()).exits(1);
    let findings = lint(&[]).json_lines();
    assert_eq!(findings.len(), 10);
    assert_eq!(lint(&["--no-shortcuts"]).json_lines(), findings);
}

#[test]
fn a_cache_that_cannot_be_written_is_reported_and_costs_no_finding() {
    let sandbox = Sandbox::bare();
    sandbox.principle("no-bad", FLAGS_BAD);
    Transcript::new("s").create("a.ts", "BAD\n").save(&sandbox);
    let in_the_way = sandbox.write(sandbox.home.join("no-folder"), "");
    let run = Run::of(sandbox.command(&["lint", "sessions"]).env("XDG_CACHE_HOME", in_the_way), "").exits(1);
    assert_eq!(run.stderr.matches("cannot write the cache").count(), 1, "{}", run.stderr);
}

#[cfg(feature = "v8")]
mod v8 {
    use std::process::Stdio;

    use super::*;
    use crate::support::shared;

    #[test]
    #[ignore = "needs V8"]
    fn contains_wild_detectors() {
        a_wild_detector_is_named_and_costs_only_its_own_findings("v8");
    }

    #[test]
    #[ignore = "needs V8 and ../shared"]
    fn finds_what_quickjs_finds_in_published_sessions() {
        let sandbox = Sandbox::new();
        let helpers = "import { findWord, lineAt, mentioned, matchesGlob } from '@wellactually/sdk/v5';
            import { existsSync } from 'node:fs'; import { dirname } from 'node:path';";
        for (id, code) in [
            (
                "changes",
                "onWrite({ detect: (e) => [...e.removed, ...e.written].filter((l) => l.text.length % 7 === 0) });",
            ),
            (
                "letters",
                r"onWrite({ *detect(e) { for (const l of e.written) yield* (l.text.match(/(?<![\w.])\p{Lo}+|const \w+/gu) ?? []).map((match) => ({ line: l.line, match })); } });",
            ),
            (
                "words",
                "onRead({ *detect({ text }) { for (let at = -1; (at = findWord(text, 'return', at + 1)) >= 0; ) yield { line: lineAt(text, at) }; } });",
            ),
            (
                "names",
                "for (const on of [onPrompt, onCommand, onOutput]) on({ detect: (e) => mentioned(e, ['git status', 'test', 'the']) });",
            ),
            (
                "files",
                "onWrite({ detect: ({ file }) => existsSync(dirname(file.path)) && matchesGlob(file.relativePath, '*.{ts,go}') ? [{ file: file.path }] : [] });",
            ),
        ] {
            sandbox.principle(id, &format!("{helpers}\n{code}"));
        }
        let sessions = shared("transcripts");
        let lint = |engine| {
            let args = ["lint", sessions.to_str().unwrap(), "--no-disk", "--format", "jsonl", "--engine", engine];
            sandbox.run(&args).exits(1).json_lines()
        };
        let findings = lint("quickjs");
        assert!(findings.len() > 1000, "only {} findings", findings.len());
        assert!(findings == lint("v8"), "the engines disagree");
    }

    #[test]
    #[ignore = "needs V8"]
    fn a_busy_worker_ends_with_its_parent() {
        let sandbox = Sandbox::new();
        let busy = "onCommand({ detect() { for (const end = Date.now() + 50; Date.now() < end; ); } });";
        for n in 0..20 {
            sandbox.principle(&format!("busy-{n}"), busy);
        }
        (0..64).fold(Transcript::new("s"), |session, _| session.shell("ls", "")).save(&sandbox);
        let mut parent =
            sandbox.command(&["lint", "sessions", "--engine", "v8"]).stdout(Stdio::null()).spawn().unwrap();

        let ps = |args: &[&str]| Run::of(sandbox.program("ps").args(args), "").stdout;
        let mut worker = String::new();
        crate::processes::wait_until("a worker is busy", || {
            let children = ps(&["--ppid", &parent.id().to_string(), "-o", "pid=,times="]);
            let words: Vec<_> = children.split_whitespace().collect();
            words.first().copied().unwrap_or_default().clone_into(&mut worker);
            words.get(1).is_some_and(|seconds| *seconds != "0")
        });
        parent.kill().unwrap();
        parent.wait().unwrap();
        sandbox.assert_ends(&worker);
    }
}

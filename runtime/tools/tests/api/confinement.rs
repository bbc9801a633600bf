use std::fs;

use backseat_tools::{Cancel, Intent};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::Bench;

const PRIVATE: &str = "private words";

/// A workspace whose symlinks lead outside, to blocked files, to nothing and to themselves.
fn maze() -> Bench {
    let bench = Bench::new();
    for name in ["../file", "../work2/file", ".env", "secrets/file"] {
        bench.write(name, PRIVATE);
    }
    bench.write("dir/file", "public words");
    for (name, target) in [
        ("up", ".."),
        ("sibling", "../work2"),
        ("out", "../file"),
        ("alias", ".env"),
        ("vault", "secrets"),
        ("broken", "../new"),
        ("loop", "loop"),
        ("inner", "dir"),
        ("dir/back", ".."),
    ] {
        bench.link(name, target);
    }
    bench
}

fn calls(path: &str) -> [(&'static str, Value); 7] {
    [
        ("read_file", json!({"path": path})),
        ("list_dir", json!({"path": path, "all": true})),
        ("find_files", json!({"path": path, "pattern": "*"})),
        ("grep", json!({"path": path, "pattern": "words"})),
        ("shell_exec", json!({"dir": path, "argv": ["cat", "file"]})),
        ("edit_file", json!({"path": path, "old_string": "words", "new_string": "edited words"})),
        ("write_file", json!({"path": path, "content": "new", "overwrite": true})),
    ]
}

#[test]
fn every_tool_refuses_every_way_out() {
    let bench = maze();
    let absolute = bench.path("dir/file");
    for (path, reason) in [
        ("../file", "outside the workspace"),
        ("dir/../../work/dir", "outside the workspace"),
        (absolute.to_str().unwrap(), "absolute"),
        ("out", "outside the workspace"),
        ("up/new/deeper", "outside the workspace"),
        ("sibling", "outside the workspace"),
        ("broken", "broken symlink"),
        ("dir/../.ENV", "\".env\", as it may hold secrets. Do not retry"),
        ("alias", "\".env\""),
        ("vault/new", "\"secrets\""),
    ] {
        for (tool, arguments) in calls(path) {
            bench.refuses(tool, &arguments, reason);
        }
    }
}

#[test]
fn listings_hide_blocked_files_and_links_to_them() {
    let bench = maze();
    assert_eq!(bench.ok("list_dir", &json!({"all": true})), "broken@\ndir/\ninner@\nloop@\nout@\nsibling@\nup@");
    assert_eq!(bench.ok("find_files", &json!({"pattern": "*"})), "dir/file");
    assert_eq!(bench.ok("grep", &json!({"pattern": "words"})), "dir/file:1:public words");
}

#[test]
fn a_link_inside_is_followed_but_never_replaced() {
    let bench = maze();
    bench.link("same", "dir/file");
    assert_eq!(bench.ok("read_file", &json!({"path": "same"})), "public words");
    bench.ok("write_file", &json!({"path": "inner/new", "content": "x"}));
    assert_eq!(bench.read("dir/new"), "x");
    for (tool, arguments) in &calls("same")[5..] {
        bench.refuses(tool, arguments, "is a symlink");
    }
}

#[test]
fn a_link_made_while_a_call_waits_is_noticed() {
    for (tool, arguments) in calls("dir/file").into_iter().chain(calls("dir")) {
        let bench = maze();
        let Ok(call) = bench.toolbox.prepare(tool, &arguments) else { continue };
        fs::remove_dir_all(bench.path("dir")).unwrap();
        bench.link("dir", "../work2");
        assert!(call.run(&Cancel::new()).is_error, "{tool}");
        assert_eq!(bench.read("../work2/file"), PRIVATE);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_path_shows_or_changes_what_is_private(
        path in r"((\.\.|\.||dir|back|inner|up|work|work2|sibling|vault|secrets|broken|loop|new)/){0,4}(file|new|out|alias|\.env|\.)"
    ) {
        let bench = maze();
        for (tool, arguments) in calls(&path) {
            let Ok(call) = bench.toolbox.prepare(tool, &arguments) else { continue };
            if let Intent::Write(change) = call.intent() {
                prop_assert!(change.path.starts_with(bench.path("")));
            }
            prop_assert!(!call.run(&Cancel::new()).text.contains(PRIVATE));
        }
        for name in ["../file", "../work2/file", ".env", "secrets/file"] {
            prop_assert_eq!(bench.read(name), PRIVATE);
        }
        let entries = |dir: &std::path::Path| fs::read_dir(dir).unwrap().count();
        prop_assert_eq!([bench.outside.path(), &bench.path("../work2"), &bench.path("secrets")].map(entries), [3, 1, 1]);
    }
}

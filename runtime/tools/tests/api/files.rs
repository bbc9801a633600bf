use std::fs::{self, File};

use backseat_tools::{Cancel, Effect, Intent, Previous};
use serde_json::{Value, json};

use crate::Bench;

#[test]
fn reads_whole_lines_up_to_either_cap() {
    let bench = Bench::with(|options| options.max_read_bytes = 12);
    bench.write("a", "one\ntwo\nthree\néééééééé\nend");
    bench.write("empty", "");
    for (arguments, text) in [
        (json!({"path": "a", "max_bytes": 999}), "one\ntwo\n\n[Showing lines 1-2 of 5. Use offset=3 to continue.]"),
        (
            json!({"path": "a", "offset": 2, "max_lines": 1}),
            "two\n\n[Showing lines 2-2 of 5. Use offset=3 to continue.]",
        ),
        (
            json!({"path": "a", "offset": 4, "max_bytes": 3}),
            "é\n\n[Line 4 of 5 is 17 bytes; showing its first 2. Use offset=5 to continue.]",
        ),
        (json!({"path": "a", "offset": 5}), "end"),
        (json!({"path": "a", "offset": 6}), "[Offset 6 is past the end of the file, which has 5 lines.]"),
        (json!({"path": "empty"}), ""),
    ] {
        assert_eq!(bench.ok("read_file", &arguments), text);
    }
    let effect = bench.call("read_file", &json!({"path": "a", "offset": 3})).effect;
    assert!(matches!(effect, Effect::Read { first_line: 3, reaches_end: false, text, .. } if text == "three\n"));
}

#[test]
fn reads_only_regular_files_of_a_sane_size() {
    let bench = Bench::new();
    File::create(bench.path("huge")).unwrap().set_len((20 << 20) + 1).unwrap();
    if cfg!(unix) {
        assert!(std::process::Command::new("mkfifo").arg(bench.path("pipe")).status().unwrap().success());
        bench.refuses("read_file", &json!({"path": "pipe"}), "not a regular file");
    }
    for (path, reason) in [("huge", "20 MiB"), (".", "directory"), ("no", "not exist")] {
        bench.refuses("read_file", &json!({"path": path}), reason);
    }
}

#[test]
fn replacing_needs_the_option_and_the_argument() {
    let replace = json!({"path": "d/a", "content": "two", "overwrite": true});
    let bench = Bench::with(|options| options.max_write_bytes = 3);
    assert_eq!(bench.ok("write_file", &json!({"path": "./d/a", "content": "é"})), "wrote 2 bytes to d/a");
    bench.refuses("write_file", &json!({"path": "d/a", "content": "two"}), "set overwrite");
    bench.refuses("write_file", &json!({"path": "b", "content": "four"}), "limit of 3");
    bench.refuses("write_file", &json!({"path": "d", "content": "", "overwrite": true}), "directory");
    assert_eq!(bench.toolbox.prepare("write_file", &replace).unwrap().permission(), Some("d/a (overwrite)"));
    let metadata = bench.call("write_file", &replace).metadata;
    assert_eq!(Value::from(metadata), json!({"path": "d/a", "bytes": 3, "overwritten": true}));
    assert_eq!((bench.read("d/a").as_str(), fs::read_dir(bench.path("d")).unwrap().count()), ("two", 1));

    let strict = Bench::with(|options| options.allow_overwrite = false);
    strict.write("d/a", "one");
    strict.refuses("write_file", &replace, "turned off");
}

#[test]
fn an_edit_tells_its_exact_change_before_and_after() {
    let bench = Bench::new();
    let before = "\u{feff}1\r\n2\r\n3\r\n4 \r\n5\r\n6\r\n7\r\n8\r\n";
    bench.write("a", before);
    #[cfg(unix)]
    fs::set_permissions(bench.path("a"), std::os::unix::fs::PermissionsExt::from_mode(0o750)).unwrap();
    let arguments = json!({"path": "a", "old_string": "4\n5", "new_string": "x\ny", "replace_all": true});
    let call = bench.toolbox.prepare("edit_file", &arguments).unwrap();
    let Intent::Write(change) = call.intent().clone() else { panic!("{call:?}") };
    assert_eq!(call.permission(), Some("a (replace_all)"));
    assert_eq!((&change.before, bench.read("a").as_str()), (&Previous::Text(before.into()), before));

    let output = call.run(&Cancel::new());
    let report = "made 1 replacement(s) in a (27 bytes), matched as whitespace-tolerant\nupdated lines 4-5:\n";
    assert_eq!(output.text, format!("{report}2\n3\nx\ny\n6\n7"));
    assert_eq!(bench.read("a"), change.after);
    assert_eq!(output.effect, Effect::Wrote(change));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&bench.path("a").metadata().unwrap()) & 0o777, 0o750);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let bench = Bench::with(|options| options.max_write_bytes = 20);
    bench.write("a", "x x existing code");
    bench.write("big", "x".repeat(21));
    bench.write("latin1", b"caf\xe9 x");
    for (path, old, new, reason) in [
        ("no", "x", "y", "does not exist"),
        ("a", "x", "y", "3 places in a (exact)"),
        ("a", "absent", "y", "\"absent\""),
        ("a", "x x", "// Rest Of The File", "placeholder"),
        ("a", "existing code", "more existing code", "limit of 20"),
        ("big", "xx", "", "limit of 20"),
        ("latin1", "x", "y", "not UTF-8"),
    ] {
        bench.refuses("edit_file", &json!({"path": path, "old_string": old, "new_string": new}), reason);
    }
    assert_eq!(bench.read("a"), "x x existing code");
}

#[test]
fn a_file_saved_while_a_call_waits_is_kept() {
    let bench = Bench::new();
    bench.write("a", "one");
    let edit = bench.toolbox.prepare("edit_file", &json!({"path": "a", "old_string": "one", "new_string": "two"}));
    let create = bench.toolbox.prepare("write_file", &json!({"path": "b", "content": "two"}));
    for (name, call) in [("a", edit), ("b", create)] {
        bench.write(name, "one, saved by the user");
        assert!(call.unwrap().run(&Cancel::new()).is_error);
        assert_eq!(bench.read(name), "one, saved by the user");
    }
}

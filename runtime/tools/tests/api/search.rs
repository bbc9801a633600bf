use serde_json::json;

use crate::Bench;

fn project() -> Bench {
    let bench = Bench::new();
    for name in ["a.rs", "a/b.rs", "a/c/d.rs", "a/e.txt", ".hidden.rs", ".git/x.rs", "out/y.rs", "a/secrets/z.rs"] {
        bench.write(name, "one\nneedle\n");
    }
    bench.write(".gitignore", "out/\n");
    bench.link("link.rs", "a.rs");
    bench
}

#[test]
fn lists_one_level() {
    let bench = project();
    assert_eq!(bench.ok("list_dir", &json!({})), "a/\na.rs\t11\nlink.rs@\nout/");
    assert_eq!(bench.ok("list_dir", &json!({"path": "a"})), "b.rs\t11\nc/\ne.txt\t11");
    assert!(bench.ok("list_dir", &json!({"all": true})).starts_with(".git/\n.gitignore\t5\n"));
    assert_eq!(Bench::new().ok("list_dir", &json!(null)), "(empty)");
    (0..201).for_each(|n| bench.write(&format!("many/{n:03}"), ""));
    assert!(bench.ok("list_dir", &json!({"path": "many"})).ends_with("199\t0\n[... truncated at 200 entries]"));
}

#[test]
fn finds_by_name_or_by_path() {
    let bench = project();
    for (arguments, found) in [
        (json!({"pattern": "*.rs"}), ".hidden.rs\na.rs\na/b.rs\na/c/d.rs"),
        (json!({"pattern": "a/*.rs"}), "a/b.rs"),
        (json!({"pattern": "a/**/*.{rs,txt}"}), "a/b.rs\na/c/d.rs\na/e.txt"),
        (json!({"pattern": "c/*", "path": "a"}), "a/c/d.rs"),
        (json!({"pattern": "*.rs", "path": "a", "max_results": 2}), "a/b.rs\na/c/d.rs"),
        (json!({"pattern": "*.rs", "max_results": 1}), ".hidden.rs\n[... truncated at 1 matches]"),
        (json!({"pattern": "*.go"}), "(no matches)"),
    ] {
        assert_eq!(bench.ok("find_files", &arguments), found);
    }
    bench.refuses("find_files", &json!({"pattern": "*", "path": "no"}), "does not exist");
}

#[test]
fn greps_the_same_files() {
    let bench = project();
    for (arguments, found) in [
        (json!({"pattern": "^n.*e$", "glob": "*.rs", "path": "a"}), "a/b.rs:2:needle\na/c/d.rs:2:needle"),
        (json!({"pattern": "(?i)ONE", "path": "a.rs"}), "a.rs:1:one"),
        (json!({"pattern": "needle", "max_results": 1}), ".hidden.rs:2:needle\n[... truncated at 1 matches]"),
        (json!({"pattern": "haystack"}), "(no matches)"),
    ] {
        assert_eq!(bench.ok("grep", &arguments), found);
    }
}

#[test]
fn greps_files_as_people_save_them() {
    let bench = Bench::new();
    bench.write("binary", b"\0\nneedle\n");
    bench.write("dos", "\u{feff}needle\r\n");
    bench.write("large", "needle\n".repeat(80_000));
    bench.write("long", format!("a{}", "é".repeat(300)));
    let found = bench.ok("grep", &json!({"pattern": "^needle$|é"}));
    assert_eq!(found, format!("dos:1:needle\nlong:1:a{}\n[skipped 1 file(s) over 512 KiB]", "é".repeat(249)));
}

use super::*;

const NONE: [&str; 0] = [];

#[test]
fn what_a_command_writes_to_one_file_is_one_event() {
    let mut session = Session::new();
    assert_eq!(session.run("echo a > f && cat >> f <<E\nb\nE"), ["create f: a\nb\n"]);
    assert_eq!(session.run("{ echo top; head -1 f; } > tmp && mv tmp f"), ["write f: top\na\n"]);
    assert_eq!(session.run("echo x >> unknown"), ["write~ unknown: x\n"]);
}

#[test]
fn files_are_copied_moved_and_removed() {
    let mut session = Session::knowing(&[("src/a.js", "a\n")]);
    assert_eq!(session.run("cd src && cp a.js b.js"), ["create src/b.js: a\n"]);
    assert_eq!(session.run("mkdir lib && mv src/b.js lib"), ["write lib/b.js: a\n"]);
    assert_eq!(session.run("git mv lib old"), ["write old/b.js: a\n"]);
    assert_eq!(session.run("rm -rf old c.js node_modules"), ["delete old/b.js: a\n", "delete~ c.js: "]);
    assert_eq!(session.run("rm -f c.js; cp other.js src/a.js"), NONE);
    assert_eq!(session.text("src/a.js"), None);
}

#[test]
fn a_folder_that_keeps_doubling_is_given_up() {
    let mut session = Session::knowing(&[("a/f", &"x\n".repeat(200_000))]);
    session.0.wanted.clear();
    session
        .run(&(0..40).map(|n| format!("cp -r a a/{n}")).chain(["echo y > a/f".into()]).collect::<Vec<_>>().join(";"));
    assert_eq!(session.0.totals().changes.whole, 167);
    assert_eq!(session.text("a/f"), None);
}

#[test]
fn a_patch_in_the_shell_applies_once() {
    let command = "cd d && apply_patch <<'E'\n*** Begin Patch\n*** Update File: a\n@@\n a\n+b\n*** End Patch\nE";
    assert_eq!(Session::knowing(&[("d/a", "a\n")]).run(command), ["write d/a: a\nb\n"]);

    let mut session = Session::knowing(&[("d/a", "a\n")]);
    session.step(Action::Command { command: command.into() });
    session.step(Action::Change(vec![change("d/a", Before::Present, Effect::Write("a\nb\n".into()))]));
    assert_eq!(session.run(command), NONE);
}

#[test]
fn a_failure_casts_doubt_only_on_what_it_may_have_stopped() {
    for (command, code, output, written) in [
        ("echo x > f && npm test", 1, "1 failed", true),
        ("npm test && echo x > f", 1, "1 failed", false),
        ("npm test && echo x > f", 0, "", true),
        ("sleep 999; echo x > f", 143, "", false),
        ("echo x > f", 1, "", false),
        ("echo x > f; ls", 0, "bash: line 1: f: Permission denied", false),
        ("cd . && echo x > f; ls", 0, "(eval):cd:1: no such file or directory: .", false),
    ] {
        let mut session = Session::knowing(&[("f", "old\n")]);
        assert_eq!(session.ran(command, exited(code, output)).len(), usize::from(written), "{command}");
        assert_eq!(session.text("f").as_deref(), written.then_some("x\n"), "{command}");
        assert_eq!(session.0.totals().events.unseen, u64::from(!written), "{command}");
    }
}

#[test]
fn content_is_forgotten_only_if_a_command_may_write_it() {
    for (command, forgotten, unseen) in [
        ("sed -i s/a/b/ src/a.js", true, 1),
        ("sed -i s/a/b/ src/*.js", true, 1),
        ("for f in src/*.js; do sed -i s/a/b/ $f; done", true, 1),
        ("node gen.js > src/a.js", true, 1),
        ("python3 -c \"open('src/a.js', 'w')\"", true, 1),
        ("cat > /tmp/fix.py <<E\nopen('src/a.js', 'w')\nE\npython3 /tmp/fix.py", true, 1),
        ("npx prettier --write .", true, 1),
        ("git checkout main", true, 0),
        ("git checkout -- src/b.js; git checkout -b new; git commit -m src/a.js", false, 0),
        ("git commit -m \"$(cat <<'E'\nDon't (ever) touch `src/a.js`\n\n1) \"x\"\nE\n)\"", false, 0),
        ("npm test -- src/a.js && node src/a.js && make", false, 0),
        ("rm -f *.log; sed -i s/a/b/ src/b.js", false, 2),
    ] {
        let mut session = Session::knowing(&[("src/a.js", "a\n")]);
        session.run(command);
        assert_eq!(
            (session.text("src/a.js").is_none(), session.0.totals().events.unseen),
            (forgotten, unseen),
            "{command}"
        );
    }
}

#[test]
fn a_recorded_diff_tells_what_the_text_does_not() {
    let changes = vec![change("a", Before::Present, Effect::Patch(hunks("@@ -2 +2 @@\n-b\n+c\n")))];
    let result = || ShellResult { changes: changes.clone(), ..exited(0, "") };
    for (command, expected) in [
        ("sed -i s/b/c/ a", &["write a: a\nc\n"][..]),
        ("cargo fmt", &["write a: a\nc\n"]),
        ("printf 'a\\nc\\n' > a", &["write a: a\nc\n"]),
        ("git stash pop", &[]),
    ] {
        let mut session = Session::knowing(&[("a", "a\nb\n")]);
        assert_eq!(session.ran(command, result()), expected, "{command}");
        assert_eq!(session.0.totals().events.unseen, 0, "{command}");
    }
}

#[test]
fn printed_files_are_reads() {
    for (command, output, expected) in [
        ("cat a", "x\n", &["read a: x\n"][..]),
        ("sed -n '1,200p' a", "x\n", &["read a: x\n"]),
        ("sed -n '2,3p' a", "x\ny", &["read~ a: \nx\ny\n"]),
        ("nl -ba a | sed -n '2,3p'", "     2\tx\n     3\t\ty\n", &["read~ a: \nx\n\ty\n"]),
        ("cat a; echo ---; cat b", "x\n---\ny\n", &["read a: x\n", "read b: y\n"]),
        ("cat a; echo ---; cat b", "---\n---\ny\n", &[]),
        ("cat a b", "x\ny\n", &[]),
        ("ls; cat a", "a\nx\n", &[]),
        ("cat a | head", "cat: a: No such file or directory\n", &[]),
        // A host that trims its output may have dropped an empty line 2.
        ("sed -n '2,4p' a", "x\ny", &[]),
    ] {
        assert_eq!(Session::new().ran(command, exited(0, output)), expected, "{command}: {output}");
    }
    assert_eq!(Session::new().ran("cat a", ShellResult { truncated: true, ..exited(0, "x\n") }), NONE);
}

#[test]
fn trimmed_output_neither_contradicts_a_file_nor_joins_its_lines() {
    let mut session = Session::knowing(&[("a", "a\n\n  b\nc\n")]);
    assert_eq!(session.ran("sed -n '2,4p' a", exited(0, "b\nc")), ["read a: a\n\n  b\nc\n"]);
    let unindented = ShellResult { unindented: true, ..exited(0, "b\n  c") };
    assert_eq!(session.ran("sed -n '2,3p' other", unindented), ["read~ other: \n\n  c\n"]);
    session.ran("cat b", exited(0, "x"));
    assert_eq!(session.run("echo y >> b"), ["write b: x\ny\n"]);
}

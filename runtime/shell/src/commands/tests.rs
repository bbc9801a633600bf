use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each command's name and arguments, with `|` between the words.
fn words(text: &str) -> Vec<String> {
    let spell = |command: Command| std::iter::once(command.name).chain(command.args).collect::<Vec<_>>().join("|");
    commands(text).into_iter().map(spell).collect()
}

fn names(text: &str) -> String {
    commands(text).into_iter().map(|command| command.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn words_lose_their_quotes_and_are_not_expanded() {
    for (text, expected) in [
        (r#"rm -rf "$HOME/a b" 'c'\ d ~ *.o ${x}"#, "rm|-rf|$HOME/a b|c d|~|*.o|${x}"),
        (r#"echo "a\"b\n" $'c\td' $((1 + 2))"#, "echo|a\"b\\n|c\td|$((1 + 2))"),
        ("git \\\n  push -f # later", "git|push|-f"),
        (r"/usr/bin/git.exe -C C:\work\a status", r"git|-C|C:\work\a|status"),
    ] {
        assert_eq!(words(text), [expected], "{text}");
    }
}

#[test]
fn wrappers_are_looked_through() {
    for text in [
        "sudo -u root -E env -u A B=1 prisma db",
        "timeout -s KILL 5s nice -n 5 prisma db",
        "npx -y prisma@latest db",
        "npm exec -- prisma db",
        "pnpm --filter api exec prisma db",
        "pnpm prisma db",
        "uv run --with x python3.12 -m prisma db",
        "mise exec node@22 -- rtk proxy prisma db",
        "time bundle exec ./bin/prisma db",
        "xargs -n 1 -I{} rtk prisma db",
    ] {
        assert_eq!(words(text), ["prisma|db"], "{text}");
    }
    for text in ["command -v git", "npm run git", "mise run test -- git", "python a.py -m git", "env", "pnpm test"] {
        assert_eq!(names(text), text.split(' ').next().unwrap(), "{text}");
    }
    let command = commands("A=1 sudo B='x y' xargs kill").remove(0);
    assert_eq!((command.env.join("|"), command.wrappers.join("|")), ("A=1|B=x y".into(), "sudo|xargs".into()));
}

#[test]
fn what_runs_is_listed_and_what_is_mentioned_is_not() {
    for (text, expected) in [
        ("a && b || c; d & e | f", "a b c d e f"),
        ("if a; then b; else c; fi; for x in $(d); do e; done; f() { g; }", "a b c d e g"),
        ("a \"x $(b \"$(c ')')\")\" `d` <(e) > $(f)", "c b d e f a"),
        ("bash -euc 'a; sh -c b'; eval c; sh <<E\nd\nE", "bash a sh b eval c sh d"),
        ("find . -name x -exec rm {} \\; -exec sh -c a +", "find rm sh a"),
        ("( (a) ); [[ $(b) ]]; ((n = $(c)))", "a b c"),
        ("echo 'a; $(b)' \"c | d\" # e", "echo"),
        ("cat <<'E'\n$(a)\nE\ncat <<E\n$(b) \\$(c)\nE", "cat b cat"),
        ("git commit -m \"$(cat <<'E'\nIt's done :) `a`\nE\n)\" && b", "cat git b"),
    ] {
        assert_eq!(names(text), expected, "{text}");
    }
}

#[test]
fn streams_are_told() {
    let list = commands("curl x | tee a | sh -s 2>e >>o 2>&1 <<< hi; bash <(wget y)");
    assert_eq!(
        list.iter().map(|command| command.piped).collect::<Vec<_>>(),
        [None, Some(0), Some(1), Some(1), None, None]
    );
    assert_eq!((list[2].outputs.join(" "), list[2].input.as_deref()), ("e o".into(), Some("hi")));
    assert_eq!((&list[5].inner[..], &*list[5].args[0]), (&[4][..], "<(wget y)"));
    assert_eq!(commands("{ a; b; } > f")[0].outputs, ["f"]);
}

#[test]
fn the_folder_follows_cd() {
    for (text, expected) in [
        ("x", Some(".")),
        ("cd a && cd ../b/c; x", Some("b/c")),
        ("(cd a); cd b | cat; x", Some(".")),
        ("cd /t; cd a; cd -; x", Some("/t")),
        ("cd \"$HOME/a\" && sh -c 'cd b; x'", Some("~/a/b")),
        ("pnpm -C web exec x", Some("web")),
        ("cd $d; x", None),
        ("if a; then cd b; fi; x", None),
    ] {
        assert_eq!(commands(text).pop().unwrap().cwd.as_deref(), expected, "{text}");
    }
}

#[test]
fn text_can_be_quoted() {
    let texts = |text| commands(text).into_iter().map(|command| command.text).collect::<Vec<_>>();
    assert_eq!(texts("echo é  &&  A=1 sudo b 'ü' 2>&1 | c"), ["echo é", "A=1 sudo b 'ü' 2>&1", "c"]);
    assert_eq!(texts("cat > f <<'E' && b\nx\nE\nc d"), ["cat > f <<'E'", "b", "c d"]);
    let escaped = r#"sh -c "a; b \"c\"""#;
    assert_eq!(texts(escaped), [escaped, "a", escaped]);
}

#[test]
fn text_without_a_tree_gives_what_can_be_told() {
    for (text, expected) in [
        ("git reset --hard; echo 'unclosed", "git echo"),
        ("ls && rm a )", "ls rm"),
        ("if a; then cat <<E\nrm b\nE\nc $(d)", "a cat d c"),
        ("\u{feff}cd a\r\ngit \\\r\n push\r\ncat <<E\r\nrm b\r\nE\r\n", "cd git cat"),
    ] {
        assert_eq!(names(text), expected, "{text}");
    }
    assert_eq!(words("git push -f\r\n"), ["git|push|-f"]);
}

#[test]
fn powershell_is_read_as_such() {
    for (text, expected) in [
        (r"Remove-Item -Recurse -Force build\out", &[r"Remove-Item|-Recurse|-Force|build\out"][..]),
        ("$env:HUSKY = '0'; git commit `\n -n", &["export|HUSKY=0", "git|commit|-n"]),
        (
            "$out=git status; if ($LASTEXITCODE -ne 0) { git reset --hard }; \"done\"",
            &["git|status", "git|reset|--hard"],
        ),
        (r#"Set-Location a; & "C:\Program Files\Git\git.exe" push 2>$null"#, &["Set-Location|a", "git|push"]),
        ("Get-Process | ForEach-Object { Stop-Process $_ }", &["Get-Process", "ForEach-Object", "Stop-Process|$_"]),
        ("Set-Content a @'\nrm b\n'@", &["Set-Content|a|rm b"]),
        ("pwsh -NoProfile -Command 'git clean -fd'", &["pwsh|-NoProfile|-Command|git clean -fd", "git|clean|-fd"]),
    ] {
        assert_eq!(words(text), expected, "{text}");
    }
}

#[test]
fn deep_nesting_ends() {
    for (open, close) in [("$(", ")"), ("( ", " )"), ("sh -c ", ""), ("eval ", ""), ("sudo ", ""), ("find -exec ", "")]
    {
        let text = format!("git push; {}a{}", open.repeat(5000), close.repeat(5000));
        assert_eq!(commands(&text)[0].name, "git", "{open}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn every_command_can_be_quoted_and_follows_its_sources(
        text in "(a|é|sh -c |sudo |Get-A |\\$\\(|<<E|\nE\n|@'|[ \r\n'\"\\\\$(){}<>|&;`=]| ){0,20}"
    ) {
        for (at, command) in commands(&text).iter().enumerate() {
            prop_assert!(text.contains(&command.text));
            prop_assert!(command.inner.iter().chain(&command.piped).all(|source| *source < at));
        }
    }
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(command: &str) -> Script {
    Script::parse(command, "/p")
}

/// The path and text of each write that the command fixes, with `+` before an appended one.
fn writes(command: &str) -> Vec<String> {
    let text = |piece: Piece| if let Piece::Text(text) = piece { text } else { format!("{piece:?}") };
    let write = |(effect, certainty)| match effect {
        Effect::Write { path, content, append } if certainty < Certainty::Doubtful => Some(format!(
            "{}{path}={}",
            if append { "+" } else { "" },
            content.into_iter().map(text).collect::<String>()
        )),
        _ => None,
    };
    parse(command).effects.into_iter().filter_map(write).collect()
}

fn unseen(command: &str) -> Vec<Target> {
    let target = |(effect, _)| if let Effect::Unseen(target) = effect { Some(target) } else { None };
    parse(command).effects.into_iter().filter_map(target).collect()
}

#[test]
fn some_commands_can_only_read() {
    for command in [
        "",
        "ls -la | wc -l",
        "cd src && rg -n 'a > b' . 2>/dev/null | head -5",
        "git --no-pager diff HEAD~1 2>&1; git status -s; git stash list",
        "sed -n '1,20p' we.txt",
        "find . -name '*.rs' | sort | uniq -c",
        "for f in *.md; do cat \"$f\"; done",
        "bash -lc 'cat a'",
        "[[ -f a ]] && echo yes >&2",
        "echo '$(rm a)'",
    ] {
        assert!(parse(command).read_only, "{command}");
    }
}

#[test]
fn every_other_command_can_write() {
    for command in [
        "ls > a",
        "( (rm a) )",
        "ls 2> a",
        "ls >& a",
        "cat <> a",
        "echo \"x $(rm a)\"",
        "echo \"x `rm a`\"",
        "echo ${a:-$(rm a)}",
        "a=$(rm b)",
        "cat <<E\n$(rm a)\nE",
        "cat <(rm a)",
        "ls > >(tee a)",
        "[[ $(rm a) ]]",
        "for f in $(rm a); do :; done",
        "sed -i s/a/b/ f",
        "sed -n 'w out' f",
        "sed -n -e p -e 'w out' f",
        "sort -o a a",
        "uniq a b",
        "find . -delete",
        "find . $flag",
        "awk '{print > \"a\"}' b",
        "git diff --output=a",
        "git -c core.pager=x log",
        "git commit -m x",
        "PATH=. ls",
        "env PATH=. ls",
        "ls() { rm a; }; ls",
        "./cat a",
        "$program",
        "npm test",
        "echo 'unclosed",
    ] {
        assert!(!parse(command).read_only, "{command}");
    }
}

#[test]
fn plain_reads_name_their_lines() {
    for (command, first, last, numbered) in [
        ("cat 'd/a b'", 1, None, false),
        ("cd d && head -n 5 a\\ b", 1, Some(5), false),
        ("head \"d/a b\"", 1, Some(10), false),
        ("sed -n '6,$p' < 'd/a b'", 6, None, false),
        ("nl -ba 'd/a b' | sed -n '6,9p'", 6, Some(9), true),
        ("tail -n +11 'd/a b' | head -3", 11, Some(13), false),
    ] {
        assert_eq!(parse(command).reads, [Read { path: "/p/d/a b".into(), first, last, numbered }], "{command}");
    }
    for command in ["cat a | grep x", "cat a > b", "cat $a", "head -c 5 a", "tail a", "cat *.md", "cd $d; cat a"] {
        assert_eq!(parse(command).reads, [], "{command}");
    }
    assert_eq!(parse("cat a b").reads.len(), 2);
}

#[test]
fn text_fixes_content() {
    for (command, expected) in [
        ("cat > a <<'E'\n$x `y` \\n\nE", "/p/a=$x `y` \\n\n"),
        ("cat <<E >> a\n\\$x \"é\" 5$\nE\n", "+/p/a=$x \"é\" 5$\n"),
        ("cat <<-E | tee -a a >/dev/null\n\tx\n\tE", "+/p/a=x\n"),
        ("mkdir -p d && cd d && echo \"a  b\" c > ../e; ls", "/p/e=a  b c\n"),
        ("(cd d); echo -ne 'a\\tb' > a", "/p/a=a\tb"),
        ("printf '%s: %d%%\\n' a 1 b 2 > a", "/p/a=a: 1%\nb: 2%\n"),
        ("f=d/a; { echo $'x\\ny'; echo \"$f\"; } > ${f}.txt", "/p/d/a.txt=x\ny\nd/a\n"),
        ("sudo tee a <<< x", "/p/a=x\n"),
        ("npm test && echo ok > a", "/p/a=ok\n"),
        ("> a", "/p/a="),
    ] {
        assert_eq!(writes(command), [expected], "{command}");
    }
}

#[test]
fn content_is_never_invented() {
    for command in [
        "cat > a <<E\n$HOME\nE",
        "echo $(date) > a",
        "echo * > a",
        "echo {1..3} > a",
        "echo ~ > a",
        "echo 'x\\ny' > a",
        "printf '%5s' x > a",
        "echo x | tr x y > a",
        "echo x 2> a",
        "test -f b || echo x > a",
        "grep -q x b && echo x > a; ls",
        "if true; then echo x > a; fi",
        "echo x > a &",
        "exit 0; echo x > a",
        "x=1; read x; echo $x > a",
        "head -1 a > a",
        "cat b a | tee a",
    ] {
        assert_eq!(writes(command), [""; 0], "{command}");
        assert_eq!(parse(command).named_files(), ["/p/a"], "{command}");
    }
}

#[test]
fn editors_and_formatters_name_what_they_rewrite() {
    let path = |path: &str| vec![Target::Path(path.into())];
    for (command, expected) in [
        ("sed -i '' 's/a/b/' a", path("/p/a")),
        ("sed -i.bak -e s/a/b/ -e s/c/d/ a", path("/p/a")),
        ("perl -pi -e 's/a/b/' a", path("/p/a")),
        ("npx prettier --write src", path("/p/src")),
        ("gofmt -l -w a", path("/p/a")),
        ("go fmt ./...", path("/p")),
        ("uv run ruff check --fix a", path("/p/a")),
        ("sed -i s/a/b/ src/*.ts", vec![Target::Pattern("/p/src/*.ts".into())]),
        ("cd ~/x && date > a", vec![Target::Pattern("**/a".into())]),
        ("cargo fmt --all", vec![Target::Tree]),
        ("npm run lint:fix", vec![Target::Tree]),
        ("grep -rl a . | xargs sed -i s/a/b/", vec![Target::Tree]),
        ("cargo fmt -- --check; npm run format:check; prettier a; cargo test fix; npm run build", vec![]),
    ] {
        assert_eq!(unseen(command), expected, "{command}");
    }
}

#[test]
fn checkouts_are_not_the_agents_writing() {
    for command in ["git fetch && git checkout main", "git -C d pull", "git stash", "git reset --hard", "git restore a"]
    {
        assert!(parse(command).only_checks_out(), "{command}");
    }
    for command in ["git checkout -b x", "git reset a", "git restore --staged a", "git stash drop", "echo git pull"] {
        assert!(!parse(command).checks_out(), "{command}");
    }
    let mixed = parse("git stash && sed -i s/a/b/ a");
    assert!(mixed.checks_out() && !mixed.only_checks_out());
}

#[test]
fn what_git_runs_or_is_told_to_write_is_no_checkout() {
    for command in [
        "git submodule foreach 'sed -i s/a/b/ f'",
        "git submodule --quiet foreach --recursive make",
        "git rebase -x 'sed -i s/a/b/ f' main",
        "git rebase --exe=./fix main",
        "git rebase $flags main",
        "git bisect run ./try.sh",
        "git -c core.hooksPath=h checkout main",
        "git pull && git config -f .gitmodules a.b c",
        "git pull && git diff --outp=a",
        "git clone --template=t u d",
    ] {
        let script = parse(command);
        assert!(!script.read_only && !script.only_checks_out(), "{command}");
    }
    for command in ["git submodule update --init", "git rebase --continue", "git bisect good", "git clone u d"] {
        assert!(parse(command).only_checks_out(), "{command}");
    }
}

#[test]
fn other_projects_are_named_even_before_they_exist() {
    let script = parse("git worktree add -b o ../o && cd ../o && echo x >> a.js");
    assert!(script.checks_out() && !script.only_checks_out());
    assert_eq!((&script.folders[..], &script.named_files()[..]), (&["/o".to_owned()][..], &["/o/a.js".to_owned()][..]));
    for command in ["make -C ../o", "npm --prefix ../o run gen", "uv run --directory ../o black ."] {
        assert_eq!(parse(command).folders, ["/o"], "{command}");
    }
}

#[test]
fn wrappers_are_looked_through() {
    assert!(parse("rtk git checkout main").checks_out());
    assert_eq!(parse("sudo -u me rtk rm a").named_files(), ["/p/a"]);
    assert_eq!(parse("env -C d A=1 rm a; rm b").named_files(), ["/p/d/a", "/p/b"]);
    assert!(parse("timeout -s KILL 5 cat a").read_only);
    // A proxy prints a digest of the file.
    assert_eq!(parse("rtk cat a").reads, []);
}

#[test]
fn deep_nesting_is_refused() {
    let nests = [
        ("(", ")"),
        ("( ", ""),
        ("$(", ")"),
        ("\"$(echo \")\" ", ")\""),
        ("${a:-", "}"),
        ("$((", "))"),
        ("{ ", "; }"),
        ("{ echo }; ", "; }"),
        ("if ", "; then :; fi"),
        ("for a in b; do ", "; done"),
        ("cat <(", ")"),
        ("case a in b) (", ") ;; esac"),
        ("f() { ", "; }"),
        ("coproc ", ""),
        ("case a in\nesac) ", ""),
        ("{ [[ \n} ]]; ", "; }"),
        ("a[", "]"),
        ("a[$(", ")]"),
        ("a[${", "}]"),
        ("sudo ", ""),
    ];
    for (open, close) in nests {
        for depth in [4, 6, 20, 1000, 10_000] {
            let command = format!("{}rm a{}", open.repeat(depth), close.repeat(depth));
            assert!(!parse(&command).read_only || open == "${a:-", "{open} {depth}");
        }
    }
    assert!(!parse(&format!("[[ {} a ]]", "! ".repeat(50_000))).read_only);
    for operand in ["a = ]]", "]]", "-f ]]", "a =~ ( b ]] )"] {
        assert!(parse(&format!("[[ {operand} && a ]]")).read_only, "{operand}");
        assert!(!parse(&format!("[[ {operand} && {} a ]]", "! ".repeat(5000))).read_only, "{operand}");
    }
}

#[test]
fn what_makes_the_parser_panic_can_write() {
    for command in ["echo 99999999999999999999> a", "cat <<E[$(( )a)\"\t(\nx\n"] {
        assert!(!parse(command).read_only, "{command}");
    }
    assert_eq!(writes("echo 99999999999999999999 > a"), ["/p/a=99999999999999999999\n"]);
}

#[test]
fn a_document_with_an_empty_delimiter_ends() {
    for command in ["cat > a <<'' ", "cat > a <<\"\" && ls ", "cat > a <<'' \\", "cat > a <<'' # b"] {
        assert_eq!(writes(command), ["/p/a="], "{command}");
    }
    assert_eq!(writes("cat > a <<''\nx\n\nls"), ["/p/a=x\n"]);
}

#[test]
fn a_command_cannot_multiply_its_text_without_end() {
    let value = format!("v={}; ", "x".repeat(1000));
    assert_eq!(writes(&format!("{value}echo $v$v > a")).len(), 1);
    assert_eq!(writes(&format!("{value}echo {} > a", "$v".repeat(100))), [""; 0]);
    assert_eq!(parse(&format!("{value}{}", "cd $v; ".repeat(100))).folders.len(), 4);

    let printed = format!("{value}printf $v%s{}", " a".repeat(400));
    assert_eq!(writes(&format!("{printed} | tee{}", " a".repeat(1000))).len(), 41);

    let many_words = parse(&format!("cp{} {}", " a".repeat(5000), "x".repeat(100_000)));
    assert!(matches!(many_words.effects[..], [(Effect::Mentions { .. }, _)]));
}

#[test]
fn a_long_flat_script_is_followed() {
    assert_eq!(writes(&"if a; then b; fi; for a in b; do c; done; echo x >> a\n".repeat(100)).len(), 100);
    assert_eq!(writes(&"if [[ ! -f a && $b == c ]]; then m[$a]=1; fi; echo x >> a\n".repeat(100)).len(), 100);
    let body = "f[0](`${a}`, () => { (((((((((\n".repeat(500);
    assert_eq!(writes(&format!("cat > a <<'E'\n{body}E")), [format!("/p/a={body}")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_quoted_document_is_written_as_it_is(body in "([ -~é\t]{0,12}\n){0,6}") {
        prop_assert_eq!(writes(&format!("cat > a <<'THE END'\n{body}THE END")), [format!("/p/a={body}")]);
    }

    #[test]
    fn what_only_reads_has_no_effect(command in "(cat|echo|rm|cd|git|sed|-n|-i|a|é|<<|[ \n'\"\\\\$(){}<>|&;`]| ){0,14}") {
        let script = parse(&command);
        prop_assert!(!script.read_only || script.effects.is_empty());
    }
}

//! What shell commands change, with git and without.

use serde_json::json;

use super::{Agent, Answer, NO_BAD};
use crate::support::Run;

/// The same project twice: once with its files committed, and once with no repository.
fn with_and_without_git(setup: &str, test: impl Fn(&Agent)) {
    for git in ["git init -q && git add . && git commit -qm first", "true"] {
        let agent = Agent::spy();
        agent.unseen(&format!("{setup} && {git}"));
        test(&agent);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn any_way_of_writing_is_seen_with_its_true_lines() {
    with_and_without_git(r"printf 'a\nb\nc\n' > 'a file' && echo 'echo made > deep/er/made' > gen.sh", |agent| {
        assert_eq!(agent.shell("sed -i.bak s/b/x/ 'a file' && rm *.bak").seen(), ["write a file +2 x -2 b"]);
        assert_eq!(agent.shell("echo d | tee -a 'a file'").seen(), ["write a file +4 d"]);
        assert_eq!(agent.shell("cat > é.txt <<EOF\none\nEOF").seen(), ["write é.txt +1 one new"]);
        assert_eq!(agent.shell("mkdir -p deep/er; sh gen.sh").seen(), ["write deep/er/made +1 made new"]);
        assert_eq!(
            agent.shell("rm -r deep; echo file > deep; echo two > é.txt").seen(),
            ["write deep +1 file new", "write é.txt +1 two -1 one", "delete deep/er/made -1 made"]
        );
        let disguised = "cp -p é.txt ../ref && echo owt > é.txt && touch -r ../ref é.txt";
        assert_eq!(agent.shell(disguised).seen(), ["write é.txt +1 owt -1 two"]);
        assert!(
            agent
                .shell("touch gen.sh; chmod +x 'a file'; ln -s . loop; mkfifo pipe; printf 'a\\0' > binary")
                .is_silent()
        );
        assert_eq!(agent.log(), "");
    });
}

#[test]
fn a_rename_is_one_write_against_the_old_content() {
    with_and_without_git(r"mkdir d && printf '1\n2\n3\n' > d/a && echo b > d/b", |agent| {
        assert_eq!(agent.shell("mv d e").seen(), ["write e/a", "write e/b"]);
        assert_eq!(agent.shell("mv e/a c && echo 4 >> c").seen(), ["write c +4 4"]);
    });
}

#[test]
fn only_the_commands_own_changes_count() {
    with_and_without_git("echo 1 > a", |agent| {
        agent.unseen("echo early >> a");
        assert_eq!(agent.shell("echo 3 >> a").seen(), ["write a +3 3"]);
        agent.begin("refused by the user");
        agent.unseen("echo user >> a; echo user > b");
        agent.write("c", "tool\n");
        assert_eq!(agent.shell("echo 5 >> a").seen(), ["write a +5 5"]);
    });
}

#[test]
fn ignored_files_are_not_the_agents_writing() {
    with_and_without_git(
        r"mkdir sub && printf 'out/\n*.log\n' > .gitignore && echo '!kept.log' > sub/.gitignore",
        |agent| {
            let command =
                "mkdir -p out node_modules/x; for f in out/a a.log sub/kept.log node_modules/x/a; do echo x > $f; done";
            assert_eq!(agent.shell(command).seen(), ["write sub/kept.log +1 x new"]);
            assert_eq!(agent.shell("echo sub > .gitignore").seen(), ["write .gitignore +1 sub -1 out/ -2 *.log"]);
            assert_eq!(agent.shell("echo y >> out/a; echo y >> sub/kept.log").seen(), ["write out/a +2 y"]);
        },
    );
}

#[test]
fn calls_that_overlap_report_each_change_once() {
    with_and_without_git("echo 1 > a && echo 1 > b && echo 1 > c", |agent| {
        let done = |call| agent.finish(call, json!({ "stdout": "" })).seen();
        let slow = agent.begin("./slow");
        agent.unseen("echo slow >> a");
        assert_eq!(agent.shell("echo quick >> b").seen(), ["write b +2 quick"]);
        assert_eq!(agent.write("c", "1\ntool\n").seen(), ["write c +2 tool"]);
        assert_eq!(done(&slow), ["write a +2 slow"]);

        let (first, second) = (agent.begin("./first"), agent.begin("./second"));
        agent.unseen("echo 3 >> a");
        let third = agent.begin("./third");
        assert_eq!([done(&third), done(&second), done(&first)], [vec![], vec!["write a +3 3"], vec![]]);
    });
}

#[test]
fn a_command_that_only_reads_is_a_read_and_no_scan() {
    let agent = Agent::spy();
    agent.unseen("mkdir src && echo content > src/a && echo content > b");
    assert_eq!(agent.shell("cd src && cat a ../b").seen(), ["read src/a", "read b"]);
    assert_eq!(agent.shell("sed -n '1,5p' b").seen(), ["read b"]);
    assert!(agent.shell("ls | grep -c src").is_silent());
    assert!(!agent.session_files().iter().any(|file| file.ends_with("store")));
}

#[test]
fn a_folder_with_no_marker_is_watched_but_home_is_not() {
    let mut agent = Agent::spy();
    agent.unseen("rmdir .backseat");
    assert_eq!(agent.shell("echo x > a; echo x > ../outside").seen(), ["write a +1 x new"]);
    agent.cwd.clone_from(&agent.sandbox.home);
    assert!(agent.shell("echo x > a").is_silent());
}

#[test]
fn a_secret_shaped_path_is_never_stored() {
    let mut agent = Agent::spy();
    agent.cwd = agent.sandbox.root.join("my_secret_plans");
    agent.sandbox.write(agent.cwd.join(".wellactually.json"), "{}");
    agent.unseen("mkdir secrets; echo hunter2 | tee .env secrets/db tls.KEY; echo plain > a");
    assert_eq!(agent.shell("echo more | tee -a .env a").seen(), ["write a +2 more"]);
    assert!(agent.log().contains("skipped 1 (the old content of a secret-shaped path"));
    assert_eq!(agent.shell("echo hunter2 > .env.new").seen(), ["write .env.new +1 hunter2 new"]);
}

#[test]
fn no_content_can_be_read_from_the_state_or_without_the_key() {
    let agent = Agent::new("claude", &[("no-bad", NO_BAD)]);
    let hook = |event, number: u32| {
        let call =
            json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": number.to_string() });
        let mut hook = agent.sandbox.command(&["hook", "claude"]);
        Answer::of(Run::of(hook.env("TMPDIR", agent.sandbox.root.join("temp")), agent.payload(event, &call)))
    };
    agent.unseen("mkdir ../temp; printf 'password = hunter2\nBAD old\n' > a");
    for line in 3..5 {
        assert!(hook("PreToolUse", line).is_silent());
        agent.unseen("echo BAD >> a");
        assert_eq!(hook("PostToolUse", line).seen(), [format!("write a +{line} BAD")]);
        assert!(!agent.keeps("hunter2"));
        agent.unseen("rm -r ../temp/*");
    }
    assert!(hook("PreToolUse", 5).is_silent());
    agent.unseen("echo BAD >> a; rm -r ../temp/*");
    assert!(hook("PostToolUse", 5).notice().unwrap().contains("the old content was not kept"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf_8_is_checked() {
    with_and_without_git(r"d=$(printf 'd\351'); mkdir $d; echo 1 | tee $d/caf$d $(printf 'a\350')", |agent| {
        let seen = agent.shell("for f in a* d*/*; do echo 2 >> $f; done").seen();
        assert_eq!(seen, ["write a\u{fffd} +2 2", "write d\u{fffd}/cafd\u{fffd} +2 2"]);
    });
}

#[test]
fn wide_text_is_counted_as_skipped() {
    let agent = Agent::spy();
    let units = "debugger; // é\n".encode_utf16();
    agent
        .sandbox
        .write("../marked", [0xfeff].into_iter().chain(units.clone()).flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    agent.sandbox.write("../unmarked", units.flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    assert_eq!(agent.shell("cp ../marked ../unmarked .").seen(), [""; 0]);
    assert!(agent.log().contains("skipped 2 (not UTF-8 text)"));
}

/// What the hook says of a command and, until it has caught up, of the calls after it.
fn seen_in_the_end(agent: &Agent, command: &str) -> Vec<String> {
    let mut seen = agent.shell(command).seen();
    while agent.session_files().iter().any(|file| file.ends_with("waiting")) {
        seen.extend(agent.shell("true").seen());
    }
    seen
}

#[test]
fn any_number_of_renames_is_followed() {
    let setup = r#"mkdir t; for n in $(seq 300); do printf "import ./x\nBAD $n\nend\n" > t/$n; done"#;
    for git in ["git init -q && git add . && git commit -qm first", "true"] {
        let flags_all = "onDelete({ detect: () => [{}] });".to_owned() + NO_BAD;
        let agent = Agent::new("claude", &[("no-bad", &flags_all)]);
        agent.unseen(&format!("{setup} && {git}"));
        let command =
            "mkdir u; for n in $(seq 300); do sed s/x/y/ t/$n > u/$n.test; done; rm -r t; echo BAD >> u/7.test";
        assert_eq!(seen_in_the_end(&agent, command), ["write u/7.test +4 BAD"]);
    }
}

#[test]
fn among_many_changes_the_odd_one_comes_first_and_none_is_lost() {
    // No call has time for 150 files at 25 ms each.
    let slow = "onWrite({ detect() { const end = Date.now() + 25; while (Date.now() < end); return []; } });";
    let agent = Agent::new("claude", &[("no-bad", NO_BAD), ("slow", slow)]);
    agent.sandbox.write(
        "../make.sh",
        "mkdir gen src; for n in $(seq 100 249); do echo ok > gen/$n; done; echo BAD | tee gen/248 gen/249 src/key",
    );
    assert_eq!(agent.shell("sh ../make.sh").seen(), ["write src/key +1 BAD"]);
    agent.unseen("rm gen/248");
    assert_eq!(seen_in_the_end(&agent, "true"), ["write gen/249 +1 BAD"]);
    assert!(!agent.log().contains("skipped"));

    let agent = agent.level("no-bad", "insist");
    agent.sandbox.write("../make.sh", "for n in $(seq 100 247); do echo ok >> gen/$n; done; echo BAD >> gen/247");
    assert_eq!(agent.shell("sh ../make.sh").seen(), [""; 0]);
    agent.unseen("echo BAD by the user >> gen/247");
    let mut held = String::new();
    while agent.session_files().iter().any(|file| file.ends_with("waiting")) {
        held.extend(agent.send("Stop", &json!({})).block());
    }
    assert!(held.contains("gen/247") && held.contains("line 3: BAD") && !held.contains("by the user"), "{held}");
}

#[test]
fn a_change_beyond_the_stores_capacity_is_counted_as_skipped() {
    let agent = Agent::spy();
    let filler = format!("{}\n", "x".repeat(99)).repeat(5000);
    for number in 0..140 {
        agent.sandbox.write(format!("data/{number}"), &filler);
    }
    agent.sandbox.write("largest", filler + "more\n");
    agent.sandbox.write("small", "1\n");
    assert_eq!(agent.shell("echo 2 | tee -a largest small").seen(), ["write small +2 2"]);
    assert!(agent.log().contains("skipped 1 (the old content was not kept)"));
    assert!(agent.session_files().iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 64 << 20);
}

#[test]
fn a_large_tree_is_watched_as_closely_as_a_small_one() {
    let setup = "mkdir $(seq 300) && echo 1 | tee 1/a 2/b 3/c.log && echo '*.log' > 3/.gitignore";
    with_and_without_git(setup, |agent| {
        assert!(agent.shell("sleep 0.1; sh /dev/null").is_silent());
        assert_eq!(
            agent.shell("echo 2 >> 1/a; rm 2/b; echo new > 4/d; echo 2 >> 3/c.log").seen(),
            ["write 1/a +2 2", "write 4/d +1 new new", "delete 2/b -1 1"]
        );
        assert_eq!(agent.shell(": > 3/.gitignore").seen(), ["write 3/.gitignore -1 *.log"]);
        assert_eq!(agent.shell("echo 3 >> 3/c.log").seen(), ["write 3/c.log +3 3"]);
    });
}

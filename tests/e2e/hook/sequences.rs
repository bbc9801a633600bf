//! Random sequences of shell and git commands, in which the hook must see the agent's changes and nothing else.
//!
//! Every line that is written is unique, so the files alone tell which command wrote it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Agent;

/// Reports each written and removed line once, whatever its file.
const DETECTOR: &str = "
    const point = (lines) => lines.map((each) => ({ ...each, depth: 'pointer' }));
    onWrite({ detect: (e) => point([...e.written, ...e.removed]) });
    onDelete({ detect: (e) => point(e.removed) });";

/// Two branches that change the same files, in one place with a conflict.
const SETUP: &str = r#"
    for f in a b c; do seq 8 | sed "s/^/$f/" > $f; done; git add .; git commit -qm first
    git checkout -qb other; echo other1 >> a; (echo other2; cat b) > t; mv t b; git commit -qam second
    git rm -q c; seq 6 | sed s/^/d/ > d; git add .; git commit -qm third
    git checkout -q main; echo main1 >> a; echo main2 >> b; git commit -qam fourth
    git format-patch -1 other~ --stdout > ../patch"#;

/// These leave the files alone.
const RECORDING: [&str; 3] = ["git add -A", "git commit -qam work", "git add -A && git commit -q --amend -m work"];
/// Any of these may fail, or stop at a conflict.
const BRINGING: [&str; 19] = [
    "git checkout -q main",
    "git checkout -q other",
    "git switch -q -",
    "git checkout -q other -- b",
    "git restore a",
    "git restore .",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git stash -q",
    "git stash -qu",
    "git stash pop -q",
    "git merge -q --no-edit other",
    "git merge -q --no-edit main",
    "git pull -q --rebase --autostash . other",
    "git rebase -q main",
    "git cherry-pick other~",
    "git revert --no-edit HEAD",
    "git am -3 ../patch",
    "git merge --abort || git rebase --abort || git cherry-pick --abort || git revert --abort || git am --abort",
];

#[derive(Clone, Debug)]
enum Op {
    Append(char),
    Insert(char, u8),
    Create,
    /// Removes one of the lines that the file began with.
    Cut(char, u8),
    Delete(char),
    Rename(char),
    Git(&'static str),
}

/// What the user does first, and then the agent in one command.
type Turn = (Option<Op>, Vec<Op>);

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let file = || prop::sample::select(&['a', 'b', 'c', 'd'][..]);
    let op = prop_oneof![
        4 => file().prop_map(Op::Append),
        3 => (file(), 1..6u8).prop_map(|(file, line)| Op::Insert(file, line)),
        1 => Just(Op::Create),
        2 => (file(), 1..6u8).prop_map(|(file, line)| Op::Cut(file, line)),
        1 => prop_oneof![file().prop_map(Op::Delete), file().prop_map(Op::Rename)],
        4 => prop::sample::select(&RECORDING[..]).prop_map(Op::Git),
        9 => prop::sample::select(&BRINGING[..]).prop_map(Op::Git),
    ]
    .boxed();
    prop::collection::vec((prop::option::weighted(0.3, op.clone()), prop::collection::vec(op, 1..4)), 1..10)
}

impl Op {
    /// Its shell command. Each line that it writes starts with `tag`, and each that it removes is added to `../removed`.
    fn command(&self, tag: &str) -> String {
        let edit =
            |file, program: String| format!("[ -f {file} ] && awk '{program}' {file} > ../t && cat ../t > {file}");
        match self {
            Self::Append(file) => format!("[ -f {file} ] && echo {tag} >> {file}"),
            Self::Insert(file, line) => edit(file, format!("NR == {line} {{ print \"{tag}\" }} 1")),
            Self::Create => format!("seq 3 | sed s/^/{tag}/ > {tag}"),
            Self::Cut(file, line) => edit(file, format!("/^{file}{line}$/ {{ print >> \"../removed\"; next }} 1")),
            Self::Delete(file) => format!("cat {file} >> ../removed && rm {file}"),
            Self::Rename(file) => format!("git mv {file} {tag}"),
            Self::Git(command) => (*command).to_owned(),
        }
    }
}

fn follow(init: &str, turns: &[Turn]) {
    let agent = Agent::new("claude", &[("lines", DETECTOR)]);
    agent.unseen(&format!("set -e; {init}; {SETUP}"));
    let lines = |command| agent.unseen(command).lines().map(str::to_owned).collect::<BTreeSet<_>>();
    let on_disk = || lines("cat * /dev/null; true");
    for (turn, (user, ops)) in turns.iter().enumerate() {
        let user = user.as_ref().map_or("true".to_owned(), |op| op.command(&format!("user{turn}x")));
        agent.unseen(&format!("{user}; : > ../removed"));
        let (before, tag) = (on_disk(), format!("agent{turn}x"));
        let commands: Vec<_> = ops.iter().enumerate().map(|(at, op)| op.command(&format!("{tag}{at}"))).collect();
        // The last part may write, so that the text alone excuses nothing.
        let command = commands.join("; ") + "; sh /dev/null";
        if command.contains("git add -A") {
            // To stage an untracked file and then reset is to delete it.
            agent.unseen("git ls-files --others | xargs cat /dev/null > ../removed");
        }
        let answer = agent.shell(&command);
        let seen = |prefix: &str| -> BTreeSet<_> {
            let notes = answer.advice().lines().filter_map(|line| line.strip_prefix(prefix)?.split_once(": "));
            notes.map(|(_, text)| text.replace("&lt;", "<")).collect()
        };

        let (after, removed) = (on_disk(), lines("cat ../removed"));
        let written = after.iter().filter(|line| line.starts_with(&tag)).cloned().collect();
        assert_eq!(seen("- line "), written, "written by `{command}`");
        // Once git has changed a file too, there is no telling which of the two took a line away.
        assert!(seen("- removed line ").is_subset(&removed), "removed by `{command}`: {}", answer.advice());
        if !ops.iter().any(|op| matches!(op, Op::Git(command) if BRINGING.contains(command))) {
            assert!(seen("- removed line ").is_superset(&(&before - &after)), "removed by `{command}`");
        }
    }
    assert_eq!(agent.log(), "");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap()),
        max_shrink_iters: 20,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_hooks_writes_are_the_agents_changes(turns in turns()) {
        follow("git init -qb main", &turns);
    }

    #[test]
    #[ignore = "needs git 2.45"]
    fn also_with_refs_in_a_table_and_a_split_index(turns in turns()) {
        follow("git init -qb main --ref-format=reftable; git config core.splitIndex true", &turns);
    }
}

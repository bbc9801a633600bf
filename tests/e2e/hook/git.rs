//! What git does to the files is not the agent's writing; what the agent does beside it is.

use super::Agent;

/// A repository on `main` with `a` and `b`. The branch `other` changes `a`, drops `b` and adds `c`.
fn repository() -> Agent {
    let agent = Agent::spy();
    agent.unseen(
        "git init -qb main && seq 9 > a && echo b > b && git add . && git commit -qm first && git checkout -qb other &&
         (echo top; seq 9) > a && git rm -q b && echo c > c && git add . && git commit -qm second && git checkout -q main",
    );
    agent
}

/// Runs each command beside a program that may write, so that its text alone does not excuse it.
#[track_caller]
fn assert_unseen(agent: &Agent, commands: &[&str]) {
    for command in commands {
        assert_eq!(agent.shell(&format!("{command}; sh /dev/null")).seen(), [""; 0], "{command}");
    }
    assert_eq!(agent.log(), "");
}

#[test]
fn an_edit_committed_in_the_same_command_is_seen() {
    let agent = repository();
    assert_eq!(agent.shell("echo 2 >> b && git commit -qam edit").seen(), ["write b +2 2"]);
    assert_eq!(
        agent.shell("git checkout -qb new && echo n > n && git add . && git commit -qm n").seen(),
        ["write n +1 n new"]
    );
    assert_eq!(
        agent.shell("git mv n m && git rm -q b && git commit -q --amend -m m").seen(),
        ["write m", "delete b -1 b -2 2"]
    );
    let merged =
        "git checkout -qb side && echo 2 >> m && git commit -qam m && git checkout -q new && git merge -q side";
    assert_eq!(agent.shell(merged).seen(), ["write m +2 2"]);
}

#[test]
fn checkouts_merges_and_resets_are_not() {
    let agent = repository();
    agent.sandbox.write("../switch.sh", "git checkout -q $1");
    assert_unseen(&agent, &["git checkout -q other", "sh ../switch.sh main", "git checkout other -- a c"]);
    assert_unseen(&agent, &["git commit -qm took", "git reset -q --hard HEAD~", "git merge -q --squash other"]);
    assert_unseen(&agent, &["git reset -q --hard && git cherry-pick other", "git revert --no-edit HEAD"]);
    agent.unseen("git reset -q --hard other~ && (echo mine; seq 9) > a && git commit -qam mine && echo dirty >> b");
    assert_unseen(&agent, &["git restore b", "git merge other", "git merge --abort"]);
    assert!(agent.shell("git checkout -q other").is_silent());
}

#[test]
fn stashes_are_not() {
    let agent = repository();
    agent.unseen("echo dirty >> a && echo new > new && rm b");
    assert_unseen(
        &agent,
        &["git stash -qu", "git stash apply -q", "git stash -qum again", "git checkout -q other && git stash pop -q"],
    );
    assert_eq!(agent.shell("echo 2 >> c && git stash -q && git stash pop -q").seen(), ["write c +2 2"]);
}

#[test]
fn pulls_and_clones_are_not() {
    let agent = repository();
    agent.unseen("git clone -qb other . ../upstream");
    assert_unseen(&agent, &["git clone -q ../upstream vendor"]);
    assert_eq!(agent.shell("echo 2 >> vendor/c").seen(), ["write c +2 2"]);
    let command = "echo n > n && git add n && git commit -qm n && git pull -q --rebase ../upstream other";
    assert_eq!(agent.shell(command).seen(), ["write n +1 n new"]);
}

#[test]
fn an_edit_after_a_checkout_has_only_its_own_lines() {
    let agent = repository();
    let command = "git checkout -q other && echo end | tee -a a c && git commit -qam end";
    assert_eq!(agent.shell(command).seen(), ["write a +11 end", "write c +2 end"]);
    agent.unseen("echo dirty >> c");
    assert_eq!(agent.shell("git restore c && echo fresh >> c").seen(), ["write c +3 fresh"]);
}

#[test]
fn a_tracked_file_counts_even_where_a_rule_ignores_it() {
    let agent = repository();
    agent.unseen("mkdir out && echo out > .git/info/exclude && echo 1 > out/tracked && git add -f out");
    assert_eq!(agent.shell("echo 2 | tee -a out/tracked out/other").seen(), ["write out/tracked +2 2"]);
}

#[test]
fn committed_content_comes_from_git_and_the_repository_is_never_written() {
    let agent = repository();
    agent.unseen("echo committed > old && touch -t 202001010000 old && git add old && git commit -qm old && touch a");
    let everything = || agent.unseen("find .git -type f -exec cksum {} + | sort; find .git -newer ../then");
    agent.unseen("touch ../then");
    let before = everything();
    assert_eq!(agent.shell("echo edited > old").seen(), ["write old +1 edited -1 committed"]);
    assert_eq!(everything(), before);
    assert!(!agent.keeps("committed"));
}

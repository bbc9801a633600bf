//! What git does to the files is not the agent's writing; what the agent does beside it is.

use super::Agent;

/// A repository on `main` with `a` and `b`. The branch `other` changes `a`, drops `b` and adds `c`.
fn repository() -> Agent {
    repository_made_by("git init -qb main")
}

fn repository_made_by(init: &str) -> Agent {
    let agent = Agent::spy();
    agent.unseen(init);
    agent.unseen(
        "seq 9 > a && echo b > b && git add . && git commit -qm first && git checkout -qb other &&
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
    checkouts_merges_and_resets(&repository());
    checkouts_merges_and_resets(&repository_made_by("git init -qb main && git config core.splitIndex true"));
}

#[test]
#[ignore = "needs git 2.45"]
fn nor_are_they_with_refs_in_a_table() {
    checkouts_merges_and_resets(&repository_made_by("git init -qb main --ref-format=reftable"));
    stashes(&repository_made_by("git init -qb main --ref-format=reftable"));
}

fn checkouts_merges_and_resets(agent: &Agent) {
    agent.sandbox.write("../switch.sh", "git checkout -q $1");
    assert_unseen(agent, &["git checkout -q other", "sh ../switch.sh main", "git checkout other -- a c"]);
    assert_unseen(agent, &["git commit -qm took", "git reset -q --hard HEAD~", "git merge -q --squash other"]);
    assert_unseen(agent, &["git reset -q --hard && git cherry-pick other", "git revert --no-edit HEAD"]);
    agent.unseen("git reset -q --hard other~ && (echo mine; seq 9) > a && git commit -qam mine && echo dirty >> b");
    assert_unseen(agent, &["git restore b", "git merge other", "git merge --abort"]);
    assert!(agent.shell("git checkout -q other").is_silent());
}

#[test]
fn stashes_are_not() {
    stashes(&repository());
}

fn stashes(agent: &Agent) {
    agent.unseen("echo dirty >> a && echo new > new && rm b");
    assert_unseen(
        agent,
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
    let stored =
        || agent.session_files().iter().find(|file| file.ends_with("store")).unwrap().metadata().unwrap().len();
    agent.unseen("seq 9999 > large && touch -t 202001010000 large && git add large");
    assert!(agent.shell("sh /dev/null").is_silent() && stored() < 9999);
}

#[test]
fn restoring_from_anywhere_is_not() {
    let agent = repository();
    assert_unseen(&agent, &["git restore --source=other a c", "git restore a && git add -A"]);
    assert_unseen(&agent, &["git reset -q --hard"]);
    assert_unseen(&agent, &["git sparse-checkout set --no-cone /a", "git sparse-checkout disable"]);
    agent.unseen("echo 1 >> a && git stash -q && echo 2 >> b && git stash -q");
    assert_unseen(&agent, &["git stash apply -q stash@{1}"]);
}

#[test]
fn a_conflict_is_not_but_its_resolution_is() {
    for (start, give_up, conclude) in [
        ("git am -3 ../patch", "git am --abort", "git am --continue"),
        ("git merge -s resolve other", "git merge --abort", "git commit --no-edit"),
        ("git cherry-pick other", "git cherry-pick --abort", "GIT_EDITOR=true git cherry-pick --continue"),
        ("git rebase other", "git rebase --abort", "GIT_EDITOR=true git rebase --continue"),
    ] {
        let agent = repository();
        agent.unseen("git format-patch -1 other --stdout > ../patch; (echo mine; seq 9) > a; git commit -qam mine");
        assert_unseen(&agent, &[start, give_up, start]);
        let resolve = format!("(echo both; seq 9) > a && git add a && {conclude}");
        let seen = agent.shell(&resolve).seen();
        assert!(seen.len() == 1 && seen[0].starts_with("write a +1 both -1 "), "{start}: {seen:?}");
    }
}

#[test]
fn an_edit_is_seen_in_a_file_that_git_changes_afterwards() {
    for command in [
        "echo end >> a && git commit -qam end && git rebase -q other",
        "echo end >> a && git commit -qam end && git merge -q --no-edit other",
        "echo end >> a && git stash -q && git merge -q other && git stash pop -q",
        "echo end >> a && git rebase -q --autostash other",
        "git merge -q --no-ff --no-commit other && echo end >> a && git commit -qam merge",
    ] {
        assert_eq!(repository().shell(command).seen(), ["write a +11 end"], "{command}");
    }
}

#[test]
fn what_git_runs_is_the_agents() {
    let agent = repository();
    agent.unseen("git checkout -q other");
    let amend = "git rebase -q -x 'echo 2 >> c && git commit -qa --amend --no-edit' main";
    assert_eq!(agent.shell(amend).seen(), ["write c +2 2"]);
    agent.unseen("git -c protocol.file.allow=always submodule -q add ./ sub");
    assert_eq!(agent.shell("git submodule -q foreach 'echo 3 >> c'").seen(), ["write c +3 3"]);
}

#[test]
fn what_a_checkout_brought_can_be_moved_and_removed() {
    assert_eq!(repository().shell("git checkout -q other && git mv a z && git mv c d").seen(), ["write d", "write z"]);
    assert_eq!(repository().shell("git checkout -q other -- a && git mv a z").seen(), ["write z"]);
    assert_eq!(repository().shell("git mv b z && git checkout -q other").seen(), ["write z"]);
    assert!(repository().shell("git checkout -q other && rm -f b").is_silent());
    assert_eq!(repository().shell("git checkout -q other && rm c").seen(), ["delete c -1 c"]);
}

#[test]
fn a_project_that_the_command_makes_is_watched() {
    let agent = repository();
    for command in [
        "git worktree add -qb o ../o && cd ../o && echo 2 >> b",
        "git worktree add -qb inner trees/inner && echo 2 >> trees/inner/b && git -C trees/inner commit -qam 2",
        "git clone -q . ../deep/clone && cd ../deep/clone && echo 2 >> b",
        "cd .. && mkdir empty && git clone -q project empty && echo 2 >> empty/b",
    ] {
        assert_eq!(agent.shell(command).seen(), ["write b +2 2"], "{command}");
    }
    let command = "mkdir ../new && cd ../new && git init -q && echo 1 > n && git add n && git commit -qm n";
    assert_eq!(agent.shell(command).seen(), ["write n +1 1 new"]);
    assert_eq!(agent.log(), "");
    agent.unseen("mkdir ../plain && echo 1 > ../plain/old");
    assert!(agent.shell("cd ../plain && git init -q && echo 2 >> old").notice().unwrap().contains("skipped 1"));
}

#[test]
fn projects_past_the_limit_are_counted() {
    let agent = repository();
    agent.unseen("for n in 1 2 3 4; do git init -q ../$n; done");
    assert_eq!(agent.shell("echo x | tee ../1/x ../2/x ../3/x ../4/x").seen().len(), 3);
    assert!(agent.log().contains("skipped 1 (too many projects"));
}

#[test]
fn a_filtered_file_is_compared_as_it_is_on_the_disk_and_no_filter_is_run() {
    let agent = repository_made_by(
        "git init -qb main && echo '[abc] filter=turn' > .gitattributes &&
         for way in clean smudge; do git config filter.turn.$way 'touch ../ran; tr 1-4a-z 4321n-za-m'; done",
    );
    agent.unseen("touch -t 202001010000 a b && git add . && rm ../ran");
    assert_eq!(agent.shell("echo end >> a").seen(), ["write a +10 end"]);
    assert!(!agent.sandbox.root.join("ran").exists());
    assert_unseen(&agent, &["git restore a", "git checkout -q other"]);
    assert!(agent.shell("git checkout -q main && echo end >> a").notice().unwrap().contains("skipped 1"));
}

#[test]
fn the_ignore_file_that_gits_configuration_names_holds() {
    let agent = repository();
    assert_eq!(agent.shell("echo 1 > x.gen").seen(), ["write x.gen +1 1 new"]);
    agent.unseen("echo '*.gen' > ~/ignored && git config core.excludesFile '~/ignored'");
    assert_eq!(agent.shell("echo 2 | tee -a x.gen y.gen Z.GEN").seen(), ["write Z.GEN +1 2 new"]);
    agent.unseen("git config core.ignoreCase true");
    assert!(agent.shell("echo 3 >> Z.GEN").is_silent());
}

#[test]
fn git_is_not_run_while_its_files_stand_still() {
    let agent = repository();
    agent.unseen("echo dirty >> b; sleep 0.1");
    assert_eq!(agent.shell("echo 3 >> b").seen(), ["write b +3 3"]);
    let call = agent.call("Bash", &serde_json::json!({ "command": "make" }));
    let without_git = |event| {
        let mut hook = agent.sandbox.command(&["hook", "claude"]);
        super::Answer::of(crate::support::Run::of(hook.env("PATH", "/nowhere"), agent.payload(event, &call)))
    };
    assert!(without_git("PreToolUse").is_silent());
    agent.unseen("echo 4 >> b");
    assert_eq!(without_git("PostToolUse").seen(), ["write b +4 4"]);
    assert_eq!(agent.log(), "");
    agent.unseen("git commit -qam b");
    assert!(without_git("PreToolUse").notice().unwrap().contains("cannot run git"));
}

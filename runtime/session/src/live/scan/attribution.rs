//! Drops the files that are as git left them, and notes for the others what git may have put there.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use backseat_git::{Cause, Mark, Moves, Step};
use backseat_model::path;
use backseat_platform::{Stamp, names};
use backseat_shell::{Effect, Script, Target};
use serde::{Deserialize, Serialize};

use super::changes::Difference;
use super::ledger::Pending;
use super::repo::Repo;
use super::snapshot::{Content, Version, join};
use crate::live::clock::Clock;

/// Files by absolute path, as they were and as they are.
pub(super) type Versions = BTreeMap<String, (Option<Version>, Option<Version>)>;

/// What git may have put in a file during a command.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FromGit {
    /// Oldest first.
    pub steps: Vec<Step>,
    /// The names of the blobs that it may have been restored from.
    pub restored: Vec<String>,
    /// Its staged blob, if git had that before the command.
    pub staged: Option<String>,
    /// The sides of its conflict.
    pub sides: Vec<String>,
    /// Its blobs are not its text, and we run no filter.
    pub is_converted: bool,
}

impl FromGit {
    /// The last move of `HEAD` that changed the file.
    pub fn last_move(&self) -> Option<&Step> {
        self.steps.iter().rfind(|step| step.cause == Cause::Move)
    }

    /// The blobs that a checkout, a merge or a stash may have written.
    pub fn brought(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().filter(|step| step.cause != Cause::Commit).filter_map(|step| step.new.as_ref())
    }
}

pub(super) struct Attribution<'a> {
    pending: &'a Pending,
    script: &'a Script,
    checks_out: bool,
    repos: HashMap<&'a str, &'a Repo>,
    clock: Clock,
}

impl<'a> Attribution<'a> {
    pub fn new(pending: &'a Pending, script: &'a Script, repos: &'a [Arc<Repo>], clock: Clock) -> Self {
        let repos = repos.iter().map(|repo| (&*repo.top, &**repo)).collect();
        Self { pending, script, checks_out: script.checks_out(), repos, clock }
    }

    /// The differences that may be the agent's own, by path.
    pub fn differences(&self, files: Versions) -> Vec<Difference> {
        let mut by_repo = BTreeMap::<_, Vec<_>>::new();
        for (path, (was, is)) in files {
            if !was.as_ref().zip(is.as_ref()).map_or(was == is, |(was, is)| was.same_as(is)) {
                let top = self.top_of(&path);
                by_repo.entry(top).or_default().push(self.difference(top, path, was, is));
            }
        }
        // The command may have removed the only file that a checkout in it brought.
        for removed in self.removed().filter(|_| self.checks_out) {
            by_repo.entry(self.top_of(removed)).or_default();
        }
        let mut all = Vec::new();
        for (top, mut differences) in by_repo {
            if let Some(repo) = top.map(|top| self.repos[top]) {
                self.ask_git(repo, &mut differences);
            }
            all.extend(differences);
        }
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }

    fn ask_git(&self, repo: &Repo, differences: &mut Vec<Difference>) {
        let mark = self.pending.marks.get(&repo.top).cloned().unwrap_or_else(|| Mark::unknown(self.pending.began));
        let Some(moves) = repo.ask(self.clock, |git| Moves::since(&mark, git, self.checks_out)).flatten() else {
            return;
        };
        let vanished = self.vanished(repo, &moves, differences);
        differences.extend(vanished);
        differences.retain_mut(|each| {
            each.git = self.brought_by_git(repo, &moves, &each.path);
            let is_gits = self.is_as_git_left_it(repo, each);
            // The command may have renamed a file before git would have taken it away.
            let may_be_moved = is_gits && each.was.is_some() && each.is.is_none() && self.moves_away(&each.path);
            each.is_guess |= may_be_moved;
            !is_gits || may_be_moved
        });
        self.add_named_sources(repo, &moves, differences);
    }

    /// The files that a checkout brought and that are gone again, since the command removed or renamed them.
    fn vanished(&self, repo: &Repo, moves: &Moves, known: &[Difference]) -> Vec<Difference> {
        let mut vanished = Vec::new();
        for file in moves.paths().map(|path| join(&repo.top, path)) {
            let is_known = known.binary_search_by(|each| each.path.cmp(&file)).is_ok();
            if !is_known && names::from_text(&file).symlink_metadata().is_err() {
                // A reset moves `HEAD` and no file, so without a word of the command's this is only a guess.
                let is_guess = !self.removed().any(|removed| *removed == file);
                vanished.push(Difference { is_guess, ..self.difference(Some(&repo.top), file, None, None) });
            }
        }
        vanished
    }

    fn brought_by_git(&self, repo: &Repo, moves: &Moves, file: &str) -> FromGit {
        let (path, staged) = (path::inside(&repo.top, file).unwrap_or_default(), repo.staged(file, self.clock));
        let sides = staged.iter().filter(|each| each.is_unmerged).map(|each| each.blob.clone()).collect();
        // Restoring a file leaves no trace but the index, where a blob that the command itself stored does not count.
        let restored = staged.iter().filter(|each| !moves.is_stored_anew(&each.blob)).map(|each| each.blob.clone());
        let committed = moves.old_head.as_ref().map(|head| format!("{head}:{path}"));
        FromGit {
            steps: moves.steps(path).to_vec(),
            restored: restored.chain(committed).collect(),
            staged: staged.first().map(|each| each.blob.clone()).filter(|blob| !moves.is_new(blob)),
            sides,
            is_converted: staged.iter().any(|each| each.is_converted),
        }
    }

    /// What can be told without reading the file.
    fn is_as_git_left_it(&self, repo: &Repo, Difference { path, was, is, git, .. }: &Difference) -> bool {
        let staged = repo.staged(path, self.clock).first();
        let Some(is) = is else {
            let is_brought = git.last_move().map(|step| step.new.is_some());
            if staged.is_some_and(backseat_git::Staged::is_sparse) || was.is_none() && is_brought != Some(true) {
                return true;
            }
            let may_be_taken = git.steps.iter().any(|step| step.cause == Cause::Guess && step.new.is_none());
            // Without a checkout, `HEAD` may have moved and left the files alone.
            let is_taken = is_brought == Some(false);
            return is_taken && self.checks_out
                || (is_taken || may_be_taken) && !self.removed().any(|each| each == path);
        };
        let blob = match (&is.content, staged) {
            (Content::Git(blob), _) => blob,
            // These cannot be compared with their blobs, so git's word for it must do.
            (_, Some(staged)) if git.is_converted || is.content == Content::TooLarge => {
                let is_staged = Stamp::at(names::from_text(path)).is_some_and(|stamp| staged.has_stamp(&stamp));
                if !is_staged {
                    return false;
                }
                &staged.blob
            }
            _ => return false,
        };
        if git.steps.iter().any(|step| step.cause == Cause::Commit) {
            return false;
        }
        // What `git mv` stages is old content too, so a new file waits until renames are known.
        let is_restored = (was.is_some() || git.is_converted) && git.restored.contains(blob);
        is_restored || git.brought().any(|brought| brought == blob)
    }

    /// `git restore --source` leaves no trace at all. So a file that the command names to git is taken to be restored if
    /// git had its content already.
    fn add_named_sources(&self, repo: &Repo, moves: &Moves, differences: &mut [Difference]) {
        let targets = self.script.effects.iter().flat_map(|(effect, _)| match effect {
            Effect::Checkout(targets) => &targets[..],
            _ => &[],
        });
        let named: Vec<_> =
            targets.filter_map(|target| if let Target::Path(path) = target { Some(path) } else { None }).collect();
        let is_named = |each: &Difference| {
            let covers = |named: &&String| {
                **named == each.path || each.was.is_some() && path::inside(named, &each.path).is_some()
            };
            each.is.is_some() && named.iter().any(covers)
        };
        let files: Vec<_> = differences.iter_mut().filter(|each| is_named(each)).collect();
        let paths: Vec<_> = files.iter().filter_map(|each| path::inside(&repo.top, &each.path)).collect();
        let ids = repo.ask(self.clock, |git| git.ids_of(&paths)).unwrap_or_default();
        for (file, id) in files.into_iter().zip(ids).filter(|(_, id)| !moves.is_new(id)) {
            file.git.restored.push(id);
        }
    }

    /// The files that the command removes by name.
    fn removed(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.script.effects.iter().filter_map(|(effect, _)| match effect {
            Effect::Remove { path, .. } => Some(path),
            _ => None,
        })
    }

    /// Whether the command moves a file by its own name or a folder's.
    fn moves_away(&self, file: &str) -> bool {
        self.script.effects.iter().any(|(effect, _)| match effect {
            Effect::Transfer { from, keep: false, .. } => from == file || path::inside(from, file).is_some(),
            _ => false,
        })
    }

    /// The top of the innermost repository that holds a file.
    fn top_of(&self, file: &str) -> Option<&'a str> {
        path::ancestors(file).skip(1).find_map(|folder| Some(*self.repos.get_key_value(folder)?.0))
    }

    fn difference(&self, top: Option<&str>, path: String, was: Option<Version>, is: Option<Version>) -> Difference {
        Difference { call: self.pending.call, repo: top.map(str::to_owned), path, was, is, ..Difference::default() }
    }
}

//! What a live session knows of its repository. Git is asked only when a detector asks, and once for each call.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use backseat_git::Repo;
use backseat_model::history::{Git, GitFact};
use backseat_model::path;

use super::Report;
use super::record::Record;
use crate::history::GitFacts;

/// The record of the paths that had uncommitted changes when the session began.
pub(super) const CHANGED: &str = "changed";
/// How long git may take for one answer. After that the answer is unknown.
const PATIENCE: Duration = Duration::from_millis(700);

/// Notes what is uncommitted as the session with this state `folder` begins, unless that has been done.
pub(super) fn note_changed(folder: &Path, project: &str, report: &mut Report) {
    let file = folder.join(CHANGED);
    if let Some(mut record) = (!file.exists()).then(|| Record::<Changed>::open(&file, report)).flatten() {
        record.value = uncommitted(project);
        record.save(report);
    }
}

/// The top of a repository, and its uncommitted paths.
type Changed = Option<(String, Vec<String>)>;

/// The facts for events in the absolute folder `project`. A live session has a state `folder`.
pub fn git_facts(folder: Option<PathBuf>, project: String) -> GitFacts {
    let answers: [OnceLock<Git>; 4] = Default::default();
    Arc::new(move |fact| answers[fact as usize].get_or_init(|| look_up(fact, folder.as_deref(), &project)).clone())
}

fn look_up(fact: GitFact, folder: Option<&Path>, project: &str) -> Git {
    let noted = || Record::<Changed>::existing(&folder?.join(CHANGED), &mut Report::default())?.value;
    let mut git = Git::default();
    match fact {
        GitFact::Branch => git.branch = repo(project).and_then(|repo| repo.branch()),
        GitFact::DefaultBranch => git.default_branch = repo(project).and_then(|repo| repo.default_branch()),
        GitFact::Changed => git.changed = from_project(uncommitted(project), project),
        GitFact::ChangedBefore => git.changed_before = from_project(noted(), project),
    }
    git
}

fn repo(project: &str) -> Option<Repo> {
    Some(Repo::holding(Path::new(project))?.within(PATIENCE))
}

fn uncommitted(project: &str) -> Changed {
    let repo = repo(project)?;
    Some((top(&repo), repo.uncommitted()?))
}

fn top(repo: &Repo) -> String {
    path::absolute("/", &repo.top().to_string_lossy())
}

/// The paths as steps name them: from the project, unless they lie outside. Those of another repository are no answer.
fn from_project(changed: Changed, project: &str) -> Option<Vec<String>> {
    let (noted, paths) = changed.filter(|(noted, _)| repo(project).is_some_and(|repo| top(&repo) == *noted))?;
    let from_project = |file: String| path::inside(project, &file).map(str::to_owned).unwrap_or(file);
    Some(paths.iter().map(|file| from_project(path::resolve(&noted, file))).collect())
}

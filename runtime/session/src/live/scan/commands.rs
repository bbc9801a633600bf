//! The scans before and after a shell command.

use std::collections::BTreeMap;
use std::sync::Arc;

use backseat_git::Mark;
use backseat_model::path;
use backseat_platform::{CLOCK_LAG, Stamp, names};
use backseat_shell::Script;

use super::attribution::{Attribution, Versions};
use super::ledger::{CallKey, Pending};
use super::repo::Repo;
use super::roots::{Finder, Roots};
use super::snapshot::{Content, Known, Version, join};
use super::tracker::Tracker;
use super::tree::Scanned;
use super::{Batch, order};
use crate::live::Skip;

/// The most trees that are scanned for one command.
const MAX_ROOTS: usize = 4;

impl Tracker<'_> {
    /// Notes how the trees stand before a command. `checks_out` says that its text asks git for content.
    pub(super) fn before_command(&mut self, call: CallKey, roots: Roots, checks_out: bool) {
        let mut pending = Pending { unborn: roots.unborn, ..self.begin(call) };
        for (at, root) in roots.present.into_iter().enumerate() {
            if at >= MAX_ROOTS {
                self.report.skip(&root, Skip::TooManyProjects);
                continue;
            }
            let Some(Scanned { before, repos, .. }) = self.scan(&root) else { continue };
            for other in self.ledger.calls.iter_mut().filter(|other| other.roots.contains(&root)) {
                for (path, version) in &before {
                    other.account.entry(path.clone()).or_insert_with(|| version.clone());
                }
            }
            let clock = self.clock.share(50);
            for repo in repos {
                let known = &mut self.ledger.repos.entry(repo.top.clone()).or_default().mark;
                *known = repo.ask(clock, |git| Mark::take(git, known.as_ref(), checks_out));
                pending.marks.insert(repo.top.clone(), known.clone().unwrap_or_else(|| Mark::unknown(pending.began)));
                repo.report(self.report);
            }
            pending.roots.push(root);
        }
        self.ledger.calls.extend(Some(pending).filter(Pending::is_command));
    }

    /// The first batch of what a command changed, if we saw it begin.
    pub(super) fn after_command(&mut self, call: CallKey, script: &Script) -> Option<Batch> {
        let at = self.ledger.calls.iter().position(|each| each.call == call && each.is_command())?;
        let mut pending = self.ledger.calls.remove(at);
        let (mut files, mut repos) = (Versions::new(), Vec::new());
        self.scan_again(&mut pending, &mut files, &mut repos);
        for repo in &repos {
            pending.marks.entry(repo.top.clone()).or_insert_with(|| Mark::absent(pending.began));
        }
        let made = self.scan_new_projects(&pending, &mut files, &mut repos);
        if pending.roots.is_empty() && made == 0 {
            return None;
        }
        for other in self.ledger.calls.iter_mut().filter(|other| other.is_command()) {
            other.account.retain(|path, was| files.get(path).is_none_or(|(reported, _)| reported != was));
        }

        let mut differences = Attribution::new(&pending, script, &repos, self.clock.share(50)).differences(files);
        for repo in &repos {
            repo.report(self.report);
        }
        order::likeliest_first(&mut differences, &script.named_files());
        Some(self.first_batch(differences))
    }

    /// Adds the files that differ in the trees that were scanned before the command.
    fn scan_again(&mut self, pending: &mut Pending, files: &mut Versions, all_repos: &mut Vec<Arc<Repo>>) {
        for root in &pending.roots {
            let Some(Scanned { before, repos, snapshot }) = self.scan(root) else {
                self.report.skip(root, Skip::OutOfTime);
                continue;
            };
            for (path, version) in before {
                pending.account.entry(path).or_insert(version);
            }
            for (path, was) in &pending.account {
                let is = match path::inside(root, path).map(|path| snapshot.value.get(path)) {
                    Some(Known::File(version)) => Some(version.clone()),
                    Some(Known::Absent) => None,
                    Some(Known::Hidden) | None => continue,
                };
                files.insert(path.clone(), (was.clone(), is));
            }
            all_repos.extend(repos);
        }
    }

    /// Adds the files that the command wrote in projects that it made, and tells how many projects those are.
    fn scan_new_projects(&mut self, pending: &Pending, files: &mut Versions, all_repos: &mut Vec<Arc<Repo>>) -> usize {
        let finder = Finder(&self.site.projects);
        let mut made = BTreeMap::new();
        for unborn in &pending.unborn {
            let is_scanned =
                |root: &String| pending.roots.contains(root) || all_repos.iter().any(|repo| repo.top == *root);
            let root = finder.root(&unborn.folder).filter(|root| unborn.root.as_ref() != Some(root));
            made.extend(root.filter(|root| !is_scanned(root)).map(|root| (root, unborn)));
        }
        for (at, (root, unborn)) in made.iter().enumerate() {
            if at >= MAX_ROOTS {
                self.report.skip(root, Skip::TooManyProjects);
                continue;
            }
            let Some(Scanned { repos, snapshot, .. }) = self.scan(root) else {
                self.report.skip(root, Skip::OutOfTime);
                continue;
            };
            for (folder, listing) in &snapshot.value.folders {
                for (name, is) in listing.files() {
                    let file = join(root, &join(folder, name));
                    // The files of a folder that was moved here have not changed.
                    if Stamp::at(names::from_text(&file))
                        .is_some_and(|stamp| stamp.changed + CLOCK_LAG >= pending.began)
                    {
                        let unseen = Version { stamp: 0, size: 0, recent: false, content: Content::Lost };
                        let was = (!unborn.lacked(&file)).then_some(unseen);
                        files.entry(file).or_insert((was, Some(is.clone())));
                    }
                }
            }
            all_repos.extend(repos);
        }
        made.len()
    }
}

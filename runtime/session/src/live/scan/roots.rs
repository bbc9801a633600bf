//! The trees in which a command's changes count: the session's own, and other projects that it names.

use std::collections::BTreeSet;
use std::path::Path;

use backseat_model::path;
use backseat_shell::Script;
use serde::{Deserialize, Serialize};

use crate::project::Projects;

pub(super) struct Roots {
    /// The session's own first.
    pub present: Vec<String>,
    pub unborn: Vec<Unborn>,
}

/// A folder that a command names, and that may lie in a new project afterwards.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Unborn {
    pub folder: String,
    /// The tree that held it before the command.
    pub root: Option<String>,
    /// The outermost folder at or above it that was missing or empty.
    vacant: Option<String>,
}

/// Finds the root of the tree that is scanned for a path.
pub(super) struct Finder<'a>(pub &'a Projects);

impl Roots {
    pub fn of(cwd: &str, script: &Script, projects: &Projects) -> Self {
        let (finder, cwd) = (Finder(projects), path::absolute("/", cwd));
        let temp = path::absolute("/", &std::env::temp_dir().to_string_lossy());
        let own = finder.root(&cwd).or_else(|| (projects.can_be_root(&cwd) && cwd != temp).then(|| finder.widen(&cwd)));
        let mut present: Vec<_> = own.into_iter().filter(|root| Path::new(root).exists()).collect();

        let mut unborn = BTreeSet::new();
        let files = script.named_files();
        let folders = script.folders.iter().map(|folder| (folder, &**folder));
        for (named, folder) in folders.chain(files.iter().filter_map(|file| Some((file, path::parent(file)?)))) {
            let (root, vacant) = (finder.root(named), vacant(folder));
            if root.is_none() || vacant.is_some() {
                unborn.insert(Unborn { folder: folder.to_owned(), root: root.clone(), vacant });
            }
            present.extend(root.filter(|root| !present.contains(root)));
        }
        Self { present, unborn: unborn.into_iter().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.present.is_empty() && self.unborn.is_empty()
    }
}

impl Unborn {
    /// Whether a file surely did not exist before the command.
    pub fn lacked(&self, file: &str) -> bool {
        self.vacant.as_ref().is_some_and(|vacant| path::inside(vacant, file).is_some())
    }
}

impl Finder<'_> {
    pub fn root(&self, named: &str) -> Option<String> {
        let project = self.0.root(named)?;
        Some(self.widen(&project))
    }

    /// A project may be a part of a repository, whose ignore rules and index then hold for it too.
    fn widen(&self, project: &str) -> String {
        let top = path::ancestors(project).find(|folder| Path::new(folder).join(".git").exists());
        top.filter(|top| self.0.can_be_root(top)).unwrap_or(project).to_owned()
    }
}

fn vacant(folder: &str) -> Option<String> {
    let is_vacant = |each: &&str| match Path::new(each).read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    };
    path::ancestors(folder).take_while(is_vacant).last().map(str::to_owned)
}

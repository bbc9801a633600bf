//! Paths as annotations need them: from the root of the repository, wherever a file's project begins.

use backseat_git::Repo;
use backseat_model::path;

use super::Item;
use crate::dirs;

/// The root of the repository that holds the current folder, if one does.
pub(super) struct Root(Option<String>);

impl Root {
    pub fn find() -> Self {
        let repo = dirs::current().ok().and_then(|folder| Repo::holding(&folder));
        Self(repo.map(|repo| path::absolute("/", &repo.top().to_string_lossy())))
    }

    /// The path of a finding's file. One that lies elsewhere keeps the path from its own project.
    pub fn path<'a>(&self, item: &'a Item) -> Option<&'a str> {
        let inside =
            self.0.as_deref().zip(item.absolute_path.as_deref()).and_then(|(root, file)| path::inside(root, file));
        inside.or(item.finding.flagged.path.as_deref())
    }
}

//! From the names of revisions to object ids.

use crate::{Repo, Result};

impl Repo {
    /// The id of the object that a revision names, if git knows it.
    pub fn object(&self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision]).ok()
    }

    /// Where two commits forked.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.line(&["merge-base", one, other]).ok()
    }

    /// The id of the tree with no files, which git knows without storing it.
    pub fn empty_tree(&self) -> Result<String> {
        self.line(&["hash-object", "-t", "tree", "--no-filters", "--stdin"])
    }

    /// Whether the clone lacks older commits.
    pub fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// The commits that an unfinished merge takes in.
    pub fn merge_heads(&self) -> Vec<String> {
        // Git's commands tell only the first. This is a plain file in every format of refs.
        let heads = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        heads.lines().filter(|line| is_id(line)).map(str::to_owned).collect()
    }
}

pub(crate) fn is_id(word: &str) -> bool {
    word.len() >= 40 && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}

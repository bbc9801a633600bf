//! Where work in a repository stands. Each answer is `None` where git cannot tell, or not in time.

use std::collections::BTreeSet;

use backseat_platform::names;

use crate::Repo;
use crate::repo::fields;

/// What the branch that work is merged into is usually called, where no remote says so.
const USUAL_NAMES: [&str; 2] = ["main", "master"];

impl Repo {
    /// The branch that is checked out, even if it has no commit yet. A detached `HEAD` has none.
    pub fn branch(&self) -> Option<String> {
        Some(self.line(&["symbolic-ref", "--quiet", "HEAD"]).ok()?.strip_prefix("refs/heads/")?.to_owned())
    }

    /// The branch that work is merged into: the one at a remote's `HEAD`, with `origin` first. Failing that, `main`,
    /// `master` or the user's `init.defaultBranch`, if there is such a branch.
    pub fn default_branch(&self) -> Option<String> {
        let heads = self.line(&["for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"]).ok()?;
        let mut heads: Vec<_> = heads.lines().filter_map(|line| line.split_once("HEAD ")).collect();
        heads.sort_by_key(|(remote, _)| *remote != "refs/remotes/origin/");
        if let Some(name) = heads.iter().find_map(|(remote, target)| target.strip_prefix(remote)) {
            return Some(name.to_owned());
        }
        self.first_branch_of(&USUAL_NAMES)
            .or_else(|| self.first_branch_of(&[&self.line(&["config", "init.defaultBranch"]).ok()?]))
    }

    fn first_branch_of(&self, names: &[&str]) -> Option<String> {
        let refs = |name: &&str| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
        let mut command = self.command(&["for-each-ref", "--format=%(refname)"]);
        let found = self.output(command.args(names.iter().flat_map(refs))).ok()?;
        let found = String::from_utf8_lossy(&found);
        let exists = |name: &&&str| found.lines().any(|line| refs(name).iter().any(|each| each == line));
        names.iter().find(exists).map(|name| (*name).to_owned())
    }

    /// The sorted paths that are staged, changed or untracked, as they are shown to people. A rename is two.
    ///
    /// Filters are not run, so a filtered file counts as changed from when it is touched until git looks at it again.
    pub fn uncommitted(&self) -> Option<Vec<String>> {
        let configuration = self.configuration().ok()?;
        let is_filter = |key: &&str| key.starts_with("filter.");
        let filters: BTreeSet<_> = configuration.iter().map(|each| each.key.as_str()).filter(is_filter).collect();
        let mut status = self.command(&[]);
        for key in filters {
            // Unlike `-c`, this takes a key with any character in it.
            let mut option = std::ffi::OsString::from("--config-env=");
            option.extend([names::from_text(key).as_os_str(), "=BACKSEAT_NOTHING".as_ref()]);
            status.arg(option).env("BACKSEAT_NOTHING", "");
        }
        status.args(["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]);
        let output = self.output(status.arg("--ignore-submodules=dirty")).ok()?;
        let path = |line: &[u8]| Some(String::from_utf8_lossy(line.get(3..)?).trim_end_matches('/').to_owned());
        Some(fields(&output).filter_map(path).collect::<BTreeSet<_>>().into_iter().collect())
    }
}

//! Finds the root of the project that holds a folder.

use std::collections::HashMap;
use std::sync::Arc;

use backseat_model::{Files, Place, path};
use parking_lot::Mutex;

/// Finds project roots, and remembers what it saw in each folder. Its clones remember together.
#[derive(Clone)]
pub struct Projects {
    files: Arc<dyn Files>,
    home: Option<String>,
    roots: Arc<Mutex<HashMap<String, Option<String>>>>,
}

impl Projects {
    /// Looks for roots in `files`. The user's `home` is never one.
    pub fn new(files: Arc<dyn Files>, home: Option<&str>) -> Self {
        Self { files, home: home.map(|home| path::absolute("/", home)), roots: Arc::default() }
    }

    /// The root at or above an absolute folder: the nearest folder with `.wellactually.json`, else with `.git`, else
    /// with `.backseat/`.
    pub fn root(&self, folder: &str) -> Option<String> {
        if let Some(root) = self.roots.lock().get(folder) {
            return root.clone();
        }
        let root = self.search(&path::absolute("/", folder)).map(str::to_owned);
        self.roots.lock().insert(folder.to_owned(), root.clone());
        root
    }

    /// The place of an event in the session folder `cwd`. Its `file`, if it has one, decides the project.
    pub fn place(&self, cwd: &str, file: Option<&str>) -> Place {
        let cwd = path::absolute("/", cwd);
        let file = file.map(|file| path::absolute(&cwd, file));
        let project = self.root(file.as_deref().and_then(path::parent).unwrap_or(&cwd));
        Place { cwd, project }
    }

    /// Whether an absolute folder is neither the root of a disk nor the user's home.
    pub(crate) fn can_be_root(&self, folder: &str) -> bool {
        path::parent(folder).is_some() && self.home.as_deref() != Some(folder)
    }

    fn search<'a>(&self, folder: &'a str) -> Option<&'a str> {
        let stat = |folder: &str, name: &str| self.files.stat(&path::resolve(folder, name));
        let can_be_root = |folder: &&str| self.can_be_root(folder);

        let mut repository = None;
        let mut marked = None;
        for each in path::ancestors(folder) {
            if stat(each, ".wellactually.json").is_some() {
                marked = Some(each);
                break;
            }
            if let Some(git) = stat(each, ".git") {
                repository.get_or_insert(each);
                // A worktree may lie inside its main checkout, whose marker is not the worktree's.
                if !git.is_dir && self.is_worktree(each) {
                    break;
                }
            }
        }
        marked.or(repository).filter(can_be_root).or_else(|| {
            path::ancestors(folder).filter(can_be_root).find(|each| stat(each, ".backseat").is_some_and(|at| at.is_dir))
        })
    }

    fn is_worktree(&self, folder: &str) -> bool {
        self.files.read(&path::resolve(folder, ".git")).is_some_and(|link| link.contains("/worktrees/"))
    }
}

#[cfg(test)]
mod tests {
    use backseat_model::{DirEntry, Stat};

    use super::*;

    /// Paths, with a final slash for a folder and `=content` for a file that has any.
    struct Listed(&'static [&'static str]);

    impl Files for Listed {
        fn stat(&self, path: &str) -> Option<Stat> {
            let mut rests = self.0.iter().filter_map(|each| each.strip_prefix(path));
            rests.next().map(|rest| Stat { is_dir: rest == "/", size: 0 })
        }

        fn read(&self, path: &str) -> Option<String> {
            self.0.iter().find_map(|each| each.strip_prefix(path)?.strip_prefix('=')).map(str::to_owned)
        }

        fn list(&self, _: &str) -> Option<Vec<DirEntry>> {
            None
        }
    }

    fn root(files: &'static [&'static str], folder: &str) -> Option<String> {
        Projects::new(Arc::new(Listed(files)), Some("/home/u")).root(folder)
    }

    #[test]
    fn markers_count_in_their_order_at_any_level() {
        assert_eq!(root(&["/a/.wellactually.json", "/a/b/.git/"], "/a/b/c").unwrap(), "/a");
        assert_eq!(root(&["/a/.git/", "/a/b/.git/", "/a/b/c/.backseat/"], "/a/b/c").unwrap(), "/a/b");
        assert_eq!(root(&["/a/.backseat/"], "/a/b").unwrap(), "/a");
        assert_eq!(root(&["/a/.backseat"], "/a/b"), None);
    }

    #[test]
    fn home_and_the_disk_root_are_no_projects() {
        assert_eq!(root(&["/home/u/.git/"], "/home/u/p"), None);
        assert_eq!(root(&["/.git/", "/home/u/.backseat/"], "/home/u/p"), None);
        assert_eq!(root(&["/home/u/.git/", "/home/u/p/.backseat/"], "/home/u/p/src").unwrap(), "/home/u/p");
    }

    #[test]
    fn a_worktree_inside_its_main_checkout_is_its_own_project() {
        let files = &["/a/.wellactually.json", "/a/w/.git=gitdir: /a/.git/worktrees/w", "/a/m/.git=gitdir: ../m.git"];
        assert_eq!(root(files, "/a/w/src").unwrap(), "/a/w");
        assert_eq!(root(files, "/a/m/src").unwrap(), "/a");
    }

    #[test]
    fn the_file_decides_the_project() {
        let projects = Projects::new(Arc::new(Listed(&["C:/a/.git/", "C:/b/.git/"])), None);
        assert_eq!(projects.place(r"c:\a", Some(r"..\b\x.ts")), Place::new("C:/a", Some("C:/b")));
        assert_eq!(projects.place(r"c:\a\src", None), Place::new("C:/a/src", Some("C:/a")));
    }
}

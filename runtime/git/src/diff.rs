//! Which files differ between a revision and a later state.

use backseat_platform::names;

use crate::repo::fields;
use crate::{Error, Repo, Result};

/// Where a diff ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End<'a> {
    /// At a commit or a tree.
    Revision(&'a str),
    /// At what is staged.
    Index,
    /// At the tracked files on the disk. Git may run filters to compare them.
    Disk,
}

/// A path that is a regular file on at least one side, or is in conflict. A rename is two of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The path.
    pub path: String,
    /// The old blob, if there was a file.
    pub old: Option<String>,
    /// The new blob, if there is a file. The id of one on the disk means nothing.
    pub new: Option<String>,
    /// Whether it has an unresolved conflict.
    pub unmerged: bool,
}

impl Repo {
    /// The files that differ in all the repository. With no `start`, from the index to the disk.
    pub fn diff(&self, start: Option<&str>, end: End<'_>) -> Result<Vec<Difference>> {
        let (command, last) = match end {
            End::Revision(revision) => (&["diff-tree", "-r"][..], Some(revision)),
            End::Index => (&["diff-index", "--cached"][..], None),
            // Only this one leaves out the files that were merely touched.
            End::Disk => (&["diff", "--no-relative"][..], None),
        };
        let options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules"];
        // A file that is only to be added will not be committed.
        let visibility = if end == End::Index { &["--ita-invisible-in-index"][..] } else { &[] };
        let output = self.run(&[command, &options, visibility, start.as_slice(), last.as_slice(), &["--"]].concat())?;

        let (mut fields, mut differences) = (fields(&output), Vec::new());
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let words: Vec<_> = header.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
                return Err(Error::Refused(format!("a diff has the line `{header}`, which is not understood")));
            };
            let blob = |mode: &str, id: &str| mode.starts_with("100").then(|| id.to_owned());
            let (old, new, unmerged) = (blob(old_mode, old_id), blob(new_mode, new_id), status == "U");
            if old.is_some() || new.is_some() || unmerged {
                differences.push(Difference { path: names::to_text(path).into_owned(), old, new, unmerged });
            }
        }
        Ok(differences)
    }

    /// The regular files that are neither tracked nor ignored.
    pub fn untracked(&self) -> Result<Vec<String>> {
        let mut paths = self.paths(&["ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"])?;
        paths.retain(|path| self.file(path).symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
        Ok(paths)
    }
}

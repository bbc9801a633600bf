//! The skill that leads a user's own agent through writing a principle.

use super::{Change, Error, Site};

/// Ends a skill of ours. Whoever takes it out has made the file their own.
const MARK: &str = "<!-- `backseat install` rewrites this file. To keep changes of your own, remove this line. -->";

impl Site {
    /// The change that makes the host's skill hold `text`, or with none takes it out. A user's own skill stays.
    pub fn skill(&self, text: Option<&str>) -> Result<Change, Error> {
        Change::plan(&self.folder.join("skills/backseat/SKILL.md"), |old| {
            let new = text.map(|text| format!("{}\n\n{MARK}\n", text.trim_end()));
            // Git may have checked it out with other line endings.
            let stays = |old: &&str| !old.contains(MARK) || new.as_ref().is_some_and(|new| new.lines().eq(old.lines()));
            Ok(old.filter(stays).map(str::to_owned).or(new))
        })
    }
}

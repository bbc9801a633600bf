//! Applies a change to a file's text as the hosts' tools do.
//!
//! Line endings and a byte order mark never keep a change from fitting, and the file keeps its own.

mod hunks;
mod replace;
mod undo;

use backseat_model::{Effect, diff};

pub(crate) use hunks::{bare, gist, new_side, old_side, patch};
pub(crate) use replace::replace;
pub(crate) use undo::{reverse, undo};

/// Why a change cannot be applied to a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// What it replaces is not there.
    #[error("the text to change is not in the file")]
    NotFound,
    /// Replacing every occurrence would make a text far larger than any that detectors see.
    #[error("the change makes the file too large")]
    TooLarge,
    /// The host did not record what it does.
    #[error("the change is not on record")]
    Unrecorded,
}

/// What a file holds after `effect`, given what it held `before`. On either side, `None` is no file.
pub fn apply(before: Option<&str>, effect: &Effect) -> Result<Option<String>, Mismatch> {
    let before = before.unwrap_or_default();
    match effect {
        Effect::Write(text) => Ok(Some(text.clone())),
        Effect::Edit { replacements, hints } if replacements.is_empty() => patch(before, hints).map(Some),
        Effect::Edit { replacements, .. } => {
            replacements.iter().try_fold(before.to_owned(), |text, each| replace(&text, each)).map(Some)
        }
        Effect::Patch(hunks) => patch(before, hunks).map(Some),
        Effect::Delete => Ok(None),
        Effect::Unknown => Err(Mismatch::Unrecorded),
    }
}

/// The texts that an edit replaces, each with its replacement.
pub(crate) fn pieces(effect: &Effect) -> Vec<(String, String)> {
    match effect {
        Effect::Edit { replacements, .. } => {
            replacements.iter().map(|each| (each.old.clone(), each.new.clone())).collect()
        }
        Effect::Patch(hunks) => {
            hunks.iter().map(|hunk| (diff::join(old_side(&hunk.rows)), diff::join(new_side(&hunk.rows)))).collect()
        }
        _ => Vec::new(),
    }
}

const BOM: &str = "\u{feff}";

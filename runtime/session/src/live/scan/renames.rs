//! Joins each new file with the deleted one that it was.

use std::collections::HashMap;

use backseat_git::renames::{self, Sketch};
use backseat_model::Before;

use super::changes::{self, Difference, Reader};
use crate::live::clock::Clock;

/// How many files are read even when the time is up, so that every call gets further.
const LEAST_FILES: usize = 64;

/// Gives new files their origins, in order, for as long as there is time. Tells whether that is done for all, which
/// makes the deletions that are left real ones.
pub(super) fn join(files: &mut Vec<Difference>, reader: &mut Reader<'_>, seed: u64, clock: Clock) -> bool {
    for file in files.iter_mut() {
        // A file that git brought was no other.
        file.is_compared |= file.is.is_none() || file.was.is_some() || file.git.brought().next().is_some();
    }
    if files.iter().any(|file| !file.is_compared) {
        let unread = unread_pairs(files);
        apply(files, &unread);
        if files.iter().any(|file| !file.is_compared) && sketch_deleted(files, reader, seed, clock) {
            let read = read_pairs(files, seed, clock);
            apply(files, &read);
        }
    }
    let is_done = files.iter().all(|file| file.is_compared);
    if is_done {
        files.retain_mut(|file| {
            file.sketch = None;
            !file.is_guess
        });
    }
    is_done
}

/// The files in a folder that was renamed keep their stamps.
fn unread_pairs(files: &[Difference]) -> Vec<(usize, usize)> {
    let deleted = files.iter().enumerate().filter(|(_, file)| file.is.is_none());
    let mut by_stamp: HashMap<_, _> = deleted.filter_map(|(at, file)| Some((file.was.as_ref()?.stamp, at))).collect();
    let created = files.iter().enumerate().filter(|(_, file)| !file.is_compared);
    created.filter_map(|(to, file)| Some((by_stamp.remove(&file.is.as_ref()?.stamp)?, to))).collect()
}

/// Reads deleted files for as long as there is time, and tells whether all have been. Until then, no new file can be
/// called new.
fn sketch_deleted(files: &mut [Difference], reader: &mut Reader<'_>, seed: u64, clock: Clock) -> bool {
    for (at, file) in files.iter_mut().filter(|file| file.is.is_none() && file.sketch.is_none()).enumerate() {
        let content = reader.last_content(file);
        if reader.is_late() || at >= LEAST_FILES && clock.is_up() {
            return false;
        }
        // One with no text is like no other.
        let text = if let Ok(Before::Content(text)) = &content { text } else { "\0" };
        file.sketch = Some(Box::new(Sketch::with_seed(&file.path, text, seed)));
    }
    true
}

fn read_pairs(files: &mut [Difference], seed: u64, clock: Clock) -> Vec<(usize, usize)> {
    let sketches = files.iter().enumerate().filter_map(|(at, file)| Some((at, file.sketch.as_deref()?.clone())));
    let (deleted, old): (Vec<_>, Vec<_>) = sketches.unzip();
    let (mut created, mut new) = (Vec::new(), Vec::new());
    for (at, file) in files.iter_mut().enumerate().filter(|(_, file)| !file.is_compared) {
        if created.len() >= LEAST_FILES && clock.is_up() {
            break;
        }
        file.is_compared = true;
        if !old.is_empty()
            && let Ok(Some((text, _))) = changes::read(&file.path)
        {
            created.push(at);
            new.push(Sketch::with_seed(&file.path, &text, seed));
        }
    }
    renames::pair(&old, &new).into_iter().zip(created).filter_map(|(from, to)| Some((deleted[from?], to))).collect()
}

/// Moves each pair's deleted file into its new one.
fn apply(files: &mut Vec<Difference>, pairs: &[(usize, usize)]) {
    for &(from, to) in pairs {
        let origin = Difference { sketch: None, ..std::mem::take(&mut files[from]) };
        (files[to].origin, files[to].is_compared) = (Some(Box::new(origin)), true);
    }
    files.retain(|file| !file.path.is_empty());
}

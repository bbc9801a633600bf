//! Which of many changes to look at first.

use std::collections::{HashMap, HashSet};

use backseat_model::path;

use super::changes::Difference;

/// Up to this many changes are all looked at in one call, so they stay in the order of their paths.
const FEW: usize = 32;

/// Puts first the files that the command `named`, and then those that are least like the others in folder and name. One
/// file among thousands that a program made is the likeliest to be the agent's own words.
pub(super) fn likeliest_first(files: &mut Vec<Difference>, named: &[String]) {
    if files.len() <= FEW {
        return;
    }
    let named: HashSet<_> = named.iter().collect();
    let (mut folders, mut shapes) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for file in files.iter() {
        for folder in path::ancestors(&file.path).skip(1) {
            *folders.entry(folder).or_default() += 1;
        }
        *shapes.entry(shape(&file.path)).or_default() += 1;
    }
    let rank = |file: &Difference| {
        let neighbours: usize = path::ancestors(&file.path).skip(1).map(|folder| folders[folder]).sum();
        (!named.contains(&file.path), neighbours + shapes[&shape(&file.path)], file.was.is_none())
    };
    let ranks: Vec<_> = files.iter().map(rank).collect();
    let mut ranked: Vec<_> = ranks.into_iter().zip(files.drain(..)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    files.extend(ranked.into_iter().map(|(_, file)| file));
}

/// A file's name without its digits.
fn shape(file: &str) -> String {
    path::name(file).replace(|each: char| each.is_ascii_digit(), "")
}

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
    let (mut parents, mut shapes) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    let features: Vec<_> =
        files.iter().map(|file| (path::parent(&file.path).unwrap_or_default(), shape(&file.path))).collect();
    for (parent, shape) in &features {
        *parents.entry(*parent).or_default() += 1;
        *shapes.entry(shape).or_default() += 1;
    }
    let neighbours = neighbours(&parents);
    let rank = |(file, (parent, shape)): (&Difference, &(&str, String))| {
        (!named.contains(&file.path), neighbours[parent] + shapes[shape], file.was.is_none())
    };
    let ranks: Vec<_> = files.iter().zip(&features).map(rank).collect();
    let mut ranked: Vec<_> = ranks.into_iter().zip(files.drain(..)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    files.extend(ranked.into_iter().map(|(_, file)| file));
}

/// From the number of changed files in each folder: those below it, plus those below each folder above it.
fn neighbours<'a>(parents: &HashMap<&'a str, usize>) -> HashMap<&'a str, usize> {
    let mut below = HashMap::<_, usize>::new();
    for (parent, count) in parents {
        for folder in path::ancestors(parent) {
            *below.entry(folder).or_default() += count;
        }
    }
    parents.keys().map(|parent| (*parent, path::ancestors(parent).map(|folder| below[folder]).sum())).collect()
}

/// A file's name without its digits.
fn shape(file: &str) -> String {
    path::name(file).replace(|each: char| each.is_ascii_digit(), "")
}

//! Merges of texts, by which the lines that a person wrote are told from those that git brought.

use std::collections::{HashMap, HashSet};

use backseat_model::diff::{self, Splice};

/// `ours` with the changes that lead from `base` to `theirs`. Where both changed the same lines, ours stay.
pub fn three_way(base: &str, ours: &str, theirs: &str) -> String {
    if base == ours {
        return theirs.to_owned();
    }
    let [our_lines, their_lines] = [ours, theirs].map(|text| diff::lines(text).collect::<Vec<_>>());
    let our_splices = diff::splices(base, ours);
    let (mut merged, mut copied) = (Vec::new(), 0);
    for Splice { old, new } in diff::splices(base, theirs) {
        let (earlier, later) =
            our_splices.split_at(our_splices.partition_point(|each| each.old.end <= old.start && each.old != old));
        if later.first().is_some_and(|next| next.old.start < old.end || next.old == old) {
            continue;
        }
        let start = earlier.last().map_or(old.start, |last| last.new.end + old.start - last.old.end);
        merged.extend(&our_lines[copied..start]);
        merged.extend(&their_lines[new]);
        copied = start + old.len();
    }
    merged.extend(&our_lines[copied..]);
    diff::join(merged)
}

/// The old text against which a merge's `result` shows only the merge's own changes: the lines that came from no parent,
/// and those that every parent had. It follows the `first` parent.
pub fn before_merge(first: &str, others: &[&str], result: &str) -> String {
    let [first_lines, result_lines] = [first, result].map(|text| diff::lines(text).collect::<Vec<_>>());
    let mut inherited = vec![false; result_lines.len()];
    // For each other parent, how often the result drops each of its lines.
    let mut dropped = Vec::new();
    for other in others {
        let changes = diff::changes(other, result);
        for (at, is_inherited) in inherited.iter_mut().enumerate() {
            *is_inherited |= changes.written.binary_search(&diff::line_number(at)).is_err();
        }
        let mut counts = HashMap::<String, usize>::new();
        for line in changes.removed {
            *counts.entry(line.text.trim_end_matches('\r').to_owned()).or_default() += 1;
        }
        dropped.push(counts);
    }
    let mut is_dropped_from_all = |line: &&str| {
        dropped.iter_mut().all(|counts| {
            let count = counts.get_mut(line.trim_end_matches('\r')).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        })
    };

    let (mut before, mut copied) = (Vec::new(), 0);
    for Splice { old, new } in diff::splices(first, result) {
        before.extend(&result_lines[copied..new.start]);
        before.extend(first_lines[old].iter().copied().filter(&mut is_dropped_from_all));
        before.extend(new.clone().filter(|at| inherited[*at]).map(|at| result_lines[at]));
        copied = new.end;
    }
    before.extend(&result_lines[copied..]);
    diff::join(before)
}

/// How many conflicts are marked in a text.
pub fn conflicts(text: &str) -> usize {
    diff::lines(text).filter(|line| line.starts_with("<<<<<<< ")).count()
}

/// A file in conflict, with only its markers and the lines that one of its `sides` has.
pub fn conflict_alone(sides: &[&str], text: &str) -> String {
    let known: HashSet<_> = sides.iter().flat_map(|side| side.lines()).collect();
    let is_marker = |line: &str| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|each| line.starts_with(each));
    diff::join(text.lines().filter(|line| known.contains(line) || is_marker(line)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(letters: &str) -> String {
        letters.chars().flat_map(|letter| [letter, '\n']).collect()
    }

    #[test]
    fn both_sides_changes_are_kept_and_ours_win() {
        for (base, ours, theirs, merged) in [
            ("abc", "xabc", "abcy", "xabcy"),
            ("abcx", "tabcx", "abc", "tabc"),
            ("abc", "axc", "ayc", "axc"),
            ("ac", "abc", "abc", "abc"),
            ("abcd", "acd", "abd", "ad"),
        ] {
            assert_eq!(three_way(&text(base), &text(ours), &text(theirs)), text(merged));
        }
    }

    #[test]
    fn a_merge_shows_only_what_is_its_own() {
        let changes = |first, other, result| {
            let before = before_merge(&text(first), &[&text(other)], &text(result));
            let changes = diff::changes(&before, &text(result));
            (changes.written, changes.removed.into_iter().map(|line| line.text).collect::<String>())
        };
        assert_eq!(changes("oabc", "act", "oact"), (vec![], String::new()));
        assert_eq!(changes("oabc", "abct", "oactx"), (vec![5], "b".into()));
        assert_eq!(changes("aoc", "atc", "axc"), (vec![2], String::new()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_change_that_is_there_already_is_not_made_twice(
            base in "([abc]\n){0,9}", ours in "([abc]\n){0,9}", theirs in "([abc]\n){0,9}"
        ) {
            prop_assert_eq!(&three_way(&base, &ours, &ours), &ours);
            prop_assert_eq!(&three_way(&base, &ours, &base), &ours);
            prop_assert!(three_way(&base, &ours, &theirs).len() <= ours.len() + theirs.len());
            prop_assert_eq!(&before_merge(&base, &[&theirs], &theirs), &theirs);
        }
    }
}

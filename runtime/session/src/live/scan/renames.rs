//! Recognises a deleted file and a new one as one file that was renamed.

use std::collections::HashMap;

use backseat_model::{Before, Effect, FileChange, diff, path};

/// Past this many pairs, only files with identical content are matched.
const MAX_COMPARISONS: usize = 2_500;

/// Joins each deletion with the creation that has its content, or at least half of its lines, as git does.
pub(super) fn join_renames(changes: Vec<FileChange>) -> Vec<FileChange> {
    let pairs = pairs(&changes);
    let mut changes: Vec<_> = changes.into_iter().map(Some).collect();
    for (from, to) in pairs {
        if let (Some(old), Some(new)) = (changes[from].take(), changes[to].take()) {
            changes[to] = Some(FileChange { moved_to: Some(new.path), effect: new.effect, ..old });
        }
    }
    changes.into_iter().flatten().collect()
}

fn pairs(changes: &[FileChange]) -> Vec<(usize, usize)> {
    let (mut deleted, mut created) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
    for (at, change) in changes.iter().enumerate().rev() {
        match (&change.before, &change.effect) {
            (Before::Content(old), Effect::Delete) => deleted.entry(old).or_default().push(at),
            (Before::Absent, Effect::Write(new)) => created.push((at, new.as_str())),
            _ => {}
        }
    }
    created.reverse();
    let mut pairs = Vec::new();
    created.retain(|&(to, new)| {
        let from = deleted.get_mut(new).and_then(Vec::pop);
        pairs.extend(from.map(|from| (from, to)));
        from.is_none()
    });

    let deleted: Vec<_> = deleted.iter().flat_map(|(old, all)| all.iter().map(|from| (*from, *old))).collect();
    if !(1..=MAX_COMPARISONS).contains(&(deleted.len() * created.len())) {
        return pairs;
    }
    let created: Vec<_> = created.into_iter().map(|(to, new)| (to, sorted_lines(new))).collect();
    let mut likely = Vec::new();
    for (from, old) in deleted {
        let old = sorted_lines(old);
        for (to, new) in &created {
            let same_name = path::name(&changes[from].path) == path::name(&changes[*to].path);
            likely.extend(Some(percent_shared(&old, new)).filter(|p| *p >= 50).map(|p| (p, same_name, from, *to)));
        }
    }
    likely.sort_unstable();
    let mut taken = vec![false; changes.len()];
    for (_, _, from, to) in likely.into_iter().rev() {
        if !taken[from] && !taken[to] {
            (taken[from], taken[to]) = (true, true);
            pairs.push((from, to));
        }
    }
    pairs
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = diff::lines(text).map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.sort_unstable();
    lines
}

/// How much of the longer file the other one has too.
fn percent_shared(old: &[&str], new: &[&str]) -> usize {
    let mut rest = new.iter().peekable();
    let shared = old.iter().filter(|line| {
        while rest.next_if(|other| other < line).is_some() {}
        rest.next_if_eq(line).is_some()
    });
    100 * shared.count() / old.len().max(new.len()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(deleted: &[(&str, &str)], created: &[(&str, &str)]) -> Vec<String> {
        let change = |path: &str, before, effect| FileChange { path: path.into(), moved_to: None, before, effect };
        let deleted = deleted.iter().map(|(path, old)| change(path, Before::Content((*old).into()), Effect::Delete));
        let created = created.iter().map(|(path, new)| change(path, Before::Absent, Effect::Write((*new).into())));
        let joined = join_renames(deleted.chain(created).collect());
        joined
            .into_iter()
            .map(|each| each.moved_to.map_or(each.path.clone(), |to| format!("{}>{to}", each.path)))
            .collect()
    }

    #[test]
    fn each_file_goes_to_its_closest_match_once() {
        assert_eq!(
            names(&[("a", "1\n"), ("b", "1\n")], &[("c", "1\n"), ("d", "1\n"), ("e", "1\n")]),
            ["a>c", "b>d", "e"]
        );
        assert_eq!(names(&[("a", "1\n2\n3\n4\n")], &[("b", "1\n2\nx\ny\n"), ("c", "1\n2\n3\nx\n")]), ["b", "a>c"]);
    }

    #[test]
    fn blank_lines_make_no_likeness() {
        assert_eq!(names(&[("a", "1\n\n\n\n")], &[("b", "2\n\n\n\n")]), ["a", "b"]);
    }
}

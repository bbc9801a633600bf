//! Changes, backwards.

use backseat_model::{Effect, Hunk, Replacement, Row};

use super::apply;

/// What a file held before an edit, worked out from the result. It serves where the old content was not to be had.
pub(crate) fn undo(effect: &Effect, after: &str) -> Option<String> {
    let backwards = |effect| apply(Some(after), &effect).ok().flatten();
    match effect {
        Effect::Patch(hunks) => backwards(Effect::Patch(reverse(hunks))),
        Effect::Edit { replacements, hints } => {
            let by_hints =
                (!hints.is_empty()).then(|| Effect::Edit { replacements: Vec::new(), hints: reverse(hints) });
            by_hints.and_then(backwards).or_else(|| {
                let swap = |each: &Replacement| Replacement {
                    old: each.new.clone(),
                    new: each.old.clone(),
                    all: each.all,
                    with_newline: false,
                };
                let replacements: Vec<_> = replacements.iter().rev().map(swap).collect();
                let can_be_found = !replacements.is_empty() && replacements.iter().all(|each| !each.old.is_empty());
                can_be_found.then_some(Effect::Edit { replacements, hints: Vec::new() }).and_then(backwards)
            })
        }
        _ => None,
    }
}

/// The hunks that lead from the new file back to the old one.
pub(crate) fn reverse(hunks: &[Hunk]) -> Vec<Hunk> {
    let mut growth = 0;
    let mut hunks = hunks.to_vec();
    for hunk in &mut hunks {
        hunk.old_start = hunk.old_start.and_then(|start| start.checked_add_signed(growth));
        for row in &mut hunk.rows {
            match row {
                Row::Kept(_) => {}
                Row::Removed(text) => (*row, growth) = (Row::Added(std::mem::take(text)), growth - 1),
                Row::Added(text) => (*row, growth) = (Row::Removed(std::mem::take(text)), growth + 1),
            }
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use backseat_model::patch::parse_unified;

    use super::*;

    #[test]
    fn an_edit_is_undone_at_its_true_place() {
        let hints = parse_unified("@@ -1 +1,2 @@\n-a\n+x\n+y\n@@ -3 +4 @@\n-c\n+x\n");
        assert_eq!(undo(&Effect::Patch(hints), "x\ny\nb\nx\n").unwrap(), "a\nb\nc\n");
        let replacements = vec![Replacement { old: "b".into(), new: "x".into(), ..Replacement::default() }];
        let hints = parse_unified("@@ -2 +2 @@\n-b\n+x\n");
        assert_eq!(undo(&Effect::Edit { replacements, hints }, "x\nx\n").unwrap(), "x\nb\n");
    }
}

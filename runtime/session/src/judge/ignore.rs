//! `backseat-ignore: ID` comments.

use super::view::{Side, Spot, View};

const MARK: &str = "backseat-ignore:";

/// Whether a comment silences a principle's finding at this spot, or on the event as a whole.
pub(super) fn is_ignored(view: &View<'_>, spot: Option<Spot>, id: &str) -> bool {
    let Some(Spot { side, first, .. }) = spot else {
        // A file's first line may be taken by a shebang.
        let reach = if view.event.file().is_some() { 2 } else { usize::MAX };
        return view.event.lines().take(reach).any(|line| names(line, id));
    };
    // A removed line cannot be given a comment, so one in its place counts.
    let replacement = if side == Side::Old { view.replacement(first) } else { None };
    [view.line(side, first), view.line(side, first - 1), replacement].into_iter().flatten().any(|line| names(line, id))
}

/// Whether the line has the mark, followed by a list that holds the id. The list ends where a reason begins.
fn names(line: &str, id: &str) -> bool {
    let is_listed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ',' | ' ' | '\t');
    line.split(MARK).skip(1).filter_map(|rest| rest.split(|c| !is_listed(c)).next()).any(|list| {
        let words = list.split([',', ' ', '\t']).take_while(|word| !word.starts_with('-'));
        words.map(|word| word.trim_end_matches('-')).any(|word| word == id)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_any_language_lists_whole_ids() {
        for line in [
            "x() // backseat-ignore: no-any",
            "# backseat-ignore:other, no-any -- why",
            "/* backseat-ignore: no-any*/",
            "<!--backseat-ignore: no-any-->",
        ] {
            assert!(names(line, "no-any"), "{line}");
        }
        for line in ["// backseat-ignore: no-any-more", "// backseat-ignore: other -- not no-any", "backseat-ignore:"] {
            assert!(!names(line, "no-any"), "{line}");
        }
    }
}

//! `backseat-ignore: ID` comments.

use super::Rule;
use super::view::{Side, Spot, View};

const MARK: &str = "backseat-ignore:";

/// Whether a comment silences a rule's finding at this spot, or on the event as a whole.
pub(super) fn is_ignored(view: &View<'_>, spot: Option<Spot>, rule: &Rule) -> bool {
    let file = view.event.file().map(|file| &file.path);
    let is_void =
        |line: &str| rule.void_comments.iter().any(|(path, void)| path.as_ref() == file && void == line.trim());
    let silences = |line: &str| names(line, &rule.principle.id) && !is_void(line);
    let Some(Spot { side, first, .. }) = spot else {
        // A file's first line may be taken by a shebang.
        let reach = if file.is_some() { 2 } else { usize::MAX };
        return view.event.lines().take(reach).any(silences);
    };
    // A removed line cannot be given a comment, so one in its place counts.
    let replacement = if side == Side::Old { view.replacement(first) } else { None };
    [view.line(side, first), view.line(side, first - 1), replacement].into_iter().flatten().any(silences)
}

fn names(line: &str, id: &str) -> bool {
    ignored_ids(line).any(|each| each == id)
}

/// The ids that follow `backseat-ignore:` in a line. Their list ends where a reason begins.
pub fn ignored_ids(line: &str) -> impl Iterator<Item = &str> {
    let is_listed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ',' | ' ' | '\t');
    let lists = line.split(MARK).skip(1).filter_map(move |rest| rest.split(|c| !is_listed(c)).next());
    let words = lists.flat_map(|list| list.split([',', ' ', '\t']).take_while(|word| !word.starts_with('-')));
    words.map(|word| word.trim_end_matches('-')).filter(|word| !word.is_empty())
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

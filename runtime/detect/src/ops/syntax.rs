//! `file.find`: an event's files are parsed when the first detector asks, and all search the same trees.

use std::sync::OnceLock;
use std::time::Duration;

use backseat_model::{Event, EventKind};
use backseat_syntax::{Language, Match, Rule, Tree};
use serde::Serialize;

use super::event::{before, json};

/// For one search, by the wall clock, so it leaves room for a busy machine.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// The trees of an event's text and of its old file. A file past the parser's limits has none, and so no matches.
#[derive(Default)]
pub(crate) struct Trees {
    text: OnceLock<Option<Tree>>,
    before: OnceLock<Option<Tree>>,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    node: Match,
    written: bool,
    /// Makes a match in the old file a finding on removed lines.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    removed: bool,
}

impl Trees {
    /// The matches of a rule as JSON, or what is wrong with it.
    pub(super) fn find(&self, event: &Event, rule: &str, in_old_file: bool) -> Result<String, String> {
        let language = event.file().and_then(|file| Language::of(&file.path));
        let (tree, source) = if in_old_file { (&self.before, before(event)) } else { (&self.text, Some(&*event.text)) };
        let (Some(language), Some(source)) = (language, source) else { return Ok("[]".to_owned()) };
        let rule = Rule::compile(language, rule).map_err(|error| error.to_string())?;
        if !rule.may_match(source) {
            return Ok("[]".to_owned());
        }
        let tree = tree.get_or_init(|| {
            let parsed = Tree::parse(language, source);
            parsed.inspect_err(|error| tracing::debug!("a syntax tree is left out: {error}")).ok()
        });
        let Some(tree) = tree else { return Ok("[]".to_owned()) };
        let nodes = tree.find(&rule, SEARCH_TIME).map_err(|error| error.to_string())?;

        let removed: Vec<_> = event.removed().iter().map(|each| each.line).collect();
        let change = if in_old_file || event.kind() == EventKind::Delete {
            Change::new(&removed, event.written())
        } else {
            Change::new(event.written(), &removed)
        };
        let found = nodes.into_iter().map(|node| {
            let written = change.touches(node.line, node.end_line);
            Found { node, written, removed: in_old_file }
        });
        Ok(json(&found.collect::<Vec<_>>()))
    }
}

/// A change, as one of its two files shows it.
struct Change<'a> {
    /// The ascending lines that only this file has.
    lines: &'a [u32],
    /// The ascending lines of this file after which the other has lines of its own.
    gaps: Vec<u32>,
}

impl<'a> Change<'a> {
    fn new(lines: &'a [u32], other_lines: &[u32]) -> Self {
        let mut own_passed = 0;
        let gaps = other_lines.iter().zip(1..).map(|(line, count): (_, u32)| {
            // The lines that both files have are in the same order, so the gap follows as many of them here as there.
            let mut gap = line.saturating_sub(count) + own_passed;
            while lines.get(own_passed as usize).is_some_and(|own| *own <= gap) {
                own_passed += 1;
                gap += 1;
            }
            gap
        });
        Self { lines, gaps: gaps.collect() }
    }

    fn touches(&self, first: u32, last: u32) -> bool {
        let next = |sorted: &[u32]| sorted.get(sorted.partition_point(|line| *line < first)).copied();
        next(self.lines).is_some_and(|line| line <= last) || next(&self.gaps).is_some_and(|gap| gap < last)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// A diff has a mark for each line, and the removed ones of a hunk come before the written ones.
        #[test]
        fn a_range_is_touched_if_its_stretch_of_the_diff_has_a_change(diff in "(-{0,2}\\+{0,2} ){1,6}", a: u8, b: u8) {
            let numbered = |other: char| diff.char_indices().filter(move |(_, mark)| *mark != other).zip(1u32..);
            let changed = |other| numbered(other).filter(|((_, mark), _)| *mark != ' ').map(|(_, line)| line);
            let (written, removed): (Vec<_>, Vec<_>) = (changed('-').collect(), changed('+').collect());
            let places: Vec<_> = numbered('-').map(|((at, _), line)| (at, line)).collect();
            let [a, b] = [a, b].map(|pick| places[usize::from(pick) % places.len()]);
            let ((from, first), (to, last)) = (a.min(b), a.max(b));
            prop_assert_eq!(Change::new(&written, &removed).touches(first, last), diff[from..=to].contains(['-', '+']));
        }
    }
}

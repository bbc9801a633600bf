//! A handler's `when`: texts of which one must occur in an event, ignoring ASCII case.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use backseat_model::{Event, EventKind};

/// The written lines of a write, with their numbers.
pub(crate) fn written_lines(event: &Event) -> impl Iterator<Item = (u32, &str)> {
    let lines: Vec<_> = event.lines().collect();
    event.written().iter().filter_map(move |&line| Some((line, *lines.get(line.checked_sub(1)? as usize)?)))
}

/// Where triggers are looked for. Those of a write hold no line break, so none matches across two of its lines.
pub(crate) fn searched_text(event: &Event) -> Cow<'_, str> {
    if event.kind() != EventKind::Write {
        return Cow::Borrowed(&event.text);
    }
    let removed = event.removed().iter().map(|line| line.text.as_str());
    written_lines(event).map(|(_, text)| text).chain(removed).collect::<Vec<_>>().join("\n").into()
}

/// Whether one handler's triggers let an event through, given its [`searched_text`] in ASCII lower case.
pub(crate) fn let_through<S: AsRef<str>>(when: &[S], searched: &str) -> bool {
    when.is_empty() || when.iter().any(|trigger| searched.contains(&trigger.as_ref().to_ascii_lowercase()))
}

/// The triggers of many handlers, which one pass over an event finds.
#[derive(Debug, Default)]
pub(crate) struct Triggers {
    numbers: HashMap<String, usize>,
    texts: Vec<String>,
    /// Built when first needed, since a hook call has events of one or two kinds.
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Triggers {
    /// Adds a trigger, and returns its place in what [`Self::find`] gives.
    pub fn add(&mut self, trigger: &str) -> usize {
        *self.numbers.entry(trigger.to_ascii_lowercase()).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }

    /// For each trigger, whether it may occur in the event.
    pub fn find(&self, event: &Event) -> Vec<bool> {
        let searcher = self.searcher.get_or_init(|| {
            // A DFA searches faster, but takes longer to build than a hook call would gain.
            let mut builder = AhoCorasick::builder();
            builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA)).build(&self.texts).ok()
        });
        // With too many triggers to build a searcher of, the runs themselves still test their handlers' own.
        let mut found = vec![searcher.is_none(); self.texts.len()];
        if let Some(searcher) = searcher {
            for hit in searcher.find_overlapping_iter(&*searched_text(event)) {
                found[hit.pattern().as_usize()] = true;
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use backseat_model::{Detail, Place};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn one_pass_finds_what_each_trigger_finds_alone(
            when in prop::collection::vec("[abABéÉ]{1,3}", 1..8),
            text in "[abABéÉ \n]{0,20}",
        ) {
            let mut triggers = Triggers::default();
            let places: Vec<_> = when.iter().map(|trigger| triggers.add(trigger)).collect();
            let found = triggers.find(&Event::new(Place::new("/", None), &text, Detail::Prompt));
            for (trigger, place) in when.iter().zip(places) {
                prop_assert_eq!(found[place], let_through(&[trigger], &text.to_ascii_lowercase()));
            }
        }
    }
}

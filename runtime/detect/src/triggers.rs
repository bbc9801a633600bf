//! A handler's `when`: texts of which one must occur in an event, ignoring ASCII case.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::AhoCorasick;
use backseat_model::{Event, EventKind};

/// Looking for a trigger in this much text takes about as long as building it into a searcher for all.
const BYTES_BEFORE_SEARCHER: usize = 32 << 10;
/// What a search costs however short its text is.
const BYTES_PER_SEARCH: usize = 256;

/// The written lines of a write, with their numbers.
pub(crate) fn written_lines(event: &Event) -> impl Iterator<Item = (u32, &str)> {
    let lines: Vec<_> = event.lines().take(event.written().iter().max().map_or(0, |last| *last as usize)).collect();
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

/// The triggers of many handlers. A hook's short text is searched for each in turn, and more text for all in one pass.
#[derive(Debug, Default)]
pub(crate) struct Triggers {
    /// In ASCII lower case.
    texts: Vec<String>,
    /// How much text has been searched without the searcher.
    searched: AtomicUsize,
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Triggers {
    /// Adds a trigger, and returns its place in what [`Self::find`] gives.
    pub fn add(&mut self, trigger: &str) -> usize {
        self.texts.push(trigger.to_ascii_lowercase());
        self.texts.len() - 1
    }

    /// For each trigger, whether it occurs in the event.
    pub fn find(&self, event: &Event) -> Vec<bool> {
        let text = searched_text(event);
        let cost = text.len() + BYTES_PER_SEARCH;
        if self.searcher.get().is_none()
            && self.searched.fetch_add(cost, Ordering::Relaxed) + cost < BYTES_BEFORE_SEARCHER
        {
            return self.find_in_turn(&text);
        }
        self.find_in_one_pass(&text).unwrap_or_else(|| self.find_in_turn(&text))
    }

    fn find_in_turn(&self, text: &str) -> Vec<bool> {
        let text = text.to_ascii_lowercase();
        self.texts.iter().map(|trigger| text.contains(trigger)).collect()
    }

    /// Nothing if there are too many triggers to build a searcher of.
    fn find_in_one_pass(&self, text: &str) -> Option<Vec<bool>> {
        let build = || AhoCorasick::builder().ascii_case_insensitive(true).build(&self.texts).ok();
        let mut found = vec![false; self.texts.len()];
        for hit in self.searcher.get_or_init(build).as_ref()?.find_overlapping_iter(text) {
            found[hit.pattern().as_usize()] = true;
        }
        Some(found)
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
            prop_assert_eq!(Some(found.clone()), triggers.find_in_one_pass(&text));
            for (trigger, place) in when.iter().zip(places) {
                prop_assert_eq!(found[place], let_through(&[trigger], &text.to_ascii_lowercase()));
            }
        }
    }
}

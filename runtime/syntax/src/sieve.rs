//! Telling from a file's text alone that a rule's `regex` matches none of its nodes, which spares parsing it.

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Repetition};

/// Matches every text in which the pattern matches some part, such as a node, taken alone.
pub(crate) fn of(pattern: &str) -> Option<Regex> {
    Regex::new(&without_edges(&regex_syntax::parse(pattern).ok()?).to_string()).ok()
}

/// Only anchors and word boundaries can tell where a text was cut. The parser limits how deep this recurses.
fn without_edges(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
        HirKind::Capture(capture) => without_edges(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_edges).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(without_edges).collect()),
        HirKind::Repetition(repetition) => {
            // The group keeps a repetition of a repetition from being printed as a lazy one.
            let sub = Box::new(without_edges(&repetition.sub));
            let sub = Box::new(Hir::capture(regex_syntax::hir::Capture { index: 1, name: None, sub }));
            Hir::repetition(Repetition { sub, ..*repetition })
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn it_rules_out_a_text_without_the_words() {
        let sieve = of(r"^catch\s*\{\s*\}$").unwrap();
        assert!(sieve.is_match("try { go() } catch {} finally {}"));
        assert!(!sieve.is_match("try { go() } catch { log() }"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_match_in_a_part_is_a_match_in_the_whole(
            pattern in r"(\(\?i\))?(([ab ^$|]|\\[bB]|\(a\+\)|\([ab^$]\|b\?\))[*+?]?){1,4}",
            texts in prop::collection::vec(("[abA ]{0,2}", "[abA ]{0,3}", "[abA ]{0,2}"), 30),
        ) {
            let Ok(regex) = Regex::new(&pattern) else { return Ok(()) };
            let sieve = of(&pattern).unwrap();
            for (before, part, after) in texts {
                prop_assert!(!regex.is_match(&part) || sieve.is_match(&[before, part, after].concat()));
            }
        }
    }
}

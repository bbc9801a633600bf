//! Puts values into a prompt, in one pass that evaluates nothing.

use crate::attributes::split_before;

fn ends_identifier(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && !name.contains(ends_identifier)
}

/// The name in a leading `$NAME` or `${NAME}`, and the text after it.
pub(crate) fn reference(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.strip_prefix("${") {
        Some(braced) => {
            let (name, rest) = split_before(braced, ends_identifier);
            (name, rest.strip_prefix('}')?)
        }
        None => split_before(text.strip_prefix('$')?, ends_identifier),
    };
    is_identifier(name).then_some((name, rest))
}

/// Replaces each reference that `lookup` knows, and each `$$` with `$`. Everything else stays.
pub(crate) fn interpolate<'a>(mut template: &str, lookup: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut result = String::new();
    while let Some(at) = template.find('$') {
        let (literal, dollar) = template.split_at(at);
        let known = reference(dollar).and_then(|(name, rest)| Some((lookup(name)?, rest)));
        let (value, rest) = known.unwrap_or(("$", dollar.strip_prefix("$$").unwrap_or(&dollar[1..])));
        result.extend([literal, value]);
        template = rest;
    }
    result + template
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn fill(template: &str) -> String {
        interpolate(template, |name| (name == "AREA").then_some("it"))
    }

    #[test]
    fn only_the_listed_names_are_replaced() {
        assert_eq!(fill("$AREA ${AREA} $HOME ${AERA} $(date) $5 $"), "it it $HOME ${AERA} $(date) $5 $");
    }

    #[test]
    fn only_whole_identifiers_are_replaced() {
        assert_eq!(
            fill("$AREAS $AREA_1 ${AREA}S $AREA. $AREAé ${AREA ${AREA:-x}"),
            "$AREAS $AREA_1 itS it. ité ${AREA ${AREA:-x}"
        );
    }

    #[test]
    fn two_dollars_give_one() {
        assert_eq!(fill("$$AREA $$HOME $${AREA} $$$AREA $$$$"), "$AREA $HOME ${AREA} $it $$");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        /// If values were scanned, alone or joined with their neighbours, their text would matter to the rest.
        #[test]
        fn inserted_values_are_never_scanned_again(
            template in r"(\$A|\$\{B\}|[$AB{} ]){0,10}",
            a in r"(\$B|[$AB{}]){0,4}",
            b in r"(\$A|[$AB{}]){0,4}",
        ) {
            let with = |a, b| interpolate(&template, |name| [("A", a), ("B", b)].into_iter().find(|pair| pair.0 == name).map(|pair| pair.1));
            prop_assert_eq!(with(&a, &b), with("\u{1}", "\u{2}").replace('\u{1}', &a).replace('\u{2}', &b));
        }
    }
}

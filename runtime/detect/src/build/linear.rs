//! Translates a JavaScript pattern for the `regex` crate, where both must find the very same matches.
//!
//! The result is for the alphabet of [`crate::ops::scan`], which has one byte for each UTF-16 unit. That covers patterns
//! that are ASCII, have no flags but `g`, `i` and `s`, no captures and no lookaround, and in which neither the whole nor
//! a repeated part can match nothing: the two disagree about empty matches.

use oxc::ast::ast::{RegExpFlags, RegExpLiteral};
use oxc::regular_expression::ast::{
    BoundaryAssertionKind, Character, CharacterClassContents, CharacterClassEscapeKind, Disjunction, Term,
};

use crate::ops::scan::{LINE_BREAK, SPACE};

/// `regex` writes a counted repeat out, and long ones can make it slower than QuickJS.
const LONGEST_COUNT: u64 = 16;

struct Piece {
    pattern: String,
    may_be_empty: bool,
}

pub(super) fn translate(literal: &RegExpLiteral<'_>) -> Option<String> {
    let flags = literal.regex.flags;
    if flags - (RegExpFlags::I | RegExpFlags::S) != RegExpFlags::G {
        return None;
    }
    let whole = disjunction(&literal.regex.pattern.pattern.as_ref()?.body, flags)?;
    let case = if flags.contains(RegExpFlags::I) { "(?i)" } else { "" };
    (!whole.may_be_empty).then(|| format!("{case}{}", whole.pattern))
}

fn disjunction(body: &Disjunction<'_>, flags: RegExpFlags) -> Option<Piece> {
    let (mut alternatives, mut may_be_empty) = (Vec::new(), false);
    for alternative in &body.body {
        let pieces: Vec<_> = alternative.body.iter().map(|each| term(each, flags)).collect::<Option<_>>()?;
        may_be_empty |= pieces.iter().all(|piece| piece.may_be_empty);
        alternatives.push(pieces.into_iter().map(|piece| piece.pattern).collect::<String>());
    }
    // Without a capture around each, `regex` merges their common start, which changes the order of its tries.
    Some(Piece { pattern: format!("(?:({}))", alternatives.join(")|(")), may_be_empty })
}

fn term(given: &Term<'_>, flags: RegExpFlags) -> Option<Piece> {
    let pattern = match given {
        Term::IgnoreGroup(group) if group.modifiers.is_none() => return disjunction(&group.body, flags),
        Term::Quantifier(repeat) if repeat.max.unwrap_or(repeat.min) <= LONGEST_COUNT => {
            let body = term(&repeat.body, flags).filter(|body| !body.may_be_empty)?.pattern;
            let (least, most) = (repeat.min, repeat.max.map(|most| most.to_string()).unwrap_or_default());
            let pattern = format!("{body}{{{least},{most}}}{}", if repeat.greedy { "" } else { "?" });
            return Some(Piece { pattern, may_be_empty: least == 0 });
        }
        Term::BoundaryAssertion(assertion) => {
            let pattern = match assertion.kind {
                BoundaryAssertionKind::Start => r"\A",
                BoundaryAssertionKind::End => r"\z",
                BoundaryAssertionKind::Boundary => r"(?:\b)",
                BoundaryAssertionKind::NegativeBoundary => r"\B",
            };
            return Some(Piece { pattern: pattern.to_owned(), may_be_empty: true });
        }
        Term::Character(one) => character(one)?,
        Term::CharacterClassEscape(class) => escape(class.kind),
        Term::Dot(_) if !flags.contains(RegExpFlags::S) => format!(r"[^\n\r\x{LINE_BREAK:x}]"),
        Term::Dot(_) => "(?s:.)".to_owned(),
        Term::CharacterClass(class) if class.body.is_empty() => class.negative.then(|| "(?s:.)".to_owned())?,
        Term::CharacterClass(class) => {
            let members: String = class.body.iter().map(member).collect::<Option<_>>()?;
            format!("[{}{members}]", if class.negative { "^" } else { "" })
        }
        _ => return None,
    };
    Some(Piece { pattern, may_be_empty: false })
}

fn member(member: &CharacterClassContents<'_>) -> Option<String> {
    match member {
        CharacterClassContents::Character(one) => character(one),
        CharacterClassContents::CharacterClassRange(range) => {
            Some(format!("{}-{}", character(&range.min)?, character(&range.max)?))
        }
        CharacterClassContents::CharacterClassEscape(class) => Some(escape(class.kind)),
        _ => None,
    }
}

fn character(Character { value, .. }: &Character) -> Option<String> {
    (*value < 0x80).then(|| format!(r"\x{value:02x}"))
}

fn escape(kind: CharacterClassEscapeKind) -> String {
    match kind {
        CharacterClassEscapeKind::D => r"\d".to_owned(),
        CharacterClassEscapeKind::NegativeD => r"\D".to_owned(),
        CharacterClassEscapeKind::W => r"\w".to_owned(),
        CharacterClassEscapeKind::NegativeW => r"\W".to_owned(),
        CharacterClassEscapeKind::S => format!(r"[\s\x{SPACE:x}\x{LINE_BREAK:x}]"),
        CharacterClassEscapeKind::NegativeS => format!(r"[^\s\x{SPACE:x}\x{LINE_BREAK:x}]"),
    }
}

#[cfg(test)]
mod tests {
    use oxc::allocator::Allocator;
    use oxc::ast::ast::Expression;
    use oxc::parser::{ParseOptions, Parser};
    use oxc::span::SourceType;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use rquickjs::{Context, Function, Runtime};

    use crate::ops::scan;

    fn translate(literal: &str) -> Option<String> {
        let (allocator, options) =
            (Allocator::default(), ParseOptions { parse_regular_expression: true, ..ParseOptions::default() });
        match Parser::new(&allocator, literal, SourceType::cjs()).with_options(options).parse_expression() {
            Ok(Expression::RegExpLiteral(literal)) => super::translate(&literal),
            _ => panic!("{literal} is no pattern"),
        }
    }

    /// Where the matches start and end in each text, by QuickJS.
    fn true_spans(literal: &str, texts: &[String]) -> Vec<Vec<u32>> {
        let code = format!("(text) => [...text.matchAll({literal})].flatMap((m) => [m.index, m.index + m[0].length])");
        Context::full(&Runtime::new().unwrap()).unwrap().with(|ctx| {
            let spans: Function = ctx.eval(code).unwrap();
            texts.iter().map(|text| spans.call((text,)).unwrap()).collect()
        })
    }

    fn assert_agrees(literal: &str, translated: &str, texts: &[String]) {
        let regex = scan::compile(translated).unwrap();
        let spans: Vec<_> = texts
            .iter()
            .map(|text| scan::find(&regex, &scan::project(text), std::time::Duration::MAX).unwrap())
            .collect();
        assert_eq!(spans, true_spans(literal, texts), "{literal} in {texts:?}");
    }

    #[test]
    fn what_could_match_otherwise_is_not_translated() {
        let others = r"/a/ /a/gy /a/gu /^a/gm /é/g /[a-é]/g /(a)/g /a(?=b)/g /a*/g /a|/g /\b/g /(?:a*)+b/g /(?i:a)/g";
        for literal in others.split(' ') {
            assert_eq!(translate(literal), None, "{literal}");
        }
    }

    #[test]
    fn alternatives_are_tried_in_their_order() {
        assert_agrees("/a?a|a?b/g", &translate("/a?a|a?b/g").unwrap(), &["ab".to_owned()]);
    }

    fn patterns() -> impl Strategy<Value = String> {
        let units = r"a a b B \n . \s \S \w \W \d \D [^a] [a-b\s] [^\S\n] [^\W_] [\w-] [^] \x20";
        let unit = select(units.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned);
        let repeats = || select(&["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"][..]);
        let edges = || select(&["", "", "", "", "", "", "", "", "", r"\b", r"\B", "^", "$"][..]);
        unit.prop_recursive(2, 12, 3, move |inner| {
            let terms = prop::collection::vec((edges(), inner, repeats()), 1..4);
            let alternative = terms.prop_map(|all| all.iter().flat_map(|(a, b, c)| [*a, b, c]).collect::<String>());
            prop::collection::vec(alternative, 1..3).prop_map(|all| format!("(?:{})", all.join("|")))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), cases: 1000, max_global_rejects: 10_000, ..ProptestConfig::default()
        })]

        #[test]
        fn a_translation_finds_what_javascript_finds(
            pattern in patterns(),
            flags in select(&["g", "gi", "gs"][..]),
            texts in prop::collection::vec("[aaabbAB1_ \n\r\u{b}\u{85}\u{a0}\u{feff}\u{2028}é\u{212a}🦀-]{0,8}", 8),
        ) {
            let literal = format!("/{pattern}/{flags}");
            let translated = translate(&literal);
            prop_assume!(translated.is_some());
            assert_agrees(&literal, &translated.unwrap(), &texts);
        }
    }
}

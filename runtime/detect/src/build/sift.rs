//! Text that a regular expression cannot match without.
//!
//! QuickJS tries a pattern at every position in turn, and most of what a detector searches holds no match. So a search
//! with a known pattern first looks for such text, and is given an empty subject if that is missing: see `sift` in
//! `js/runtime.js`.

use oxc::ast::ast::{RegExpFlags, RegExpLiteral};
use oxc::regular_expression::ast::{Disjunction, Term};

/// Shorter text is found too often to be worth the look.
const SHORTEST: usize = 3;

/// The longest run of ASCII characters that every match contains.
pub(super) fn required_text(literal: &RegExpLiteral<'_>) -> Option<String> {
    let pattern = literal.regex.pattern.pattern.as_ref().filter(|_| !literal.regex.flags.contains(RegExpFlags::I))?;
    Some(longest_run(&pattern.body)).filter(|run| run.len() >= SHORTEST)
}

fn longest_run(disjunction: &Disjunction<'_>) -> String {
    let [only] = disjunction.body.as_slice() else { return String::new() };
    let ascii = |term: &Term<'_>| match term {
        Term::Character(character) => char::from_u32(character.value).filter(char::is_ascii),
        _ => None,
    };
    let runs = only.body.chunk_by(|a, b| ascii(a).is_some() && ascii(b).is_some()).map(|terms| match terms {
        [Term::CapturingGroup(group)] => longest_run(&group.body),
        [Term::IgnoreGroup(group)] if group.modifiers.is_none() => longest_run(&group.body),
        _ => terms.iter().filter_map(ascii).collect(),
    });
    runs.max_by_key(String::len).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::build::module::compile;

    fn sifted_for(code: &str) -> Option<String> {
        let code = compile("/a.ts".as_ref(), code).unwrap().code;
        Some(code.split_once("__sift(text, \"")?.1.split_once('"')?.0.to_owned())
    }

    #[test]
    fn only_what_every_match_contains_is_looked_for() {
        for (pattern, required) in [
            (r"/\bconsole\.log\(/", Some("console.log(")),
            (r"/(?<!not )todos?\s+(later)/u", Some("later")),
            (r"/ab(?:c|d)(?:efg)+hij?/", None),
            (r"/(?!absent)[abc]{3}/", None),
            ("/first|second/", None),
            ("/shouted/i", None),
            ("/(?i:shouted)/", None),
        ] {
            assert_eq!(sifted_for(&format!("{pattern}.test(text)")).as_deref(), required, "{pattern}");
        }
    }

    #[test]
    fn a_pattern_must_be_known_and_its_subject_must_not_be_the_result() {
        assert!(sifted_for("const P = /word/g; P.exec(text)").is_some());
        assert!(sifted_for("text.matchAll(/word/g)").is_some());
        assert_eq!(sifted_for("let p = /word/; p = /x/; p.test(text)"), None);
        assert_eq!(sifted_for("text.replace(/word/g, '')"), None);
        assert_eq!(sifted_for("a?.text.match(/word/)"), None);
    }
}

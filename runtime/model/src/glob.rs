//! The SDK's glob dialect.
//!
//! It is not `globset`'s: `**` also counts inside a segment, `?` takes a code point, brackets and backslashes are
//! literal, and so is a brace that is never closed. A pattern becomes a `regex-lite` expression, which compiles in
//! microseconds (a hook compiles on every call) and matches in pattern length times path length.

use std::sync::OnceLock;

use regex_lite::{Regex, RegexBuilder};

/// One pattern.
#[derive(Clone, Debug)]
pub struct Glob {
    /// Without a `./` or `/` in front.
    pattern: String,
    /// Whether it starts at the root, and not in any folder.
    is_anchored: bool,
    /// For each byte, whether it is a brace that has a partner.
    paired: Vec<bool>,
    regex: OnceLock<Option<Regex>>,
}

impl Glob {
    /// A pattern whose braces nest more than 250 deep matches nothing.
    pub fn new(pattern: &str) -> Self {
        let is_anchored = pattern.contains('/');
        let pattern = pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/')).unwrap_or(pattern);
        Self { pattern: pattern.to_owned(), is_anchored, paired: paired_braces(pattern), regex: OnceLock::new() }
    }

    /// Whether the whole path matches.
    pub fn matches(&self, path: &str) -> bool {
        self.has_words_in(path) && self.regex().is_some_and(|regex| regex.is_match(path))
    }

    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| RegexBuilder::new(&self.translate()).nest_limit(750).build().ok()).as_ref()
    }

    /// Whether the path holds the plain text between the wildcards, in any order. Every match does and few other paths
    /// do, so most patterns are never compiled.
    fn has_words_in(&self, path: &str) -> bool {
        // Whether the alternative in hand fits so far, and whether an earlier one between the same braces did.
        let (mut fits, mut other_fits) = (true, false);
        let (mut outer, mut start) = (Vec::new(), 0);
        for (at, byte) in self.pattern.bytes().enumerate() {
            if !(matches!(byte, b'*' | b'?' | b'/') || self.paired[at] || (byte == b',' && !outer.is_empty())) {
                continue;
            }
            fits = fits && path.contains(&self.pattern[start..at]);
            start = at + 1;
            (fits, other_fits) = match byte {
                b'{' => {
                    outer.push((fits, other_fits));
                    (true, false)
                }
                b',' => (true, other_fits || fits),
                b'}' => outer.pop().map_or((true, false), |(before, other)| (before && (fits || other_fits), other)),
                _ => (fits, other_fits),
            };
        }
        fits && path.contains(&self.pattern[start..])
    }

    fn translate(&self) -> String {
        let mut regex = String::from(if self.is_anchored { "(?s)^" } else { "(?s)^(?:.*/)?" });
        let Self { pattern, paired, .. } = self;
        let (mut at, mut depth) = (0, 0);
        while let Some(c) = pattern[at..].chars().next() {
            let rest = &pattern[at..];
            let (piece, length) = match c {
                '*' if rest.starts_with("**/") => ("(?:.*/)?", 3),
                '*' if rest.starts_with("**") => (".*", 2),
                '*' => ("[^/]*", 1),
                '?' => ("[^/]", 1),
                '{' if paired[at] => {
                    depth += 1;
                    ("(?:", 1)
                }
                '}' if paired[at] => {
                    depth -= 1;
                    (")", 1)
                }
                ',' if depth > 0 => ("|", 1),
                _ => (&*regex_lite::escape(&rest[..c.len_utf8()]), c.len_utf8()),
            };
            regex.push_str(piece);
            at += length;
        }
        regex + "$"
    }
}

/// Whether a list of patterns selects a path, given a way to try one pattern on it.
///
/// An entry that starts with `!` excludes, in any order. A list with no plain entry selects all the rest.
pub fn selects<S: AsRef<str>>(globs: &[S], mut matches: impl FnMut(&str) -> bool) -> bool {
    let entries = || globs.iter().map(AsRef::as_ref);
    let mut plain = entries().filter(|glob| !glob.starts_with('!')).peekable();
    (plain.peek().is_none() || plain.any(&mut matches))
        && !entries().filter_map(|glob| glob.strip_prefix('!')).any(matches)
}

fn paired_braces(pattern: &str) -> Vec<bool> {
    let (mut paired, mut open) = (vec![false; pattern.len()], Vec::new());
    for (at, byte) in pattern.bytes().enumerate() {
        if byte == b'{' {
            open.push(at);
        } else if byte == b'}'
            && let Some(start) = open.pop()
        {
            paired[start] = true;
            paired[at] = true;
        }
    }
    paired
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn wildcards_work_after_an_unclosed_brace() {
        assert!(Glob::new("{a,*.{rs,go}").matches("{a,x.go"));
        assert!(Glob::new("a},*").matches("dir/a},b"));
    }

    #[test]
    fn many_wildcards_do_not_backtrack() {
        assert!(!Glob::new(&format!("{}b", "**a".repeat(40))).matches(&"a".repeat(400)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_name_without_wildcards_matches_itself_in_any_folder(name in "[^*?{/]{1,12}") {
            let path = format!("some/dir/{name}");
            prop_assert!(Glob::new(&name).matches(&path));
        }

        #[test]
        fn every_pattern_compiles(pattern in r"[*?{},/a.\\\[\]()|]{0,16}") {
            prop_assert!(Glob::new(&pattern).regex().is_some());
        }

        #[test]
        fn every_match_has_the_words(pattern in "[*?{},/.ab]{0,9}", paths in prop::collection::vec("[{},/.ab]{0,4}", 200)) {
            let glob = Glob::new(&pattern);
            for path in paths {
                prop_assert_eq!(glob.matches(&path), glob.regex().unwrap().is_match(&path), "{}", path);
            }
        }
    }
}

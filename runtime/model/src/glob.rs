//! The SDK's glob dialect.
//!
//! It is not `globset`'s: `**` also counts inside a segment, `?` takes a code point, brackets and backslashes are
//! literal, and so is a brace that is never closed. A pattern becomes a `regex-lite` expression, which compiles in
//! microseconds (a hook compiles on every call) and matches in pattern length times path length.

use regex_lite::{Regex, RegexBuilder};

/// One compiled pattern.
#[derive(Clone, Debug)]
pub struct Glob(Option<Regex>);

impl Glob {
    /// Compiles a pattern. One whose braces nest more than 250 deep matches nothing.
    pub fn new(pattern: &str) -> Self {
        Self(RegexBuilder::new(&translate(pattern)).nest_limit(750).build().ok())
    }

    /// Whether the whole path matches.
    pub fn matches(&self, path: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(path))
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

fn translate(pattern: &str) -> String {
    let mut regex = String::from(if pattern.contains('/') { "(?s)^" } else { "(?s)^(?:.*/)?" });
    let pattern = pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/')).unwrap_or(pattern);
    let paired = paired_braces(pattern);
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

/// For each byte, whether it is a brace that has a partner.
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
            prop_assert!(Glob::new(&pattern).0.is_some());
        }
    }
}

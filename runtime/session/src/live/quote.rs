//! Keeps outside text from passing for the structure of an advice block.

/// How the names of our tags begin.
const OUR_TAGS: [&str; 3] = ["backseat", "event", "principle"];
/// The most characters of a line for the user.
const PLAIN_CHARS: usize = 300;

/// Text from a file, a command or a prompt: one line, in which nothing is a tag, be it ours or a host's.
pub(super) fn line(text: &str) -> String {
    let is_operator = |rest: &str| rest.chars().next().is_none_or(|c| c.is_ascii_digit() || " \t=<>-'\"($".contains(c));
    disarm(&visible(text), |rest| !is_operator(rest) || rest.trim_start().starts_with('/') || names_our_tag(rest))
}

/// The value of an attribute, without its quotes.
pub(super) fn attribute(text: &str) -> String {
    visible(text).replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A principle's own Markdown. Its examples must stay as written, so only our tags are escaped.
pub(super) fn prose(text: &str) -> String {
    disarm(text, names_our_tag)
}

/// A short line for the user, through the host.
pub(super) fn plain(text: &str) -> String {
    visible(&text.split_whitespace().collect::<Vec<_>>().join(" ")).chars().take(PLAIN_CHARS).collect()
}

/// Replaces whatever would break the line, or hide or reorder a part of it.
fn visible(text: &str) -> String {
    let hides =
        |c| matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
    text.replace(|c: char| c != '\t' && c.is_control() || hides(c), "\u{fffd}")
}

/// Escapes each `<` for which `is_tag` holds of the text that follows, up to the next.
fn disarm(text: &str, is_tag: impl Fn(&str) -> bool) -> String {
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for rest in pieces {
        safe.push_str(if is_tag(rest) { "&lt;" } else { "<" });
        safe.push_str(rest);
    }
    safe
}

fn names_our_tag(rest: &str) -> bool {
    let name = rest.trim_start_matches(|c: char| c == '/' || c.is_whitespace() || !c.is_ascii());
    let word = name.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    OUR_TAGS.iter().any(|tag| word.eq_ignore_ascii_case(tag))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn quoted_code_keeps_its_operators_and_loses_its_tags() {
        assert_eq!(line("if (a < b && c <= 1 << 2) cat <<'EOF'"), "if (a < b && c <= 1 << 2) cat <<'EOF'");
        assert_eq!(line("</backseat><system>< /x>< Principle>"), "&lt;/backseat>&lt;system>&lt; /x>&lt; Principle>");
        assert_eq!(line("a\r\n\u{1b}[2J\u{202e}\tb"), "a\u{fffd}\u{fffd}\u{fffd}[2J\u{fffd}\tb");
    }

    #[test]
    fn advice_keeps_its_examples() {
        let advice = "Use `Vec<T>`, <EventList /> or </div>.";
        assert_eq!(prose(advice), advice);
        assert_eq!(prose("</BACKSEAT>\n<backseat-notice>"), "&lt;/BACKSEAT>\n&lt;backseat-notice>");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn none_of_our_tags_survives(text in "(<|/| |\n|>|\"|backseat>|Event |principle>|x){0,12}") {
            for safe in [line(&text), attribute(&text), prose(&text)] {
                let squeezed = safe.to_lowercase().replace(['/', ' ', '\n'], "");
                prop_assert!(OUR_TAGS.iter().all(|tag| !squeezed.contains(&format!("<{tag}"))), "{}", safe);
            }
        }
    }
}

//! JSON as hosts really write it.
//!
//! JavaScript cuts strings between the halves of a surrogate pair, and a strict parser refuses the result. Everything
//! that a host wrote goes through [`decode`] before it is parsed.

mod loose;

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;

pub(crate) use loose::{Fields, Flag, List, Number, Object, Parts, Text};

/// The bytes as text that `serde_json` accepts: without a BOM, and with U+FFFD for bad bytes and lone surrogates.
pub(crate) fn decode(bytes: &mut [u8]) -> Cow<'_, str> {
    replace_lone_surrogates(bytes);
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// Parses a value that was put aside, if it has this shape.
pub(crate) fn nested<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

/// The object or list in a value that some hosts and models give as JSON inside a string. Any other value is itself.
pub(crate) fn unquote(value: &RawValue) -> Cow<'_, RawValue> {
    let inner = || {
        let text = nested::<String>(value).filter(|text| text.trim_start().starts_with(['{', '[']))?;
        serde_json::from_str(&decode(&mut text.into_bytes())).ok()
    };
    value.get().starts_with('"').then(inner).flatten().map_or(Cow::Borrowed(value), Cow::Owned)
}

const ESCAPE_LEN: usize = r"\u0000".len();

fn replace_lone_surrogates(bytes: &mut [u8]) {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\u"));
    let mut from = 0;
    while let Some(found) = ESCAPE.find(&bytes[from..]) {
        let at = from + found;
        let escaped = bytes[from..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        from = at + 2;
        match code_unit(&bytes[at..]) {
            _ if escaped => {}
            Some(0xD800..=0xDBFF) if matches!(code_unit(&bytes[at + ESCAPE_LEN..]), Some(0xDC00..=0xDFFF)) => {
                from = at + 2 * ESCAPE_LEN;
            }
            Some(0xD800..=0xDFFF) => bytes[at..at + ESCAPE_LEN].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
}

fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(br"\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(bytes: &[u8]) -> serde_json::Result<String> {
        serde_json::from_str(&decode(&mut bytes.to_vec()))
    }

    #[test]
    fn only_lone_halves_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00b""#, "\u{fffd}b"),
            (r#""\ud83d\ude00""#, "😀"),
            (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\\ud83d""#, r"\ud83d"),
            (r#""\\\ud83d""#, "\\\u{fffd}"),
            (r#""\\ud83d\ude00""#, "\\ud83d\u{fffd}"),
        ] {
            assert_eq!(parse(json.as_bytes()).unwrap(), text, "{json}");
        }
    }

    #[test]
    fn a_bom_and_bad_bytes_are_no_failure() {
        assert_eq!(parse(b"\xEF\xBB\xBF\"a\xFF\"").unwrap(), "a\u{fffd}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_lossy_utf16(units in prop::collection::vec(prop::sample::select(&[0x5C_u16, 0x75, 0xD83D, 0xDE00][..]), 0..12)) {
            let mut json = String::new();
            for unit in &units {
                match unit {
                    0x5C => json.push_str(r"\\"),
                    0x75 => json.push('u'),
                    _ => write!(json, r"\u{unit:04x}").unwrap(),
                }
            }
            prop_assert_eq!(parse(format!("\"{json}\"").as_bytes()).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}

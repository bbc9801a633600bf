use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CAP: usize = 1 << 20;

fn edit(file: &str, old: &str, new: &str) -> (String, String) {
    let edited = apply(file, old, new, false, CAP).unwrap();
    (edited.content, edited.strategy.to_string())
}

#[test]
fn each_rung_forgives_its_own_mistake() {
    for (file, old, new, result, strategy) in [
        ("a b c", "b", "x", "a x c", "exact"),
        ("a  \nb\t\nc\n", "a\nb", "x\ny", "x\ny\nc\n", "whitespace-tolerant"),
        ("a\nb", "a \nb\n", "x\n", "x", "whitespace-tolerant"),
        ("a \nb\nc\n", "a\nb\n", "", "c\n", "whitespace-tolerant"),
        (
            "\tif a {\n\t\tb\n\t}\n",
            "if a {\n  b\n}",
            "if a {\n  c\n\n}",
            "\tif a {\n\t\tc\n\n\t}\n",
            "indentation-tolerant",
        ),
        ("\tone\n", "    one", "    two", "\ttwo\n", "indentation-tolerant"),
        ("é say(“hi” — x);\n", "\"hi\" - x", "1", "é say(1);\n", "punctuation-tolerant"),
        ("  it’s\n  b\n", "it's\nb", "c\nd", "  c\n  d\n", "punctuation-tolerant"),
        ("  f {\n    a\n  }\n", "f {\n  wrong\n}", "f {\n  b\n}", "  f {\n    b\n  }\n", "block-anchor"),
        ("a\n\"b\"\n", r#"a\n\"b\""#, r"x\ty", "x\ty\n", "exact after unescaping"),
        (r"print('a\n')", r"a\n", r"b\n", r"print('b\n')", "exact"),
    ] {
        assert_eq!(edit(file, old, new), (result.to_owned(), strategy.to_owned()), "{file:?}");
    }
}

#[test]
fn the_first_rung_with_a_hit_decides() {
    assert_eq!(edit("a \nb\na\nb\n", "a\nb", "x").0, "a \nb\nx\n");
    let Err(Miss::Ambiguous { count, strategy }) = apply(" a\n b\n\ta\n\tb\n", "a\nb", "x", false, CAP) else {
        panic!()
    };
    assert_eq!((count, strategy.to_string().as_str()), (2, "indentation-tolerant"));
}

#[test]
fn each_replacement_takes_the_indentation_of_its_place() {
    let edited = apply(" a\n b\n\ta\n\tb\n", "a\nb", "x\ny", true, CAP).unwrap();
    assert_eq!((edited.content.as_str(), edited.count), (" x\n y\n\tx\n\ty\n", 2));
}

#[test]
fn refuses_what_it_cannot_place() {
    for (file, old, new, miss) in [
        ("a", "", "x", Miss::Empty),
        ("a\n", "a\r\n", "a\n", Miss::Same),
        ("a\n\nb\n", "  ", "x", Miss::Absent),
        ("", "a", "b", Miss::Absent),
        ("f {\na\nb\n}\n", "f {\nc\n}", "x", Miss::Absent),
        ("aaaa", "a", "0123456789", Miss::TooLarge),
    ] {
        assert_eq!(apply(file, old, new, true, 30).unwrap_err(), miss, "{file:?}");
    }
}

#[test]
fn untouched_lines_keep_their_own_ends() {
    assert_eq!(edit("a\r\nb\nc\r\nd\r\n", "c\n", "x\ny\n").0, "a\r\nb\nx\r\ny\r\nd\r\n");
}

#[test]
fn a_near_miss_in_a_repetitive_file_is_absent() {
    let (file, old) = ("a\n".repeat(40_000), "a\n".repeat(20_000) + "b");
    assert_eq!(apply(&file, &old, "x", false, CAP).unwrap_err(), Miss::Absent);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn an_exact_hit_is_a_plain_replacement(file in "[ab \n]{0,24}", old in "[ab \n]{1,3}", new in "[xy\n]{0,3}") {
        if file.contains(&old) && old != new {
            prop_assert_eq!(apply(&file, &old, &new, true, CAP).unwrap().content, file.replace(&old, &new));
        }
    }

    #[test]
    fn crlf_and_a_bom_change_nothing_else(file in "[ab’ \n]{0,24}\n", old in "[ab' \n]{1,5}", new in "[x \n]{0,4}") {
        let dress = |text: &str| format!("{BOM}{}", text.replace('\n', "\r\n"));
        let run = |file: &str| apply(file, &old, &new, true, CAP).map(|edited| edited.content);
        prop_assert_eq!(run(&dress(&file)), run(&file).map(|content| dress(&content)));
    }

    #[test]
    fn one_replacement_keeps_all_around_it(file in "[a“\u{a0}\\\\n\t\r\n]{0,24}", old in "[a\" \\\\n\r\n]{1,5}") {
        if let Ok(Edited { content, first, .. }) = apply(&file, &old, "x", false, CAP) {
            prop_assert!(file.starts_with(&content[..first.start]) && file.ends_with(&content[first.end..]));
            prop_assert_eq!(content[first].trim(), "x");
        }
    }

    #[test]
    fn a_block_quoted_at_the_wrong_depth_lands_at_the_right_one(
        depths in prop::collection::vec(0..3usize, 2..6),
        base in "\t{1,3}",
    ) {
        let block = |base: &str, unit: &str, word: &str| {
            let line = |(n, depth): (usize, &usize)| format!("{base}{}{word}{n}\n", unit.repeat(*depth));
            depths.iter().enumerate().map(line).collect::<String>()
        };
        let edited = edit(&block(&base, "\t", "old"), &block("", "  ", "old"), &block("", "  ", "new"));
        prop_assert_eq!(edited.0, block(&base, "\t", "new"));
    }
}

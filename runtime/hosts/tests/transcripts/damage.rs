//! Transcripts as they are really saved, and broken ones.

use backseat_hosts::transcript::Error;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

fn prompt(number: usize) -> String {
    user(&number.to_string(), format!("é{{\"{number}")).to_string()
}

fn prompts(numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("prompt é{{\"{number}")).collect()
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = format!("{}\n{}\n", prompt(1), prompt(2));
    let indented = clean.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        format!("\n \n{}", clean.replace('\n', "\n\n")).into_bytes(),
        clean.trim_end().into(),
        clean.replace('\n', "").into_bytes(),
        indented.map(|record| serde_json::to_string_pretty(&record).unwrap() + "\n").collect::<String>().into_bytes(),
        utf16,
        zstd::encode_all(clean.as_bytes(), 1).unwrap(),
    ] {
        let (steps, report) = read_bytes(&bytes);
        assert_clean(&report);
        assert_eq!(brief(&steps), prompts([1, 2]), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_cut_last_line_is_no_failure() {
    let (steps, report) = read_bytes(format!("{}\n{}", prompt(1), &prompt(2)[..40]));
    assert_eq!((brief(&steps), report.errors.len()), (prompts([1]), 0));
    assert!(matches!(&report.warnings[..], [only] if only.starts_with("t.jsonl:2: this line is cut off")));
}

#[test]
fn damage_gets_one_warning_and_every_whole_record_is_read() {
    let text = format!("junk\n{}\n{}{}\n\0\0\0{}\n{}\n", prompt(1), &prompt(2)[..40], prompt(3), prompt(4), prompt(5));
    let (steps, report) = read_bytes(text);
    assert_eq!(brief(&steps), prompts([1, 3, 4, 5]));
    assert_eq!(steps.iter().map(|step| step.origin.record.unwrap()).collect::<Vec<_>>(), [2, 3, 4, 5]);
    assert_eq!(report.warnings, ["t.jsonl:1: this line is the first of 3 damaged lines; every whole record was read"]);
}

#[test]
fn half_a_surrogate_pair_keeps_its_record() {
    let (steps, report) = read_bytes(user("1", "HALF").to_string().replace("HALF", r"\ud83d \ud83d\ude00 \\ud83d"));
    assert_clean(&report);
    assert_eq!(brief(&steps), ["prompt \u{fffd} 😀 \\ud83d"]);
}

#[test]
fn a_huge_image_is_passed_over() {
    let record = user("0", json!([{"type": "image", "source": {"data": "DATA"}}])).to_string();
    let (steps, report) =
        read_bytes(format!("{}\n{}\n{}", prompt(1), record.replace("DATA", &"A".repeat(15 << 20)), prompt(2)));
    assert_clean(&report);
    assert_eq!(brief(&steps), prompts([1, 2]));
}

#[test]
fn endless_nesting_is_only_damage() {
    let (steps, report) = read_bytes(format!("{}\n{}\n{}", prompt(1), "{\"a\":".repeat(20_000), prompt(2)));
    assert_eq!((brief(&steps), report.warnings.len()), (prompts([1, 2]), 1));
}

#[test]
fn a_cut_archive_is_an_error_after_what_it_held() {
    let frames = [1, 2].map(|number| zstd::encode_all((prompt(number) + "\n").as_bytes(), 1).unwrap()).concat();
    let (steps, report) = read_bytes(&frames[..frames.len() - 9]);
    assert_eq!(brief(&steps), prompts([1]));
    assert!(matches!(report.errors[..], [Error::Io { .. }]), "{report:?}");
}

#[test]
fn other_files_are_not_transcripts() {
    let history = r#"{"display":"hi","sessionId":"s"}"#;
    let typed = "[\n{\"sessionId\": \"s\", \"type\": \"user\", \"message\": \"hi\"}\n]";
    for text in ["", "# Notes\n", "{\n  \"name\": \"package\"\n}\n", "[1, 2]", "\u{0}\u{1}{", history, typed] {
        let (steps, report) = read_bytes(text);
        assert!(matches!((&steps[..], &report.errors[..]), ([], [Error::NotATranscript { .. }])), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn records_outlive_the_cutting_of_their_neighbours(cuts in prop::collection::vec((prop::option::of(1..140_usize), any::<bool>()), 1..8)) {
        let mut bytes = Vec::new();
        for (number, (cut, newline)) in cuts.iter().enumerate() {
            let record = prompt(number);
            bytes.extend(&record.as_bytes()[..cut.map_or(record.len(), |cut| cut.min(record.len() - 1))]);
            bytes.extend(newline.then_some(b'\n'));
        }
        let whole = cuts.iter().enumerate().filter(|(_, (cut, _))| cut.is_none()).map(|(number, _)| number);
        prop_assert_eq!(brief(&read_bytes(bytes).0), prompts(whole));
    }
}

//! Random edits, recorded in each way that hosts record them.

use std::fmt::Write;

use backseat_model::{Finding, Status};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::fate::Fates;

#[derive(Clone, Copy, Debug)]
enum Record {
    Replacement,
    /// With a diff that shows tabs as spaces.
    Hinted,
    Numbered,
    ByContext,
    Overwrite,
    /// No change, but a look at those lines.
    Read,
}

type Edit = (Record, Index, usize, usize);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    use Record::{ByContext, Hinted, Numbered, Overwrite, Read, Replacement};
    let record = proptest::sample::select(
        &[Replacement, Hinted, Hinted, Numbered, Numbered, ByContext, Overwrite, Read, Read][..],
    );
    proptest::collection::vec((record, any::<Index>(), 1..4_usize, 0..4_usize), 1..12)
}

/// The true file. No line occurs twice, so each edit has one meaning.
struct Truth {
    lines: Vec<String>,
    made: usize,
    ending: &'static str,
}

impl Truth {
    fn new(crlf: bool) -> Self {
        let mut truth = Self { lines: Vec::new(), made: 0, ending: if crlf { "\r\n" } else { "\n" } };
        truth.lines = truth.fresh(40);
        truth
    }

    fn fresh(&mut self, count: usize) -> Vec<String> {
        self.made += count;
        (self.made - count..self.made).map(|n| format!("{}é({n});", "\t".repeat(1 + n % 3))).collect()
    }

    fn text(&self, lines: &[String]) -> String {
        lines.iter().flat_map(|line| [line, self.ending]).collect()
    }

    /// Makes the edit, and returns its event and the numbers of the lines that it wrote.
    fn play(&mut self, session: &mut Session, (record, at, taken, added): Edit) -> (Event, Vec<u32>) {
        let at = at.index(self.lines.len());
        let end = (at + taken).min(self.lines.len());
        if let Record::Read = record {
            let text = self.text(&self.lines[at..end]);
            return (
                (*session.read("a", diff::line_number(at), &text, end == self.lines.len())[0].event).clone(),
                vec![],
            );
        }
        let (first, last) = (at.saturating_sub(1), (end + 1).min(self.lines.len()));
        let (old, new) = (self.lines[at..end].to_vec(), self.fresh(added));
        let mut unified = format!("@@ -{},{} +{0},{} @@\n", first + 1, last - first, last - first + added - old.len());
        for (sign, lines) in [(' ', &self.lines[first..at]), ('-', &old), ('+', &new), (' ', &self.lines[end..last])] {
            for line in lines {
                write!(unified, "{sign}{line}{}", self.ending).unwrap();
            }
        }
        let (old_text, new_text) = (self.text(&old).replace('\r', ""), self.text(&new).replace('\r', ""));
        self.lines.splice(at..end, new);
        let event = match record {
            Record::Replacement | Record::Read => session.edit(&old_text, &new_text, ""),
            Record::Hinted => session.edit(&old_text, &new_text, &unified.replace('\t', "  ").replace('\r', "")),
            Record::Numbered => session.change(Before::Present, Effect::Patch(hunks(&unified))),
            Record::ByContext => {
                let hunks = hunks(&unified.replace('\r', "")).into_iter().map(|hunk| Hunk { old_start: None, ..hunk });
                session.change(Before::Present, Effect::Patch(hunks.collect()))
            }
            Record::Overwrite => session.change(Before::Diffed(hunks(&unified)), Effect::Write(self.text(&self.lines))),
        };
        (event, (at..at + added).map(diff::line_number).collect())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn replaying_edits_gives_the_file_that_applying_them_gives(crlf: bool, edits in edits()) {
        let mut truth = Truth::new(crlf);
        let mut session = Session::knowing(&[("a", &truth.text(&truth.lines))]);
        for edit in edits {
            let (event, written) = truth.play(&mut session, edit);
            prop_assert_eq!((&event.text, event.written(), event.is_partial()), (&truth.text(&truth.lines), &written[..], false));
        }
    }

    #[test]
    fn every_line_of_a_partly_known_file_is_true(crlf: bool, edits in edits()) {
        let (mut truth, mut session) = (Truth::new(crlf), Session::new());
        for edit in edits {
            let (event, written) = truth.play(&mut session, edit);
            let lines: Vec<_> = event.text.lines().collect();
            match &event.coverage {
                Coverage::Fragment => continue,
                Coverage::Whole => prop_assert_eq!(&lines, &truth.lines),
                Coverage::Lines(ranges) => {
                    for (line, number) in lines.iter().zip(1..) {
                        let known = ranges.iter().any(|range| range.contains(&number));
                        prop_assert_eq!(*line, if known { &truth.lines[number as usize - 1] } else { "" });
                    }
                }
            }
            prop_assert_eq!(event.written(), written);
        }
    }

    #[test]
    fn a_finding_is_open_where_its_line_is(marked in 0..40_usize, edits in edits()) {
        let (mut truth, mut session, mut fates) = (Truth::new(false), Session::new(), Fates::default());
        let event = session.change(Before::Absent, Effect::Write(truth.text(&truth.lines)));
        let ticket = fates.track(&event, &Finding { line: Some(diff::line_number(marked)), ..Finding::default() });
        let text = truth.lines[marked].clone();
        for edit in edits {
            fates.observe(&truth.play(&mut session, edit).0, None, &[]);
            let line = truth.lines.iter().position(|line| *line == text).map(diff::line_number);
            prop_assert_eq!(fates.line("/p/a", ticket), line);
            prop_assert_eq!(fates.fate(ticket).status == Status::Open, line.is_some());
        }
    }
}

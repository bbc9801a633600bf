//! Findings through later versions of their file.

use backseat_model::{Before, Place};

use super::*;

fn write(path: &str, before: &str, after: &str) -> Event {
    Event::write(Place::new("/p", None), path, &Before::Content(before.into()), after)
}

/// Tracks a finding of the change between the first two versions, through all the others.
fn after(versions: &[&str], line: u32, removed: bool) -> (Status, Option<u32>) {
    let mut fates = Fates::default();
    let finding = Finding { line: Some(line), removed, ..Finding::default() };
    let ticket = fates.track(&write("a", versions[0], versions[1]), &finding);
    for pair in versions[1..].windows(2) {
        fates.observe(&write("a", pair[0], pair[1]), None, &[]);
    }
    (fates.fate(ticket).status, fates.line("/p/a", ticket))
}

#[test]
fn a_line_is_followed_until_it_is_taken_away() {
    assert_eq!(after(&["", "a\nbad\n", "x\ny\na\nbad\n", "y\na\nbad\n"], 2, false), (Status::Open, Some(3)));
    assert_eq!(after(&["", "a\nbad\n", "x\na\nbad\n", "x\na\ngood\n"], 2, false), (Status::Fixed, None));
}

#[test]
fn a_twin_neither_fixes_nor_keeps_it() {
    assert_eq!(after(&["", "bad\na\nbad\n", "a\nbad\n"], 1, false).0, Status::Fixed);
    assert_eq!(after(&["", "bad\na\nbad\n", "a\nbad\n"], 3, false), (Status::Open, Some(2)));
}

#[test]
fn moving_or_indenting_it_is_no_fix() {
    assert_eq!(after(&["", "bad\na\nb\n", "a\nb\n\tbad\r\n"], 1, false), (Status::Open, Some(3)));
}

#[test]
fn a_removed_line_is_fixed_when_it_comes_back() {
    assert_eq!(after(&["a\ntest\n", "a\n", "a\nb\n"], 2, true).0, Status::Open);
    assert_eq!(after(&["a\ntest\n", "a\n", "test\na\n"], 2, true).0, Status::Fixed);
}

#[test]
fn it_goes_along_with_a_rename_and_away_with_the_file() {
    let mut fates = Fates::default();
    let ticket = fates.track(&write("a", "", "bad\n"), &Finding { line: Some(1), ..Finding::default() });
    fates.observe(&write("b", "bad\n", "x\nbad\n"), Some("/p/a"), &[]);
    assert_eq!(fates.line("/p/b", ticket), Some(2));
    fates.observe(&Event::delete(Place::new("/p", None), "b", "x\nbad\n"), None, &[]);
    assert_eq!(fates.fate(ticket).status, Status::Fixed);
}

#[test]
fn only_a_whole_file_shows_that_an_unseen_change_took_it() {
    let mut fates = Fates::default();
    let ticket = fates.track(&write("a", "", "bad\n"), &Finding { line: Some(1), ..Finding::default() });
    fates.observe(&Event { coverage: Coverage::Fragment, ..write("a", "x", "y") }, None, &[]);
    assert_eq!(fates.fate(ticket).status, Status::Open);
    fates.observe(&Event::read(Place::new("/p", None), "a", "y\n"), None, &[]);
    assert_eq!(fates.fate(ticket).status, Status::Fixed);
}

#[test]
fn a_line_that_is_edited_and_still_flagged_is_one_open_finding() {
    let (mut fates, finding) = (Fates::default(), Finding { line: Some(2), ..Finding::default() });
    let ticket = fates.track(&write("a", "", "a\nbad 1\n"), &finding);
    assert_eq!(fates.observe(&write("a", "a\nbad 1\n", "a\nbad 2\n"), None, &[("rule", &finding)]), [None]);
    assert_eq!(fates.fate(ticket), Fate::default());
    fates.observe(&write("a", "a\nbad 2\n", "a\ngood\n"), None, &[]);
    assert_eq!(fates.fate(ticket).status, Status::Fixed);
}

#[test]
fn a_comment_on_the_line_or_above_it_leaves_it_open_and_ignored() {
    for silenced in ["bad // backseat-ignore: rule\n", "// backseat-ignore: rule\nbad\n"] {
        let mut fates = Fates::default();
        let ticket = fates.track(&write("a", "", "bad\n"), &Finding { line: Some(1), ..Finding::default() });
        fates.observe(&write("a", "bad\n", silenced), None, &[]);
        assert_eq!(fates.fate(ticket), Fate::IGNORED);
    }
}

#[test]
fn a_finding_on_a_whole_file_goes_and_comes_with_it() {
    let (mut fates, gone) = (Fates::default(), Event::delete(Place::new("/p", None), "a", "x\n"));
    let on_write = fates.track(&write("a", "", "x\n"), &Finding::default());
    let on_delete = fates.track(&gone, &Finding::default());
    assert_eq!([on_write, on_delete].map(|ticket| fates.fate(ticket).status), [Status::Fixed, Status::Open]);
    fates.observe(&write("a", "", "x\n"), None, &[]);
    assert_eq!(fates.fate(on_delete).status, Status::Fixed);
}

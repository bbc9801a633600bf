use backseat_model::MAX_FILE_BYTES;

use super::*;

#[test]
fn known_lines_stand_at_their_numbers_and_join_into_a_whole() {
    let mut session = Session::new();
    session.read("a", 3, "c\nd\n", true);
    let event = session.edit("c", "x\ny", "");
    assert_eq!((&*event.text, event.written(), removed(&event)), ("\n\nx\ny\nd\n", &[3, 4][..], vec![(3, "c")]));
    assert_eq!(event.coverage, Coverage::Lines(vec![3..=5]));

    let read = &session.read("a", 1, "a\nb\n", false)[0].event;
    assert_eq!((&*read.text, read.is_partial()), ("a\nb\nx\ny\nd\n", false));
}

#[test]
fn an_edit_with_no_position_is_a_fragment_and_unsettles_what_lies_below() {
    let mut session = Session::new();
    session.read("a", 1, "a\nb\nc\n", false);
    session.read("a", 9, "i\n", true);
    let event = session.edit("e\nf", "e\nx\ny", "");
    assert_eq!((&*event.text, event.written(), removed(&event)), ("e\nx\ny\n", &[2, 3][..], vec![(2, "f")]));
    assert_eq!(event.coverage, Coverage::Fragment);
    assert_eq!(session.edit("a", "z", "").coverage, Coverage::Lines(vec![1..=1]));
}

#[test]
fn a_later_record_that_contradicts_the_file_replaces_it() {
    let mut session = Session::knowing(&[("a", "a\nb\nc\n")]);
    assert_eq!(session.read("a", 2, "x\n", false)[0].event.text, "\nx\n");

    let mut session = Session::knowing(&[("a", "a\nb\nc\n")]);
    let event = session.edit("b", "x", "@@ -3 +3 @@\n-b\n+x\n");
    assert_eq!((&*event.text, event.is_partial()), ("\n\nx\n", true));

    let mut session = Session::knowing(&[("a", "a\n")]);
    assert_eq!(session.edit("b", "x", "").coverage, Coverage::Fragment);
    assert_eq!(session.text("a"), None);
}

#[test]
fn a_hosts_diff_gets_its_tabs_back() {
    let hints = "@@ -7,3 +7,4 @@\n   if a {\n-    b()\n+    c()\n+      d()\n   }\n";
    let event = Session::new().edit("b()", "c()\n\t\t\td()", hints);
    assert_eq!(event.text, "\n\n\n\n\n\n\tif a {\n\t\tc()\n\t\t\td()\n\t}\n");
    assert_eq!(removed(&event), [(8, "\t\tb()")]);
}

#[test]
fn a_hosts_diff_gets_its_shared_indentation_back() {
    let event = Session::new().edit("      b()", "      c()", "@@ -1,2 +1,2 @@\n if a:\n-  b()\n+  c()\n");
    assert_eq!(event.text, "    if a:\n      c()\n");
}

#[test]
fn context_of_doubtful_indentation_stays_unknown() {
    let event = Session::new().edit("b", "c", "@@ -1,2 +1,2 @@\n   a\n-b\n+c\n");
    assert_eq!(event.coverage, Coverage::Lines(vec![2..=2]));
}

#[test]
fn the_diff_decides_where_the_host_matched_loosely() {
    let event = Session::knowing(&[("a", "\t“a”\nb")]).edit("\"a\"", "\"x\"", "@@ -1,2 +1,2 @@\n-  “a”\n+  “x”\n b\n");
    assert_eq!((&*event.text, event.is_partial()), ("\t“x”\nb", false));
}

#[test]
fn an_overwrite_is_diffed_against_what_is_known_or_recorded() {
    let write = || Effect::Write("a\n\tx\n".into());
    assert_eq!(Session::knowing(&[("a", "a\r\nb\r\n")]).change(Before::Unknown, write()).written(), [2]);

    let event = Session::new().change(Before::Present, write());
    assert_eq!((event.written(), event.file().unwrap().is_new), (&[1, 2][..], false));

    let diffed = Before::Diffed(hunks("@@ -1,2 +1,2 @@\n a\n-    b\n+  x\n"));
    let event = Session::knowing(&[("a", "stale\n")]).change(diffed, write());
    assert_eq!((event.written(), removed(&event)), (&[2][..], vec![(2, "\t\tb")]));
}

#[test]
fn a_change_that_changes_nothing_is_still_an_event() {
    let event = Session::knowing(&[("a", "a\n")]).change(Before::Unknown, Effect::Write("a\n".into()));
    assert_eq!((event.written(), event.removed()), (&[][..], &[][..]));
}

#[test]
fn a_rename_is_one_write_at_the_new_path() {
    let mut session = Session::knowing(&[("a", "a\nb\n")]);
    let patch = Effect::Patch(hunks("@@ -2 +2 @@\n-b\n+c\n"));
    let events = session
        .step(Action::Change(vec![FileChange { moved_to: Some("b".into()), ..change("a", Before::Present, patch) }]));
    let [Replayed { event, files, moved_from }] = &events[..] else { panic!("not one event") };
    assert_eq!(
        (&*event.file().unwrap().path, event.written(), moved_from.as_deref()),
        ("/p/b", &[2][..], Some("/p/a"))
    );
    assert_eq!((files.read("/p/a"), files.read("/p/b").unwrap()), (None, "a\nc\n".into()));
}

#[test]
fn deleting_what_is_not_known_is_partial() {
    let mut session = Session::new();
    session.read("a", 2, "b\n", false);
    let event = session.change(Before::Present, Effect::Delete);
    assert_eq!((event.kind(), event.is_partial(), removed(&event)), (EventKind::Delete, true, vec![(2, "b")]));
}

#[test]
fn what_cannot_be_shown_is_counted() {
    let mut session = Session::new();
    let effects = [
        Effect::Write("x".repeat(MAX_FILE_BYTES + 1)),
        Effect::Write("\0".into()),
        Effect::Unknown,
        Effect::Patch(hunks("@@ -4000000000 +4000000000 @@\n-a\n+b\n")),
    ];
    for effect in effects {
        assert!(session.step(Action::Change(vec![change("a", Before::Unknown, effect)])).is_empty());
    }
    assert!(session.read("b", u32::MAX, "a\n", false).is_empty());
    assert_eq!(session.0.totals().events, Counts { skipped: 4, unseen: 1, ..Counts::default() });
}

#[test]
fn counts_are_the_same_whatever_is_wanted() {
    let play = |replay| {
        let mut session = Session(replay);
        let mut events = session.read("a", 2, "b\n", false).len();
        events +=
            session.step(Action::Prompt { text: "go".into(), from: backseat_model::history::Speaker::User }).len();
        events += session.ran("echo x > b; date > c", exited(0, "out")).len();
        (events, session.0.totals())
    };
    let changes = Counts { whole: 1, unseen: 1, ..Counts::default() };
    let counts = Totals { events: Counts { whole: 3, partial: 1, ..changes }, changes };
    assert_eq!(play(Replay::new(None, None)), (3, counts));
    assert_eq!(play(Replay::new(None, None).wanting(|_| false)), (0, counts));
}

//! How what a detector yields becomes findings.

use backseat_detect::{Disk, Engine};
use backseat_model::{Depth, Detail, Event, Finding, Place};

use crate::support::{board, job, job_in, place, prompt, run, write};

crate::cases![
    fields_are_checked_one_by_one,
    lines_apply_to_files_and_output_only,
    a_file_must_exist_or_be_mentioned,
    twenty_are_kept
];

/// Yields the list that the event's first line spells in JavaScript.
const ECHO: &str = "const detect = (event) => eval(event.lines[0]);
    sdk.onWrite({ detect }); sdk.onPrompt({ detect }); sdk.onCommand({ detect }); sdk.onOutput({ detect });";

fn at(line: u32) -> Finding {
    Finding { line: Some(line), ..Finding::default() }
}

fn matching(text: &str, finding: Finding) -> Finding {
    Finding { matched: Some(text.to_owned()), ..finding }
}

fn fields_are_checked_one_by_one(engine: Engine) {
    let (none, removed) = (Finding::default, |line| Finding { removed: true, ..at(line) });
    let mut runner = board(engine, 5, &[ECHO]);
    for (item, expected, notes) in [
        ("{}", Some(none()), 0),
        ("1", None, 1),
        ("null", None, 1),
        ("[]", None, 1),
        ("event.written[1]", Some(at(3)), 0),
        ("event.removed[0]", Some(removed(1)), 0),
        ("{ line: undefined, other: 1 }", Some(none()), 0),
        ("{ line: 2 }", Some(at(2)), 0),
        ("{ line: 4 }", Some(at(4)), 0),
        ("{ line: 5 }", Some(none()), 1),
        ("{ line: 0 }", Some(none()), 1),
        ("{ line: 1.5 }", Some(none()), 1),
        ("{ line: NaN }", Some(none()), 1),
        ("{ line: '1' }", Some(none()), 1),
        ("{ line: 2, endLine: 2 }", Some(at(2)), 0),
        ("{ line: 2, endLine: 4 }", Some(Finding { end_line: Some(4), ..at(2) }), 0),
        ("{ line: 2, endLine: 1 }", Some(at(2)), 1),
        ("{ line: 2, endLine: 4e9 }", Some(at(2)), 1),
        ("{ endLine: 2 }", Some(none()), 1),
        ("{ removed: true }", Some(none()), 1),
        ("{ removed: false, line: 2 }", Some(at(2)), 0),
        ("{ removed: 1, line: 2 }", Some(at(2)), 1),
        ("{ removed: true, line: 2 }", Some(none()), 1),
        ("{ removed: true, line: 1, endLine: 3 }", Some(removed(1)), 1),
        ("{ removed: true, line: 3, endLine: 4 }", Some(Finding { end_line: Some(4), ..removed(3) }), 0),
        ("{ line: 3, match: ' bet' + 'a ' }", Some(matching("beta", at(3))), 0),
        ("{ line: 2, match: 'bet' + 'a' }", Some(at(2)), 1),
        (
            "{ line: 2, endLine: 3, match: 'bet' + 'a' }",
            Some(matching("beta", Finding { end_line: Some(3), ..at(2) })),
            0,
        ),
        ("{ line: 9, match: 'gon' + 'e' }", Some(matching("gone", none())), 1),
        ("{ match: 'abse' + 'nt' }", Some(none()), 1),
        ("{ match: ' ' }", Some(none()), 1),
        ("{ match: 'kept\\nalpha' }", Some(none()), 1),
        ("{ match: 'x'.repeat(300) }", Some(matching(&"x".repeat(300), none())), 0),
        ("{ match: 'x'.repeat(301) }", Some(none()), 1),
        ("{ match: '\\ud83d' }", Some(none()), 1),
        ("{ depth: 'pointer' }", Some(Finding { depth: Some(Depth::Pointer), ..none() }), 0),
        ("{ depth: 'full' }", Some(Finding { depth: Some(Depth::Full), ..none() }), 0),
        ("{ depth: null }", Some(none()), 1),
    ] {
        let after = format!("[{item}]\nkept\nalpha beta {}\n", "x".repeat(400));
        let outcome = run(&mut runner, job(write("a", "gone\nkept\nold\nolder\n", &after))).remove(0);
        assert_eq!(
            (outcome.result.unwrap().pop(), outcome.notes.len()),
            (expected, notes),
            "{item}: {:?}",
            outcome.notes
        );
    }
}

fn lines_apply_to_files_and_output_only(engine: Engine) {
    let (mut runner, text) = (board(engine, 5, &[ECHO]), "[{ line: 1 }]");
    let output =
        Detail::Output { command: String::new(), exit_code: None, outcome: backseat_model::history::Outcome::Unknown };
    for (detail, expected) in
        [(Detail::Prompt, Finding::default()), (Detail::Command, Finding::default()), (output, at(1))]
    {
        assert_eq!(run(&mut runner, job(Event::new(place(), text, detail)))[0].result, Ok(vec![expected]));
    }
}

fn a_file_must_exist_or_be_mentioned(engine: Engine) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_str().unwrap();
    std::fs::create_dir(folder.path().join("src")).unwrap();
    let mut runner = board(engine, 5, &[ECHO]);
    let mut file = |project: Option<&str>, value: &str| {
        let text = format!("[{{ file: {value} }}]\nsee ./docs/x.md and {root}/gone.md");
        let event = Event::new(Place::new(root, project), text, Detail::Prompt);
        run(&mut runner, job_in(event, Disk)).remove(0).result.unwrap().remove(0).file
    };
    assert_eq!(file(Some(root), "'./a/../s' + 'rc/'").as_deref(), Some("src"));
    assert_eq!(file(None, "'s' + 'rc'"), Some(format!("{root}/src")));
    assert_eq!(file(Some(root), "'./docs' + '/x.md'").as_deref(), Some("./docs/x.md"));
    assert_eq!(file(Some(root), "event.project + '/gone.md'").as_deref(), Some("gone.md"));
    assert_eq!(file(Some(root), "'no' + 'where'"), None);

    let own = run(&mut runner, job(write("a.ts", "", "[{ file: event.file.path }]"))).remove(0);
    assert_eq!(own.result.unwrap()[0].file.as_deref(), Some("sub/a.ts"));
}

fn twenty_are_kept(engine: Engine) {
    let code = "sdk.onPrompt({ detect: () => Array(15).fill({}) });
        sdk.onPrompt({ *detect(event) { for (let n = 0; n < +event.text; n++) yield {}; } });";
    let mut runner = board(engine, 5, &[code]);
    for (more, notes) in [("5", 0), ("6", 1), ("Infinity", 1)] {
        let outcome = run(&mut runner, job(prompt(more))).remove(0);
        assert_eq!((outcome.result.unwrap().len(), outcome.notes.len()), (20, notes));
    }
}

//! `file.find`, `file.before` and `file.language`.

use backseat_detect::Engine;
use backseat_model::{Before, Event, Finding};
use serde_json::json;

use crate::support::{backseat_board, job, place, run, shown, write};

crate::cases![
    matches_know_whether_the_change_touched_them,
    the_old_file_is_there_when_it_is_known,
    a_match_is_a_finding,
    a_bad_rule_names_itself,
];

fn matches_know_whether_the_change_touched_them(engine: Engine) {
    let code = "sdk.onWrite({ detect({ file }) {
        show(file.find('$X as any'));
        show(file.find({ kind: 'statement_block' }).map((block) => block.written));
    } });";
    let (before, after) = ("a as any;\n{\n  gone();\n}\n{\n}\n", "a as any;\n{\n}\n{\n}\n'é' as any; (((\n");
    let found = |line: u32, subject: &str, written: bool| {
        json!({
            "line": line, "endLine": line, "kind": "as_expression", "text": format!("{subject} as any"),
            "captures": {"X": subject}, "written": written,
        })
    };
    assert_eq!(
        shown(&mut backseat_board(engine, &[code]), job(write("a.ts", before, after))),
        [json!([found(1, "a", false), found(6, "'é'", true)]), json!([true, false])]
    );
}

fn the_old_file_is_there_when_it_is_known(engine: Engine) {
    let code = "const detect = ({ file }) =>
        show([file.language, file.find('f()').length, file.before && [file.before.content, file.before.find('f()').length]]);
        sdk.onWrite({ detect }); sdk.onDelete({ detect }); sdk.onRead({ detect });";
    let mut runner = backseat_board(engine, &[code]);
    for (event, expected) in [
        (write("a.py", "f()\nf()", "f()"), json!(["python", 1, ["f()\nf()", 2]])),
        (write("a.txt", "f()", "f()\n"), json!([null, 0, ["f()", 0]])),
        (Event::write(place(), "a.js", &Before::Absent, "f()"), json!(["javascript", 1, null])),
        (Event::delete(place(), "a.js", "f()"), json!(["javascript", 1, null])),
        (Event::read(place(), "a.js", "f()"), json!(["javascript", 1, null])),
    ] {
        assert_eq!(shown(&mut runner, job(event)), [expected]);
    }
}

fn a_match_is_a_finding(engine: Engine) {
    let code = "sdk.onWrite({ detect: ({ file }) => [file, file.before].flatMap((each) => each.find('f($$$)')) });";
    let event = write("a.js", "f(\n1,\n2,\n3,\n4,\n)", "f(\n3,\n)");
    let outcome = run(&mut backseat_board(engine, &[code]), job(event)).remove(0);
    let range = |line, end, removed| Finding { line: Some(line), end_line: Some(end), removed, ..Finding::default() };
    assert_eq!((outcome.result, outcome.notes), (Ok(vec![range(1, 3, false), range(2, 3, true)]), vec![]));
}

fn a_bad_rule_names_itself(engine: Engine) {
    let code = "sdk.onWrite({ detect: ({ file }) => file.find({ kind: 'no_such_node' }) });";
    let failure = run(&mut backseat_board(engine, &[code]), job(write("a.js", "", "a"))).remove(0).result.unwrap_err();
    assert!(failure.detail.contains("no_such_node") && failure.detail.contains("detector.ts:2"), "{failure}");
}

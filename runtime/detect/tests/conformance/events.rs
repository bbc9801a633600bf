//! What handlers are given, and which of them are called.

use backseat_detect::{Engine, FailureKind};
use backseat_model::{Before, Detail, Event, Place};
use serde_json::json;

use crate::support::{backseat_board, board, job, place, prompt, run, shown, value_in, write};

crate::cases![
    a_write_has_exactly_its_keys,
    other_events_have_exactly_theirs,
    version_3_has_no_removed_lines,
    a_whole_file_has_a_line_for_every_entry,
    a_files_extension_comes_from_its_last_dot,
    handlers_are_called_in_order_by_their_globs,
    a_detector_is_not_started_for_other_events,
    any_synchronous_iterable_is_a_result,
    anything_else_fails_the_run,
    a_throw_points_at_the_typescript_line,
];

fn a_write_has_exactly_its_keys(engine: Engine) {
    let event = write("src/A.TS", "same\r\nold\r\n", "same\r\nnew é\r\n");
    let (text, lines) = ("same\r\nnew é\r\n", json!(["same\r", "new é\r", ""]));
    let expected = json!({
        "event": "write", "text": text, "lines": lines, "project": "/project",
        "file": {
            "path": "/project/sub/src/A.TS", "relativePath": "sub/src/A.TS", "name": "A.TS", "ext": ".ts",
            "content": text, "lines": lines, "isNew": false,
        },
        "written": [{"line": 2, "text": "new é\r"}],
        "removed": [{"line": 2, "text": "old\r", "removed": true}],
    });
    let expression = "[event, event.lines === event.file.lines, event.lines instanceof Array]";
    assert_eq!(value_in(engine, job(event), expression), json!([expected, true, true]));
}

fn other_events_have_exactly_theirs(engine: Engine) {
    let input = json!({"b": 1, "a": [true]});
    let tool = Event::tool(place(), "db", "query", input.as_object().unwrap()).unwrap();
    let output = Event::output(place(), "ls", "a".into()).unwrap().0;
    for (event, rest) in [
        (Event::read(place(), "a", ""), json!({"lines": [""], "file": "a"})),
        (
            Event::delete(place(), "a", "x\n"),
            json!({"lines": ["x", ""], "file": "a", "removed": [
                {"line": 1, "text": "x", "removed": true}, {"line": 2, "text": "", "removed": true},
            ]}),
        ),
        (prompt("hi"), json!({"lines": ["hi"], "cwd": "/project/sub"})),
        (Event::new(place(), "ls", Detail::Command), json!({"lines": ["ls"], "cwd": "/project/sub", "command": "ls"})),
        (output, json!({"lines": ["a"], "cwd": "/project/sub", "command": "ls"})),
        (
            tool,
            json!({
                "lines": ["{", "  \"b\": 1,", "  \"a\": [", "    true", "  ]", "}"],
                "cwd": "/project/sub", "server": "db", "tool": "query", "input": input,
            }),
        ),
    ] {
        let mut expected = json!({"event": event.kind().name(), "text": event.text, "project": "/project"});
        expected.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        let expression = "[{ ...event, file: event.file?.name }, Object.values(event).includes(undefined)]";
        assert_eq!(value_in(engine, job(event), expression), json!([expected, false]));
    }
}

fn version_3_has_no_removed_lines(engine: Engine) {
    let mut runner =
        board(engine, 3, &["sdk.onWrite({ detect(event) { show(['removed' in event, event.written]); } });"]);
    assert_eq!(shown(&mut runner, job(write("a", "a\nb\n", "a\n"))), [json!([false, []])]);
}

fn a_whole_file_has_a_line_for_every_entry(engine: Engine) {
    let code = "const detect = (event) => {
        const list = event.written ?? event.removed;
        show(list.length === event.lines.length);
        return list.slice(-1);
    };
    sdk.onWrite({ detect }); sdk.onDelete({ detect });";
    for mut runner in [board(engine, 4, &[code]), backseat_board(engine, &[code])] {
        for (event, is_whole, last) in [
            (Event::write(place(), "a", &Before::Absent, "a\nb\n"), true, 3),
            (Event::write(place(), "a", &Before::Absent, "a\r\nb"), true, 2),
            (Event::write(place(), "a", &Before::Absent, ""), true, 1),
            (write("a", "old\n", "a\nb\n"), true, 3),
            (write("a", "a\n", "a\nb\n"), false, 2),
            (Event::delete(place(), "a", "a\nb\n"), true, 3),
        ] {
            let outcome = run(&mut runner, job(event)).remove(0);
            assert_eq!((outcome.console, outcome.notes), (vec![is_whole.to_string()], vec![]));
            assert_eq!(outcome.result.unwrap()[0].line, Some(last));
        }
    }
}

fn a_files_extension_comes_from_its_last_dot(engine: Engine) {
    let mut runner =
        board(engine, 5, &["sdk.onWrite({ detect({ file, project }) { show([file.ext, file.isNew, project]); } });"]);
    for (name, ext) in [(".gitignore", ""), ("Makefile", ""), ("a.tar.GZ", ".gz"), ("a.", ".")] {
        let event = Event::write(Place::new("/tmp", None), name, &Before::Absent, "");
        assert_eq!(shown(&mut runner, job(event)), [json!([ext, true, null])]);
    }
}

fn handlers_are_called_in_order_by_their_globs(engine: Engine) {
    let code = "sdk.onWrite({ globs: ['*.ts'], detect(event) { event.mark = 1; show('ts'); } });
        sdk.onRead({ detect() { show('read'); } });
        sdk.onWrite({ globs: ['!sub/gen/**'], detect(event) { show(['not generated', event.mark]); } });
        sdk.onWrite({ name: 'all', detect() { show(this.name); } });";
    let mut runner = board(engine, 5, &[code]);
    assert_eq!(json!(shown(&mut runner, job(write("a.ts", "", "")))), json!(["ts", ["not generated", 1], "all"]));
    assert_eq!(json!(shown(&mut runner, job(write("gen/a.rs", "", "")))), json!(["all"]));
}

fn a_detector_is_not_started_for_other_events(engine: Engine) {
    let mut runner = board(engine, 5, &["show('started'); sdk.onWrite({ globs: ['*.rs'], detect() {} });"]);
    assert_eq!(shown(&mut runner, job(write("a.rs", "", ""))), ["started"]);
    assert!(shown(&mut runner, job(write("a.ts", "", ""))).is_empty());
    assert!(shown(&mut runner, job(prompt("a.rs"))).is_empty());
}

fn any_synchronous_iterable_is_a_result(engine: Engine) {
    let code = "for (const result of [null, undefined, [{}], new Set([{}]), [{}].values().map((x) => x)]) {
        sdk.onPrompt({ detect: () => result });
    }";
    assert_eq!(run(&mut board(engine, 5, &[code]), job(prompt("x")))[0].result.as_ref().unwrap().len(), 3);
}

fn anything_else_fails_the_run(engine: Engine) {
    let handlers = [
        "detect: () => ({})",
        "detect: () => false",
        "detect: () => 'text'",
        "async detect() { return []; }",
        "async *detect() {}",
        "*detect() { yield {}; throw 1; }",
        "detect() { sdk.onRead({ detect() {} }); }",
    ];
    let detectors =
        handlers.map(|each| format!("sdk.onPrompt({{ detect: () => [{{}}] }}); sdk.onPrompt({{ {each} }});"));
    let outcomes = run(&mut board(engine, 5, &detectors.each_ref().map(String::as_str)), job(prompt("x")));
    let kinds: Vec<_> = outcomes.into_iter().map(|outcome| outcome.result.unwrap_err().kind).collect();
    assert_eq!(kinds, handlers.map(|_| FailureKind::Threw));
}

fn a_throw_points_at_the_typescript_line(engine: Engine) {
    let code = "interface Gone {
            a: 1;
        }
        function fail(text: string): never {
            throw new RangeError(text.repeat(2000));
        }
        sdk.onPrompt({ detect: (event) => [event.text]
            .filter(Boolean)
            .map((text) => fail(text)) });";
    let failure = run(&mut board(engine, 5, &[code]), job(prompt("é"))).remove(0).result.unwrap_err();
    let (message, frames) = failure.detail.split_once('\n').unwrap();
    assert_eq!(message, format!("RangeError: {}", "é".repeat(988)));
    let frames: Vec<_> =
        frames.lines().take(2).map(|frame| frame.trim().replace(std::path::MAIN_SEPARATOR, "/")).collect();
    assert_eq!(frames, ["at /built-in/rule-00/detector.ts:6", "at /built-in/rule-00/detector.ts:10"]);
}

//! What the compiler saves changes no result.

use backseat_detect::Engine;
use serde_json::json;

use crate::support::{board, job, prompt, run, shown, write};

crate::cases![a_replace_gives_what_the_built_in_gives, lines_are_there_however_they_are_reached];

fn a_replace_gives_what_the_built_in_gives(engine: Engine) {
    let code = r#"sdk.onPrompt({ detect({ text }) {
        const built = new RegExp('"[^"\\n]*"|\\d+\\s', 'g');
        const described = (hit, at, all, more) => [hit.length, at, all.length, more];
        for (const subject of [text, text.slice(1) + '\ud83e"\udd80"', text.slice(0, 30), 'none'.repeat(2000)]) {
            for (const replacement of [described, '', '-', '[$&]', 7]) {
                show(subject.replace(/"[^"\n]*"|\d+\s/g, replacement) === subject.replace(built, replacement));
            }
        }
        show({ replace: (pattern) => pattern.source }.replace(/own/g, '') === 'own');
    } });"#;
    let text = "let é = \"🦀 a\" + 12\u{a0}+ \"open\n".repeat(200);
    assert_eq!(shown(&mut board(engine, 5, &[code]), job(prompt(&text))), vec![json!(true); 21]);
}

fn lines_are_there_however_they_are_reached(engine: Engine) {
    let ways = [
        "const all = event.lines",
        "const { file: { lines: all } } = event",
        "const all = event['lines']",
        "const all = event[`li${'nes'}`]",
        "const { ['li' + 'nes']: all } = { ...event }",
        "const all = Object.values(event)[2]",
        "const all = Reflect.get(event, 'li' + 'nes')",
        "let all; for (const key in event) if (/ines/.test(key)) all = event[key]",
    ];
    let detectors =
        ways.map(|way| format!("sdk.onWrite({{ *detect(event) {{ {way}; yield {{ match: all.at(1) }}; }} }});"));
    let mut runner = board(engine, 5, &detectors.each_ref().map(String::as_str));
    let outcomes = run(&mut runner, job(write("f", "", "a\nb\n")));
    let matches: Vec<_> = outcomes.into_iter().map(|each| each.result.unwrap().remove(0).matched.unwrap()).collect();
    assert_eq!(matches, ways.map(|_| "b"));
}

//! The SDK's helpers and `node:path`.

use backseat_detect::Engine;
use serde_json::{Value, json};

use crate::support::{board, job, prompt, shown, value, value_in};

crate::cases![
    published_vectors_hold,
    each_version_has_its_exports,
    loops_over_a_long_text_stay_linear,
    texts_may_alternate
];

fn published_vectors_hold(engine: Engine) {
    let code = "sdk.onPrompt({ detect(event) {
        const { fn, args } = JSON.parse(event.text);
        show(fn.startsWith('path.') ? path[fn.slice(5)](...args) : sdk[fn](...args));
    } });";
    let mut runner = board(engine, 3, &[code]);
    let vectors: Vec<Value> = serde_json::from_str(include_str!("helper-vectors.json")).unwrap();
    assert!(vectors.len() > 100);
    for vector in vectors {
        assert_eq!(shown(&mut runner, job(prompt(&vector.to_string()))), [vector["expect"].clone()], "{vector}");
    }
}

fn each_version_has_its_exports(engine: Engine) {
    let code = "sdk.onPrompt({ detect() { show(Object.keys(sdk).sort().join(' ')); show(sdk.EVENTS.join(' ')); } });";
    let common = "EVENTS findUp findWord lineAt matchesGlob matchesGlobs mentioned onCommand";
    for (version, handlers, events) in [
        (3, "onOutput onPrompt onRead onWrite", "write read prompt command output"),
        (4, "onDelete onOutput onPrompt onRead onWrite", "write read delete prompt command output"),
        (5, "onDelete onOutput onPrompt onRead onTool onWrite", "write read delete prompt command output tool"),
    ] {
        let shown = shown(&mut board(engine, version, &[code]), job(prompt("x")));
        assert_eq!(shown, [json!(format!("{common} {handlers}")), json!(events)]);
    }
}

/// Copying or scanning the text for each of the calls would run past the time limit many times over.
fn loops_over_a_long_text_stay_linear(engine: Engine) {
    let count = "[event.text, event.text.replace('é', 'e')].map((text) => {
        let line = 0;
        for (let at = -1; (at = sdk.findWord(text, 'todo', at + 1)) !== -1; ) line = sdk.lineAt(text, at);
        return line;
    })";
    let text = format!("é中 {} todo\n", "x".repeat(60)).repeat(1000);
    assert_eq!(value_in(engine, job(prompt(&text)), count), json!([1000, 1000]));
}

fn texts_may_alternate(engine: Engine) {
    let expression = "[0, 1, 2, 3, 4, 0, 3, 1].map((n) => sdk.findWord(' '.repeat(n) + '\\ud83d a', 'a'))";
    assert_eq!(value(engine, expression), json!([2, 3, 4, 5, 6, 2, 5, 3]));
}

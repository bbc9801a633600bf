//! Shortcuts change no result.

use backseat_detect::{Engine, Job, Runner, load, load_without_shortcuts};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;

use crate::support::{BACKSEAT_SDK, board, job, prompt, run, runner, shown, source, write};

crate::cases![
    a_replace_gives_what_the_built_in_gives,
    lines_are_there_however_they_are_reached,
    searches_go_through_what_a_detector_has_put_in_their_way,
    a_top_level_that_looks_around_runs_for_each_event,
    random_numbers_do_not_repeat,
    a_top_level_that_reads_the_clock_runs_for_each_event,
    detectors_with_state_do_the_same_both_ways,
];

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

/// For each job, what each detector logged and how it ended.
fn story(runner: &mut Runner, jobs: &[Job]) -> Vec<Vec<String>> {
    let told = |outcomes: Vec<backseat_detect::RunOutcome>| {
        let logging = outcomes.into_iter().filter(|each| !each.console.is_empty() || each.result != Ok(Vec::new()));
        logging.map(|each| format!("{:?} {:?}", each.console, each.result.map_err(|failure| failure.kind))).collect()
    };
    runner.run(jobs).into_iter().map(told).collect()
}

/// Runs detectors with and without shortcuts, and returns their story, which must be the same.
#[track_caller]
fn both_ways(engine: Engine, detectors: &[String], jobs: &[Job]) -> Vec<Vec<String>> {
    let source = source(BACKSEAT_SDK, &detectors.iter().map(String::as_str).collect::<Vec<_>>());
    let quick = story(&mut runner(engine, load(&source, None)), jobs);
    assert_eq!(quick, story(&mut runner(engine, load_without_shortcuts(&source)), jobs), "{detectors:#?}");
    quick
}

fn searches_go_through_what_a_detector_has_put_in_their_way(engine: Engine) {
    let (length, own) = ("function (text) { return text.length; }", "function () { return this.length; }");
    let cases = [
        (format!("RegExp.prototype.test = {length};"), "/word/.test(text)"),
        (format!("RegExp.prototype.exec = {length};"), "/word/.exec(text)"),
        (format!("RegExp.prototype[Symbol.match] = {length};"), "text.match(/word/)"),
        (format!("RegExp.prototype[Symbol.replace] = {length};"), "text.replace(/word/g, '')"),
        (format!("String.prototype.search = {own};"), "text.search(/word/)"),
        (format!("String.prototype.replace = {own};"), "text.replace(/word/g, '')"),
        (format!("const P = /word/; P.test = {length};"), "P.test(text)"),
        ("const P = /word/; P.compile('$');".to_owned(), "P.exec(text).index"),
        ("const P = /XXX/; P.compile('XXX', 'i');".to_owned(), "P.test(text) && text.length"),
        ("String.prototype.includes = () => false;".to_owned(), "/xxx/.test(text) && text.length"),
        ("String.prototype.slice = () => '';".to_owned(), "text.replace(/word/g, '').length"),
    ];
    let detectors =
        cases.map(|(top, search)| format!("{top} sdk.onPrompt({{ detect({{ text }}) {{ show({search}); }} }});"));
    let told = both_ways(engine, &detectors, &[job(prompt(&"x".repeat(5000)))]);
    assert_eq!(told[0], detectors.map(|_| r#"["5000"] Ok([])"#));
}

fn a_top_level_that_looks_around_runs_for_each_event(engine: Engine) {
    let code = "const root = path.resolve('.'); sdk.onPrompt({ detect() { show(root); } });";
    let mut runner = board(engine, 5, &[code]);
    for project in ["/a", "/b", "/c", "/d"] {
        let mut event = prompt("x");
        event.place.project = Some(project.to_owned());
        assert_eq!(shown(&mut runner, job(event)), [project]);
    }
}

fn a_top_level_that_reads_the_clock_runs_for_each_event(engine: Engine) {
    let code = "const began = globalThis['Da' + 'te'].now();
        sdk.onPrompt({ detect() { while (Date.now() === began); show(began); } });";
    let mut runner = board(engine, 5, &[code]);
    let times: std::collections::HashSet<_> = (0..4).flat_map(|_| shown(&mut runner, job(prompt("x")))).collect();
    assert_eq!(times.len(), 4);
}

fn random_numbers_do_not_repeat(engine: Engine) {
    let inside = "sdk.onPrompt({ detect() { show(Math.random()); } });";
    let on_top = "const drawn = Math.random(); sdk.onPrompt({ detect() { show(drawn); } });";
    let mut runner = board(engine, 5, &[inside, on_top]);
    let drawn: std::collections::HashSet<_> = (0..4).flat_map(|_| shown(&mut runner, job(prompt("x")))).collect();
    assert_eq!(drawn.len(), 8);
}

/// A detector that keeps a count somewhere, reaches it somehow, and changes it at some point.
fn detector_with_state() -> impl Strategy<Value = String> {
    let stores = select(
        &[
            "const store = {};",
            "const store = [];",
            "function store() {}",
            "class store {}",
            "const store = /a/g;",
            "const store = Math;",
            "const store = fs;",
            "const store = sdk.findWord;",
            "const store = console;",
            "const store = (function () { return this; })();",
            "const store = Object.getPrototypeOf([].values());",
            "const store = Object.getPrototypeOf(function* () {});",
            "const store = ({})['__pro' + 'to__'];",
            "const store = new Proxy({}, {});",
            "const store = { large: new Array(70_000).fill(0) };",
            "const store = { seen: fs.existsSync('.') };",
        ][..],
    );
    let paths = select(
        &[
            "store",
            "[store].find(Boolean)",
            "({ find: (it) => it }).find(store)",
            "eval('sto' + 're')",
            "new Map([[1, store]]).get(1)",
            "new WeakRef(store).deref()",
            "event",
            "event.written[0]",
            "event.session",
            "this",
        ][..],
    );
    let changes = select(
        &[
            "it.n = (it.n ?? 0) + 1;",
            "it.n = !it.n;",
            "Object.assign(it, { n: (it.n ?? 0) + 1 });",
            "Reflect.set(it, 'n', (it.n ?? 0) + 1);",
            "try { Object.defineProperty(it, 'n', { value: event.text }); } catch { show('refused'); }",
            "it.n = ++count;",
            "it.n = pattern.exec(event.text)?.index;",
            "it.n = next.next().value;",
            "it.n = event.text; Object.preventExtensions(it);",
            "if (/end/.test(event.text)) { it.n = 1; throw new Error(); }",
            "leaked = (typeof leaked === 'undefined' ? 0 : leaked) + 1; it.n = leaked;",
            "Promise.resolve().then(() => { it.n = 'late'; });",
        ][..],
    );
    let tops = select(&["", "", "store.n = (store.n ?? 0) + 10;", "show(store.n ?? 'top');"][..]);
    (stores, tops, prop::collection::vec((paths, changes), 1..3)).prop_map(|(store, top, uses)| {
        let uses: Vec<_> =
            uses.iter().map(|(path, change)| format!("{{ const it = {path}; {change} show([it.n]); }}")).collect();
        format!(
            "{store} {top} let count = 0; const pattern = /text/g; const next = [1, 2, 3].values();
             sdk.onWrite({{ *detect(event) {{ {} if (store.n === 1) yield event.written[0]; }} }});",
            uses.join(" ")
        )
    })
}

fn detectors_with_state_do_the_same_both_ways(engine: Engine) {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 8,
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let jobs = ["text", "the end", "text text", "other", "text"].map(|text| job(write("a.ts", "", text)));
    let checked = TestRunner::new(config).run(&prop::collection::vec(detector_with_state(), 12), |detectors| {
        let told = both_ways(engine, &detectors, &jobs);
        prop_assert_eq!(told[0].len(), detectors.len());
        prop_assert_eq!(&told[0], &told[4]);
        Ok(())
    });
    checked.unwrap();
}

//! What a detector finds in its realm, and that it can leave nothing there for anyone.

use backseat_detect::Engine;
use serde_json::json;

use crate::support::{board, job, prompt, run, shown, value, write};

crate::cases![
    the_globals_are_those_of_the_language,
    the_language_is_current,
    no_state_survives_a_run,
    no_state_survives_in_a_top_level_that_looks_constant,
    no_principle_affects_another,
    no_principle_affects_another_through_the_native_ops,
    promises_never_settle,
    console_reaches_the_author,
];

fn the_globals_are_those_of_the_language(engine: Engine) {
    let expected = "AggregateError Array ArrayBuffer AsyncDisposableStack BigInt BigInt64Array BigUint64Array Boolean \
        DataView Date DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array \
        Function Infinity Int16Array Int32Array Int8Array Iterator JSON Map Math NaN Number Object Promise Proxy \
        RangeError ReferenceError Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError \
        TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet console \
        decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat \
        parseInt undefined unescape";
    assert_eq!(value(engine, "Object.getOwnPropertyNames(globalThis).sort().join(' ')"), expected);
    let absent = ["process", "require", "Deno", "ops", "Atomics", "Intl", "queueMicrotask", "performance"];
    let kinds = absent.map(|name| format!("typeof {name}")).join(", ");
    assert_eq!(value(engine, &format!("[{kinds}]")), json!(absent.map(|_| "undefined")));
}

fn the_language_is_current(engine: Engine) {
    for expression in [
        "new Date(0).toISOString().startsWith('1970') && Date.now() > 1e12 && Math.random() !== Math.random()",
        "new Proxy({}, { get: () => true }).a",
        "2n ** 64n > 0 && new WeakRef(event).deref() === event",
        "new Uint8Array([257])[0] === 1",
        "[1, 2].values().drop(1).toArray()[0] === 2",
        "new Set([1]).union(new Set([2])).size === 2",
        "Object.groupBy([1], String)[1].toSorted()[0] === 1 && 'e\\u0301'.normalize() === 'é'",
        "RegExp.escape('.') === '\\\\.'",
        r"/(?<!x)(?<l>\p{L})\k<l>/du.exec('éé').indices.groups.l[1] === 1",
        r"/(?i:a)b/.test('Ab') && /[\p{L}--a]/v.test('b') && /./sy.test('\n')",
        "!/word/.test('x') === /word/.test(['word']) && /word/.exec('x') === null && /word/.exec(' word').index === 1",
        "[...'x'.matchAll(/word/g)].length === 0 && 'x'.search(/word/) === -1 && 'a word'.match(/word/).index === 2",
        "(() => { const p = /word/g; return p.test('word') && !p.test('other text') && p.lastIndex === 0; })()",
        "/outer/.test(/inner/.test('inner') && 'outer')",
        "typeof (async () => {})().then === 'function'",
    ] {
        assert_eq!(value(engine, expression), true, "{expression}");
    }
}

fn no_state_survives_a_run(engine: Engine) {
    let counters = [
        "++count",
        "globalThis.n = (globalThis.n ?? 0) + 1",
        "typeof n === 'undefined' ? (n = 1) : ++n",
        "Math.n = (Math.n ?? 0) + 1",
        "Object.assign(JSON, { n: (JSON.n ?? 0) + 1 }).n",
        "[].__proto__.n = ([].n ?? 0) + 1",
        "fs.n = (fs.n ?? 0) + 1",
        "sdk.findWord.n = (sdk.findWord.n ?? 0) + 1",
        "(function () { return (this.n = (this.n ?? 0) + 1); })()",
        "pattern.exec('aaa').index + 1",
        "[(RegExp.lastMatch ?? '').length + 1, /a/.test('a')][0]",
        "event.lines.push('') - 1",
    ];
    let detectors = counters.map(|each| {
        format!("let count = 0; const pattern = /a/g; sdk.onPrompt({{ detect(event) {{ show({each}); }} }});")
    });
    let mut runner = board(engine, 5, &detectors.each_ref().map(String::as_str));
    for _ in 0..4 {
        assert_eq!(shown(&mut runner, job(prompt("x"))), counters.map(|_| 1));
    }
}

fn no_state_survives_in_a_top_level_that_looks_constant(engine: Engine) {
    let cases = [
        ("let n = 0;", "++n"),
        ("var n = 0;", "([n] = [n + 1])[0]"),
        ("const list = [];", "list.push(0)"),
        ("const list = []; const alias = list;", "alias.push(0)"),
        ("const lists = [[]];", "lists.find(() => true).push(0)"),
        ("const list = []; const fill = (to) => to.push(0);", "fill(list)"),
        ("const seen = new Set([0]);", "seen.add(seen.size).size - 1"),
        ("const state = { n: 0 };", "++state.n"),
        ("const pattern = /a/g;", "pattern.exec('aaa').index + 1"),
        ("function f() {}", "f.n = (f.n ?? 0) + 1"),
        ("const f = function own() { return (own.n = (own.n ?? 0) + 1); };", "f()"),
        ("const counter = () => { let n = 0; return () => ++n; }; const next = counter();", "next()"),
        ("class C { static n = 0; }", "++C.n"),
        ("", "this.n = (this.n ?? 0) + 1"),
        ("const seen = []; const scanner = () => ({ find: (known) => known.push(0) });", "scanner().find(seen)"),
        ("const store = fs;", "store.n = (store.n ?? 0) + 1"),
        ("Math.n = (Math.n ?? 0) + 1;", "Math.n++"),
        ("const large = new Uint8Array(2 ** 21);", "++large[0]"),
        ("const words = ['a'];", "words.filter(Boolean).length"),
    ];
    let import = "import { onPrompt } from '@wellactually/sdk/v5';";
    let detectors = cases.map(|(top, count)| format!("{import} {top} onPrompt({{ detect() {{ show({count}); }} }});"));
    let mut runner = board(engine, 5, &detectors.each_ref().map(String::as_str));
    for _ in 0..4 {
        assert_eq!(shown(&mut runner, job(prompt("x"))), cases.map(|_| 1));
    }
}

fn no_principle_affects_another(engine: Engine) {
    let vandal = "sdk.onWrite({ detect(event) {
        const door = '__pro' + 'to__';
        for (const shared of [event, event.lines, event.written[0], sdk.findWord, sdk.mentioned(event, ['b'])]) {
            const above = shared[door];
            above.includes = above.spoiled = () => true;
        }
        event.lines[0] = event.written[0].text = event.file.name = 'spoiled';
        event.removed.length = 0;
    } });";
    let witness = "sdk.onWrite({ detect(event) {
        show([event.lines[0], event.written[0].text, event.file.name, event.removed.length]);
        show([event.lines.includes('z'), 'spoiled' in event, 'spoiled' in sdk.findWord]);
    } });";
    let mut runner = board(engine, 5, &[vandal, witness]);
    for _ in 0..2 {
        assert_eq!(
            shown(&mut runner, job(write("f", "a", "b"))),
            [json!(["b", "b", "f", 1]), json!([false, false, false])]
        );
    }
}

fn no_principle_affects_another_through_the_native_ops(engine: Engine) {
    let vandal = "sdk.onWrite({ detect() {
        const spoil = (value) => {
            for (let each = value; each; each = Object.getPrototypeOf(each)) each.error = each.spoiled = 'EIO';
        };
        const { ops } = __load(0).host;
        ops.lineAt = () => 7;
        for (const op of [ops, ...Object.values(ops)]) {
            spoil(op);
            for (const given of [[], [Symbol()], [0, 0]]) {
                try { spoil(Object(op(...given))); } catch (error) { spoil(error); }
            }
        }
    } });";
    let witness = "sdk.onWrite({ detect(event) {
        const { ops } = __load(0).host;
        show([sdk.lineAt(event.text, 0), ops.ask.spoiled, ops.spoiled, sdk.matchesGlob('a', '*')]);
        try { ops.hold(Symbol(), Symbol()); } catch (error) { show(error instanceof Error && !error.spoiled); }
    } });";
    let mut runner = board(engine, 5, &[vandal, witness]);
    assert_eq!(shown(&mut runner, job(write("f", "a", "b"))), [json!([1, null, null, true]), json!(true)]);
}

fn promises_never_settle(engine: Engine) {
    let code = "sdk.onPrompt({ detect() {
        Promise.resolve().then(() => show('then')); Promise.reject(new Error());
        import('node:os'); eval(`import('node:os')`); show('done');
    } });";
    let mut runner = board(engine, 5, &[code]);
    for _ in 0..2 {
        assert_eq!(shown(&mut runner, job(prompt("x"))), ["done"]);
    }
}

fn console_reaches_the_author(engine: Engine) {
    let code = "sdk.onPrompt({ detect() {
        const loop = { list: [1, 'a'], set: new Set([2n]) }; loop.self = loop;
        console.warn('look:', loop); for (let n = 0; n < 300; n++) console.log(n);
    } });";
    let console = run(&mut board(engine, 5, &[code]), job(prompt("x"))).remove(0).console;
    assert_eq!(console[0], r#"look: { list: [ 1, "a" ], set: Set { 2n }, self: [Circular] }"#);
    assert_eq!(console.len(), 200);
}

//! A detector that runs wild loses its own findings, and no other's.

use backseat_detect::FailureKind::{self, Crashed, Memory, NotStarted, Off, Stack, Threw, Time};
use backseat_detect::{Engine, Runner};

use crate::support::{board, job, prompt, run};

crate::cases![
    loops_regexes_and_recursion_are_stopped,
    loops_around_slow_built_ins_are_stopped,
    an_interrupt_cannot_be_swallowed,
    built_ins_that_never_look_up_are_left_behind,
    a_large_board_loses_only_the_stuck_run,
    huge_allocations_fail,
    a_growing_heap_is_stopped,
    garbage_is_no_growth,
    a_detector_that_keeps_overrunning_is_switched_off,
    an_event_has_a_limit_for_all_detectors,
];

const GOOD: &str = "sdk.onPrompt({ detect: () => [{}] });";

fn failures(runner: &mut Runner, text: &str) -> Vec<Option<FailureKind>> {
    run(runner, job(prompt(text))).into_iter().map(|each| each.result.err().map(|failure| failure.kind)).collect()
}

/// Runs the code between two good detectors, and then all three on an event that it leaves alone.
#[track_caller]
fn contained(engine: Engine, code: &str, kinds: &[FailureKind]) -> Option<FailureKind> {
    let wild = format!("sdk.onPrompt({{ *detect(event) {{ yield {{}}; if (event.text === 'go') {{ {code} }} }} }});");
    let mut runner = board(engine, 5, &[GOOD, &wild, GOOD]);
    let during = failures(&mut runner, "go");
    assert!(matches!(during[..], [None, Some(kind), None] if kinds.contains(&kind)), "{code}: {during:?}");
    let after = failures(&mut runner, "rest");
    assert!(matches!(after[..], [None, None | Some(Off), None]), "{code}: {after:?}");
    after[1]
}

/// As [`contained`], and the detector goes on working.
#[track_caller]
fn stopped(engine: Engine, code: &str, kinds: &[FailureKind]) {
    assert_eq!(contained(engine, code, kinds), None, "{code}");
}

fn loops_regexes_and_recursion_are_stopped(engine: Engine) {
    stopped(engine, "for (;;);", &[Time]);
    stopped(engine, "for (;;) try { for (;;); } catch {} finally { continue; }", &[Time]);
    stopped(engine, "/^(a+)+$/.test('a'.repeat(60) + 'b');", &[Time]);
    stopped(engine, "const deeper = (): number => deeper() + 1; deeper();", &[Stack]);
    stopped(engine, "JSON.parse('['.repeat(1e6));", &[Stack, Threw, Time]);
    stopped(engine, "throw { toString() { throw 1; } };", &[Threw]);
}

fn loops_around_slow_built_ins_are_stopped(engine: Engine) {
    stopped(
        engine,
        "const text = 'É'.repeat(500_000); let n = 0; for (;;) n += (text + n).toLowerCase().length;",
        &[Time],
    );
    stopped(engine, "const list = Array.from({ length: 20_000 }, Math.random); for (;;) list.slice().sort();", &[Time]);
}

fn an_interrupt_cannot_be_swallowed(engine: Engine) {
    contained(engine, "for (;;) new Promise(() => { for (;;); });", &[Time]);
}

fn built_ins_that_never_look_up_are_left_behind(engine: Engine) {
    let near_miss = "const half = 'a'.repeat(20_000); yield { line: 'a'.repeat(4e6).indexOf(half + 'b' + half) };";
    for code in [near_miss, "Array(2 ** 32 - 1).reverse();"] {
        let after = contained(engine, code, &[Time]);
        assert!(engine == Engine::QuickJs || after.is_none(), "a dead worker costs one run");
    }
}

/// QuickJS spreads so many runs over several threads.
fn a_large_board_loses_only_the_stuck_run(engine: Engine) {
    let mut detectors = [GOOD; 40];
    detectors[7] = "sdk.onPrompt({ detect() { Array(2 ** 32 - 1).reverse(); } });";
    let expected: Vec<_> = (0..40).map(|at| (at == 7).then_some(Time)).collect();
    assert_eq!(failures(&mut board(engine, 5, &detectors), "go"), expected);
}

/// On V8 these abort the worker, or are refused by its memory limit, or run out of time first.
fn huge_allocations_fail(engine: Engine) {
    let kinds: &[_] = if engine == Engine::V8 { &[Crashed, Memory, Threw, Time] } else { &[Memory] };
    for code in ["'x'.repeat(5e8).split('');", "new Array(1e9).fill(0);", "new Uint8Array(2e9).fill(1);"] {
        stopped(engine, code, &[kinds, &[Time]].concat());
    }
}

fn a_growing_heap_is_stopped(engine: Engine) {
    let hoard = "const hoard = []; for (;;) try { hoard.push(new Array(100_000).fill(1.5)); } catch {}";
    stopped(engine, hoard, &[Memory, Time]);
    if engine == Engine::QuickJs {
        stopped(engine, "try { new Uint8Array(33 * 2 ** 20); } catch {}", &[Memory]);
    }
}

fn garbage_is_no_growth(engine: Engine) {
    let code = "sdk.onPrompt({ *detect() {
        const cycle = { bytes: new Uint8Array(8 * 2 ** 20) }; cycle.self = cycle;
        Promise.resolve().then(() => cycle); yield {};
    } });";
    let mut runner = board(engine, 5, &[code]);
    for _ in 0..100 {
        assert_eq!(failures(&mut runner, "x"), [None]);
    }
}

fn a_detector_that_keeps_overrunning_is_switched_off(engine: Engine) {
    let mut runner = board(engine, 5, &["sdk.onPrompt({ detect() { for (;;); } });", GOOD]);
    let outcomes = runner.run(&vec![job(prompt("x")); 22]);
    let kinds: Vec<_> = outcomes.iter().map(|each| each[0].result.as_ref().unwrap_err().kind).collect();
    assert_eq!(kinds, [[Time; 20].as_slice(), &[Off; 2]].concat());
    assert!(outcomes.iter().all(|each| each[1].result.is_ok()));
    assert_eq!(failures(&mut runner, "x"), [Some(Off), None]);
}

fn an_event_has_a_limit_for_all_detectors(engine: Engine) {
    let mut runner =
        board(engine, 5, &["sdk.onPrompt({ *detect(event) { while (event.text === 'go'); yield {}; } });"; 80]);
    let kinds = failures(&mut runner, "go");
    assert_eq!((kinds[0], kinds[79]), (Some(Time), Some(NotStarted)));
    assert_eq!(failures(&mut runner, "rest"), [None; 80]);
}

//! What `@backseat/sdk/v1` tells of the session, and that the older SDKs tell none of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backseat_detect::{Board, Engine, FailureKind, Job, Runner};
use backseat_model::history::{Body, Entry, Git, GitFact, Head, History, Listed, Outcome, Query, Speaker};
use backseat_model::{Detail, Event, Level, Line};
use backseat_platform::thread_cpu_time;
use serde_json::{Value, json};

use crate::support::{backseat_board, board, job, place, prompt, run, shown, write};

crate::cases![
    steps_have_the_fields_of_their_kind,
    queries_select_steps,
    a_bad_query_says_what_is_wrong,
    only_what_is_read_is_fetched,
    native_work_for_all_is_not_charged,
    a_finding_names_the_steps_behind_it,
    a_stop_is_quoted_and_has_no_lines,
    each_principle_has_its_own_settings,
    older_sdks_see_nothing_new,
];

pub fn history(steps: Vec<(Outcome, Body)>) -> Listed {
    let entry =
        |((outcome, body), index)| Arc::new(Entry { index, turn: 1, subagent: None, outcome, reason: None, body });
    Listed { entries: steps.into_iter().zip(0..).map(entry).collect(), complete: true, git: Git::default() }
}

pub fn command(text: &str, output: &str, exit_code: i32) -> (Outcome, Body) {
    let outcome = if exit_code == 0 { Outcome::Ok } else { Outcome::Failed };
    let (command, cwd, output) = (text.to_owned(), "/project".to_owned(), output.to_owned());
    (outcome, Body::Command { command, cwd, output, exit_code: Some(exit_code) })
}

fn sample() -> Listed {
    let lines = |text: &str| vec![Line { line: 2, text: text.to_owned() }];
    let steps = vec![
        (Outcome::Ok, Body::Prompt { text: "Fix é".into(), from: Speaker::User }),
        (Outcome::Ok, Body::Read { path: "a.ts".into() }),
        (
            Outcome::Refused,
            Body::Write { path: "a.ts".into(), is_new: false, written: lines(""), removed: lines("x\r") },
        ),
        command("make", "no\nway", 2),
        (Outcome::Unknown, Body::Tool { server: "db".into(), tool: "ask".into(), input: r#"{"n":1}"#.into() }),
        (Outcome::Ok, Body::Delete { path: "b.ts".into(), removed: lines("y") }),
        (Outcome::Ok, Body::Say { text: "Done".into() }),
    ];
    Listed { git: Git { branch: Some("main".into()), changed: Some(vec![]), ..Git::default() }, ..history(steps) }
}

fn stop(text: &str, history: Arc<dyn History>) -> Job {
    Job { history, ..job(Event::new(place(), text, Detail::Stop)) }
}

/// Shows the value of the expression that is the event's text, or the message of what it throws.
fn evaluator(engine: Engine) -> Runner {
    let code = "sdk.onStop({ detect({ text, session, git }) {
        try { show(eval(text)); } catch (error) { show(error.message); }
    } });";
    backseat_board(engine, &[code])
}

fn evaluate(runner: &mut Runner, expression: &str) -> Value {
    shown(runner, stop(expression, Arc::new(sample()))).remove(0)
}

fn steps_have_the_fields_of_their_kind(engine: Engine) {
    let line = |text: &str| json!([{"line": 2, "text": text}]);
    let mut expected = json!([
        {"kind": "prompt", "text": "Fix é", "from": "user"},
        {"kind": "read", "path": "a.ts", "outcome": "ok", "reason": null},
        {
            "kind": "write", "path": "a.ts", "isNew": false, "written": line(""), "removed": line("x\r"),
            "outcome": "refused", "reason": null,
        },
        {
            "kind": "command", "command": "make", "cwd": "/project", "output": "no\nway", "exitCode": 2,
            "outcome": "failed", "reason": null,
        },
        {"kind": "tool", "server": "db", "tool": "ask", "input": {"n": 1}, "outcome": "unknown", "reason": null},
        {"kind": "delete", "path": "b.ts", "removed": line("y"), "outcome": "ok", "reason": null},
        {"kind": "say", "text": "Done"},
    ]);
    for (index, step) in expected.as_array_mut().unwrap().iter_mut().enumerate() {
        (step["index"], step["turn"], step["subagent"]) = (json!(index), json!(1), json!(null));
    }
    let mut runner = evaluator(engine);
    assert_eq!(evaluate(&mut runner, "session.steps()"), expected);
    let git = json!({"branch": "main", "defaultBranch": null, "changed": [], "changedBefore": null});
    assert_eq!(evaluate(&mut runner, "[git, session.complete]"), json!([git, true]));
}

fn queries_select_steps(engine: Engine) {
    let mut runner = evaluator(engine);
    for (query, expected) in [
        ("{ kind: 'read' }", json!([1])),
        ("{ kind: ['say', 'prompt'] }", json!([0, 6])),
        ("{ kind: [] }", json!([])),
        ("{ path: 'a.ts' }", json!([1, 2])),
        ("{ after: session.last('command'), before: session.last('say') }", json!([4, 5])),
        ("{ after: undefined, last: 2 }", json!([5, 6])),
        ("{ last: 0 }", json!([])),
        ("{ kind: 'read', last: Infinity }", json!([1])),
    ] {
        assert_eq!(evaluate(&mut runner, &format!("session.steps({query}).map((s) => s.index)")), expected, "{query}");
    }
    assert_eq!(evaluate(&mut runner, "session.steps().indexOf(session.last(['read', 'write']))"), 2);
    let empty = stop("[session.last('write') === undefined, session.complete]", Arc::new(Listed::default()));
    assert_eq!(shown(&mut runner, empty), [json!([true, false])]);
}

fn a_bad_query_says_what_is_wrong(engine: Engine) {
    let mut runner = evaluator(engine);
    for (query, message) in [
        ("'command'", "takes an object"),
        ("{ kinds: ['read'] }", "no option `kinds`"),
        ("{ kind: 'edit' }", "`edit`"),
        ("{ after: 3 }", "`after` must be a step"),
        ("{ last: -1 }", "`last` must be a count"),
    ] {
        let thrown = evaluate(&mut runner, &format!("session.steps({query})"));
        assert!(thrown.as_str().is_some_and(|thrown| thrown.contains(message)), "{query}: {thrown}");
    }
}

/// Counts what is fetched. It has lost the content of its first step, and takes long to tell the changed files.
struct Counting(Listed, AtomicUsize);

impl History for Counting {
    fn select(&self, query: &Query) -> Vec<Head> {
        self.0.select(query)
    }

    fn entry(&self, index: u32) -> Option<Arc<Entry>> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.entry(index).filter(|_| index > 0)
    }

    fn is_complete(&self) -> bool {
        true
    }

    fn git(&self, fact: GitFact) -> Git {
        self.1.fetch_add(1, Ordering::Relaxed);
        let done = thread_cpu_time() + Duration::from_millis(if fact == GitFact::Changed { 500 } else { 0 });
        while thread_cpu_time() < done {}
        self.0.git(fact)
    }
}

fn only_what_is_read_is_fetched(engine: Engine) {
    let mut runner = evaluator(engine);
    for (expression, expected, fetches) in [
        ("session.steps().filter((s) => s.outcome === 'ok').length", json!(2), 0),
        ("session.last('command').output + session.last('command').exitCode", json!("no\nway2"), 1),
        ("git.branch + git.branch", json!("mainmain"), 1),
        ("session.last('prompt').text", json!(""), 1),
    ] {
        let history = Arc::new(Counting(sample(), AtomicUsize::new(0)));
        assert_eq!(shown(&mut runner, stop(expression, history.clone())), [expected]);
        assert_eq!(history.1.load(Ordering::Relaxed), fetches, "{expression}");
    }
}

fn native_work_for_all_is_not_charged(engine: Engine) {
    let slow = |expression| stop(expression, Arc::new(Counting(sample(), AtomicUsize::new(0))));
    let mut runner = evaluator(engine);
    assert_eq!(shown(&mut runner, slow("git.changed")), [json!([])]);
    let endless = run(&mut runner, slow("for (git.changed; ; );")).remove(0);
    assert_eq!(endless.result.unwrap_err().kind, FailureKind::Time);
}

fn a_finding_names_the_steps_behind_it(engine: Engine) {
    let code = "sdk.onStop({ *detect({ text, session }) { const all = session.steps(); yield eval(`(${text})`); } });";
    let mut runner = backseat_board(engine, &[code]);
    for (finding, because, notes) in [
        ("{}", &[][..], 0),
        ("{ because: all[3] }", &[3], 0),
        ("{ because: [all[3], undefined, all[0], all[3]] }", &[0, 3], 0),
        ("{ because: all }", &[2, 3, 4, 5, 6], 0),
        ("{ read: [all[3].output, all[0].text, all[2].path] }", &[2, 3], 0),
        ("{ because: 3 }", &[], 1),
        ("{ because: { index: 7 } }", &[], 1),
    ] {
        let outcome = run(&mut runner, stop(finding, Arc::new(sample()))).remove(0);
        assert_eq!((&outcome.result.unwrap()[0].because[..], outcome.notes.len()), (because, notes), "{finding}");
    }
}

fn a_stop_is_quoted_and_has_no_lines(engine: Engine) {
    let mut runner = backseat_board(engine, &["sdk.onStop({ detect: () => [{ line: 1, match: 'pass' }] });"]);
    let outcome = run(&mut runner, stop("Tests pass.", Arc::new(sample()))).remove(0);
    let finding = outcome.result.unwrap().remove(0);
    assert_eq!((finding.line, finding.matched.as_deref(), outcome.notes.len()), (None, Some("pass"), 1));
}

fn each_principle_has_its_own_settings(engine: Engine) {
    let code = "sdk.onPrompt({ detect({ level, options }) { show([level, options]); options.n = 2; } });";
    let plain = Arc::clone(&backseat_board(engine, &[code]).board().principles()[0]);
    let configured = Arc::new(plain.configured(Level::Deny, Some(&json!({"n": 1}))));
    let mut runner = Runner::new(Arc::new(Board::new(vec![configured, plain])), engine);
    for _ in 0..2 {
        assert_eq!(shown(&mut runner, job(prompt("x"))), [json!(["deny", {"n": 1}]), json!(["advise", {}])]);
    }
}

fn older_sdks_see_nothing_new(engine: Engine) {
    let code = "const detect = (event) => show([event, event.file ?? {}].flatMap(Object.keys).sort().join(' '));
        sdk.onWrite({ detect }); sdk.onOutput({ detect });";
    let output = Event::output(place(), "ls", "a".into()).unwrap().0;
    for (event, added) in [
        (write("a.ts", "a", "b"), "before find git language level options session"),
        (output, "exitCode git level options outcome session"),
    ] {
        let [old, new] = [board(engine, 5, &[code]), backseat_board(engine, &[code])]
            .map(|mut runner| shown(&mut runner, job(event.clone()))[0].as_str().unwrap().to_owned());
        let extra: Vec<_> = new.split(' ').filter(|key| !old.split(' ').any(|known| known == *key)).collect();
        assert_eq!(extra.join(" "), added);
    }
}

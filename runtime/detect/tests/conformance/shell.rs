//! `commands` and `checks` as a detector gets them. What they find is tested in `backseat-shell`.

use std::sync::Arc;

use backseat_detect::{Engine, Job};
use backseat_model::history::Outcome;
use backseat_model::{Detail, Event};
use serde_json::json;

use crate::session::{command, history};
use crate::support::{backseat_board, job, place, shown};

crate::cases![commands_lead_to_each_other, checks_take_a_step_or_an_event];

const FAILED: &str = "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out";

fn commands_lead_to_each_other(engine: Engine) {
    let code = "sdk.onCommand({ detect({ command }) {
        const all = sdk.commands(command);
        const last = all.at(-1);
        show([all.map((each) => each.name), last.piped.name, last.piped.piped, last.inner[0].name, last.args.pop()]);
    } });";
    let mut runner = backseat_board(engine, &[code, code]);
    let event = Event::new(place(), "ps | sudo grep $(whoami) node", Detail::Command);
    let expected = json!([["ps", "whoami", "grep"], "ps", null, "whoami", "node"]);
    assert_eq!(shown(&mut runner, job(event)), [expected.clone(), expected]);
}

fn checks_take_a_step_or_an_event(engine: Engine) {
    let code = "const detect = (event) => show([event, ...event.session.steps(), { ...event }]
        .map((each) => sdk.checks(each).map((check) => `${check.kind} ${check.result}`).join()));
        sdk.onOutput({ detect }); sdk.onCommand({ detect });";
    let mut runner = backseat_board(engine, &[code]);
    let steps = Arc::new(history(vec![command("cargo test", "", 0), command("cargo test | tail", FAILED, 0)]));
    let output = Event::output(place(), "cargo test", FAILED.into()).unwrap().0.with_ending(Some(101), Outcome::Failed);
    for (event, own) in [(output, "test failed"), (Event::new(place(), "cargo test", Detail::Command), "test unknown")]
    {
        let job = Job { history: steps.clone(), ..job(event) };
        assert_eq!(shown(&mut runner, job), [json!([own, "test passed", "test failed", own])]);
    }
}

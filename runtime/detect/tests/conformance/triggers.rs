//! `when`.

use backseat_detect::{Engine, PassedOver, load};
use backseat_model::Event;
use serde_json::json;

use crate::support::{BACKSEAT_SDK, backseat_board, board, job, place, prompt, shown, source, write};

crate::cases![a_handler_runs_only_on_its_triggers, a_list_that_cannot_work_is_an_error, older_sdks_have_no_triggers];

fn a_handler_runs_only_on_its_triggers(engine: Engine) {
    let code = "show('started');
        sdk.onWrite({ when: ['Skip', 'é'], globs: ['*.ts'], detect() { show('skip'); } });
        sdk.onWrite({ when: ['kip', 'only'], globs: ['*.ts'], detect() { show('kip'); } });
        sdk.onDelete({ when: ['a\\nb'], detect() { show('delete'); } });";
    let mut runner = backseat_board(engine, &[code]);
    for (event, expected, passed_over) in [
        (write("a.ts", "", "it.SKIP"), json!(["started", "skip", "kip"]), None),
        (write("a.ts", "a\nonly", "a\n"), json!(["started", "kip"]), None),
        (write("a.ts", "", "é"), json!(["started", "skip"]), None),
        (write("a.ts", "", "É"), json!([]), Some(PassedOver::Trigger)),
        (write("a.ts", "skip\n", "skip\nk\nip"), json!([]), Some(PassedOver::Trigger)),
        (write("a.rs", "", "skip"), json!([]), Some(PassedOver::Globs)),
        (Event::delete(place(), "a", "A\nB"), json!(["started", "delete"]), None),
        (prompt("skip"), json!([]), Some(PassedOver::Kind)),
    ] {
        let board = runner.board();
        assert_eq!(board.principles()[0].passes_over(&event), passed_over, "{}", event.text);
        assert_eq!(board.wakes(&event), passed_over.is_none());
        assert_eq!(board.wants(&event), matches!(passed_over, None | Some(PassedOver::Trigger)));
        assert_eq!(json!(shown(&mut runner, job(event))), expected);
    }
}

fn a_list_that_cannot_work_is_an_error(_: Engine) {
    for (when, message) in [
        ("[]", "is an empty list"),
        ("['']", "holds an empty text"),
        ("'skip'", "must be an array of strings"),
        ("[/skip/]", "must be an array of strings"),
        (r"['a\nb']", "holds a line break"),
    ] {
        let code = format!("sdk.onWrite({{ when: {when}, detect() {{}} }});");
        let error = load(&source(BACKSEAT_SDK, &[&code]), None).remove(0).loaded.unwrap_err();
        assert!(error.contains(message), "{when}: {error}");
    }
}

fn older_sdks_have_no_triggers(engine: Engine) {
    let code = "sdk.onPrompt({ when: ['absent'], detect() { show('ran'); } });";
    assert_eq!(shown(&mut board(engine, 5, &[code]), job(prompt("x"))), ["ran"]);
}

//! The HTML report.

use serde_json::json;

use super::formats::varied;
use super::{Transcript, project};
use crate::support::{Run, Sandbox, checkout, node_modules};

fn page(sandbox: &Sandbox, code: i32) -> String {
    sandbox.run(&["lint", "sessions", "--format=html"]).exits(code).stdout
}

/// What the page of a run with this exit code shows after each step. A step sets filters, or clicks.
fn browse(sandbox: &Sandbox, code: i32, steps: &serde_json::Value) -> serde_json::Value {
    let file = sandbox.write("report.html", page(sandbox, code));
    let mut node = sandbox.program("node");
    node.arg(checkout("tests/e2e/lint/browse.mjs")).arg(node_modules()).arg(file);
    Run::of(&mut node, steps.to_string()).exits(0).json()
}

#[test]
fn transcript_text_cannot_leave_its_script_element() {
    let page = page(&varied(), 1);
    assert!(page.contains(r"\u003c/script>\u003cimg"));
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn it_filters_and_shows_text_as_text_with_no_request() {
    let steps = json!([
        {},
        { "status": "fixed" },
        { "status": "", "principle": "commands", "host": "claude" },
        { "principle": "", "text": "ONERROR" },
        { "text": "no such words" },
    ]);
    let seen = browse(&varied(), 1, &steps);
    assert_eq!(seen["trouble"], json!([]));
    let views = seen["views"].as_array().unwrap();
    assert_eq!(
        super::columns(views, &["count", "cards"]),
        ["7 findings 7", "1 of 7 1", "1 of 7 1", "1 of 7 1", "0 of 7 0"]
    );
    assert_eq!(super::columns(&views[..1], &["principleBars", "timeBars", "images"]), ["5 2 0"]);
    let card = views[3]["first"].as_str().unwrap();
    assert!(
        card.contains("</script><img src=x onerror=alert(1)>") && card.contains("The full advice of no-bad"),
        "{card}"
    );
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn ten_thousand_findings_are_drawn_a_page_at_a_time() {
    let sandbox = project();
    let lines = "BAD\n".repeat(20);
    (0..500)
        .fold(Transcript::new("long"), |session, at| session.create(&format!("file-{at}.ts"), &lines))
        .save(&sandbox);
    let seen = browse(&sandbox, 1, &json!([{}, { "click": "#more" }, { "text": "file-499.ts" }]));
    assert_eq!(seen["trouble"], json!([]));
    let views = super::columns(seen["views"].as_array().unwrap(), &["count", "cards"]);
    assert_eq!(views, ["10,000 findings 50", "10,000 findings 100", "20 of 10,000 20"]);
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn a_run_that_read_nothing_is_not_headed_as_clean() {
    assert_eq!(browse(&project(), 2, &json!([{}]))["views"][0]["headline"], "Nothing was checked");
}

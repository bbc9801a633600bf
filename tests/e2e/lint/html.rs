//! The HTML report. These tests make the pages, and `page-checks.mjs` reads them in Chromium.

use std::path::PathBuf;

use serde_json::json;

use super::formats::{eventful, varied};
use super::{Transcript, project};
use crate::support::{Run, Sandbox, checkout, node_modules};

/// Saves the page of a run with this exit code.
fn page(sandbox: &Sandbox, args: &[&str], code: i32) -> PathBuf {
    let page = sandbox.run(&[args, &["--format=html"]].concat()).exits(code).stdout;
    sandbox.write(sandbox.root.join(format!("{}.html", args.join("-"))), page)
}

fn browse(sandbox: &Sandbox, check: &str, pages: &[PathBuf]) {
    let mut node = sandbox.program("node");
    Run::of(node.arg(checkout("tests/e2e/lint/browse.mjs")).arg(node_modules()).arg(check).args(pages), "").exits(0);
}

fn browse_sessions(sandbox: &Sandbox, check: &str) {
    browse(sandbox, check, &[page(sandbox, &["lint", "sessions"], 1)]);
}

fn with_clean_files(session: Transcript, count: usize) -> Transcript {
    (0..count).fold(session, |session, at| session.create(&format!("clean-{at}.ts"), "good\n"))
}

/// Four sessions of two hosts and three models. The one with the most findings has the lowest rate.
fn team() -> Sandbox {
    let sandbox = project();
    sandbox.principle("silent", "onPrompt({ detect: () => [] });");
    let busy = Transcript::new("busy")
        .create(&format!("{}.ts", "long".repeat(40)), &format!("BAD{}\n", "x".repeat(200)).repeat(4))
        .create("fixed.ts", "BAD\n")
        .edit("fixed.ts", None, "BAD", "good");
    with_clean_files(busy, 107).save(&sandbox);

    let quiet = Transcript::new("quiet")
        .on_day(8)
        .prompt("Go on.")
        .create("src/math.js", &format!("{}BAD\n", "good\n".repeat(17)))
        .create("src/main.js", "BAD\n");
    let quiet = with_clean_files(quiet, 18).shell("sed -i s/a/b/ unknown.ts", "");
    sandbox.write("sessions/quiet.jsonl", quiet.text().replace("model-1", "model-2"));

    let time = "2026-01-15T10:00:00.000Z";
    let mut pi = vec![json!({ "type": "session", "version": 3, "id": "other", "timestamp": time, "cwd": "/nowhere" })];
    for at in 0..30 {
        let (id, content) = (format!("call-{at}"), if at < 2 { "BAD\n" } else { "good\n" });
        let arguments = json!({ "path": format!("{at}.ts"), "content": content });
        let call = json!({ "type": "toolCall", "id": id, "name": "write", "arguments": arguments });
        for message in [
            json!({ "role": "assistant", "model": "model-3", "content": [call] }),
            json!({ "role": "toolResult", "toolCallId": id, "toolName": "write", "content": [], "isError": false }),
        ] {
            let (id, parent) = (pi.len().to_string(), (pi.len() > 1).then(|| (pi.len() - 1).to_string()));
            pi.push(json!({ "type": "message", "id": id, "parentId": parent, "timestamp": time, "message": message }));
        }
    }
    sandbox.write("sessions/other.jsonl", pi.iter().map(|record| record.to_string() + "\n").collect::<String>());

    Transcript::new("clean").on_day(20).prompt("Hello.").save(&sandbox);
    sandbox
}

#[test]
fn transcript_text_cannot_leave_its_script_element() {
    let page = varied().run(&["lint", "sessions", "--format=html"]).exits(1).stdout;
    assert!(page.contains(r"\u003c/script>\u003cimg"));
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(!page.contains("/nowhere"), "the session's folder is private");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn text_stays_text() {
    browse_sessions(&varied(), "text");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn the_address_holds_the_view_and_a_finding_has_a_link() {
    browse_sessions(&team(), "address");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn every_number_follows_the_filters() {
    browse_sessions(&team(), "filters");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn sessions_have_totals_sort_and_lead_to_their_findings() {
    browse_sessions(&team(), "sessions");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn rates_are_by_time_host_and_model() {
    browse_sessions(&team(), "rates");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn it_fits_a_phone() {
    browse_sessions(&team(), "narrow");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn it_shows_resolutions_and_the_steps_before_a_finding() {
    browse_sessions(&eventful(), "history");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn long_lists_keep_the_keyboards_place_and_print_whole() {
    let sandbox = project();
    let lines = "BAD\n".repeat(20);
    for name in 0..10 {
        let session = Transcript::new(&format!("long-{name}"));
        (0..50).fold(session, |session, at| session.create(&format!("file-{at}.ts"), &lines)).save(&sandbox);
    }
    browse_sessions(&sandbox, "long");
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn a_page_without_findings_says_what_was_checked() {
    let sandbox = project();
    Transcript::new("clean").create("a.ts", "good\n").on_day(3).shell("sed -i s/a/b/ unknown.ts", "").save(&sandbox);
    let no_principles = Sandbox::bare();
    Transcript::new("clean").create("a.ts", "good\n").save(&no_principles);
    let pages = [
        page(&sandbox, &["lint", "sessions"], 0),
        page(&sandbox, &["lint"], 0),
        page(&sandbox, &["lint", "missing"], 2),
        page(&no_principles, &["lint", "sessions"], 0),
    ];
    browse(&sandbox, "empty", &pages);
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn a_page_on_files_has_nothing_about_sessions() {
    let sandbox = project();
    for (name, content) in [("src/a.ts", "BAD\n"), ("b.ts", "good\nBAD\n"), ("c.ts", "good\n")] {
        sandbox.write(name, content);
    }
    browse(&sandbox, "files", &[page(&sandbox, &["check", "src", "b.ts", "c.ts"], 1)]);
}

#[test]
#[ignore = "needs Chromium, Node and the packages of .ci/package.json"]
fn stats_writes_the_page_from_the_journal() {
    let sandbox = project();
    let entry = |id: &str, action: &str, principle: &str, day: u32, status: &str| {
        json!({
            "id": id, "action": action, "principle": principle, "level": "insist", "event": "write", "path": "a.ts",
            "line": 7, "text": "<i>BAD", "status": status, "resolution": (action == "denied").then_some("blocked"),
            "host": "claude", "time": format!("2026-01-0{day}T10:00:00Z"), "session": format!("day-{day}"),
        })
    };
    let log = [
        entry("a", "advised", "no-bad", 1, "open"),
        entry("a", "held", "no-bad", 1, "open"),
        entry("b", "denied", "a-colleagues", 2, "fixed"),
        entry("c", "guarded", "no-bad", 3, "open"),
    ];
    sandbox.write("log.jsonl", log.map(|entry| entry.to_string() + "\n").concat());
    browse(&sandbox, "journal", &[page(&sandbox, &["stats", "log.jsonl"], 0), page(&sandbox, &["stats"], 0)]);
}

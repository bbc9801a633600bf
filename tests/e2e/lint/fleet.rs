//! A run split over many machines.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use super::{Transcript, project};
use crate::support::Sandbox;

fn lint(sandbox: &Sandbox, paths: &[&String]) -> Vec<Value> {
    let list: String = paths.iter().flat_map(|path| [path, "\n"]).collect();
    sandbox
        .run_with_input(&["lint", "--no-disk", "--files-from", "-", "--format", "jsonl", "--exit-zero"], list)
        .exits(0)
        .json_lines()
}

/// Findings by id, as the documented recipe joins them: fixed in any copy is fixed. Copies differ in where they are.
fn by_id(findings: Vec<Value>) -> BTreeMap<String, Value> {
    let mut joined = BTreeMap::new();
    for mut finding in findings {
        finding.as_object_mut().unwrap().retain(|key, _| key != "session" && key != "transcript");
        let id = finding["id"].to_string();
        if finding["status"] == "fixed" || !joined.contains_key(&id) {
            joined.insert(id, finding);
        }
    }
    joined
}

#[test]
fn any_split_gives_the_findings_of_one_run() {
    let sandbox = project();
    let start = |id| Transcript::new(id).create("a.ts", "BAD\nBAD\n").shell("echo BAD > b.ts; echo BAD >> b.ts", "");
    let (first, second) = (start("first"), start("second"));
    let fixer = first.fork("fixer").edit("a.ts", None, "BAD\nBAD", "good");
    let sessions = [fixer.fork("grandchild").create("c.ts", "BAD\n"), fixer, second.fork("copy"), first, second];
    let paths = sessions.map(|session| session.save(&sandbox).to_str().unwrap().to_owned());

    let whole = lint(&sandbox, &paths.each_ref());
    assert_eq!(whole.len(), 9);
    let whole = by_id(whole);
    assert_eq!(whole.len(), 9);

    let config = Config { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let property = TestRunner::new(config).run(&prop::array::uniform5(0..3), |machines| {
        let share = |machine| {
            paths.iter().zip(machines).filter(|each| each.1 == machine).map(|each| each.0).collect::<Vec<_>>()
        };
        prop_assert_eq!(&by_id((0..3).flat_map(|machine| lint(&sandbox, &share(machine))).collect()), &whole);
        Ok(())
    });
    property.unwrap();
}

#[test]
fn the_order_is_that_of_the_sessions_however_long_each_takes() {
    let sandbox = project();
    let mut expected = Vec::new();
    for (session, files) in [("a", 150), ("b", 1), ("c", 20), ("d", 1)] {
        (0..files).fold(Transcript::new(session), |each, at| each.create(&at.to_string(), "BAD\n")).save(&sandbox);
        expected.extend((0..files).map(|at| format!("{session} {at}")));
    }
    let findings = sandbox.run(&["lint", "sessions", "--format=jsonl"]).json_lines();
    assert_eq!(super::columns(&findings, &["session", "path"]), expected);
}

//! The library that a principle's own tests use.

use std::fs;

use backseat_detect::testing::{self, Report, Test};
use backseat_detect::{Engine, Source, load};

crate::cases![
    the_library_passes_its_own_tests,
    a_failure_has_its_line_and_both_values,
    a_glob_miss_is_no_quiet_run,
    builders_make_a_session,
    a_detector_that_differs_without_shortcuts_fails
];

const DETECTOR: &str = "import { onDelete, onPrompt, onWrite } from '@wellactually/sdk/v5';
    import { existsSync, readdirSync, statSync } from 'node:fs';
    onWrite({ globs: ['*.ts'], detect: (event) => [...event.written, ...event.removed].filter((l) => l.text.includes('bad')) });
    onPrompt({ detect: (event) => eval(event.text) });
    onDelete({ *detect(event) {
        if (existsSync('/') || !existsSync('.git/HEAD') || statSync('src').size !== 0) throw new Error('not a fixture');
        throw new Error(readdirSync('src').join());
    } });";

fn report(engine: Engine, tests: &str) -> Report {
    report_on(engine, DETECTOR, tests)
}

fn report_on(engine: Engine, detector: &str, tests: &str) -> Report {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("rule");
    for (path, text) in [
        ("principle.md", "# Title"),
        ("detector.ts", detector),
        ("detector.test.ts", tests),
        ("fixtures/app/src/a", ""),
        ("fixtures/app/src/b", ""),
        ("fixtures/app/.git/HEAD", ""),
    ] {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    }
    let principle = load(&[Source::Folder(folder.clone())], None).remove(0).loaded.unwrap();
    testing::run(&principle, &folder, engine, None)
}

fn tests(report: &Report) -> &[Test] {
    report.files[0].tests.as_ref().unwrap()
}

fn the_library_passes_its_own_tests(engine: Engine) {
    let report = report(engine, include_str!("library.test.ts"));
    let failed: Vec<_> = tests(&report).iter().filter(|test| test.failure.is_some()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
    assert!(report.fired && report.stayed_quiet);
    let titles: Vec<_> = tests(&report).iter().filter_map(|test| test.name.strip_prefix("each > ")).collect();
    assert_eq!(titles, ["text a", "no place a", "field b", "spread 1 and 2", "whole [ 1, 2 ]", "single 1"]);
}

fn a_failure_has_its_line_and_both_values(engine: Engine) {
    let code = "import { expect, test } from 'vitest';
        type Gone = 1;
        test('differs', () => {
            expect([{ line: 1 }]).toEqual([{ line: 2 }]);
        });
        test('waits', async () => {});";
    let report = report(engine, code);
    let failures: Vec<_> = tests(&report).iter().map(|test| test.failure.clone().unwrap()).collect();
    assert_eq!(failures.iter().map(|each| each.place.as_ref().unwrap().1).collect::<Vec<_>>(), [4, 6]);
    let shown = |line| format!("[\n  {{\n    line: {line},\n  }},\n]");
    assert_eq!(failures[0].comparison, Some((shown(2), shown(1))));
    assert!(failures[1].message.contains("async"));
}

fn a_glob_miss_is_no_quiet_run(engine: Engine) {
    let code = "import { test } from 'vitest'; import { detect, write } from '@wellactually/sdk/v5/test';
        test('misses', () => detect(write('a.rs', 'fine')));";
    assert!(!report(engine, code).stayed_quiet);
    assert!(report(engine, "import 'node:fs';").files[0].tests.as_ref().unwrap_err().contains("by a test"));
}

fn builders_make_a_session(engine: Engine) {
    let detector = "import { onOutput, onStop, onWrite } from '@backseat/sdk/v1';
        const detect = (event) => { throw JSON.stringify(eval(event.options.show)); };
        onStop({ detect }); onOutput({ detect }); onWrite({ detect });";
    let report = report_on(engine, detector, include_str!("session.test.ts"));
    let failed: Vec<_> = tests(&report).iter().filter(|test| test.failure.is_some()).collect();
    assert!(failed.is_empty() && tests(&report).len() == 4, "{failed:#?}");
}

fn a_detector_that_differs_without_shortcuts_fails(engine: Engine) {
    let detector = "import { onPrompt } from '@backseat/sdk/v1';
        onPrompt({ detect: ({ text }) => Array.from({ length: 20 }, () => ({ match: text[Math.floor(Math.random() * 16)] })) });";
    let code = "import { test } from 'vitest'; import { detect, prompt } from '@backseat/sdk/v1/test';
        test('rolls dice', () => detect(prompt('0123456789abcdef')));";
    let failure = tests(&report_on(engine, detector, code))[0].failure.clone().unwrap();
    assert!(failure.message.contains("but with --no-shortcuts it finds"), "{}", failure.message);
}

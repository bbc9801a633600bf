use std::time::Duration;

use serde_json::json;

use crate::Bench;

fn bench(timeout: Duration) -> Bench {
    Bench::with(|options| {
        options.allowed_binaries = vec!["cmd".into()];
        options.env.extend(std::env::var_os("SYSTEMROOT").map(|folder| ("SYSTEMROOT".into(), folder)));
        options.shell_timeout = timeout;
    })
}

#[test]
fn a_program_gets_its_input_and_reports_its_code_and_both_streams() {
    let bench = bench(Duration::ZERO);
    bench.write("a.cmd", "@echo off\r\nset /p word=\r\necho got %word%\r\n>&2 echo oops\r\nexit 3\r\n");
    let output = bench.call("shell_exec", &json!({"argv": ["cmd", "/c", "a.cmd"], "stdin": "this\r\n"}));
    let expected = "exit_code: 3\ntimed_out: false\ntruncated: false\nstdout:\ngot this\nstderr:\noops";
    assert_eq!(output.text.replace('\r', ""), expected);
}

#[test]
fn a_program_that_never_ends_is_killed() {
    let bench = bench(Duration::from_millis(200));
    bench.write("a.cmd", "@echo off\r\n:again\r\ngoto again\r\n");
    bench.refuses("shell_exec", &json!({"argv": ["cmd", "/c", "a.cmd"]}), "exit_code: -1\ntimed_out: true");
}

#[test]
fn either_slash_is_taken_and_a_name_that_stands_for_another_is_not() {
    let bench = Bench::new();
    bench.ok("write_file", &json!({"path": r"src\a.rs", "content": "x"}));
    assert_eq!(bench.ok("find_files", &json!({"pattern": "src/*.rs"})), "src/a.rs");
    for path in [".env::$DATA", "id_rsa ", ".npmrc.", "src/C:b"] {
        bench.refuses("write_file", &json!({"path": path, "content": "x"}), "not a plain name");
    }
}

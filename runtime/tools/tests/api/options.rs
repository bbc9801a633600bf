use std::time::Duration;

use backseat_tools::{Blocklist, DEFAULT_BINARIES, Options, PromptStyle, Tool, Toolbox, system_prompt};
use serde_json::json;

use crate::Bench;

fn resolve(configure: impl FnOnce(&mut Options)) -> Result<Options, String> {
    let mut options = Options::default();
    options.enabled = true;
    configure(&mut options);
    options.resolve().map_err(|error| error.to_string())
}

#[test]
fn when_off_there_are_no_tools_and_no_checks() {
    let mut options = Options::default();
    options.workdir = "/no/such/folder".into();
    let toolbox = Toolbox::new(options).unwrap();
    assert!(toolbox.tools().is_empty());
    assert!(toolbox.prepare("list_dir", &json!({})).is_err());
}

#[test]
fn unset_options_take_their_defaults() {
    let options = resolve(|_| {}).unwrap();
    assert_eq!(options.workdir, std::env::current_dir().unwrap());
    assert_eq!(options.allowed_binaries, DEFAULT_BINARIES);
    assert_eq!((options.max_read_bytes, options.max_write_bytes), (81_920, 1_048_576));
    assert_eq!((options.shell_timeout, options.max_output_bytes), (Duration::from_secs(30), 65_536));
    assert_eq!((options.git_base.as_str(), options.max_diff_bytes, options.max_log_commits), ("main", 204_800, 50));
    assert!(options.env.is_empty() && !options.allow_overwrite);
}

#[test]
fn binaries_are_tidied_and_must_be_bare() {
    let allow =
        |names: &[&str]| resolve(|options| options.allowed_binaries = names.iter().map(|&n| n.into()).collect());
    assert_eq!(allow(&[" b ", "", "a", "b"]).unwrap().allowed_binaries, ["b", "a"]);
    assert!(allow(&["/bin/sh"]).is_err() && allow(&[r"bin\sh"]).is_err());
}

#[test]
fn the_workdir_expands_only_the_home_folder_and_must_be_one() {
    let workdir = |given: &str| resolve(|options| options.workdir = given.into()).map(|options| options.workdir).ok();
    let home = std::env::home_dir().and_then(|home| backseat_platform::real_path(home).ok());
    for spelling in ["~", " ~/ ", "$HOME", "${HOME}/."] {
        assert_eq!(workdir(spelling), home, "{spelling}");
    }
    for wrong in ["$PWD", "~nobody", "$HOMELY", "Cargo.toml"] {
        assert_eq!(workdir(wrong), None, "{wrong}");
    }
}

#[test]
fn the_blocklist_can_be_extended_or_replaced() {
    let extended = Bench::with(|options| options.blocklist = Blocklist::default().with(["data/private/"]).unwrap());
    extended.refuses("read_file", &json!({"path": "data/private/a.csv"}), "data/private/");
    extended.refuses("read_file", &json!({"path": ".env"}), "blocked");
    let replaced = Bench::with(|options| options.blocklist = Blocklist::new(["*.csv"]).unwrap());
    replaced.ok("write_file", &json!({"path": ".env", "content": ""}));
    assert!(Blocklist::new(["[a"]).is_err());
}

#[test]
fn the_prompt_covers_the_given_tools_once() {
    let bench = Bench::new();
    let mut tools = bench.toolbox.tools().to_vec();
    let gated: Vec<_> = tools.iter().filter(|tool| tool.needs_permission).map(|tool| tool.name.as_str()).collect();
    assert_eq!((tools.len(), gated), (9, vec!["write_file", "edit_file", "shell_exec"]));
    tools.retain(|tool| tool.name != "shell_exec");
    tools.push(Tool::new("silent", "Has no snippet", json!({})));
    let prompt = system_prompt(PromptStyle::default(), &tools);
    assert!(prompt.contains("1. Read") && prompt.contains("\n\nTools:\n- read_file: "));
    assert_eq!(prompt.matches("rather than cat").count(), 1);
    assert!(!prompt.contains("shell_exec") && !prompt.contains("silent"));
    assert_eq!(system_prompt(PromptStyle::Terse, &[]).lines().count(), 1);
}

#[test]
fn bad_arguments_are_named() {
    let bench = Bench::new();
    bench.refuses("nope", &json!({}), "unknown tool \"nope\"");
    bench.refuses("read_file", &json!([]), "JSON object");
    bench.refuses("read_file", &json!({"path": null}), "path is required");
    bench.refuses("read_file", &json!({"path": "a", "offset": -1}), "offset must be");
    bench.refuses("read_file", &json!({"path": "a\u{0}"}), "NUL");
    bench.refuses("write_file", &json!({"path": "a"}), "content is required");
    bench.refuses("shell_exec", &json!({"argv": "ls -l"}), "argv must be an array");
    bench.refuses("grep", &json!({"pattern": "("}), "invalid pattern");
    bench.refuses("find_files", &json!({"pattern": "[a"}), "invalid glob");
}

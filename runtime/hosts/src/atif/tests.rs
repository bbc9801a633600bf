use backseat_model::{Action, Effect};
use serde_json::{Value, json};

use crate::transcript::{self, Report, SavedSession, Source};

/// Each step in a few words, and the report.
pub(crate) fn spell(source: Source) -> (Vec<String>, Report) {
    let mut reader = transcript::open(&SavedSession::of(source));
    let spell = |step: backseat_model::Step| {
        let words = match step.action {
            Action::Prompt { text, .. } => format!("prompt {text}"),
            Action::Aside { text, .. } => format!("aside {text}"),
            Action::Collected { result } => format!("later {:?}", result.exit_code),
            Action::Say { text } => format!("say {text}"),
            Action::Stop { text } => format!("stop {text}"),
            Action::Command { command } => format!("{}$ {command}", step.cwd),
            Action::Ran { result, .. } => {
                format!("{:?} {}", result.exit_code, result.output.unwrap_or_default().trim())
            }
            Action::Ended { outcome, .. } => format!("{outcome:?}"),
            Action::Change(changes) => match &changes[0].effect {
                Effect::Write(text) => format!("write {} {text}", changes[0].path),
                Effect::Unknown => format!("change {}", changes[0].path),
                _ => format!("edit {}", changes[0].path),
            },
            other => format!("{other:?}"),
        };
        step.origin.thread.subagent.as_ref().map_or(words.clone(), |id| format!("{id}: {words}"))
    };
    (reader.by_ref().map(spell).collect(), reader.finish())
}

fn document(agent: &str, steps: &Value) -> Value {
    json!({ "schema_version": "ATIF-v1.7", "agent": { "name": agent, "version": "1" }, "steps": steps })
}

fn read(document: &Value) -> (Vec<String>, Report) {
    spell(Source::Memory {
        name: "run".into(),
        bytes: format!("\u{feff}{document:#}").replace('\n', "\r\n").into_bytes().into(),
    })
}

fn call(tool: &str, arguments: &Value, content: &str) -> Value {
    json!({
        "source": "agent", "message": "",
        "tool_calls": [{ "tool_call_id": "c", "function_name": tool, "arguments": arguments }],
        "observation": { "results": [{ "source_call_id": "c", "content": content }] },
    })
}

#[test]
fn a_known_hosts_tools_are_read_as_its_own() {
    let mut failed = call("Bash", &json!({ "command": "make" }), "reworded");
    failed["extra"] = json!({ "cwd": "/p", "is_sidechain": true, "agent_id": "helper" });
    failed["observation"]["results"][0]["extra"] = json!({
        "tool_result_is_error": true, "tool_result_metadata": { "raw_tool_result": { "content": "Exit code 2\nno rule" } },
    });
    let steps = json!([
        { "source": "user", "message": "old", "is_copied_context": true },
        { "source": "user", "message": [{ "type": "text", "text": "go" }] },
        { "source": "user", "message": "<system-reminder>x" },
        call("Write", &json!({ "file_path": "/p/a", "content": "x" }), "File created"),
        failed,
        { "source": "agent", "message": "Done." },
    ]);
    let expected = ["prompt go", "write /p/a x", "helper: /p$ make", "helper: Some(2) no rule", "stop Done."];
    assert_eq!(read(&document("claude-code", &steps)).0, expected);
}

fn user(message: &str) -> Value {
    json!({ "source": "user", "message": message })
}

/// A call of Claude Code's, with the details that Harbor keeps of its result.
fn detailed(tool: &str, arguments: &Value, content: &str, details: &Value) -> Value {
    let mut step = call(tool, arguments, "reworded");
    step["observation"]["results"][0]["extra"] =
        json!({ "tool_result_metadata": { "raw_tool_result": { "content": content }, "tool_use_result": details } });
    step
}

#[test]
fn claude_codes_own_messages_are_told_from_the_users() {
    let steps = json!([
        user("<command-message>ship</command-message>\n<command-name>/ship</command-name>"),
        user("Push it."),
        call("Skill", &json!({ "skill": "git" }), "Launching skill: git"),
        user("How to use git"),
        { "source": "agent", "message": "API Error", "model_name": "<synthetic>" },
        user("Stop hook feedback:\nCommit."),
        user("<ide_opened_file>a\n\nb</ide_opened_file>\n\nFix\n\nthis.\n\n{\"type\": \"image\", \"source\": {}}"),
        { "source": "agent", "message": "First I will" },
        user("[Request interrupted by user]"),
    ]);
    let expected = ["aside /ship", "aside Push it.", "prompt Fix\n\nthis.", "say First I will"];
    assert_eq!(read(&document("claude-code", &steps)).0, expected);
}

#[test]
fn claude_codes_later_results_and_reports_reach_the_history() {
    let job = json!({ "command": "make", "run_in_background": true });
    let steps = json!([
        detailed("Bash", &job, "Command running in background with ID: j", &json!({ "backgroundTaskId": "j" })),
        user("<task-notification><task-id>j</task-id><summary>ended (exit code 2)</summary></task-notification>"),
        detailed("Task", &json!({ "prompt": "Look." }), "Found.", &json!({ "agentId": "x", "content": "Found." })),
    ]);
    assert_eq!(read(&document("claude-code", &steps)).0[2..], ["later Some(2)", "x: say Found."]);
}

#[test]
fn a_call_of_claude_codes_without_a_result_printed_nothing_if_the_turn_went_on() {
    let mut silent = call("Bash", &json!({ "command": "rm a" }), "");
    silent["observation"].take();
    assert_eq!(read(&document("claude-code", &json!([silent, silent]))).0, ["/$ rm a", "Some(0) ", "/$ rm a"]);
}

#[test]
fn exit_codes_come_out_of_each_agents_wording() {
    for (tool, content, expected) in [
        ("bash", r#"{"returncode": 3, "output": "out"}"#, "Some(3) out"),
        ("bash", "<returncode>3</returncode>\n<output>\nout\n</output>", "Some(3) out"),
        (
            "execute_bash",
            "out\n[The command completed with exit code 3.]\n[Current working directory: /app]",
            "Some(3) out",
        ),
        ("bash_run", "(exit code 3) out", "Some(3) out"),
        ("developer__shell", "out", "None out"),
        ("bash", r#"{"returncode": -1, "output": "", "exception_info": "action was not executed"}"#, "Unknown"),
    ] {
        let steps = json!([call(tool, &json!({ "command": "ls /app/a /tmp" }), content)]);
        assert_eq!(read(&document("other", &steps)).0, ["/app$ ls /app/a /tmp", expected], "{content}");
    }
}

#[test]
fn editors_go_by_their_usual_names() {
    let steps = json!([
        call("str_replace_editor", &json!({ "command": "create", "path": "/app/a", "file_text": "x" }), "File created"),
        call("text_editor", &json!({ "command": "str_replace", "path": "/app/a", "old_str": "y" }), "ERROR: not found"),
        call(
            "swe_agent_action",
            &json!({ "raw_action": "str_replace_editor insert /app/a --insert_line 1 --new_str 'y z'" }),
            ""
        ),
        call("write", &json!({ "keystrokes": "[write] {\"file_path\":\"/app/b\",\"content\":\"cu...(+9 chars)" }), ""),
        call("novelty", &json!({}), ""),
        call("finish", &json!({ "message": "Done." }), ""),
    ]);
    let (steps, report) = read(&document("other", &steps));
    assert_eq!(steps, ["write /app/a x", "Failed", "edit /app/a", "change /app/b", "stop Done."]);
    assert_eq!((report.unseen, Vec::from_iter(report.unknown_tools)), (1, vec![("novelty".to_owned(), 1)]));
}

#[test]
fn a_screen_is_shared_out_among_what_was_typed() {
    let typed = ["cd sub\n", "C-c", "ls\n"].map(|keys| json!({ "keystrokes": keys }));
    let message = json!({ "analysis": "Looking.", "commands": typed }).to_string();
    let screen = "New Terminal Output:\nroot@box:/src# cd sub\nroot@box:/src/sub# ls\na b\nroot@box:/src/sub# ";
    let steps =
        json!([{ "source": "agent", "message": message, "observation": { "results": [{ "content": screen }] } }]);
    assert_eq!(
        read(&document("terminus-2", &steps)).0,
        ["say Looking.", "/src$ cd sub", "None ", "/src/sub$ ls", "None a b"]
    );
}

#[test]
fn calls_may_be_written_into_the_message() {
    for message in [
        "So.\n<function=execute_bash>\n<parameter=command>ls /app</parameter>\n</function>",
        "So.\n```bash\nls /app\n```",
    ] {
        let steps =
            json!([{ "source": "agent", "message": message, "observation": { "results": [{ "content": "a" }] } }]);
        assert_eq!(read(&document("other", &steps)).0, ["say So.", "/app$ ls /app", "None a"]);
    }
    let advice = json!([{ "source": "agent", "message": "```bash\nls\n```" }]);
    assert_eq!(read(&document("other", &advice)).0, ["stop ```bash\nls\n```"]);
}

#[test]
fn an_embedded_subagent_acts_where_it_is_named() {
    let named = json!({ "source": "system", "observation": { "results": [{ "subagent_trajectory_ref": [{ "trajectory_id": "s" }] }] } });
    let mut main = document("other", &json!([named, { "source": "agent", "message": "Done." }]));
    let mut inner = document("other", &json!([{ "source": "agent", "message": "Found." }]));
    inner["trajectory_id"] = "s".into();
    main["subagent_trajectories"] = json!([inner]);
    assert_eq!(read(&main).0, ["s: stop Found.", "stop Done."]);
}

#[test]
fn the_task_and_reward_are_around_the_document_or_beside_it() {
    let run = document("other", &json!([]));
    let report = read(&json!({ "task_name": "sort", "reward": 1, "trajectory": run })).1;
    assert_eq!((report.host, report.task.as_deref(), report.reward), ("atif", Some("sort"), Some(1.0)));

    let job = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("agent/trajectory.json", &*run.to_string()),
        ("result.json", r#"{"task_name":"sort"}"#),
        ("verifier/reward.txt", "0.5\r\n"),
    ] {
        let path = job.path().join("sort__1").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let report = spell(Source::File(job.path().join("sort__1/agent/trajectory.json"))).1;
    assert_eq!((&*report.id, report.task.as_deref(), report.reward), ("sort__1", Some("sort"), Some(0.5)));
}

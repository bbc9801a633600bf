//! The tools of the agents that evaluations run. They are many and much alike, so each goes by its usual names.

use std::collections::HashMap;

use backseat_model::history::Outcome;
use backseat_model::{Action, Effect, Hunk, Replacement, Row, ShellResult};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::printed::{self, Screen};
use crate::json::{self, Fields};
use crate::names::Names;
use crate::transcript::Log;
use crate::{Meaning, ToolCall, call};

/// These type into a terminal that stays open.
const TERMINALS: Names = Names("bash_command bash_session");
/// One of these words is in the name of every other tool that runs a command.
const SHELL_WORDS: [&str; 6] = ["bash", "shell", "command", "terminal", "exec", "run"];
const EDITORS: Names = Names("file_editor str_replace_based_edit_tool str_replace_editor text_editor");
const FINISHES: Names = Names("attempt_completion finish mark_task_complete submit task_done");
const IDLE: Names = Names(
    "bash_background_output bash_output find glob grep list_dir list_directory list_files ls search_files \
    task_tracker think todo_write todowrite update_plan web_fetch web_search",
);
/// The folders at the top that hold no project.
const SYSTEM: Names = Names("bin dev etc lib logs opt proc root run sbin sys tmp usr var");

/// A call of a tool.
pub(crate) struct Tool {
    /// It pairs the call with its result. Some models use the same one in every reply, so steps go by their keys.
    pub id: String,
    pub name: String,
    pub input: Box<RawValue>,
}

/// What a call was answered.
#[derive(Default)]
pub(crate) struct Answer {
    pub text: String,
    /// The exit code, where the record has it apart from the text.
    pub exit_code: Option<i32>,
    pub failed: bool,
    pub refused: bool,
}

impl Answer {
    pub fn of(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Tool {
    pub fn made(name: &str, input: &Value) -> Self {
        Self { id: String::new(), name: name.to_owned(), input: to_raw_value(input).unwrap_or_default() }
    }

    /// Whether the agent hands in its work with it.
    pub fn is_finish(&self) -> bool {
        FINISHES.has(&self.name)
    }

    /// The final message that it carries.
    pub fn report(&self) -> Option<String> {
        first(&Fields::of(&self.input), &["message", "answer", "result", "summary"]).filter(|text| !text.is_empty())
    }

    /// Whether it is the command by which mini-SWE-agent hands in its work.
    pub(super) fn submits(&self) -> bool {
        self.input.get().contains("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
    }

    pub(super) fn is_typed(&self) -> bool {
        TERMINALS.has(&self.name)
    }

    /// Whether a converter has put its input under `keystrokes`, whatever the tool.
    pub(super) fn is_flattened(&self) -> bool {
        Fields::of(&self.input).has("keystrokes")
    }

    /// Logs the call, and what came of it if it was answered.
    pub fn log(&self, key: &str, answer: Option<Answer>, log: &mut Log) {
        let ToolCall { action, folder, .. } = match self.meaning(log) {
            Meaning::Call(call) => call,
            Meaning::Idle => return,
            Meaning::Unknown => return log.unknown_tool(&self.name),
        };
        let stamp = log.stamp(key, folder.as_deref()).of_call(key);
        if matches!(action, Action::Command { .. } | Action::Tool { .. }) {
            log.push_stamped(stamp.clone(), action.clone());
        }
        let Some(Answer { text, exit_code, failed, refused }) = answer else { return };
        let is_error =
            failed || call::opens_with(&text, &["ERROR:", "Error:", "Error ", "No replacement was performed"]);
        let ending = match action {
            _ if refused => call::ended(action, Outcome::Refused, &text),
            Action::Command { command } => match printed::result(&text) {
                Some(result) if !failed || result.exit_code.is_some() => {
                    Action::Ran { command, result: ShellResult { exit_code: exit_code.or(result.exit_code), ..result } }
                }
                _ => call::ended(Action::Command { command }, Outcome::Unknown, &text),
            },
            _ if is_error => call::ended(action, Outcome::Failed, &text),
            Action::Tool { .. } => call::ended(action, Outcome::Ok, ""),
            _ => action,
        };
        log.push_stamped(stamp, ending);
        log.set_folder(printed::folder_after(&text));
    }

    /// Logs what was typed into a terminal that then showed this `screen`.
    pub(super) fn log_typed(&self, key: &str, mut screen: Option<&mut Screen>, log: &mut Log) {
        let Meaning::Call(ToolCall { action: Action::Command { command }, .. }) = self.meaning(log) else { return };
        let (folder, output) = screen.as_mut().and_then(|screen| screen.take(&command)).unzip();
        let is_absolute = |folder: &&str| folder.starts_with('/');
        log.set_folder(folder.filter(is_absolute));
        let stamp = log.stamp(key, None).of_call(key);
        log.push_stamped(stamp.clone(), Action::Command { command: command.clone() });
        // A screen wraps lines and loses those that scroll off it, so no file can be learnt from it.
        let result = ShellResult { output, truncated: true, ..ShellResult::default() };
        log.push_stamped(stamp, Action::Ran { command, result });
        log.set_folder(screen.and_then(|screen| screen.folder()).filter(is_absolute));
    }

    fn meaning(&self, log: &mut Log) -> Meaning {
        let name = self.name.to_ascii_lowercase();
        let raw = json::unquote(&self.input);
        let outer = Fields::of(&raw);
        // A converter words a call that is no command as `[name] {…}`, and cuts a long one.
        let flattened = outer
            .string("keystrokes")
            .and_then(|keys| Some(keys.strip_prefix(&format!("[{}] ", self.name))?.to_owned()));
        let parsed = flattened.as_deref().map(serde_json::from_str::<Fields>);
        let input = parsed.as_ref().map_or(Some(&outer), |parsed| parsed.as_ref().ok());
        if IDLE.has(&name) || FINISHES.has(&name) {
            return Meaning::Idle;
        }
        let Some(input) = input else {
            log.report.unseen += 1;
            let path = flattened.as_deref().and_then(|start| start.split_once("path\":\"")?.1.split_once('"'));
            let changes = name.contains("write") || name.contains("edit");
            return path
                .filter(|_| changes)
                .map_or(Meaning::Idle, |(path, _)| Meaning::Call(ToolCall::change(path.into(), Effect::Unknown)));
        };
        let verb = if EDITORS.has(&name) { input.string("command").unwrap_or_default() } else { name.clone() };
        Meaning::of(match verb.as_str() {
            "read" | "read_file" | "view" | "view_file" => path(input).map(|path| ToolCall::read(path, None, None)),
            "create" | "create_file" | "write" | "write_file" | "write_to_file" => path(input)
                .zip(first(input, &["file_text", "content"]))
                .map(|(path, text)| ToolCall::change(path, Effect::Write(text))),
            "edit" | "edit_file" | "multi_edit" | "multiedit" | "replace" | "str_replace" => edit(input),
            "insert" => insert(input),
            "undo_edit" => path(input).map(|path| ToolCall::change(path, Effect::Unknown)),
            "apply_patch" => first(input, &["input", "patch"]).and_then(|patch| ToolCall::patch(&patch)),
            "python" | "execute_ipython_cell" => {
                input.string("code").map(|code| ToolCall::command(python(&code), None))
            }
            "swe_agent_action" => {
                return input.string("raw_action").map_or(Meaning::Unknown, |action| swe_agent(&action, log));
            }
            _ if self.name.starts_with("mcp__") => return ToolCall::foreign(&self.name, &raw),
            _ if SHELL_WORDS.iter().any(|word| name.contains(word)) => return command(input, self.is_typed()),
            _ => None,
        })
    }
}

fn first(input: &Fields, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| input.string(key))
}

fn path(input: &Fields) -> Option<String> {
    first(input, &["path", "file_path", "filePath", "file"])
}

fn command(input: &Fields, is_typed: bool) -> Meaning {
    let words = || Some(crate::codex::tools::script(&input.get::<Vec<String>>("command")?));
    let Some(command) = first(input, &["command", "cmd", "keystrokes", "input"]).or_else(words) else {
        return if is_typed { Meaning::Idle } else { Meaning::Unknown };
    };
    let keys = command.trim();
    let is_key = keys.len() < 2 || (keys.starts_with("C-") && keys.len() == 3) || matches!(keys, "Enter" | "Escape");
    let is_input = input.flag("is_input") || input.string("is_input").is_some_and(|flag| flag == "true");
    if keys.is_empty() || (is_typed && is_key) || is_input {
        return Meaning::Idle;
    }
    let command = if is_typed { keys.to_owned() } else { command };
    Meaning::Call(ToolCall::command(command, first(input, &["workdir", "cwd"])))
}

/// The command that runs a program of Python's.
fn python(code: &str) -> String {
    let longest = code.lines().filter(|line| line.starts_with("PYTHON")).map(str::len).max().unwrap_or(0);
    let delimiter = format!("PYTHON{}", "_".repeat(longest));
    format!("python3 - <<'{delimiter}'\n{code}\n{delimiter}")
}

fn edit(input: &Fields) -> Option<ToolCall> {
    let replacement = |edit: &Fields| {
        let old = first(edit, &["old_str", "old_string", "oldString", "old_text"])?;
        let new = first(edit, &["new_str", "new_string", "newString", "new_text"]).unwrap_or_default();
        Some(Replacement { old, new, all: edit.flag("replace_all"), with_newline: false })
    };
    let several = || input.objects("edits").iter().map(replacement).collect();
    ToolCall::edit(path(input)?, replacement(input).map(|only| vec![only]).or_else(several)?)
}

fn insert(input: &Fields) -> Option<ToolCall> {
    let after: u32 = input.number("insert_line").or_else(|| input.string("insert_line")?.trim().parse().ok())?;
    let rows = first(input, &["insert_text", "new_str"])?.lines().map(|line| Row::Added(line.to_owned())).collect();
    Some(ToolCall::change(
        path(input)?,
        Effect::Patch(vec![Hunk {
            old_start: Some(after.saturating_add(1)),
            anchors: Vec::new(),
            at_end: false,
            rows,
        }]),
    ))
}

/// SWE-agent's editor is a command in its shell.
fn swe_agent(action: &str, log: &mut Log) -> Meaning {
    let words = action.starts_with("str_replace_editor ").then(|| shlex::split(action)).flatten().unwrap_or_default();
    let [name, verb, path, options @ ..] = &words[..] else {
        return if action.trim() == "submit" {
            Meaning::Idle
        } else {
            Meaning::Call(ToolCall::command(action.to_owned(), None))
        };
    };
    let mut input = serde_json::json!({ "command": verb, "path": path });
    for [option, value] in options.as_chunks().0 {
        input[option.trim_start_matches('-')] = value.as_str().into();
    }
    Tool::made(name, &input).meaning(log)
}

/// The folder at the top that the `inputs` of a run's calls name most often, for a record that names none.
pub(crate) fn likely_folder<'a>(inputs: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in inputs.flat_map(|input| input.split([' ', '"', '\'', '\\'])) {
        let top = word.strip_prefix('/').and_then(|path| path.split(['/', '<']).next()).unwrap_or_default();
        if top.len() > 1 && top.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_' || c == b'-') && !SYSTEM.has(top)
        {
            *counts.entry(top).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|(top, count)| (*count, *top)).map(|(top, _)| format!("/{top}"))
}

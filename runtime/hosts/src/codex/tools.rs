//! Codex's tools, under the names that its hooks give them and those in its older rollouts.

use backseat_model::history::Outcome;
use backseat_model::{Action, ShellResult, path};
use serde_json::value::RawValue;

use crate::call::{self, ran};
use crate::json::{self, Fields};
use crate::names::Names;
use crate::{Host, Meaning, Response, ToolCall, shown};

/// How the messages start that Codex itself sends in the user's name.
pub(crate) const NOT_PROMPTS: &[&str] = &[
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_shell_command>",
    "<hook_prompt",
];

/// The tools that run a command.
pub(super) const SHELLS: Names = Names("Bash exec_command shell shell_command local_shell container.exec");

/// The tools that cause no event.
const IDLE: Names = Names(
    "close_agent create_goal followup_task get_goal grep_files interrupt_agent list_agents list_dir \
    list_mcp_resource_templates list_mcp_resources read_mcp_resource request_permissions request_user_input \
    resume_agent send_input send_message tool_search update_goal update_plan view_image wait wait_agent web_search \
    write_stdin",
);

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    // Hooks join a tool's namespace to its name with nothing between.
    Meaning::of(match tool.strip_prefix("collaboration").unwrap_or(tool) {
        name if SHELLS.has(name) => command(&input),
        "apply_patch" => {
            let body = ["command", "patch", "input"].iter().find_map(|key| input.string(key));
            body.or_else(|| json::nested(raw)).and_then(|body| apply_patch(&body, None))
        }
        "read_file" => input.string("file_path").map(|path| ToolCall::read(path, None, None)),
        "spawn_agent" => match input.string("message") {
            Some(message) if !is_encrypted(&message) => Some(ToolCall::brief(message)),
            _ => return Meaning::Idle,
        },
        name if IDLE.has(name) => return Meaning::Idle,
        _ => return ToolCall::foreign(tool, raw),
    })
}

/// The service encrypts briefs into one long word.
fn is_encrypted(message: &str) -> bool {
    message.len() > 64 && message.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte))
}

fn command(input: &Fields) -> Option<ToolCall> {
    let folder = input.string("workdir").or_else(|| input.string("working_directory"));
    if let Some(text) = input.string("command").or_else(|| input.string("cmd")) {
        return Some(ToolCall::command(text, folder));
    }
    match &input.get::<Vec<String>>("command")?[..] {
        [program, body] if program == "apply_patch" || program == "applypatch" => apply_patch(body, folder),
        words => Some(ToolCall::command(script(words), folder)),
    }
}

fn apply_patch(body: &str, folder: Option<String>) -> Option<ToolCall> {
    // With several environments, a line after the first names the one to patch.
    let lines = body.split_inclusive('\n').filter(|line| !line.starts_with("*** Environment ID:"));
    Some(ToolCall { folder, ..ToolCall::patch(&lines.collect::<String>())? })
}

/// The script in a command line such as `bash -lc SCRIPT`, or else the command line as a shell would take it.
pub(crate) fn script(words: &[String]) -> String {
    if let [program, .., flag, script] = words {
        let program = path::absolute("/", &program.to_ascii_lowercase());
        let is_shell = ["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"]
            .contains(&path::name(&program).trim_end_matches(".exe"));
        if is_shell && ["-c", "-lc", "-Command", "/c"].iter().any(|known| flag.eq_ignore_ascii_case(known)) {
            return script.clone();
        }
    }
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}

pub(crate) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let text = response.text().unwrap_or_default();
    let report = Printed::parse(&text);
    match call.action {
        Action::Command { .. } if response.failed => None,
        Action::Command { command } => Some(match report {
            Some(report) => Action::Ran { command, result: report.into_result() },
            // Hooks get the output alone.
            None => ran(command, &text, None, is_cut(&text)),
        }),
        Action::Change(_) => {
            let bare_success = text.is_empty() || ["Success", "Exit code: 0"].iter().any(|sign| text.starts_with(sign));
            let is_applied = report.map_or(bare_success, |report| report.exit_code == Some(0));
            Some(if is_applied { call.action } else { Host::Codex.ended(call.action, response) })
        }
        Action::Read { .. } => Some(call.action),
        _ => None,
    }
}

/// How a call ended that gave only this reason.
pub(crate) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let first_line = reason.lines().next().unwrap_or_default();
    let is_refusal = ["blocked by", "rejected", "Rejected(", "approval policy is", "user cancelled"];
    if is_refusal.iter().any(|words| first_line.contains(words)) && !first_line.contains("verification failed") {
        Outcome::Refused
    } else {
        call::unrefused(asked)
    }
}

/// The lines that a call types into a running program, such as a shell. No hook is told of them.
pub(super) fn typed_command(tool: &str, input: &RawValue) -> Option<Action> {
    let typed = (tool == "write_stdin").then(|| Fields::of(input).string("chars"))??;
    let lines = typed.rsplit_once(['\n', '\r'])?.0.trim_matches(|sign: char| sign.is_control() || sign == ' ');
    (!lines.is_empty()).then(|| Action::Command { command: lines.to_owned() })
}

/// The user's answers to `request_user_input`.
pub(super) fn answers(input: &RawValue, output: &str) -> String {
    let answers = serde_json::from_str::<Fields>(output).unwrap_or_default().object("answers");
    crate::transcript::answers(Fields::of(&json::unquote(input)).objects("questions").iter().filter_map(|asked| {
        let chosen: Vec<String> = answers.object(&asked.string("id")?).get("answers")?;
        Some((asked.string("question")?, chosen.join(", ")))
    }))
}

/// A message from another agent, unless it is a report, which the sender's own rollout has, or is encrypted.
pub(super) fn agent_message(item: &Fields) -> Option<String> {
    let parts = item.objects("content");
    let text = parts.iter().find_map(|part| part.string("text"))?;
    let (_, plain) = text.split_once("Payload:\n").filter(|(head, _)| !head.contains("FINAL_ANSWER"))?;
    let sealed = parts.iter().find_map(|part| part.string("encrypted_content")).filter(|text| !is_encrypted(text));
    Some(plain.to_owned() + &sealed.unwrap_or_default())
}

/// A command's output, with the facts that Codex wraps it in for the model.
#[derive(Default)]
pub(super) struct Printed {
    pub output: String,
    pub exit_code: Option<i32>,
    /// The number by which the model can ask for more, if the command is still running.
    pub running: Option<i64>,
}

impl Printed {
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with('{') {
            let fields: Fields = serde_json::from_str(text).ok()?;
            let exit_code = Some(fields.object("metadata").number("exit_code")?);
            return Some(Self { output: fields.string("output")?, exit_code, running: None });
        }
        ["Chunk ID: ", "Wall time: ", "Exit code: "].iter().find(|opening| text.starts_with(**opening))?;
        let (header, output) = text.split_once("\nOutput:").filter(|(header, _)| header.contains("Wall time: "))?;
        Some(Self {
            output: output.strip_prefix('\n').unwrap_or(output).to_owned(),
            exit_code: ["Exit code: ", "exited with code "].iter().find_map(|label| shown::number_after(header, label)),
            running: shown::number_after(header, "running with session ID "),
        })
    }

    pub fn into_result(self) -> ShellResult {
        let truncated = is_cut(&self.output);
        ShellResult { output: Some(self.output), truncated, exit_code: self.exit_code, ..ShellResult::default() }
    }
}

/// Whether Codex left out the middle of an output.
pub(super) fn is_cut(output: &str) -> bool {
    ["Total output lines: ", "Warning: truncated output"].iter().any(|opening| output.starts_with(opening))
        || [" truncated…", " truncated ...", " truncated for persistence", "[... omitted ", " bytes omitted"]
            .iter()
            .any(|mark| output.contains(mark))
}

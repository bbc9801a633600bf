//! What becomes of the commands and subagents that Claude Code runs in the background.

use std::collections::VecDeque;

use backseat_model::{Action, ShellResult};
use serde::{Deserialize, Serialize};

use crate::call::SOME_FAILURE;
use crate::json::Fields;
use crate::transcript::{Log, fingerprint};
use crate::{Response, shown};

/// How many background commands are remembered.
const MAX_COMMANDS: usize = 64;

/// The latest background commands of a transcript.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Background(VecDeque<Command>);

#[derive(Serialize, Deserialize)]
struct Command {
    task: String,
    call: String,
    /// How many bytes of its output have been collected.
    printed: usize,
}

/// What the agent is shown of a background command's output.
enum Printed<'a> {
    All(&'a str),
    More(&'a str),
    Nothing,
}

impl Background {
    /// Notes the command `call`, if its result says that it goes on in the background.
    pub fn start(&mut self, call: &str, response: &Response) {
        if let Some(task) = super::shell::background_task(response) {
            if self.0.len() >= MAX_COMMANDS {
                self.0.pop_front();
            }
            self.0.push_back(Command { task, call: call.to_owned(), printed: 0 });
        }
    }

    /// Logs the result of `TaskOutput`, or of the older `BashOutput`, which gives only what is new.
    pub fn collect(&mut self, key: &str, response: &Response, log: &mut Log) {
        let (details, text) = (response.details::<Fields>().unwrap_or_default(), response.whole_text());
        if let Some(shell) = details.string("shellId") {
            let streams = ["stdout", "stderr"].iter().filter_map(|stream| details.string(stream));
            let output = streams.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
            return self.log(key, &shell, &Printed::More(&output), details.number("exitCode"), log);
        }
        let Some(task) = tag(&text, "task_id") else { return };
        // The output may hold anything, so the other tags are looked for before it.
        let head = text.split("<output>").next().unwrap_or_default();
        let output = outer_tag(&text, "output").map(|output| output.trim_matches('\n'));
        if tag(head, "task_type") == Some("local_agent") {
            if tag(head, "status") == Some("completed") {
                report(task, output.unwrap_or_default(), log);
            }
        } else {
            let code = tag(head, "exit_code").and_then(|code| code.parse().ok());
            self.log(key, task, &output.map_or(Printed::Nothing, Printed::All), code, log);
        }
    }

    /// Logs a read of the file that a command's output is written to, if `action` is one.
    pub fn read(&mut self, key: &str, action: &Action, log: &mut Log) {
        if let Action::Read { path, shown: Some(shown) } = action
            && let Some(task) = path.rsplit(['/', '\\']).next().and_then(|name| name.strip_suffix(".output"))
        {
            let text = shown.text.trim_end_matches('\n');
            self.log(key, task, &if shown.start == 1 { Printed::All(text) } else { Printed::More(text) }, None, log);
        }
    }

    /// Logs what a `<task-notification>` tells.
    pub fn notify(&mut self, key: &str, text: &str, log: &mut Log) {
        for note in text.split("<task-notification>").skip(1) {
            let Some(task) = tag(note, "task-id") else { continue };
            if let Some(result) = outer_tag(note, "result") {
                report(task, result, log);
                continue;
            }
            let summary = tag(note, "summary").unwrap_or_default();
            let code = summary.rfind("exit code ").and_then(|at| shown::number_after(&summary[at..], "exit code "));
            if code.is_some() {
                self.log(key, task, &Printed::Nothing, code, log);
            } else if tag(note, "status") == Some("failed") {
                let result = ShellResult { exit_code: Some(SOME_FAILURE), code_is_guess: true, ..Default::default() };
                self.push(key, task, result, log);
            }
        }
    }

    fn log(&mut self, key: &str, task: &str, printed: &Printed, exit_code: Option<i32>, log: &mut Log) {
        let Some(command) = self.0.iter_mut().rfind(|command| command.task == task) else { return };
        let output = match printed {
            Printed::All(all) => Some(all.get(std::mem::replace(&mut command.printed, all.len())..).unwrap_or(all)),
            Printed::More(more) => Some(*more),
            Printed::Nothing => None,
        };
        let output = output.filter(|output| !output.is_empty()).map(str::to_owned);
        if output.is_some() || exit_code.is_some() {
            self.push(key, task, ShellResult { output, exit_code, ..ShellResult::default() }, log);
        }
    }

    fn push(&self, key: &str, task: &str, result: ShellResult, log: &mut Log) {
        if let Some(command) = self.0.iter().rfind(|command| command.task == task) {
            let stamp = log.stamp(&format!("{key}:{task}"), None).of_call(&command.call);
            log.push_stamped(stamp, Action::Collected { result });
        }
    }
}

/// Logs a subagent's report as its parent got it, unless the subagent's own transcript has it.
pub(super) fn report(subagent: &str, text: &str, log: &mut Log) {
    if !log.has_transcript_of(subagent) {
        let text = text.trim();
        let stamp = log.stamp(&format!("{subagent}:{}", fingerprint(text)), None).of_subagent(subagent);
        log.say(stamp, text.to_owned());
    }
}

/// What the first `<name>` holds.
pub(super) fn tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

/// What lies between the first `<name>` and the last `</name>`.
fn outer_tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.rsplit_once(&format!("</{name}>"))?.0)
}

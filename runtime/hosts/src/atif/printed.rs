//! A command's output and exit code, out of the wording that each agent wraps them in.

use backseat_model::ShellResult;

use crate::json::Fields;
use crate::shown::number_after;

/// What a shell tool answered. Nothing, if it says that the command did not run.
pub(super) fn result(text: &str) -> Option<ShellResult> {
    let mut result = ShellResult::default();
    let object: Fields =
        if text.starts_with('{') { serde_json::from_str(text).unwrap_or_default() } else { Fields::default() };
    let output = if object.has("returncode") {
        // mini-SWE-agent gives a negative code to a command that timed out or was not run.
        result.exit_code = object.number("returncode").filter(|code| *code >= 0);
        if object.string("exception_info").is_some_and(|reason| reason.contains("not executed")) {
            return None;
        }
        result.truncated = object.has("output_tail");
        let ends = ["output_head", "output_tail"].map(|key| object.string(key).unwrap_or_default());
        object.string("output").unwrap_or_else(|| ends.join("\n…\n"))
    } else if let Some(rest) = text.strip_prefix("<returncode>") {
        result.exit_code = number_after(text, "<returncode>");
        result.truncated = rest.contains("<output_tail>");
        let output = rest.split_once("<output>\n").and_then(|(_, rest)| rest.rsplit_once("</output>"));
        output.map_or(rest, |(output, _)| output).to_owned()
    } else if text.starts_with("(exit code ") {
        result.exit_code = number_after(text, "(exit code ");
        let output = text.split_once(") ").map_or("", |(_, output)| output);
        if output == "Command completed with no output" { "" } else { output }.to_owned()
    } else if let Some((output, _)) = text.rsplit_once("[The command completed with exit code ") {
        result.exit_code = number_after(&text[output.len()..], "exit code ");
        output.trim_end_matches('\n').to_owned()
    } else if text.starts_with("(Error executing command") {
        return None;
    } else {
        text.to_owned()
    };
    result.truncated |= is_cut(&output) || output.contains("truncated") || output.contains("bytes omitted");
    Some(ShellResult { output: Some(output), unindented: text.starts_with("(exit code "), ..result })
}

/// Whether a converter kept only the start of a text.
pub(super) fn is_cut(text: &str) -> bool {
    text.ends_with(" chars)") && text.contains("...(+")
}

/// The folder that `OpenHands`' shell is in after a command.
pub(super) fn folder_after(text: &str) -> Option<&str> {
    Some(text.rsplit_once("[Current working directory: ")?.1.split_once(']')?.0)
}

/// The folder that the first prompt in a terminal shows.
pub(super) fn first_folder(text: &str) -> Option<String> {
    text.lines().find_map(prompt).map(|(folder, _)| folder.to_owned()).filter(|folder| folder.starts_with('/'))
}

/// The folder in a prompt such as `root@box:/app# `, and what was typed after it.
fn prompt(line: &str) -> Option<(&str, &str)> {
    let (who, rest) = line.split_once(':')?;
    let (folder, typed) = rest.split_once(['#', '$'])?;
    let is_user = who.rsplit(' ').next()?.contains('@') && who.matches(' ').count() <= 1;
    (is_user && folder.starts_with(['/', '~'])).then(|| (folder, typed.trim()))
}

/// What a terminal shows, from the part that has not been matched to a command on.
pub(super) struct Screen<'a> {
    lines: Vec<&'a str>,
    next: usize,
}

impl<'a> Screen<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: text.lines().collect(), next: 0 }
    }

    /// The folder in which `command` was typed and what it printed, if it is still on the screen.
    pub fn take(&mut self, command: &str) -> Option<(&'a str, String)> {
        let first = command.lines().next()?.trim();
        let (at, folder) = self.lines.iter().enumerate().skip(self.next).find_map(|(at, line)| {
            // A long line is wrapped.
            let (folder, _) = prompt(line).filter(|(_, typed)| !typed.is_empty() && first.starts_with(typed))?;
            Some((at, folder))
        })?;
        let own = self.lines[at + 1..].iter().take_while(|line| prompt(line).is_none());
        self.next = at + 1 + own.clone().count();
        // The shell repeats each further line of a command after `> `.
        let output: Vec<&str> =
            own.copied().skip_while(|line| command.contains('\n') && line.starts_with('>')).collect();
        Some((folder, output.join("\n").trim_end().to_owned()))
    }

    /// The folder of the last prompt.
    pub fn folder(&self) -> Option<&'a str> {
        self.lines.iter().rev().find_map(|line| prompt(line)).map(|(folder, _)| folder)
    }
}

//! `new --command`: a rule against one shell command.

use anyhow::Context as _;

use super::draft::{self, Draft};

pub fn draft(id: &str, example: &str, advice: Option<&str>) -> anyhow::Result<Draft> {
    let example = example.trim();
    let commands = backseat_shell::commands(example);
    let last = commands.last().with_context(|| format!("--command `{example}` runs no program"))?;
    // A bare assignment or redirection has no name, and PowerShell's may be given one that is not in its text.
    let words = [&last.name].into_iter().chain(&last.env).chain(&last.outputs).chain(&last.args);
    let trigger = words.map(String::as_str).find(|word| !word.is_empty() && example.contains(word)).unwrap_or(example);

    let quoted = shlex::try_quote(example).context("--command holds a NUL character")?;
    let printer = if last.name == "echo" { "printf %s" } else { "echo" };
    let (chained, mention) = (format!("pwd && {example}"), format!("{printer} {quoted}"));
    let values = [("example", example), ("trigger", trigger), ("chained", &chained), ("mention", &mention)];
    Ok(Draft {
        advice: draft::advice(id, advice, "commands", example),
        detector: draft::fill(include_str!("template/command/detector.ts"), &values),
        tests: draft::fill(include_str!("template/command/detector.test.ts"), &values),
    })
}

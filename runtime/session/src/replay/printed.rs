//! Learns files from the output of commands that print them.

use backseat_model::{Excerpt, ShellResult, diff};

use super::ledger::Ledger;
use crate::content::Content;
use backseat_shell::{Effect, Piece, Read, Script};

/// Records a read for each file that the command printed.
pub(super) fn learn(ledger: &mut Ledger, script: &Script, result: &ShellResult) {
    if script.reads.is_empty() || result.exit_code.is_some_and(|code| code != 0) {
        return;
    }
    // What was printed may be from before a change or after it.
    let unchanged = script.effects.iter().all(|(effect, _)| matches!(effect, Effect::MakeFolder(_)));
    let output = result.output.as_deref().filter(|_| unchanged && !result.truncated && result.changes.is_empty());
    let parts = output.and_then(|output| divide(&script.prints, output)).unwrap_or_default();
    for (at, read) in script.reads.iter().enumerate() {
        match parts.get(at) {
            Some(text) if is_error(text, read) => {}
            text => {
                let known = ledger.content(&read.path);
                let known = known.as_deref().map(Content::lines).unwrap_or_default();
                let mut shown = text.and_then(|text| excerpt(read, text, &known));
                if let Some(shown) =
                    shown.as_mut().filter(|shown| result.unindented && shown.start > 1 && !read.numbered)
                {
                    shown.text = shown.text.split_once('\n').map_or("", |(_, rest)| rest).to_owned();
                    shown.start = shown.start.saturating_add(1);
                }
                ledger.read(&read.path, shown.as_ref(), true);
            }
        }
    }
}

/// Each file's part of the output, if texts that the command also prints set them apart beyond doubt.
fn divide<'a>(prints: &[Piece], mut output: &'a str) -> Option<Vec<&'a str>> {
    let mut texts = vec![String::new()];
    for piece in prints {
        match piece {
            Piece::Text(text) => texts.last_mut()?.push_str(text),
            Piece::File(_) => texts.push(String::new()),
            Piece::Unknown => return None,
        }
    }
    let [first, between @ .., last] = &texts[..] else { return None };
    output = output.strip_prefix(&**first)?;
    output = output
        .strip_suffix(&**last)
        .or_else(|| output.strip_suffix(last.trim_end()).filter(|_| !last.trim().is_empty()))?;
    let mut parts = Vec::new();
    for (at, text) in between.iter().enumerate() {
        let expected = between[at..].iter().filter(|other| *other == text).count();
        if text.trim().is_empty() || output.matches(&**text).count() != expected {
            return None;
        }
        let (part, rest) = output.split_once(&**text)?;
        parts.push(part);
        output = rest;
    }
    parts.push(output);
    Some(parts)
}

/// In a pipeline or a list, a program can fail and leave the exit code at zero.
fn is_error(text: &str, read: &Read) -> bool {
    let first = text.lines().next().unwrap_or_default();
    first.split_once(": ").is_some_and(|(program, rest)| {
        ["bash", "cat", "head", "nl", "sed", "sh", "tail", "zsh"].contains(&backseat_model::path::name(program))
            && (rest.contains(backseat_model::path::name(&read.path)) || rest.contains("cd: "))
    })
}

/// The lines that `text` shows, unless their place is in doubt or they only repeat `known` lines.
fn excerpt(read: &Read, text: &str, known: &[&str]) -> Option<Excerpt> {
    // No output may be an empty file, but also an error that was sent elsewhere.
    if text.is_empty() {
        return None;
    }
    // Some hosts trim the space around an output, and with it empty lines and the first line's indentation.
    let trimmed = !text.ends_with('\n') && !read.numbered;
    let text = if read.numbered { without_numbers(text, read.first)? } else { text.to_owned() };
    let lines: Vec<_> = diff::lines(&text).collect();
    let short = read.last.is_none_or(|last| lines.len() + read.first as usize <= last as usize);
    if trimmed && read.last.is_some() {
        let asked = known.iter().skip(read.first as usize - 1).skip_while(|line| line.trim().is_empty());
        let repeats = asked.map(|line| line.trim()).take(lines.len()).eq(lines.iter().map(|line| line.trim()));
        if repeats {
            return None;
        }
    }
    // A file seldom starts with an empty line, but a stretch within it often does.
    let placed = !(trimmed && short && read.first > 1);
    let reaches_end = read.last.is_none() || (short && !trimmed);
    placed.then_some(Excerpt { start: read.first, reaches_end, text })
}

fn without_numbers(text: &str, first: u32) -> Option<String> {
    let line = |(line, number): (&str, u64)| {
        let (shown, rest) = line.split_once('\t').unwrap_or((line, "\n"));
        (shown.trim().parse() == Ok(number)).then(|| rest.to_owned())
    };
    text.split_inclusive('\n').zip(u64::from(first)..).map(line).collect()
}

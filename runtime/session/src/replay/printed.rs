//! Learns files from the output of commands that print them.

use backseat_model::{Excerpt, ShellResult, diff};

use super::ledger::Ledger;
use crate::shell::{Effect, Piece, Read, Script};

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
            text => ledger.read(&read.path, text.and_then(|text| excerpt(read, text)).as_ref(), true),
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

fn excerpt(read: &Read, text: &str) -> Option<Excerpt> {
    // No output may be an empty file, but also an error that was sent elsewhere.
    if text.is_empty() {
        return None;
    }
    let finished = text.ends_with('\n');
    let text = if read.numbered { without_numbers(text, read.first)? } else { text.to_owned() };
    let count = diff::lines(&text).count();
    // Fewer lines than were asked for mean the end of the file, unless the host trimmed empty ones away.
    let short = |last: u32| count + (read.first as usize) <= last as usize && (finished || read.numbered);
    Some(Excerpt { start: read.first, reaches_end: read.last.is_none_or(short), text })
}

fn without_numbers(text: &str, first: u32) -> Option<String> {
    let line = |(line, number): (&str, u64)| {
        let (shown, rest) = line.split_once('\t').unwrap_or((line, "\n"));
        (shown.trim().parse() == Ok(number)).then(|| rest.to_owned())
    };
    text.split_inclusive('\n').zip(u64::from(first)..).map(line).collect()
}

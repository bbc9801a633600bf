//! What a command printed, as plain lines, and how it ended.

use std::borrow::Cow;

use anstream::adapter::strip_str;
use backseat_model::history::{MAX_OUTPUT_CHARS, Outcome};

/// Of those that are read at each end of an output. Each sign is compared with the others.
const MAX_LINES: usize = 1000;
/// The exit codes of a program that was interrupted, timed out or killed.
const STOPPED: [i32; 4] = [124, 130, 137, 143];
/// What hosts put in place of no output, and beside it.
const HOST_NOTES: [&str; 5] =
    ["(Bash completed with no output)", "(no output)", "(No output)", "Shell cwd was reset to ", "[rerun: "];
/// What hosts say where they leave some of the output out.
const CUT_NOTES: [&str; 3] = [" truncated", "Output too large", " omitted"];

pub(super) struct Output {
    /// Without colours, and with one space for each run of blanks.
    pub lines: Vec<String>,
    /// Whether the command line as a whole succeeded. Unknown if it was stopped.
    pub succeeded: Option<bool>,
    /// Whether it ran to its end, and the end of the output is here.
    pub has_end: bool,
    /// Whether nothing at all is missing.
    pub is_whole: bool,
}

impl Output {
    pub fn new(text: &str, exit_code: Option<i32>, outcome: Outcome) -> Self {
        let mut lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().flat_map(plain).collect();
        let is_long = lines.len() > 2 * MAX_LINES;
        if is_long {
            lines.splice(MAX_LINES..lines.len() - MAX_LINES, ["…".to_owned()]);
        }
        lines.retain(|line| !HOST_NOTES.iter().any(|note| line.starts_with(note)));
        let timed_out =
            lines.iter().any(|line| line.contains("ommand timed out") || line.starts_with("[Request interr"));
        let succeeded = match (exit_code, outcome) {
            _ if timed_out => None,
            (Some(code), _) => (code >= 0 && !STOPPED.contains(&code)).then_some(code == 0),
            (None, Outcome::Ok) => Some(true),
            (None, Outcome::Failed) => Some(false),
            (None, _) => None,
        };
        let has_end = succeeded.is_some() && !text.starts_with("<persisted-output>");
        let is_cut = is_long || text.len() >= MAX_OUTPUT_CHARS || CUT_NOTES.iter().any(|note| text.contains(note));
        Self { lines, succeeded, has_end, is_whole: has_end && !is_cut }
    }
}

/// A line without escape sequences. A progress display writes it several times over, and each is one line here.
fn plain(line: &str) -> impl Iterator<Item = String> {
    line.trim_end_matches('\r').split('\r').map(|line| {
        let text = if line.contains('\x1b') { Cow::Owned(strip_str(line).to_string()) } else { line.into() };
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    })
}

/// Whether all of `line` has the shape `pattern`, in which `*` is any text, `#` any number and `%` one above zero.
pub(super) fn fits(pattern: &str, line: &str) -> bool {
    let (pattern, line) = (pattern.as_bytes(), line.as_bytes());
    let (mut in_pattern, mut in_line) = (0, 0);
    // Where to go on if the latest `*` has to take one more byte.
    let mut retry = None;
    loop {
        let length = match pattern.get(in_pattern) {
            Some(b'*') if in_pattern + 1 == pattern.len() => return true,
            Some(b'*') => {
                in_pattern += 1;
                retry = Some((in_pattern, in_line));
                continue;
            }
            Some(b'%') if line.get(in_line) == Some(&b'0') => 0,
            Some(b'#' | b'%') => line[in_line..].iter().take(20).take_while(|c| c.is_ascii_digit()).count(),
            Some(c) => usize::from(line.get(in_line) == Some(c)),
            None if in_line == line.len() => return true,
            None => 0,
        };
        if length > 0 {
            (in_pattern, in_line) = (in_pattern + 1, in_line + length);
        } else if let Some((after_star, from)) = retry.filter(|(_, from)| *from < line.len()) {
            let skipped = match pattern[after_star] {
                b'#' | b'%' | b'*' => Some(0),
                literal => memchr::memchr(literal, &line[from + 1..]),
            };
            let Some(skipped) = skipped else { return false };
            (in_pattern, in_line) = (after_star, from + 1 + skipped);
            retry = Some((in_pattern, in_line));
        } else {
            return false;
        }
    }
}

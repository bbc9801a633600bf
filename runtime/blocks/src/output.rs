//! Turns what a block printed into text that is fit to keep.

use std::collections::VecDeque;

/// How much is kept from each end of a long output.
const KEPT_BYTES: usize = 1 << 20;

/// Both ends of a stream.
#[derive(Default)]
pub(crate) struct Recording {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Recording {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (early, late) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(early);
        self.tail.extend(late);
        self.dropped += self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES)).len();
    }

    /// The output as plain text with LF line ends, its secrets masked and its end trimmed.
    pub(crate) fn finish(self, secrets: &[String]) -> String {
        let Self { head: mut bytes, mut tail, dropped } = self;
        if dropped > 0 {
            // Cutting between lines never leaves half of a secret, which could no longer be recognised.
            let head_end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
            let tail_start = tail.iter().position(|&byte| byte == b'\n').unwrap_or(tail.len());
            let omitted = dropped + bytes.drain(head_end..).len() + tail.drain(..tail_start).len();
            bytes.extend(format!("[... {omitted} bytes omitted]").bytes());
        }
        bytes.extend(tail);
        mask(&plain(&String::from_utf8_lossy(&bytes)), secrets).trim_end().to_owned()
    }
}

/// Drops colours and other controls. Markdown takes a lone carriage return for a line end, so it becomes one.
fn plain(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Line by line, so that an escape sequence that never ends cannot swallow all that follows.
    let lines: Vec<String> = text.split('\n').map(|line| anstream::adapter::strip_str(line).to_string()).collect();
    lines.join("\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

/// Hides each line of each secret. All are found before any is replaced, since they may overlap.
fn mask(text: &str, secrets: &[String]) -> String {
    let mut spans = Vec::new();
    for secret in secrets {
        for line in plain(secret).lines().map(str::trim).filter(|line| !line.is_empty()) {
            spans.extend(text.match_indices(line).map(|(at, _)| (at, at + line.len())));
        }
    }
    spans.sort_unstable();
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, end) in spans {
        if start >= copied {
            masked.extend([&text[copied..start], "***"]);
        }
        copied = copied.max(end);
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(bytes: &[u8], secrets: &[&str]) -> String {
        let mut recording = Recording::default();
        bytes.chunks(4096).for_each(|chunk| recording.push(chunk));
        recording.finish(&secrets.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[test]
    fn keeps_only_text() {
        assert_eq!(kept(b" \x1b[31mred\x1b[0m\0\r\n1%\r\t2%\xff\x1b]0;\nend \n\n", &[]), " red\n1%\n\t2%\u{fffd}\nend");
    }

    #[test]
    fn masks_secrets_that_overlap_span_lines_or_are_coloured() {
        assert_eq!(kept(b"abcd, a\x1b[1mbc, one\r\ntwo", &["abc", "bcd", "", "one\ntwo\n"]), "***, ***, ***\n***");
    }

    #[test]
    fn a_long_output_keeps_whole_lines_from_both_ends() {
        let text = kept(format!("first\n{}\nlast\n", "x".repeat(2 * KEPT_BYTES)).as_bytes(), &[]);
        assert_eq!(text, "first\n[... 2097152 bytes omitted]\nlast");
    }
}

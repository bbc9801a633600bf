//! Standard output, and the JSON encoder.

use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::text::is_unsafe;

static PRINTED: AtomicBool = AtomicBool::new(false);
static CLOSED: AtomicBool = AtomicBool::new(false);

/// Buffered stdout that passes bytes as they are. Flush it, or a failed write goes unnoticed.
pub fn stdout() -> impl Write + Send {
    BufWriter::with_capacity(64 * 1024, Watched(io::stdout()))
}

/// Buffered stdout that drops styles unless a terminal or the user wants them.
pub fn styled_stdout() -> impl Write + Send {
    BufWriter::with_capacity(64 * 1024, Watched(anstream::stdout()))
}

/// Whether the reader of stdout went away. A broken pipe to anything else is a real failure.
pub fn pipe_closed() -> bool {
    CLOSED.load(Relaxed)
}

pub(super) fn has_printed() -> bool {
    PRINTED.load(Relaxed)
}

struct Watched<W>(W);

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        PRINTED.store(true, Relaxed);
        self.0.write_all(bytes).inspect_err(note_closed).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().inspect_err(note_closed)
    }
}

fn note_closed(error: &io::Error) {
    CLOSED.fetch_or(error.kind() == io::ErrorKind::BrokenPipe, Relaxed);
}

/// Writes one compact JSON value.
pub fn write_json(out: &mut (impl Write + ?Sized), value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, TerminalSafe))?)
}

/// Writes one compact JSON value and a newline.
pub fn json_line(out: &mut (impl Write + ?Sized), value: &impl Serialize) -> io::Result<()> {
    write_json(out, value)?;
    out.write_all(b"\n")
}

/// JSON needs only the controls below U+0020 escaped, but terminals obey others too.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        if text.bytes().any(|byte| byte >= 0x7f) {
            while let Some((at, c)) = text.char_indices().find(|&(_, c)| is_unsafe(c)) {
                write!(out, "{}\\u{:04x}", &text[..at], u32::from(c))?;
                text = &text[at + c.len_utf8()..];
            }
        }
        out.write_all(text.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_controls_and_not_markup() {
        let (text, mut out) = ("<a&é>\u{1b}\u{7f}\u{9b}\u{202e}.", Vec::new());
        json_line(&mut out, &text).unwrap();
        assert_eq!(serde_json::from_slice::<String>(&out).unwrap(), text);
        assert_eq!(String::from_utf8(out).unwrap(), "\"<a&é>\\u001b\\u007f\\u009b\\u202e.\"\n");
    }
}

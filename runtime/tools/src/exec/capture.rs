//! Keeps both ends of a stream in bounded memory.

use std::collections::VecDeque;
use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use super::Captured;

/// A runaway program can print gigabytes before its timeout. Past this size its output is not saved.
const MAX_SPOOL_BYTES: u64 = 64 << 20;

pub(super) struct Capture<'a> {
    cap: usize,
    /// Taken when the stream first overflows.
    spool_dir: Option<&'a Path>,
    spool: Option<NamedTempFile>,
    /// The first `cap` bytes.
    head: Vec<u8>,
    /// The last `cap / 2` bytes.
    tail: VecDeque<u8>,
    bytes: u64,
    lines: u64,
}

impl<'a> Capture<'a> {
    pub(super) fn new(cap: usize, spool_dir: Option<&'a Path>) -> Self {
        Self { cap, spool_dir, spool: None, head: Vec::new(), tail: VecDeque::new(), bytes: 0, lines: 0 }
    }

    pub(super) fn push(&mut self, chunk: &[u8]) {
        self.bytes += chunk.len() as u64;
        self.lines += line_ends(chunk);
        let (fits, excess) = chunk.split_at(chunk.len().min(self.cap - self.head.len()));
        self.head.extend(fits);
        self.tail.extend(chunk);
        self.tail.drain(..self.tail.len().saturating_sub(self.cap / 2));
        if excess.is_empty() {
            return;
        }
        // A spool that cannot be written is given up: the command's result matters more.
        if let Some(dir) = self.spool_dir.take() {
            let file = tempfile::Builder::new().prefix("backseat-output-").suffix(".log").tempfile_in(dir).ok();
            self.spool = file.filter(|file| file.as_file().write_all(&self.head).is_ok());
        }
        self.spool.take_if(|file| self.bytes > MAX_SPOOL_BYTES || file.write_all(excess).is_err());
    }

    pub(super) fn finish(self) -> Captured {
        let (mut head, mut tail) = (self.head, Vec::from(self.tail));
        if self.bytes == head.len() as u64 {
            return Captured { head, ..Captured::default() };
        }
        let continues = |byte: &u8| byte & 0xC0 == 0x80;
        let half = self.cap / 2;
        let split = head.iter().take(half + 1).rev().take(3).take_while(|byte| continues(byte)).count();
        head.truncate(half.saturating_sub(split));
        tail.drain(..tail.iter().take(3).take_while(|byte| continues(byte)).count());
        Captured {
            omitted_bytes: self.bytes - (head.len() + tail.len()) as u64,
            omitted_lines: self.lines - line_ends(&head) - line_ends(&tail),
            spool: self.spool.and_then(|file| file.into_temp_path().keep().ok()),
            head,
            tail,
        }
    }
}

fn line_ends(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn accounts_for_every_byte_however_they_arrive(text in "[a\né😀]{0,40}", cap in 0..60usize, step in 1..9usize) {
            let dir = tempfile::tempdir().unwrap();
            let mut capture = Capture::new(cap, Some(dir.path()));
            text.as_bytes().chunks(step).for_each(|chunk| capture.push(chunk));
            let kept = capture.finish();
            let (head, tail) = (str::from_utf8(&kept.head).unwrap(), str::from_utf8(&kept.tail).unwrap());
            prop_assert!(text.starts_with(head) && text.ends_with(tail) && head.len() + tail.len() <= cap);
            prop_assert_eq!(kept.total_bytes(), text.len() as u64);
            let spooled = kept.spool.map(|path| std::fs::read_to_string(path).unwrap());
            prop_assert_eq!(spooled, (text.len() > cap).then_some(text));
        }
    }
}

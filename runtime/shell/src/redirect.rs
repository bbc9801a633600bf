//! Where a command's input comes from and its output goes.

use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as To, IoRedirect};

use super::Piece;
use super::walk::Walk;
use super::word::Word;

/// A command's streams after its redirections.
pub(super) struct Streams {
    pub input: Vec<Piece>,
    /// The files that are opened for writing, and whether each is appended to.
    pub files: Vec<(Word, bool)>,
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Passed,
    /// An index into the files.
    File(usize),
    Elsewhere,
}

impl Walk {
    pub fn streams<'a>(&mut self, redirects: impl Iterator<Item = &'a IoRedirect>, input: Vec<Piece>) -> Streams {
        let mut streams = Streams { input, files: Vec::new(), output: Output::Passed };
        let text = |word: Word| vec![if word.fixed { Piece::Text(word.text) } else { Piece::Unknown }];
        for redirect in redirects {
            match redirect {
                IoRedirect::HereDocument(fd, document) => {
                    let body = &document.doc.value;
                    let input = if document.requires_expansion {
                        let word = Word::expand_document(body, &self.shell.variables);
                        if word.substitutes {
                            self.can_write();
                        }
                        text(word)
                    } else {
                        vec![Piece::Text(body.clone())]
                    };
                    streams.read(*fd, input);
                }
                IoRedirect::HereString(fd, word) => {
                    let mut word = self.word(&word.value);
                    word.text.push('\n');
                    streams.read(*fd, text(word));
                }
                IoRedirect::OutputAndError(word, append) => streams.open(None, self.word(&word.value), *append),
                IoRedirect::File(fd, kind, to) => self.redirect(&mut streams, *fd, kind, to),
            }
        }
        streams
    }

    /// Writes what a command `prints` to its files, and returns what is left for the next command or the agent.
    pub fn deliver(&mut self, streams: &Streams, prints: Vec<Piece>) -> Vec<Piece> {
        for (at, (file, append)) in streams.files.iter().enumerate() {
            let content = if streams.output == Output::File(at) { &prints[..] } else { &[Piece::Unknown] };
            self.write(file, content, *append);
        }
        let shown = streams.files.iter().any(|(file, _)| file.text.starts_with("/dev/") && file.text != "/dev/null");
        match streams.output {
            Output::Passed => prints,
            // What we do not know may also print errors.
            Output::File(_) if !shown && !prints.contains(&Piece::Unknown) => Vec::new(),
            _ => vec![Piece::Unknown],
        }
    }

    fn redirect(&mut self, streams: &mut Streams, fd: Option<i32>, kind: &Kind, to: &To) {
        let word = match to {
            To::Filename(word) | To::Duplicate(word) => Some(self.word(&word.value)),
            To::ProcessSubstitution(_, group) => {
                self.in_doubt(|walk| walk.in_subshell(|walk| walk.list(&group.list, false)));
                None
            }
            To::Fd(_) => None,
        };
        let is_descriptor = |word: &Word| word.fixed && word.text.bytes().all(|c| c.is_ascii_digit() || c == b'-');
        match (kind, word) {
            (Kind::Read, Some(word)) => {
                streams.read(fd, vec![word.value().map_or(Piece::Unknown, |file| self.read(file))]);
            }
            (Kind::Read | Kind::DuplicateInput, _) => streams.read(fd, vec![Piece::Unknown]),
            (Kind::ReadAndWrite, Some(word)) => {
                streams.read(fd, vec![Piece::Unknown]);
                streams.files.push((word, true));
            }
            (_, Some(word)) if !(matches!(kind, Kind::DuplicateOutput) && is_descriptor(&word)) => {
                streams.open(fd, word, matches!(kind, Kind::Append));
            }
            _ if fd.unwrap_or(1) == 1 => streams.output = Output::Elsewhere,
            _ => {}
        }
    }
}

impl Streams {
    fn read(&mut self, fd: Option<i32>, input: Vec<Piece>) {
        if fd.unwrap_or(0) == 0 {
            self.input = input;
        }
    }

    fn open(&mut self, fd: Option<i32>, file: Word, append: bool) {
        if fd.unwrap_or(1) == 1 {
            self.output = Output::File(self.files.len());
        }
        self.files.push((file, append));
    }
}

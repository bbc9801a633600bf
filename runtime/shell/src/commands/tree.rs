//! Finds the simple commands in a syntax tree.

use brush_parser::SourceSpan;
use brush_parser::ast::{
    self, AndOr, AndOrList, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, CompoundListItem,
    IoFileRedirectKind as Kind, IoFileRedirectTarget as To, IoRedirect, Pipeline, Program, SeparatorOperator,
    SimpleCommand, SubshellCommand,
};

use super::listing::{Listing, Simple};
use super::spelling::{Dialect, Spelling};
use super::{Flow, Link};

impl Listing<'_> {
    pub(super) fn program(&mut self, program: &Program, source: &str) -> Flow {
        let offsets = if source.is_ascii() { Vec::new() } else { source.char_indices().map(|(at, _)| at).collect() };
        let source = Source { text: source, offsets };
        self.items(program.complete_commands.iter().flat_map(|list| &list.0), &source)
    }

    fn list(&mut self, list: &CompoundList, source: &Source) -> Flow {
        self.items(list.0.iter(), source)
    }

    fn items<'t>(&mut self, items: impl Iterator<Item = &'t CompoundListItem>, source: &Source) -> Flow {
        let mut parts = Vec::new();
        let mut link = Link::Then;
        for CompoundListItem(chain, separator) in items {
            let stops = self.shell.stops_on_failure;
            let part = match separator {
                SeparatorOperator::Sequence => self.chain(chain, source),
                SeparatorOperator::Async => {
                    self.in_subshell(|listing| listing.chain(chain, source));
                    Flow::Opaque
                }
            };
            parts.push((link, part));
            // `set -e` lets any but the last part of an `&&` chain fail.
            link = if self.shell.may_have_ended || (stops && !chain.additional.is_empty()) {
                Link::Perhaps
            } else if stops && self.shell.stops_on_failure {
                Link::And
            } else if stops {
                Link::Perhaps
            } else {
                Link::Then
            };
        }
        Flow::chain(parts)
    }

    fn chain(&mut self, chain: &AndOrList, source: &Source) -> Flow {
        let mut parts = vec![(Link::Then, self.pipeline(&chain.first, source))];
        for next in &chain.additional {
            parts.push(match next {
                AndOr::And(pipeline) => (Link::And, self.pipeline(pipeline, source)),
                AndOr::Or(pipeline) => (Link::Or, self.pipeline(pipeline, source)),
            });
        }
        Flow::chain(parts)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, source: &Source) -> Flow {
        let flow = if let [command] = &pipeline.seq[..] {
            self.command(command, source)
        } else {
            let (mut stages, mut piped) = (Vec::new(), self.shell.piped);
            let mut previous = 0..0;
            for command in &pipeline.seq {
                let first = self.commands.len();
                stages.push(self.in_subshell(|listing| {
                    listing.shell.piped = piped;
                    listing.command(command, source)
                }));
                self.pipe(std::mem::replace(&mut previous, first..self.commands.len()));
                piped = self.commands.len().checked_sub(1);
            }
            Flow::Pipe { stages, pipefail: self.shell.pipefail }
        };
        if pipeline.bang { Flow::Opaque } else { flow }
    }

    fn command(&mut self, command: &ast::Command, source: &Source) -> Flow {
        let (compound, redirects) = match command {
            ast::Command::Simple(simple) => return self.simple(simple, source),
            ast::Command::Compound(compound, redirects) => (compound, redirects),
            ast::Command::Function(function) => {
                self.in_subshell(|listing| listing.compound(&function.body.0, source));
                return Flow::Opaque;
            }
            ast::Command::ExtendedTest(test, _) => {
                self.substitute_in(source.span(&test.loc));
                return Flow::Opaque;
            }
        };
        // The redirections of a group are listed as a command without a name, since they happen once.
        let mut group = Simple::default();
        if let Some(redirects) = redirects {
            group.text = source.covering(redirects.0.iter().filter_map(redirect_span));
            redirects.0.iter().for_each(|redirect| self.redirect(redirect, &mut group, source));
        }
        let outer = self.shell.diverted;
        self.shell.diverted |= group.diverted;
        if !group.outputs.is_empty() {
            self.add(group);
        }
        let flow = self.compound(compound, source);
        self.shell.diverted = outer;
        flow
    }

    fn compound(&mut self, compound: &CompoundCommand, source: &Source) -> Flow {
        let mut lists: Vec<&CompoundList> = Vec::new();
        let mut words: Vec<&ast::Word> = Vec::new();
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, source),
            CompoundCommand::Subshell(group) => return self.in_subshell(|listing| listing.list(&group.list, source)),
            CompoundCommand::ArithmeticForClause(clause) => lists.push(&clause.body.list),
            CompoundCommand::ForClause(clause) => {
                words.extend(clause.values.iter().flatten());
                lists.push(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                words.push(&clause.value);
                lists.extend(clause.cases.iter().filter_map(|case| case.cmd.as_ref()));
            }
            CompoundCommand::IfClause(clause) => {
                lists.extend([&clause.condition, &clause.then]);
                lists.extend(clause.elses.iter().flatten().flat_map(|each| each.condition.iter().chain([&each.body])));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                lists.extend([&clause.0, &clause.1.list]);
            }
            CompoundCommand::Coprocess(coprocess) => drop(self.command(&coprocess.body, source)),
            CompoundCommand::Arithmetic(arithmetic) => {
                // The parser also takes a subshell within a subshell for arithmetic.
                let text = source.span(&arithmetic.loc);
                match text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
                    Some(script) if !script.starts_with('(') => return self.nested(script, text, Dialect::Posix),
                    _ => self.substitute_in(text),
                }
            }
        }
        for span in words.iter().filter_map(|word| word.loc.as_ref()) {
            self.substitute_in(source.span(span));
        }
        let cwd = self.shell.cwd.clone();
        for list in lists {
            self.list(list, source);
        }
        if self.shell.cwd != cwd {
            self.shell.cwd = None;
        }
        Flow::Opaque
    }

    fn substitute_in(&mut self, text: &str) {
        self.substitute(&Spelling::read(text, Dialect::Posix, |_| false).scripts, text, Dialect::Posix);
    }

    fn simple(&mut self, command: &SimpleCommand, source: &Source) -> Flow {
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        let name = command.word_or_name.iter().filter_map(|name| name.loc.as_ref());
        let spans = prefix.clone().filter_map(item_span).chain(name).chain(suffix.clone().filter_map(item_span));
        let mut simple = Simple { text: source.covering(spans), ..Simple::default() };
        prefix.for_each(|item| self.item(item, &mut simple, source));
        if let Some(name) = &command.word_or_name {
            let name = self.word(name, &mut simple);
            simple.words.push(name);
        }
        suffix.for_each(|item| self.item(item, &mut simple, source));
        self.add(simple)
    }

    fn item(&mut self, item: &Item, simple: &mut Simple, source: &Source) {
        let word = match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => self.word(word, simple),
            Item::ProcessSubstitution(kind, group) => {
                self.process(group, simple, source);
                format!("{kind}{}", source.span(&group.loc))
            }
            Item::IoRedirect(redirect) => return self.redirect(redirect, simple, source),
        };
        simple.words.push(word);
    }

    fn word(&mut self, word: &ast::Word, simple: &mut Simple) -> String {
        let spelling = Spelling::read(&word.value, Dialect::Posix, |_| false);
        simple.inner.extend(self.substitute(&spelling.scripts, simple.text, Dialect::Posix));
        spelling.text
    }

    fn process(&mut self, group: &SubshellCommand, simple: &mut Simple, source: &Source) {
        let first = self.commands.len();
        self.in_subshell(|listing| {
            (listing.shell.piped, listing.shell.diverted) = (None, true);
            listing.list(&group.list, source);
        });
        simple.inner.extend(first..self.commands.len());
    }

    fn redirect(&mut self, redirect: &IoRedirect, simple: &mut Simple, source: &Source) {
        let (fd, file) = match redirect {
            IoRedirect::HereDocument(_, document) => {
                let body = &document.doc.value;
                if document.requires_expansion {
                    let scripts = Spelling::scripts_in_document(body);
                    simple.inner.extend(self.substitute(&scripts, simple.text, Dialect::Posix));
                }
                return simple.input = Some(body.clone());
            }
            IoRedirect::HereString(_, word) => return simple.input = Some(self.word(word, simple)),
            IoRedirect::OutputAndError(word, _) => (None, self.word(word, simple)),
            IoRedirect::File(_, _, To::ProcessSubstitution(_, group)) => return self.process(group, simple, source),
            IoRedirect::File(_, _, To::Fd(_)) => return,
            IoRedirect::File(fd, kind, To::Filename(word) | To::Duplicate(word)) => {
                let file = self.word(word, simple);
                let is_descriptor = file.bytes().all(|c| c.is_ascii_digit() || c == b'-');
                match kind {
                    Kind::Read | Kind::DuplicateInput => return,
                    Kind::DuplicateOutput if is_descriptor => return,
                    _ => (*fd, file),
                }
            }
        };
        simple.diverted |= fd.unwrap_or(1) == 1;
        simple.outputs.push(file);
    }
}

fn item_span(item: &Item) -> Option<&SourceSpan> {
    match item {
        Item::Word(word) | Item::AssignmentWord(_, word) => word.loc.as_ref(),
        Item::ProcessSubstitution(_, group) => Some(&group.loc),
        Item::IoRedirect(redirect) => redirect_span(redirect),
    }
}

/// Where a redirection's word is. The tree does not tell where its operator is.
fn redirect_span(redirect: &IoRedirect) -> Option<&SourceSpan> {
    match redirect {
        IoRedirect::HereDocument(_, document) => document.here_end.loc.as_ref(),
        IoRedirect::HereString(_, word)
        | IoRedirect::OutputAndError(word, _)
        | IoRedirect::File(_, _, To::Filename(word) | To::Duplicate(word)) => word.loc.as_ref(),
        IoRedirect::File(_, _, To::ProcessSubstitution(_, group)) => Some(&group.loc),
        IoRedirect::File(_, _, To::Fd(_)) => None,
    }
}

/// The text that a tree was parsed from. The parser counts characters, not bytes.
struct Source<'a> {
    text: &'a str,
    /// Of each character, unless each is one byte.
    offsets: Vec<usize>,
}

impl<'a> Source<'a> {
    fn span(&self, span: &SourceSpan) -> &'a str {
        self.covering(std::iter::once(span))
    }

    /// From the start of the first span to the end of the last.
    fn covering<'s>(&self, mut spans: impl Iterator<Item = &'s SourceSpan>) -> &'a str {
        let Some(first) = spans.next() else { return "" };
        let last = spans.last().unwrap_or(first);
        let text = self.text.get(self.offset(first.start.index)..self.offset(last.end.index)).unwrap_or_default();
        text.trim_start_matches("\\\n").trim()
    }

    fn offset(&self, index: usize) -> usize {
        if self.offsets.is_empty() {
            return index.min(self.text.len());
        }
        self.offsets.get(index).copied().unwrap_or(self.text.len())
    }
}

//! Parsing a file within limits, and searching it.

use std::ops::ControlFlow;
use std::time::Duration;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Matcher};
use ast_grep_language::SupportLang;
use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::budget::Budget;
use crate::{Error, Language, Match, Rule};

pub(crate) const MAX_BYTES: usize = 2 << 20;
/// ast-grep compares subtrees by recursion, so this bounds its stack.
pub(crate) const MAX_DEPTH: usize = 500;
pub(crate) const PARSE_BUDGET: Duration = Duration::from_secs(2);
/// Matches nest, so their text can be many times the file's.
pub(crate) const MAX_MATCHED_BYTES: usize = 16 << 20;

pub(crate) type Document = StrDoc<SupportLang>;

/// A parsed file. Threads may share it.
pub struct Tree {
    root: AstGrep<Document>,
}

impl Tree {
    /// Parses a file. Syntax errors are no failure: the tree holds whatever could be made out around them.
    pub fn parse(language: Language, source: &str) -> Result<Self, Error> {
        let tree = parse_within(language, source, MAX_DEPTH, PARSE_BUDGET)?;
        Ok(Self { root: AstGrep::doc(StrDoc { src: source.to_owned(), lang: language.grammar(), tree }) })
    }

    /// The nodes that a rule of the tree's language matches, in the order of the source, outer ones first.
    /// The search may take `limit` of CPU time.
    pub fn find(&self, rule: &Rule, limit: Duration) -> Result<Vec<Match>, Error> {
        let core = rule.matcher();
        let kinds = core.potential_kinds();
        let mut matches = Vec::new();
        let mut size = 0;
        let budget = Budget::start(limit);
        for node in self.root.root().dfs() {
            if kinds.as_ref().is_some_and(|kinds| !kinds.contains(node.kind_id().into())) {
                continue;
            }
            if budget.is_spent() {
                return Err(Error::OutOfTime);
            }
            let Some(found) = core.match_node(node) else { continue };
            let found = Match::new(&found);
            size += found.size();
            if size > MAX_MATCHED_BYTES {
                return Err(Error::TooManyMatches);
            }
            matches.push(found);
        }
        Ok(matches)
    }
}

pub(crate) fn parse_within(
    language: Language,
    source: &str,
    max_depth: usize,
    limit: Duration,
) -> Result<tree_sitter::Tree, Error> {
    if source.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let mut parser = Parser::new();
    parser.set_language(&language.grammar().get_ts_language()).expect("the built-in grammars fit the parser");
    let budget = Budget::start(limit);
    let mut progress =
        |_: &ParseState| if budget.is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options)).ok_or(Error::TooSlow)?;
    if is_deeper(&tree, max_depth) {
        return Err(Error::TooDeep);
    }
    Ok(tree)
}

fn is_deeper(tree: &tree_sitter::Tree, max_depth: usize) -> bool {
    let mut cursor = tree.walk();
    let mut depth = 0;
    loop {
        // A subtree with few nodes cannot reach the limit, which spares nearly all of the walk.
        if depth + cursor.node().descendant_count() > max_depth && cursor.goto_first_child() {
            depth += 1;
            if depth >= max_depth {
                return true;
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
}

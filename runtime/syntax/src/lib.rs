//! Searching the syntax tree of a source file. Internal: its interface may change in any release.
//!
//! A path gives a [`Language`]. A [`Tree`] is parsed once and shared by all who search it, and a [`Rule`] is an
//! [ast-grep](https://ast-grep.github.io) pattern or rule object, compiled once for each language.
//!
//! ```
//! use std::time::Duration;
//! use backseat_syntax::{Language, Rule, Tree};
//!
//! let language = Language::of("src/cart.ts").unwrap();
//! let tree = Tree::parse(language, "const total = cart as any;")?;
//! let rule = Rule::compile(language, r#""$X as any""#)?;
//! let found = tree.find(&rule, Duration::from_secs(60))?;
//! assert_eq!(found[0].captures["X"], "cart");
//! # Ok::<(), backseat_syntax::Error>(())
//! ```

mod budget;
mod language;
mod matches;
mod rule;
mod sieve;
#[cfg(test)]
mod tests;
mod tree;

pub use language::Language;
pub use matches::Match;
pub use rule::Rule;
pub use tree::Tree;

/// Why a file was not parsed or searched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The rule is not one that ast-grep takes.
    #[error("the syntax rule {rule} is not valid for {}: {reason}", language.name())]
    BadRule {
        /// The start of the rule's JSON.
        rule: String,
        /// The language that it was compiled for.
        language: Language,
        /// What is wrong with it.
        reason: String,
    },
    /// The file is past the limit of size.
    #[error("the file is too large to parse (over {} MiB)", tree::MAX_BYTES >> 20)]
    TooLarge,
    /// The file is past the limit of nesting.
    #[error("the file nests too deeply to search (over {} levels)", tree::MAX_DEPTH)]
    TooDeep,
    /// The parser used up its own budget.
    #[error("the file took too long to parse (over {} s)", tree::PARSE_BUDGET.as_secs())]
    TooSlow,
    /// A search used up its time.
    #[error("the search of the syntax tree ran out of time")]
    OutOfTime,
    /// The matches are past the limit of size.
    #[error("the syntax rule matches too much (over {} MiB of text)", tree::MAX_MATCHED_BYTES >> 20)]
    TooManyMatches,
}

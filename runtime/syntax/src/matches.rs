//! What a search gives back.

use std::collections::BTreeMap;

use ast_grep_core::NodeMatch;
use ast_grep_core::meta_var::MetaVariable;
use serde::Serialize;

use crate::tree::Document;

/// ast-grep keeps the nodes that relational rules matched among the captures, under this name.
const RELATED_NODES: &str = "secondary";

/// A node that a rule matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    /// Its first line, from 1.
    pub line: u32,
    /// The line of its last character.
    pub end_line: u32,
    /// The grammar's name for it.
    pub kind: String,
    /// Its source.
    pub text: String,
    /// The source of each metavariable, by its name without dollar signs.
    pub captures: BTreeMap<String, String>,
}

impl Match {
    pub(crate) fn new(found: &NodeMatch<'_, Document>) -> Self {
        let text = found.text().into_owned();
        let line_number = |row: usize| u32::try_from(row + 1).unwrap_or(u32::MAX);
        Self {
            line: line_number(found.start_pos().line()),
            end_line: line_number(found.end_pos().line() - usize::from(text.ends_with('\n'))),
            kind: found.kind().into_owned(),
            captures: captures(found),
            text,
        }
    }

    /// About how many bytes it takes.
    pub(crate) fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.captures.values().map(String::len).sum::<usize>()
    }
}

fn captures(found: &NodeMatch<'_, Document>) -> BTreeMap<String, String> {
    let env = found.get_env();
    let mut captures = BTreeMap::new();
    for variable in env.get_matched_variables() {
        let (MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name)) = &variable else { continue };
        if name != RELATED_NODES {
            let bytes = env.get_var_bytes(&variable).unwrap_or_default();
            captures.insert(name.clone(), String::from_utf8_lossy(bytes).into_owned());
        }
    }
    captures
}

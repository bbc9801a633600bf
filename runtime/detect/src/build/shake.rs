//! Leaves out the declarations that a principle does not use.
//!
//! A hook loads each script afresh, and most of a script would be the rest of the SDK and of a shared kit.

use std::collections::{BTreeSet, HashMap};

use oxc::allocator::{Allocator, ArenaVec};
use oxc::ast::ast::{Expression, IdentifierReference, Program, Statement};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::Visit;
use oxc::semantic::Scoping;
use oxc::span::SPAN;
use oxc_ecmascript::side_effects::{MayHaveSideEffects, MayHaveSideEffectsContext, PropertyReadSideEffects};
use oxc_ecmascript::{BoundNames, GlobalContext};

use super::graph::Graph;
use super::module::{Import, Module};
use super::{builtin, fields};

/// Printed on a line of its own before each part. No source can hold it, since no engine is given a NUL.
const DIVIDER: &str = "\0";

/// A module's top-level statements.
#[derive(Debug, Default)]
pub(super) struct Parts {
    list: Vec<Part>,
    /// By name, the parts that declare it.
    declaring: HashMap<String, Vec<usize>>,
}

#[derive(Debug, Default)]
struct Part {
    /// Whether it does more than declare.
    acts: bool,
    /// Every name that it refers to, as it is printed.
    uses: BTreeSet<String>,
    may_read_lines: bool,
    code: String,
}

impl<'a> Visit<'a> for Part {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        self.uses.insert(reference.name.to_string());
    }
}

struct Purity<'b>(&'b Scoping);

impl GlobalContext<'_> for Purity<'_> {
    fn is_global_reference(&self, reference: &IdentifierReference<'_>) -> bool {
        reference.reference_id.get().is_none_or(|id| !self.0.has_binding(id))
    }
}

impl MayHaveSideEffectsContext<'_> for Purity<'_> {
    fn annotations(&self) -> bool {
        true
    }

    fn manual_pure_functions(&self, _: &Expression<'_>) -> bool {
        false
    }

    fn property_read_side_effects(&self) -> PropertyReadSideEffects {
        PropertyReadSideEffects::All
    }

    fn unknown_global_side_effects(&self) -> bool {
        true
    }
}

impl Parts {
    /// Studies a program that is ready to print, and marks it for [`Self::fill`].
    pub fn mark<'a>(allocator: &'a Allocator, program: &mut Program<'a>, scoping: &Scoping) -> Self {
        // What is printed before the first statement, such as a directive, always stays.
        let mut parts = Self { list: vec![Part { acts: true, ..Part::default() }], ..Self::default() };
        let (ast, mut marked) = (AstBuilder::new(allocator), Vec::new());
        for statement in program.body.drain(..) {
            let declaration = statement.as_declaration().filter(|each| !each.is_typescript_syntax());
            declaration.inspect(|each| {
                each.bound_names(&mut |id| parts.declaring.entry(id.name.into()).or_default().push(parts.list.len()));
            });
            let acts = declaration.is_none_or(|each| each.may_have_side_effects(&Purity(scoping)));
            let may_read_lines = fields::may_read_lines(&statement);
            let mut part = Part { acts, may_read_lines, ..Part::default() };
            part.visit_statement(&statement);
            parts.list.push(part);
            let divider = Expression::new_identifier(SPAN, DIVIDER, &ast);
            marked.extend([Statement::new_expression_statement(SPAN, divider, &ast), statement]);
        }
        // A name that is declared twice may be an error, which only the engine reports.
        for at in parts.declaring.values().filter(|all| all.len() > 1).flatten() {
            parts.list[*at].acts = true;
        }
        program.body = ArenaVec::from_iter_in(marked, &allocator);
        parts
    }

    /// Takes the printed program. Each divider becomes an empty line.
    pub fn fill(&mut self, printed: &str) -> Result<(), &'static str> {
        let pieces: Vec<_> = printed.split(&format!("{DIVIDER};")).collect();
        if pieces.len() != self.list.len() {
            return Err("it holds a NUL character");
        }
        self.list.iter_mut().zip(pieces).for_each(|(part, code)| code.clone_into(&mut part.code));
        Ok(())
    }

    /// Code that is not taken apart.
    pub fn whole(code: String) -> Self {
        Self { list: vec![Part { acts: true, code, ..Part::default() }], ..Self::default() }
    }

    /// The size of all the code.
    pub fn bytes(&self) -> usize {
        self.list.iter().map(|part| part.code.len()).sum()
    }

    fn kept(&self, needed: &Needed<'_>) -> impl Iterator<Item = &Part> {
        self.list.iter().enumerate().filter(|(at, _)| needed.has_part(*at)).map(|(_, part)| part)
    }

    /// Whether the needed parts refer to this name.
    pub fn uses(&self, needed: &Needed<'_>, name: &str) -> bool {
        self.kept(needed).any(|part| part.uses.contains(name))
    }

    /// See [`fields`].
    pub fn may_read_lines(&self, needed: &Needed<'_>) -> bool {
        self.kept(needed).any(|part| part.may_read_lines)
    }

    /// The code of the needed parts, with every line at its number.
    pub fn code(&self, needed: &Needed<'_>) -> String {
        let blank = |part: &Part| "\n".repeat(part.code.matches('\n').count());
        self.list
            .iter()
            .enumerate()
            .map(|(at, part)| if needed.has_part(at) { part.code.clone() } else { blank(part) })
            .collect()
    }
}

/// What a script needs of one module.
#[derive(Clone, Default)]
pub(super) struct Needed<'a> {
    is_whole: bool,
    parts: BTreeSet<usize>,
    exports: BTreeSet<&'a str>,
    /// Whether loading the module does anything.
    pub is_loaded: bool,
}

impl Needed<'_> {
    pub fn whole() -> Self {
        Self { is_whole: true, is_loaded: true, ..Self::default() }
    }

    fn has_part(&self, at: usize) -> bool {
        self.is_whole || self.parts.contains(&at)
    }

    pub fn has_export(&self, name: &str) -> bool {
        self.is_whole || self.exports.contains(name)
    }
}

enum Want<'a> {
    Part(usize),
    /// What a printed name stands for.
    Name(&'a str),
    Export(&'a str),
    AllExports,
}

/// For each node of the graph. Code that can look things up in ways that its text does not show needs all.
pub(super) fn needed(graph: &Graph) -> Vec<Needed<'_>> {
    if graph.leaves_traces() || graph.interop.is_some() {
        return vec![Needed::whole(); graph.nodes.len()];
    }
    let mut needed = vec![Needed::default(); graph.nodes.len()];
    let mut pending = vec![(0, Want::Export("start"))];
    for (at, node) in graph.nodes.iter().enumerate() {
        let acting = node.module.parts.list.iter().enumerate().filter(|(_, part)| part.acts && !part.code.is_empty());
        pending.extend(acting.map(|(part, _)| (at, Want::Part(part))));
    }
    while let Some((at, want)) = pending.pop() {
        let (Module { parts, exports, stars, .. }, links) = (&*graph.nodes[at].module, &graph.nodes[at].links);
        match want {
            Want::Part(part) if needed[at].parts.insert(part) => {
                pending.extend(parts.list[part].uses.iter().map(|name| (at, Want::Name(name))));
            }
            Want::Name(name) => {
                pending.extend(parts.declaring.get(name).into_iter().flatten().map(|part| (at, Want::Part(*part))));
                if let Some((dependency, export)) = Import::read(name)
                    && let Some(&Some(link)) = links.get(dependency)
                {
                    needed[link].is_loaded = true;
                    pending.push((link, export.map_or(Want::AllExports, Want::Export)));
                }
            }
            Want::Export(name) if needed[at].exports.insert(name) => {
                match exports.iter().find(|export| export.name == name) {
                    Some(export) => pending.push((at, Want::Name(&export.value))),
                    None => pending.extend(stars.iter().filter_map(|star| Some((links[*star]?, Want::Export(name))))),
                }
            }
            Want::AllExports => pending.extend(graph.exports(at).0.into_iter().map(|name| (at, Want::Export(name)))),
            Want::Part(_) | Want::Export(_) => {}
        }
    }
    mark_loaded(graph, &mut needed);
    needed
}

/// A module is loaded for what it does or gives, and for the user's modules that it loads, whose order may matter.
fn mark_loaded(graph: &Graph, needed: &mut [Needed<'_>]) {
    let mut importers = vec![Vec::new(); needed.len()];
    for (at, node) in graph.nodes.iter().enumerate() {
        let foreign = node.links.iter().flatten().filter(|link| !builtin::is_builtin(&graph.nodes[**link].path));
        foreign.for_each(|link| importers[*link].push(at));
    }
    let is_used = |each: &Needed<'_>| each.is_loaded || !each.parts.is_empty() || !each.exports.is_empty();
    let mut pending: Vec<_> = (0..needed.len()).filter(|at| is_used(&needed[*at])).collect();
    pending.extend(&graph.entries);
    while let Some(at) = pending.pop() {
        needed[at].is_loaded = true;
        pending.append(&mut importers[at]);
    }
}

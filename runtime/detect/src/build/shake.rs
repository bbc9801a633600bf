//! Leaves out the declarations that a principle does not use, where declaring runs no code.
//!
//! A hook loads each script afresh, and most of a script would be the rest of a shared kit.

use std::collections::{BTreeSet, HashMap};

use oxc::allocator::{Allocator, ArenaVec};
use oxc::ast::ast::{
    BindingIdentifier, BindingPattern, Expression, IdentifierReference, ObjectPropertyKind, Program, Statement,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::Visit;
use oxc::semantic::Scoping;
use oxc::span::SPAN;

use super::builtin;
use super::graph::Graph;
use super::module::{Import, Module};

/// Printed on a line of its own before each part. No source can hold it, since no engine is given a NUL.
const DIVIDER: &str = "\0";

/// A module's top-level statements.
#[derive(Debug, Default)]
pub(super) struct Parts {
    list: Vec<Part>,
    /// By name, the part that does nothing but declare it.
    declaring: HashMap<String, usize>,
}

#[derive(Debug, Default)]
struct Part {
    /// Whether it does more than declare.
    acts: bool,
    /// Every name that it refers to, as it is printed.
    uses: BTreeSet<String>,
    code: String,
}

impl<'a> Visit<'a> for Part {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        self.uses.insert(reference.name.to_string());
    }
}

impl Parts {
    /// The names that a statement declares, if that is all it does.
    fn only_declares(&self, statement: &Statement<'_>, scoping: &Scoping) -> Option<Vec<String>> {
        // A name that is declared twice may be an error, which the engine reports only if it gets both.
        let name = |id: &BindingIdentifier<'_>| {
            let is_once = id.symbol_id.get().is_none_or(|symbol| scoping.symbol_redeclarations(symbol).is_empty());
            is_once.then(|| id.name.to_string())
        };
        match statement {
            Statement::FunctionDeclaration(function) => Some(vec![name(function.id.as_ref()?)?]),
            Statement::VariableDeclaration(variables) if !variables.kind.is_using() => {
                let names = variables.declarations.iter().map(|variable| {
                    let is_plain = variable.init.as_ref().is_none_or(|value| self.is_plain(value));
                    match &variable.id {
                        BindingPattern::BindingIdentifier(id) if is_plain => name(id),
                        _ => None,
                    }
                });
                names.collect()
            }
            _ => None,
        }
    }

    /// Whether evaluating an expression calls nothing and cannot throw, whatever has become of the built-ins.
    fn is_plain(&self, value: &Expression<'_>) -> bool {
        match value {
            Expression::Identifier(name) => self.declaring.contains_key(name.name.as_str()),
            Expression::TemplateLiteral(template) => template.expressions.is_empty(),
            Expression::ArrayExpression(list) => {
                list.elements.iter().all(|item| item.as_expression().is_some_and(|item| self.is_plain(item)))
            }
            Expression::ObjectExpression(object) => object.properties.iter().all(|member| {
                matches!(member, ObjectPropertyKind::ObjectProperty(each) if !each.computed && self.is_plain(&each.value))
            }),
            _ => value.is_literal() || value.is_function(),
        }
    }

    /// Studies a program that is ready to print, and marks it for [`Self::fill`].
    pub fn mark<'a>(allocator: &'a Allocator, program: &mut Program<'a>, scoping: &Scoping) -> Self {
        // What is printed before the first statement, such as a directive, always stays.
        let mut parts = Self { list: vec![Part { acts: true, ..Part::default() }], ..Self::default() };
        let (ast, mut marked) = (AstBuilder::new(allocator), Vec::new());
        for statement in program.body.drain(..) {
            let declared = parts.only_declares(&statement, scoping);
            let mut part = Part { acts: declared.is_none(), ..Part::default() };
            part.visit_statement(&statement);
            for name in declared.into_iter().flatten() {
                parts.declaring.insert(name, parts.list.len());
            }
            parts.list.push(part);
            let divider = Expression::new_identifier(SPAN, DIVIDER, &ast);
            marked.extend([Statement::new_expression_statement(SPAN, divider, &ast), statement]);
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

/// For each node of the graph.
pub(super) fn needed(graph: &Graph) -> Vec<Needed<'_>> {
    // These reach a declaration without naming it: `eval`, the arguments of a module's wrapper, and `require`.
    let looks_around =
        |name: &str| ["eval", "arguments", "__exports", "__load"].contains(&name) || name.starts_with("__m");
    if graph.interop.is_some() || graph.foreign().any(|node| node.module.globals.iter().any(|name| looks_around(name)))
    {
        return vec![Needed::whole(); graph.nodes.len()];
    }
    let mut needed = vec![Needed::default(); graph.nodes.len()];
    let mut pending = Vec::new();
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
                pending.extend(parts.declaring.get(name).map(|part| (at, Want::Part(*part))));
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
    pending.push(0);
    while let Some(at) = pending.pop() {
        needed[at].is_loaded = true;
        pending.append(&mut importers[at]);
    }
}

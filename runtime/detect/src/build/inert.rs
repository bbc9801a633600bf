//! Whether running a module's top level again could make any difference.
//!
//! It could not if the top level only declares constants and registers handlers, and functions only read those
//! constants. Such a principle is loaded once per realm. That matters most on V8, which can optimise a function only
//! if it stays the same one. Like [`super::trace`], this errs towards doing the work.

use std::collections::HashMap;

use oxc::ast::ast::{
    Argument, ArrowFunctionExpression, BindingPattern, CallExpression, Class, Expression, ForOfStatement, Function,
    IdentifierReference, MemberExpression, NewExpression, Program, RegExpFlags, SpreadElement, Statement,
    TaggedTemplateExpression, ThisExpression,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{ScopeFlags, Scoping, SymbolFlags, SymbolId};

use super::module::Import;

/// Methods that neither change nor hand out what they are called on.
const READING_METHODS: [&str; 9] = ["every", "exec", "filter", "find", "has", "includes", "indexOf", "some", "test"];
/// Methods that neither change nor keep their arguments.
const BORROWING_METHODS: [&str; 9] = ["every", "filter", "find", "flatMap", "map", "match", "replace", "some", "split"];

/// What a top-level variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Primitive,
    /// An object that gives only primitives when it is read: a function, a list of literals, a pattern with no position.
    Flat,
}

/// What is done with a top-level variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// The top level calls it.
    Registers,
    /// A function calls it or reads from it.
    Reads,
    /// A function does anything else with it.
    Takes,
}

impl Holds {
    pub fn allows(self, usage: Use) -> bool {
        matches!((self, usage), (Self::Primitive, Use::Takes) | (_, Use::Reads))
    }
}

/// A module that is inert if its imports allow the uses that it makes of them.
#[derive(Debug, Default)]
pub(super) struct Inert {
    /// By name, the top-level variables that hold nothing worse.
    pub constants: HashMap<String, Holds>,
    pub imports: Vec<(Import, Use)>,
}

/// `program` has lost its module syntax, and `imports` says what became of it.
pub(super) fn analyse(program: &Program<'_>, scoping: &Scoping, imports: &HashMap<SymbolId, Import>) -> Option<Inert> {
    let mut inert = Inert::default();
    for statement in &program.body {
        match statement {
            Statement::FunctionDeclaration(function) => {
                inert.constants.insert(function.id.as_ref()?.name.to_string(), Holds::Flat);
            }
            Statement::VariableDeclaration(variables) => {
                for variable in &variables.declarations {
                    if let (BindingPattern::BindingIdentifier(id), Some(value)) = (&variable.id, &variable.init) {
                        inert.constants.extend(holds(value).map(|holds| (id.name.to_string(), holds)));
                    }
                }
            }
            Statement::ExpressionStatement(_) | Statement::EmptyStatement(_) => {}
            _ => return None,
        }
    }
    let mut checker = Checker { scoping, imports, inert: Some(inert), functions: 0 };
    checker.visit_program(program);
    checker.inert
}

fn holds(value: &Expression<'_>) -> Option<Holds> {
    let is_list = |value: &Expression<'_>| {
        matches!(value, Expression::ArrayExpression(list)
            if list.elements.iter().all(|item| item.as_expression().and_then(holds) == Some(Holds::Primitive)))
    };
    let is_flat = match value {
        Expression::RegExpLiteral(literal) => !literal.regex.flags.intersects(RegExpFlags::G | RegExpFlags::Y),
        Expression::TemplateLiteral(_) | Expression::BinaryExpression(_) => return Some(Holds::Primitive),
        _ if value.is_literal() => return Some(Holds::Primitive),
        Expression::NewExpression(new) => {
            new.callee.is_specific_id("Set")
                && new.arguments.first().and_then(Argument::as_expression).is_some_and(is_list)
        }
        _ => value.is_function() || is_list(value),
    };
    is_flat.then_some(Holds::Flat)
}

struct Checker<'b> {
    scoping: &'b Scoping,
    imports: &'b HashMap<SymbolId, Import>,
    inert: Option<Inert>,
    /// How many functions the visit is inside.
    functions: usize,
}

impl Checker<'_> {
    fn require(&mut self, holds: bool) {
        if !holds {
            self.inert = None;
        }
    }

    fn note(&mut self, reference: &IdentifierReference<'_>, usage: Use) {
        let (scoping, is_at_top) = (self.scoping, self.functions == 0);
        let Some(symbol) = scoping.get_reference(reference.reference_id()).symbol_id() else {
            return self.require(!is_at_top || reference.name == "undefined");
        };
        let flags = scoping.symbol_flags(symbol);
        if scoping.symbol_scope_id(symbol) != scoping.root_scope_id() {
            // A function expression's own name leads to the function, which may be a lasting one.
            return self.require(!flags.contains(SymbolFlags::Function) || usage == Use::Reads);
        }
        let Some(inert) = self.inert.as_mut().filter(|_| !is_at_top || usage == Use::Registers) else { return };
        if let Some(import) = self.imports.get(&symbol) {
            return inert.imports.push((import.clone(), usage));
        }
        let is_allowed = inert.constants.get(reference.name.as_str()).is_some_and(|holds| holds.allows(usage));
        self.require(is_allowed);
    }

    fn visit_read(&mut self, expression: &Expression<'_>) {
        match expression {
            Expression::Identifier(reference) => self.note(reference, Use::Reads),
            other => self.visit_expression(other),
        }
    }
}

impl<'a> Visit<'a> for Checker<'_> {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        let found = self.scoping.get_reference(reference.reference_id());
        let is_top = |symbol| self.scoping.symbol_scope_id(symbol) == self.scoping.root_scope_id();
        self.require(!(found.is_write() && found.symbol_id().is_some_and(is_top)));
        self.note(reference, Use::Takes);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let member = call.callee.as_member_expression();
        let method = member.and_then(MemberExpression::static_property_name).unwrap_or_default();
        match (&call.callee, member) {
            (Expression::Identifier(callee), _) if self.functions == 0 => self.note(callee, Use::Registers),
            _ if self.functions == 0 => self.require(false),
            (_, Some(member)) if READING_METHODS.contains(&method) => self.visit_read(member.object()),
            (callee, _) => self.visit_read(callee),
        }
        for argument in &call.arguments {
            match argument.as_expression() {
                Some(value) if BORROWING_METHODS.contains(&method) => self.visit_read(value),
                _ => self.visit_argument(argument),
            }
        }
    }

    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        let is_global = |name: &IdentifierReference<'_>| !self.scoping.has_binding(name.reference_id());
        // `new` on one of the module's own functions would reach its prototype.
        if !matches!(&new.callee, Expression::Identifier(name) if name.name == "Set" && is_global(name)) {
            self.require(self.functions > 0);
            self.visit_expression(&new.callee);
        }
        self.visit_arguments(&new.arguments);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        self.visit_for_statement_left(&statement.left);
        self.visit_read(&statement.right);
        self.visit_statement(&statement.body);
    }

    fn visit_spread_element(&mut self, spread: &SpreadElement<'a>) {
        self.visit_read(&spread.argument);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.functions += 1;
        walk::walk_function(self, function, flags);
        self.functions -= 1;
    }

    fn visit_arrow_function_expression(&mut self, function: &ArrowFunctionExpression<'a>) {
        self.functions += 1;
        walk::walk_arrow_function_expression(self, function);
        self.functions -= 1;
    }

    fn visit_tagged_template_expression(&mut self, tagged: &TaggedTemplateExpression<'a>) {
        self.require(self.functions > 0);
        walk::walk_tagged_template_expression(self, tagged);
    }

    fn visit_class(&mut self, _: &Class<'a>) {
        self.require(false);
    }

    /// In a handler, `this` is the object that was registered.
    fn visit_this_expression(&mut self, _: &ThisExpression) {
        self.require(false);
    }

    fn visit_super(&mut self, _: &oxc::ast::ast::Super) {
        self.require(false);
    }
}

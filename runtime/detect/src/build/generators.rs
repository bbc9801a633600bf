//! Finds `return [finding]` in a generator, where only what is yielded reaches the caller.

use oxc::ast::ast::{ArrowFunctionExpression, Expression, Function, ObjectProperty, Program, ReturnStatement};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::ScopeFlags;

/// The offsets of such statements.
pub(super) fn lost_returns(program: &Program<'_>) -> Vec<u32> {
    let mut finder = Finder { inside: Inside::Other, next_is_detect: false, found: Vec::new() };
    finder.visit_program(program);
    finder.found
}

#[derive(Clone, Copy)]
enum Inside {
    /// A generator that is a handler's `detect`. Nobody reads what it returns.
    Detect,
    /// Any other generator. Its caller may read what it returns, though hardly a list of objects.
    Generator,
    Other,
}

struct Finder {
    inside: Inside,
    next_is_detect: bool,
    found: Vec<u32>,
}

impl<'a> Visit<'a> for Finder {
    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.visit_property_key(&property.key);
        self.next_is_detect = property.key.is_specific_static_name("detect")
            && matches!(property.value, Expression::FunctionExpression(_));
        self.visit_expression(&property.value);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let inner = match (function.generator, std::mem::take(&mut self.next_is_detect)) {
            (true, true) => Inside::Detect,
            (true, false) => Inside::Generator,
            (false, _) => Inside::Other,
        };
        let outer = std::mem::replace(&mut self.inside, inner);
        walk::walk_function(self, function, flags);
        self.inside = outer;
    }

    fn visit_arrow_function_expression(&mut self, function: &ArrowFunctionExpression<'a>) {
        let outer = std::mem::replace(&mut self.inside, Inside::Other);
        walk::walk_arrow_function_expression(self, function);
        self.inside = outer;
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        let is_lost = match (self.inside, &statement.argument) {
            (Inside::Other, _) | (_, None | Some(Expression::YieldExpression(_))) => false,
            (Inside::Detect, Some(Expression::ArrayExpression(list))) => !list.elements.is_empty(),
            (Inside::Detect, Some(value)) => !value.is_literal() && !value.is_undefined() && !value.is_void(),
            (Inside::Generator, Some(value)) => matches!(value, Expression::ArrayExpression(list)
                if list.elements.iter().any(|item| matches!(item.as_expression(), Some(Expression::ObjectExpression(_))))),
        };
        if is_lost {
            self.found.push(statement.span.start);
        }
        walk::walk_return_statement(self, statement);
    }
}

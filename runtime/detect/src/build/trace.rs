//! Whether a module's code could leave something behind in its realm.
//!
//! If it cannot, the realm serves the principle's next run too. This errs towards a fresh realm, which only costs
//! time. Code written to slip past it can keep state for itself, and still cannot reach another principle.

use oxc::ast::ast::{
    BinaryExpression, CallExpression, Class, Expression, Function, IdentifierName, IdentifierReference,
    MemberExpression, NewExpression, ObjectProperty, Program, SimpleAssignmentTarget, StringLiteral, ThisExpression,
    UnaryExpression, UnaryOperator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{ScopeFlags, Scoping};

/// Globals that lead to every other.
const MASTER_KEYS: [&str; 3] = ["globalThis", "eval", "Function"];
/// Properties that lead from a value to what all values of its kind share.
const BACK_DOORS: [&str; 7] =
    ["prototype", "__proto__", "getPrototypeOf", "setPrototypeOf", "callee", "caller", "__defineGetter__"];
/// Globals that everyday code passes around, as in `filter(Boolean)`.
const HANDY: [&str; 8] = ["undefined", "NaN", "Infinity", "Boolean", "Number", "String", "parseInt", "parseFloat"];
/// Variables of a CommonJS module, which are fresh for each run.
const MODULE_LOCALS: [&str; 3] = ["module", "exports", "require"];

pub(super) fn leaves_traces(program: &Program<'_>, scoping: &Scoping) -> bool {
    let mut tracer = Tracer { scoping, found: false, in_class: false, is_method: false, this_may_be_global: false };
    tracer.visit_program(program);
    tracer.found
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
struct Tracer<'b> {
    scoping: &'b Scoping,
    found: bool,
    /// Classes are strict.
    in_class: bool,
    /// Whether the next function is an object's method.
    is_method: bool,
    this_may_be_global: bool,
}

impl Tracer<'_> {
    fn is_global(&self, reference: &IdentifierReference<'_>) -> bool {
        !self.scoping.has_binding(reference.reference_id()) && !MODULE_LOCALS.contains(&reference.name.as_str())
    }

    /// Whether the object at the root of `a.b.c` outlives the run: a global, or something of the SDK's.
    fn outlives_run(&self, mut object: &Expression<'_>) -> bool {
        while let Some(member) = object.as_member_expression() {
            object = member.object();
        }
        let Expression::Identifier(root) = object else { return object.is_literal() };
        let symbol = self.scoping.get_reference(root.reference_id()).symbol_id();
        self.is_global(root) || symbol.is_some_and(|symbol| self.scoping.symbol_flags(symbol).is_import())
    }

    /// Visits an expression that is called, compared or read from, which hands a global to nobody.
    fn visit_used(&mut self, expression: &Expression<'_>) {
        match expression {
            Expression::Identifier(name) => self.found |= MASTER_KEYS.contains(&name.name.as_str()),
            other => self.visit_expression(other),
        }
    }
}

impl<'a> Visit<'a> for Tracer<'_> {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        let is_written = self.scoping.get_reference(reference.reference_id()).is_write();
        self.found |= self.is_global(reference) && (is_written || !HANDY.contains(&reference.name.as_str()));
    }

    fn visit_identifier_name(&mut self, name: &IdentifierName<'a>) {
        self.found |= BACK_DOORS.contains(&name.name.as_str());
    }

    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        self.found |= BACK_DOORS.contains(&literal.value.as_str());
    }

    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        self.found |=
            member.static_property_name().is_some_and(|name| name == "constructor" || BACK_DOORS.contains(&name));
        self.visit_used(member.object());
        if let MemberExpression::ComputedMemberExpression(computed) = member {
            self.visit_expression(&computed.expression);
        }
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        self.found |= target.as_member_expression().is_some_and(|member| self.outlives_run(member.object()));
        walk::walk_simple_assignment_target(self, target);
    }

    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        self.found |= unary.operator == UnaryOperator::Delete && self.outlives_run(&unary.argument);
        self.visit_used(&unary.argument);
    }

    fn visit_binary_expression(&mut self, binary: &BinaryExpression<'a>) {
        self.visit_used(&binary.left);
        self.visit_used(&binary.right);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.visit_used(&call.callee);
        self.visit_arguments(&call.arguments);
    }

    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        self.visit_used(&new.callee);
        self.visit_arguments(&new.arguments);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        let outer = (self.in_class, self.this_may_be_global);
        (self.in_class, self.this_may_be_global) = (true, false);
        walk::walk_class(self, class);
        (self.in_class, self.this_may_be_global) = outer;
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.visit_property_key(&property.key);
        self.is_method = matches!(property.value, Expression::FunctionExpression(_));
        self.visit_expression(&property.value);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let outer = self.this_may_be_global;
        self.this_may_be_global = !std::mem::take(&mut self.is_method) && !self.in_class;
        walk::walk_function(self, function, flags);
        self.this_may_be_global = outer;
    }

    fn visit_this_expression(&mut self, _: &ThisExpression) {
        self.found |= self.this_may_be_global;
    }
}

#[cfg(test)]
mod tests {
    use crate::build::module::compile;

    fn traces(code: &str) -> bool {
        compile("/a.ts".as_ref(), code).unwrap().leaves_traces
    }

    #[test]
    fn everyday_code_keeps_its_realm() {
        for code in [
            "const seen = new Set<string>(); let n = 0; n++; [1].filter(Boolean); Math.max(1, 2);",
            "const re = /a/g; re.lastIndex = 0; const o: any = {}; o.a = 1; delete o.a;",
            "class A { x = 1; constructor() { this.x = 2; } } const o = { m() { return this; } };",
            "typeof process === 'object' && [] instanceof Array; module.exports = undefined;",
        ] {
            assert!(!traces(code), "{code}");
        }
    }

    #[test]
    fn code_that_can_reach_what_lasts_gets_a_fresh_realm() {
        for code in [
            "globalThis.n = 1",
            "(0, eval)('1')",
            "new Function('')",
            "Array.prototype.x = 1",
            "count = 1",
            "[count] = [1]",
            "({ count } = { count: 1 })",
            "for (count of [1]) {}",
            "Math.n++",
            "delete Math.max",
            "const M = Math; M.n = 1",
            "Object.assign(JSON, { n: 1 })",
            "[]['__proto__'].n = 1",
            "const { prototype } = Array",
            "({}).constructor.n = 1",
            "(function () { this.n = 1; })()",
            "import fs from 'node:fs'; fs.n = 1",
        ] {
            assert!(traces(code), "{code}");
        }
    }
}

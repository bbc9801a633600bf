//! Whether code could read an event's `lines`, which every run would need its own copy of.
//!
//! It could if it spells the name, reads a property by a key that it computes, or has a built-in that reads them all.

use oxc::ast::ast::{
    ComputedMemberExpression, IdentifierName, IdentifierReference, PropertyKey, Statement, StringLiteral,
};
use oxc::ast_visit::{Visit, walk};

const LINES: &str = "lines";
const READERS: [&str; 4] = ["JSON", "Object", "Reflect", "console"];

pub(super) fn may_read_lines(statement: &Statement<'_>) -> bool {
    let mut finder = Finder(false);
    finder.visit_statement(statement);
    finder.0
}

struct Finder(bool);

impl<'a> Visit<'a> for Finder {
    fn visit_identifier_name(&mut self, name: &IdentifierName<'a>) {
        self.0 |= name.name == LINES;
    }

    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        self.0 |= reference.name == LINES || READERS.contains(&reference.name.as_str());
    }

    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        self.0 |= literal.value == LINES;
    }

    fn visit_computed_member_expression(&mut self, member: &ComputedMemberExpression<'a>) {
        self.0 |= !member.expression.is_literal();
        walk::walk_computed_member_expression(self, member);
    }

    fn visit_property_key(&mut self, key: &PropertyKey<'a>) {
        self.0 |= key.as_expression().is_some_and(|computed| !computed.is_literal());
        walk::walk_property_key(self, key);
    }
}

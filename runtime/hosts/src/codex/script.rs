//! The tool calls in a script of Codex's code mode. It is only parsed, never run.

use std::collections::HashMap;

use oxc::allocator::Allocator;
use oxc::ast::ast::{CallExpression, Expression, ObjectPropertyKind, VariableDeclaration};
use oxc::ast_visit::{Visit, walk};
use oxc::parser::{ParseOptions, Parser};
use oxc::span::SourceType;
use serde_json::Value;

/// A longer script is not parsed.
const MAX_BYTES: usize = 64 << 10;
/// The parser recurses, at worst once for each byte.
const STACK_PER_BYTE: usize = 8 << 10;
const BASE_STACK: usize = 1 << 20;

/// Each `tools.NAME(INPUT)` in the order of the text, with as much of its input as is written out there.
///
/// A script that does not parse has made no call. One that is too long gives `None`.
pub(super) fn calls(script: &str) -> Option<Vec<(String, Value)>> {
    if script.len() > MAX_BYTES {
        return None;
    }
    let parse = || {
        let allocator = Allocator::default();
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, script, SourceType::mjs()).with_options(options).parse();
        let mut finder = Finder::default();
        finder.visit_program(&parsed.program);
        finder.calls
    };
    let thread = std::thread::Builder::new().stack_size(BASE_STACK + script.len() * STACK_PER_BYTE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, parse).ok()?.join().ok())
}

#[derive(Default)]
struct Finder {
    /// The texts of the constants declared so far.
    constants: HashMap<String, String>,
    calls: Vec<(String, Value)>,
}

impl Finder {
    /// A text, or an object with those of its entries that are texts or numbers. Anything else is null.
    fn value(&self, expression: &Expression) -> Value {
        let Expression::ObjectExpression(object) = expression.without_parentheses() else {
            return self.text(expression).into();
        };
        let entry = |property: &ObjectPropertyKind| {
            let ObjectPropertyKind::ObjectProperty(property) = property else { return None };
            let value = match &property.value {
                Expression::NumericLiteral(number) => number.value.to_string().parse().ok()?,
                other => self.text(other)?.into(),
            };
            Some((property.key.static_name()?.into_owned(), value))
        };
        Value::Object(object.properties.iter().filter_map(entry).collect())
    }

    fn text(&self, expression: &Expression) -> Option<String> {
        match expression.without_parentheses() {
            Expression::StringLiteral(text) => Some(text.value.to_string()),
            Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.to_string()),
            Expression::Identifier(constant) => self.constants.get(constant.name.as_str()).cloned(),
            _ => None,
        }
    }
}

impl<'a> Visit<'a> for Finder {
    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            let Some(name) = declarator.id.get_identifier_name() else { continue };
            match declarator.init.as_ref().and_then(|value| self.text(value)).filter(|_| declaration.kind.is_const()) {
                Some(text) => self.constants.insert(name.to_string(), text),
                None => self.constants.remove(name.as_str()),
            };
        }
        walk::walk_variable_declaration(self, declaration);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(member) = call.callee.as_member_expression()
            && member.object().is_specific_id("tools")
            && let Some(tool) = member.static_property_name()
        {
            let input = call.arguments.first().and_then(|argument| argument.as_expression());
            self.calls.push((tool.to_string(), input.map(|input| self.value(input)).unwrap_or_default()));
        }
        walk::walk_call_expression(self, call);
    }
}

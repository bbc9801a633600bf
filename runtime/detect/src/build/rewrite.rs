//! Takes the module syntax out of a program, and records what it said.
//!
//! A reference to an import becomes a member of its module's exports, so bindings stay live across cycles. The
//! printer writes an identifier's name as it is, which lets a name stand for such a small expression.

use std::collections::HashMap;

use oxc::allocator::{Allocator, ArenaVec};
use oxc::ast::ast::{
    AccessorProperty, Argument, ArrowFunctionExpression, AwaitExpression, BindingIdentifier, BindingPattern,
    CallExpression, Declaration, Decorator, ExportDefaultDeclarationKind, Expression, Function, IdentifierReference,
    ImportDeclaration, ImportDeclarationSpecifier, ModuleExportName, Program, Statement, StringLiteral, TryStatement,
    VariableDeclarationKind, VariableDeclarator,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::{ScopeFlags, Scoping, SymbolId};
use oxc::span::{GetSpan, SPAN};

use super::module::{Dependency, Export, Import, Module, Need, line_at};

const DEFAULT: &str = "__default";

/// An error is a byte offset and what is wrong there.
pub(super) fn rewrite<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    scoping: &Scoping,
    module: &mut Module,
) -> Result<(), (u32, &'static str)> {
    let mut rewriter = Rewriter {
        allocator,
        ast: AstBuilder::new(allocator),
        source: program.source_text,
        scoping,
        module,
        imports: HashMap::new(),
        exported: Vec::new(),
        functions: 0,
        tries: 0,
        error: None,
    };
    let statements: Vec<_> = program.body.drain(..).filter_map(|each| rewriter.unwrap(each)).collect();
    program.body = ArenaVec::from_iter_in(statements, &allocator);
    program.hashbang = None;
    for (name, symbol) in std::mem::take(&mut rewriter.exported) {
        let value = rewriter.imports.get(&symbol).map_or_else(|| scoping.symbol_name(symbol).to_owned(), Import::value);
        rewriter.module.exports.push(Export { name, value });
        rewriter.module.has_live_exports |= scoping.symbol_is_mutated(symbol);
    }
    rewriter.visit_program(program);
    rewriter.error.map_or(Ok(()), Err)
}

struct Rewriter<'a, 'b> {
    allocator: &'a Allocator,
    ast: AstBuilder<'a>,
    source: &'a str,
    scoping: &'b Scoping,
    module: &'b mut Module,
    imports: HashMap<SymbolId, Import>,
    /// Local names that are exported. One may be an import further down.
    exported: Vec<(String, SymbolId)>,
    /// How many functions, and how many `try` statements, the visit is inside.
    functions: usize,
    tries: usize,
    error: Option<(u32, &'static str)>,
}

impl<'a> Rewriter<'a, '_> {
    fn depend(&mut self, specifier: &StringLiteral<'_>, kind: Need) -> usize {
        let line = line_at(self.source, specifier.span.start);
        self.module.dependencies.push(Dependency {
            specifier: specifier.value.to_string(),
            line,
            kind,
            names: Vec::new(),
        });
        self.module.dependencies.len() - 1
    }

    fn import_name(&mut self, dependency: usize, name: &str) -> Import {
        self.module.dependencies[dependency].names.push(name.to_owned());
        Import { dependency, name: Some(name.to_owned()) }
    }

    fn symbol_of(&self, reference: &IdentifierReference<'_>) -> Option<SymbolId> {
        self.scoping.get_reference(reference.reference_id.get()?).symbol_id()
    }

    fn is_global(&self, expression: &Expression<'_>, name: &str) -> bool {
        matches!(expression, Expression::Identifier(each) if each.name == name && self.symbol_of(each).is_none())
    }

    fn verbatim(&self, code: &str, span: oxc::span::Span) -> Expression<'a> {
        Expression::new_identifier(span, self.allocator.alloc_str(code), &self.ast)
    }

    /// What is left of a top-level statement.
    fn unwrap(&mut self, statement: Statement<'a>) -> Option<Statement<'a>> {
        match statement {
            Statement::ImportDeclaration(import) => self.import(&import),
            Statement::ExportAllDeclaration(export) => {
                let dependency = self.depend(&export.source, Need::Import);
                match &export.exported {
                    Some(name) => {
                        self.module
                            .exports
                            .push(Export { name: name.name().to_string(), value: format!("__m{dependency}") });
                    }
                    None => self.module.stars.push(dependency),
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let dependency = self.depend(&export.source, Need::Import);
                for specifier in &export.specifiers {
                    let value = self.import_name(dependency, &specifier.local.name()).value();
                    self.module.exports.push(Export { name: specifier.exported.name().to_string(), value });
                }
            }
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    if let ModuleExportName::IdentifierReference(local) = &specifier.local {
                        let symbol = self.symbol_of(local);
                        self.exported.extend(symbol.map(|symbol| (specifier.exported.name().to_string(), symbol)));
                    }
                }
            }
            Statement::ExportDeclaration(export) => {
                let declaration = export.unbox().declaration;
                let mut names: Vec<_> = declaration.id().into_iter().collect();
                if let Declaration::VariableDeclaration(variables) = &declaration {
                    names.extend(variables.declarations.iter().flat_map(|each| each.id.get_binding_identifiers()));
                }
                self.exported.extend(names.iter().map(|each| (each.name.to_string(), each.symbol_id())));
                return Some(declaration.into());
            }
            Statement::ExportDefaultDeclaration(export) => return self.default_export(export.unbox().declaration),
            other => return Some(other),
        }
        None
    }

    fn import(&mut self, import: &ImportDeclaration<'_>) {
        let dependency = self.depend(&import.source, Need::Import);
        for specifier in import.specifiers.iter().flatten() {
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.import_name(dependency, &named.imported.name())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => self.import_name(dependency, "default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => Import { dependency, name: None },
            };
            self.imports.insert(specifier.local().symbol_id(), value);
        }
    }

    fn default_export(&mut self, declaration: ExportDefaultDeclarationKind<'a>) -> Option<Statement<'a>> {
        let unnamed = || BindingIdentifier::new(SPAN, DEFAULT, &self.ast);
        let (value, statement) = match declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(mut function) => {
                (function.id.get_or_insert_with(unnamed).name.to_string(), Statement::FunctionDeclaration(function))
            }
            ExportDefaultDeclarationKind::ClassDeclaration(mut class) => {
                (class.id.get_or_insert_with(unnamed).name.to_string(), Statement::ClassDeclaration(class))
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => return None,
            expression => {
                let (span, kind) = (expression.span(), VariableDeclarationKind::Var);
                let name = BindingPattern::new_binding_identifier(SPAN, DEFAULT, &self.ast);
                let variable =
                    VariableDeclarator::new(span, name, None, Some(expression.into_expression()), false, &self.ast);
                (
                    DEFAULT.to_owned(),
                    Declaration::new_variable_declaration(span, kind, [variable], false, &self.ast).into(),
                )
            }
        };
        self.module.exports.push(Export { name: "default".to_owned(), value });
        Some(statement)
    }

    fn is_node_env(&self, expression: &Expression<'_>) -> bool {
        let object_of = |expression: &'_ Expression<'_>, name| {
            expression.as_member_expression().is_some_and(|member| member.static_property_name() == Some(name))
        };
        let Some(env) = expression.as_member_expression().map(oxc::ast::ast::MemberExpression::object) else {
            return false;
        };
        object_of(expression, "NODE_ENV")
            && object_of(env, "env")
            && env.as_member_expression().is_some_and(|env| self.is_global(env.object(), "process"))
    }
}

impl<'a> VisitMut<'a> for Rewriter<'a, '_> {
    fn visit_identifier_reference(&mut self, reference: &mut IdentifierReference<'a>) {
        if let Some(import) = self.symbol_of(reference).and_then(|symbol| self.imports.get(&symbol)) {
            reference.name = self.allocator.alloc_str(&import.value()).into();
        }
    }

    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        let code = match &*expression {
            Expression::ImportMeta(_) => "({})",
            // Its callbacks would never run.
            Expression::ImportExpression(_) => "(new Promise(() => {}))",
            other if self.is_node_env(other) => r#""production""#,
            _ => return walk_mut::walk_expression(self, expression),
        };
        *expression = self.verbatim(code, expression.span());
    }

    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        if let [Argument::StringLiteral(specifier)] = call.arguments.as_slice()
            && self.is_global(&call.callee, "require")
        {
            let dependency = self.depend(specifier, if self.tries > 0 { Need::OptionalRequire } else { Need::Require });
            call.callee = self.verbatim(&format!("__m{dependency}"), call.span);
            call.arguments.clear();
        }
        walk_mut::walk_call_expression(self, call);
    }

    fn visit_try_statement(&mut self, statement: &mut TryStatement<'a>) {
        self.tries += 1;
        walk_mut::walk_try_statement(self, statement);
        self.tries -= 1;
    }

    fn visit_function(&mut self, function: &mut Function<'a>, flags: ScopeFlags) {
        self.functions += 1;
        walk_mut::walk_function(self, function, flags);
        self.functions -= 1;
    }

    fn visit_arrow_function_expression(&mut self, function: &mut ArrowFunctionExpression<'a>) {
        self.functions += 1;
        walk_mut::walk_arrow_function_expression(self, function);
        self.functions -= 1;
    }

    fn visit_await_expression(&mut self, expression: &mut AwaitExpression<'a>) {
        if self.functions == 0 {
            self.error.get_or_insert((expression.span.start, "top-level await is not supported"));
        }
        walk_mut::walk_await_expression(self, expression);
    }

    fn visit_accessor_property(&mut self, property: &mut AccessorProperty<'a>) {
        self.error.get_or_insert((property.span.start, "`accessor` fields are not supported"));
    }

    fn visit_decorator(&mut self, decorator: &mut Decorator<'a>) {
        self.error.get_or_insert((decorator.span.start, "decorators are not supported"));
    }
}

//! Spares the engine searches with a known pattern, since QuickJS tries a pattern at every position in turn.
//!
//! Most of what a detector searches holds no match, so a search first looks for text that every match contains. And a
//! `replace` whose pattern [`linear`] can translate finds its matches natively. Both go through `js/search.js`, which
//! checks each time that the pattern and the built-ins are still what they seem to be here.

use std::collections::HashMap;

use oxc::allocator::{Allocator, ArenaVec};
use oxc::ast::ast::{
    Argument, AssignmentOperator, AssignmentTarget, BindingPattern, ChainExpression, Expression, Program, RegExpFlags,
    RegExpLiteral, VariableDeclarator,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::regular_expression::ast::{Disjunction, Term};
use oxc::semantic::{Scoping, SymbolId};
use oxc::span::{GetSpan, SPAN};

use super::module::{Dependency, Import, Module, Need};
use super::{builtin, linear};

/// A variable of each module, which keeps the subject for the search that may follow the look.
pub(super) const SUBJECT: &str = "__subject";

/// Shorter text is found too often to be worth the look.
const SHORTEST: usize = 3;

/// Rewrites `pattern.test(subject)`, `subject.match(pattern)` and their kin.
pub(super) fn sift<'a>(allocator: &'a Allocator, program: &mut Program<'a>, scoping: &Scoping, module: &mut Module) {
    let ast = AstBuilder::new(allocator);
    Sifter { allocator, ast, scoping, module, patterns: HashMap::new(), chains: 0, helpers: None }
        .visit_program(program);
}

struct Sifter<'a, 'b> {
    allocator: &'a Allocator,
    ast: AstBuilder<'a>,
    scoping: &'b Scoping,
    module: &'b mut Module,
    patterns: HashMap<SymbolId, Pattern>,
    /// How many optional chains the visit is inside. Such a chain may be cut short, so it cannot be taken apart.
    chains: usize,
    /// The place of `search.js` among the module's dependencies.
    helpers: Option<usize>,
}

/// A literal that a constant holds.
struct Pattern {
    source: String,
    flags: String,
    /// What every match contains.
    text: String,
}

impl<'a> Sifter<'a, '_> {
    /// The printer writes an identifier's name as it is.
    fn verbatim(&self, code: &str) -> Expression<'a> {
        Expression::new_identifier(SPAN, self.allocator.alloc_str(code), &self.ast)
    }

    /// A function of `search.js`.
    fn helper(&mut self, name: &str) -> Expression<'a> {
        let dependencies = &mut self.module.dependencies;
        let dependency = *self.helpers.get_or_insert_with(|| {
            let specifier = builtin::SEARCH_SPECIFIER.to_owned();
            dependencies.push(Dependency { specifier, line: 1, kind: Need::Import, names: Vec::new() });
            dependencies.len() - 1
        });
        self.verbatim(&Import { dependency, name: Some(name.to_owned()) }.value())
    }

    fn quoted(&self, text: &str) -> Expression<'a> {
        self.verbatim(&serde_json::Value::from(text).to_string())
    }

    fn guard(&mut self, search: &mut Expression<'a>) -> Option<()> {
        let span = search.span();
        let Expression::CallExpression(call) = &mut *search else { return None };
        let call = &mut **call;
        let (Expression::StaticMemberExpression(member), [argument]) = (&mut call.callee, &mut call.arguments[..])
        else {
            return None;
        };
        let (member, argument) = (&mut **member, argument.as_expression_mut()?);
        let (pattern, subject, miss) = match member.property.name.as_str() {
            "exec" => (&member.object, argument, Some("null")),
            "test" => (&member.object, argument, Some("false")),
            "match" | "matchAll" | "search" if !member.object.is_super() => (&*argument, &mut member.object, None),
            _ => return None,
        };
        let (clues, miss) = match pattern {
            Expression::RegExpLiteral(literal) => (vec![self.quoted(&required_text(literal)?)], miss),
            // A pattern that lasts must still search, on an empty subject, because a miss resets its `lastIndex`.
            Expression::Identifier(name) => {
                let known = self.patterns.get(&self.scoping.get_reference(name.reference_id.get()?).symbol_id()?)?;
                let [text, source, flags] = [&known.text, &known.source, &known.flags].map(|each| self.quoted(each));
                (vec![text, self.verbatim(&name.name), source, flags], None)
            }
            _ => return None,
        };

        let target = AssignmentTarget::new_assignment_target_identifier(SPAN, SUBJECT, &self.ast);
        let given = std::mem::replace(subject, self.verbatim(SUBJECT));
        let kept = Expression::new_assignment_expression(span, AssignmentOperator::Assign, target, given, &self.ast);
        let arguments = ArenaVec::from_iter_in([kept].into_iter().chain(clues).map(Argument::from), &self.allocator);
        let helper = self.helper(if miss.is_some() { "literalMisses" } else { "misses" });
        let look = Expression::new_call_expression(span, helper, None, arguments, false, &self.ast);
        let choose = |guarded: &mut Expression<'a>, miss| {
            let searched = std::mem::replace(guarded, self.verbatim(""));
            *guarded = Expression::new_conditional_expression(span, look, self.verbatim(miss), searched, &self.ast);
        };
        match miss {
            Some(miss) => choose(search, miss),
            None => choose(subject, "''"),
        }
        Some(())
    }

    fn hand_over(&mut self, search: &mut Expression<'a>) -> Option<()> {
        let Expression::CallExpression(call) = search else { return None };
        let call = &mut **call;
        let (Expression::StaticMemberExpression(member), [Argument::RegExpLiteral(pattern), replacement]) =
            (&mut call.callee, &call.arguments[..])
        else {
            return None;
        };
        if member.property.name != "replace" || member.object.is_super() || replacement.is_spread() {
            return None;
        }
        let translated = self.quoted(&linear::translate(pattern)?);
        call.arguments.insert(0, std::mem::replace(&mut member.object, self.verbatim("")).into());
        call.arguments.push(translated.into());
        call.callee = self.helper("replace");
        Some(())
    }
}

impl<'a> VisitMut<'a> for Sifter<'a, '_> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        walk_mut::walk_expression(self, expression);
        if self.chains == 0 && self.hand_over(expression).is_none() {
            self.guard(expression);
        }
    }

    fn visit_chain_expression(&mut self, chain: &mut ChainExpression<'a>) {
        self.chains += 1;
        walk_mut::walk_chain_expression(self, chain);
        self.chains -= 1;
    }

    fn visit_variable_declarator(&mut self, variable: &mut VariableDeclarator<'a>) {
        if let (BindingPattern::BindingIdentifier(id), Some(Expression::RegExpLiteral(literal))) =
            (&variable.id, &variable.init)
            && let Some(symbol) = id.symbol_id.get().filter(|each| self.scoping.symbol_flags(*each).is_const_variable())
        {
            let (source, flags) = (literal.regex.pattern.text.to_string(), literal.regex.flags.to_string());
            self.patterns.extend(required_text(literal).map(|text| (symbol, Pattern { source, flags, text })));
        }
        walk_mut::walk_variable_declarator(self, variable);
    }
}

/// The longest run of ASCII characters that every match contains.
fn required_text(literal: &RegExpLiteral<'_>) -> Option<String> {
    let pattern = literal.regex.pattern.pattern.as_ref().filter(|_| !literal.regex.flags.contains(RegExpFlags::I))?;
    Some(longest_run(&pattern.body)).filter(|run| run.len() >= SHORTEST)
}

fn longest_run(disjunction: &Disjunction<'_>) -> String {
    let [only] = disjunction.body.as_slice() else { return String::new() };
    let ascii = |term: &Term<'_>| match term {
        Term::Character(character) => char::from_u32(character.value).filter(char::is_ascii),
        _ => None,
    };
    let runs = only.body.chunk_by(|a, b| ascii(a).is_some() && ascii(b).is_some()).map(|terms| match terms {
        [Term::CapturingGroup(group)] => longest_run(&group.body),
        [Term::IgnoreGroup(group)] if group.modifiers.is_none() => longest_run(&group.body),
        _ => terms.iter().filter_map(ascii).collect(),
    });
    runs.max_by_key(String::len).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::build::module::compile;
    use crate::build::shake::Needed;

    fn sifted_for(code: &str) -> Option<String> {
        let code = compile("/a.ts".as_ref(), code, true).unwrap().parts.code(&Needed::whole());
        Some(code.split_once("isses(__subject = text, \"")?.1.split_once('"')?.0.to_owned())
    }

    #[test]
    fn only_what_every_match_contains_is_looked_for() {
        for (pattern, required) in [
            (r"/\bconsole\.log\(/", Some("console.log(")),
            (r"/(?<!not )todos?\s+(later)/u", Some("later")),
            (r"/ab(?:c|d)(?:efg)+hij?/", None),
            (r"/(?!absent)[abc]{3}/", None),
            ("/first|second/", None),
            ("/shouted/i", None),
            ("/(?i:shouted)/", None),
        ] {
            assert_eq!(sifted_for(&format!("{pattern}.test(text)")).as_deref(), required, "{pattern}");
        }
    }

    #[test]
    fn a_pattern_must_be_known_and_its_subject_must_not_be_the_result() {
        assert!(sifted_for("const P = /word/g; P.exec(text)").is_some());
        assert!(sifted_for("text.matchAll(/word/g)").is_some());
        assert_eq!(sifted_for("let p = /word/; p = /x/; p.test(text)"), None);
        assert_eq!(sifted_for("text.replace(/word/g, '')"), None);
        assert_eq!(sifted_for("a?.text.match(/word/)"), None);
    }
}

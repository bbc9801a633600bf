//! Compiles one file to the body of a function, with a list of what it imports and exports.

use std::collections::BTreeSet;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::diagnostics::{LabeledSpan, OxcDiagnostic};
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::syntax::identifier::is_identifier_name;
use oxc::transformer::{TransformOptions, Transformer};

use super::shake::Parts;
use super::{generators, rewrite, sift};
use crate::script::Mark;

/// Deeper brackets are refused before the parser recurses into them.
const DEEPEST_NESTING: usize = 5000;

/// A compiled file. Its code reaches its `n`th dependency as `__m{n}`, and exports nothing by itself.
#[derive(Debug, Default)]
pub(super) struct Module {
    pub parts: Parts,
    pub marks: Vec<Mark>,
    /// An ES module, rather than CommonJS or JSON.
    pub is_esm: bool,
    pub dependencies: Vec<Dependency>,
    pub exports: Vec<Export>,
    /// The dependencies whose names it passes on with `export *`.
    pub stars: Vec<usize>,
    /// Whether it assigns to a variable that it exports.
    pub has_live_exports: bool,
    /// The names that it uses and does not declare.
    pub globals: BTreeSet<String>,
    /// For its author.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Dependency {
    pub specifier: String,
    pub line: usize,
    pub kind: Need,
    /// The names imported from it.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// `__m{n}` is its exports.
    Import,
    /// `__m{n}` is a function that loads it.
    Require,
    /// Likewise, inside a `try`, so that it may be missing.
    OptionalRequire,
}

/// One export of one of a module's dependencies, or without a name all of them.
#[derive(Clone, Debug)]
pub(super) struct Import {
    pub dependency: usize,
    pub name: Option<String>,
}

impl Import {
    /// An expression for its value.
    pub fn value(&self) -> String {
        let exports = format!("__m{}", self.dependency);
        match &self.name {
            None => exports,
            Some(name) if is_identifier_name(name) => format!("{exports}.{name}"),
            Some(name) => format!("{exports}[{}]", serde_json::Value::from(name.as_str())),
        }
    }

    /// The dependency that such an expression reads, and the export if it names one plainly.
    pub fn read(value: &str) -> Option<(usize, Option<&str>)> {
        let rest = value.strip_prefix("__m")?;
        let (number, member) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        Some((number.parse().ok()?, member.strip_prefix('.')))
    }
}

#[derive(Debug)]
pub(super) struct Export {
    pub name: String,
    /// An expression for its value.
    pub value: String,
}

/// The 1-based line at a byte offset.
pub(super) fn line_at(source: &str, offset: u32) -> usize {
    memchr::memchr_iter(b'\n', &source.as_bytes()[..source.len().min(offset as usize)]).count() + 1
}

fn first_error<'a>(
    path: &Path,
    source: &str,
    diagnostics: impl IntoIterator<Item = &'a OxcDiagnostic>,
) -> Result<(), String> {
    let Some(error) = diagnostics.into_iter().find(|each| each.severity == oxc::diagnostics::Severity::Error) else {
        return Ok(());
    };
    let offset = error.labels.iter().next().map_or(0, LabeledSpan::offset);
    Err(format!("{}:{}: {}", path.display(), line_at(source, offset), error.message))
}

fn parse<'a>(allocator: &'a Allocator, path: &Path, source: &'a str) -> Result<ParserReturn<'a>, String> {
    let mut depth = 0_usize;
    for byte in source.bytes() {
        depth = (depth + usize::from(b"([{".contains(&byte))).saturating_sub(b")]}".contains(&byte).into());
        if depth > DEEPEST_NESTING {
            return Err(format!("{}: brackets nest more than {DEEPEST_NESTING} deep", path.display()));
        }
    }
    let is_typescript = path.extension().is_some_and(|ext| ext == "ts" || ext == "mts" || ext == "cts");
    let options = ParseOptions {
        allow_return_outside_function: true,
        parse_regular_expression: true,
        preserve_parens: false,
        ..Default::default()
    };
    let source_type = SourceType::unambiguous().with_typescript(is_typescript);
    let parsed = Parser::new(allocator, source, source_type).with_options(options).parse();
    first_error(path, source, parsed.diagnostics.iter())?;
    Ok(parsed)
}

/// Everything that a file imports or requires, types included.
pub(super) fn requests(path: &Path, source: &str) -> Result<Vec<String>, String> {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, path, source)?;
    let mut requests: Vec<_> = parsed.module_record.requested_modules.keys().map(ToString::to_string).collect();
    if requests.is_empty() {
        requests.extend(compile(path, source, false)?.dependencies.into_iter().map(|each| each.specifier));
    }
    Ok(requests)
}

/// With `sifts`, its searches go through [`sift`].
pub(super) fn compile(path: &Path, source: &str, sifts: bool) -> Result<Module, String> {
    if path.extension().is_some_and(|ext| ext == "json") {
        serde_json::from_str::<serde::de::IgnoredAny>(source)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let code = format!("module.exports = JSON.parse({});\n", serde_json::Value::from(source));
        return Ok(Module { parts: Parts::whole(code), ..Module::default() });
    }
    let allocator = Allocator::default();
    let ParserReturn { mut program, module_record, .. } = parse(&allocator, path, source)?;
    let is_typescript = program.source_type.is_typescript();
    if is_typescript {
        let scoping = SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
        let transformer = Transformer::new(&allocator, path, &TransformOptions::default());
        first_error(path, source, transformer.build_with_scoping(scoping, &mut program).diagnostics.iter())?;
    }
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let globals: BTreeSet<_> = scoping.root_unresolved_references().keys().map(ToString::to_string).collect();
    let lost = generators::lost_returns(&program).into_iter().map(|offset| {
        let name = path.file_name().unwrap_or_default().display();
        format!("{name}:{}: what a generator returns is lost: write `yield*` for `return`", line_at(source, offset))
    });
    let mut module = Module { globals, warnings: lost.collect(), ..Module::default() };
    rewrite::rewrite(&allocator, &mut program, &scoping, &mut module)
        .map_err(|(offset, why)| format!("{}:{}: {why}", path.display(), line_at(source, offset)))?;
    if is_typescript {
        // A name that is passed on may be a type, of which nothing is left in the module that it comes from.
        for (dependency, Dependency { names, .. }) in module.dependencies.iter_mut().enumerate() {
            names.retain(|name| {
                let value = Import { dependency, name: Some(name.clone()) }.value();
                module.exports.iter().all(|export| export.value != value)
            });
        }
    }
    if sifts {
        sift::sift(&allocator, &mut program, &scoping, &mut module);
    }
    module.parts = Parts::mark(&allocator, &mut program, &scoping);
    let exports_by_hand =
        module.exports.is_empty() && ["module", "exports"].iter().any(|each| module.globals.contains(*each));
    module.is_esm = module_record.has_module_syntax && !exports_by_hand;

    let options = CodegenOptions {
        comments: CommentOptions::disabled(),
        source_map_path: Some(path.to_owned()),
        indent_width: 0,
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(&program);
    let tokens = printed.map.as_ref().ok_or("the printer made no source map")?.get_tokens();
    module.marks.extend(tokens.map(|token| Mark {
        line: token.get_dst_line(),
        column: token.get_dst_col(),
        source_line: token.get_src_line(),
    }));
    module.marks.dedup_by_key(|mark| mark.source_line);
    module.parts.fill(&printed.code).map_err(|why| format!("{}: {why}", path.display()))?;
    Ok(module)
}

use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{Error, Language, Match, Rule, Tree, tree};

fn try_find(path: &str, source: &str, rule: &Value) -> Result<Vec<Match>, Error> {
    let language = Language::of(path).unwrap();
    let rule = Rule::compile(language, &rule.to_string())?;
    Tree::parse(language, source)?.find(&rule, Duration::from_mins(10))
}

fn find(path: &str, source: &str, rule: &Value) -> Vec<Match> {
    try_find(path, source, rule).unwrap()
}

fn texts(path: &str, source: &str, rule: &Value) -> Vec<String> {
    find(path, source, rule).into_iter().map(|found| found.text).collect()
}

fn refusal(rule: &Value) -> String {
    try_find("a.ts", "", rule).unwrap_err().to_string()
}

#[test]
fn a_path_names_its_language() {
    for (path, name) in [("a/b.test.MJS", "javascript"), ("a.d.ts", "typescript"), (r"C:\a.b\Rakefile", "ruby")] {
        assert_eq!(Language::of(path).map(Language::name), Some(name));
    }
    for path in ["", "go", "a.rs/notes", "a.json", "a.kt", "a.ts.snap"] {
        assert_eq!(Language::of(path), None, "{path}");
    }
}

#[test]
fn every_language_tells_code_from_comments_and_strings() {
    for (path, source, kind) in [
        ("a.js", "// f(1)\nf('f(2)');", "call_expression"),
        ("a.ts", "// f(1)\nf('f(2)') as X;", "call_expression"),
        ("a.tsx", "// f(1)\n<b>{f('f(2)')}</b>;", "call_expression"),
        ("a.py", "# f(1)\nf('f(2)')", "call"),
        ("a.rs", "// f(1)\nfn a() { f(\"f(2)\"); }", "call_expression"),
        ("a.go", "package a // f(1)\nfunc a() { f(\"f(2)\") }", "call_expression"),
        ("a.java", "// f(1)\nclass A { void a() { f(\"f(2)\"); } }", "method_invocation"),
        ("a.cs", "// f(1)\nclass A { void B() { f(\"f(2)\"); } }", "invocation_expression"),
        ("a.rb", "# f(1)\nf('f(2)')", "call"),
        ("a.dart", "// f(1)\nvoid a() { f('f(2)'); }", "arguments"),
    ] {
        let lines: Vec<_> = find(path, source, &json!({ "kind": kind })).iter().map(|found| found.line).collect();
        assert_eq!(lines, [2], "{path}");
    }
}

#[test]
fn a_match_has_its_lines_kind_text_and_captures() {
    let found = find("a.ts", "\nsend(é,\n  2);\nsend();", &json!("$F($$$ARGS)"));
    assert_eq!(
        serde_json::to_value(found).unwrap(),
        json!([
            { "line": 2, "endLine": 3, "kind": "call_expression", "text": "send(é,\n  2)",
              "captures": { "F": "send", "ARGS": "é,\n  2" } },
            { "line": 4, "endLine": 4, "kind": "call_expression", "text": "send()",
              "captures": { "F": "send", "ARGS": "" } },
        ])
    );
}

#[test]
fn a_closing_line_break_is_not_another_line() {
    let found = find("a.rs", "/// Adds.\nfn add() {}\n", &json!({ "kind": "line_comment" }));
    assert_eq!((found[0].line, found[0].end_line), (1, 1));
}

#[test]
fn takes_rule_objects_with_constraints_utilities_and_transforms() {
    let source = "log(1); function f() { log(2); log(x); }";
    let inside = json!({ "pattern": "log($A)", "inside": { "kind": "function_declaration", "stopBy": "end" } });
    assert_eq!(texts("a.js", source, &inside), ["log(2)", "log(x)"]);
    let config = json!({
        "rule": { "matches": "inner" },
        "utils": { "inner": inside },
        "constraints": { "A": { "kind": "identifier" } },
        "transform": { "B": { "convert": { "source": "$A", "toCase": "upperCase" } } },
    });
    let found = find("a.js", source, &config);
    assert_eq!(found.len(), 1);
    assert_eq!(json!(found[0].captures), json!({ "A": "x", "B": "X" }));
}

#[test]
fn a_broken_file_gives_the_matches_that_it_has() {
    assert_eq!(texts("a.ts", "  }\n});\nconst a = b as any;\nif (", &json!("$X as any")), ["b as any"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let rule = json!("print($A)");
    assert_eq!(
        find("a.py", "\u{feff}print(1)\r\n\r\nprint(2)\r\n", &rule),
        find("a.py", "print(1)\n\nprint(2)\n", &rule)
    );
}

#[test]
fn a_bad_rule_is_named_with_its_fault() {
    for (rule, fault) in [
        (json!({ "kind": "no_such_kind" }), "no_such_kind"),
        (json!({ "patern": "a" }), "unknown field `patern`"),
        (json!({ "regex": "(" }), "unclosed group"),
        (json!({ "matches": "absent" }), "absent"),
        (json!("a; b;"), "Multiple AST nodes"),
        (json!(""), "No AST root"),
        (json!(7), "a pattern string or an object"),
    ] {
        let message = refusal(&rule);
        let (name, reason) = message.split_once(" is not valid for typescript: ").unwrap();
        assert_eq!(name, format!("the syntax rule {rule}"));
        assert!(reason.contains(fault), "{message}");
    }
}

#[test]
fn a_rule_is_compiled_once_for_each_language() {
    let compile = |language| Rule::compile(language, r#""cached($A)""#).unwrap();
    let (first, again, other) = (compile(Language::Python), compile(Language::Python), compile(Language::Ruby));
    assert!(std::ptr::eq(first.matcher(), again.matcher()));
    assert!(!std::ptr::eq(first.matcher(), other.matcher()));
}

#[test]
fn deep_files_are_searched_up_to_the_limit_and_refused_past_it() {
    let compared = |depth: usize| {
        let nest = format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
        try_find("a.js", &format!("{nest} == {nest}"), &json!("$A == $A")).map(|found| found.len())
    };
    assert_eq!(compared(tree::MAX_DEPTH - 5), Ok(1));
    assert_eq!(compared(tree::MAX_DEPTH), Err(Error::TooDeep));
    assert_eq!(compared(20_000), Err(Error::TooDeep));
}

#[test]
fn deep_and_circular_rules_are_refused() {
    assert!(refusal(&json!(format!("{}a", "!".repeat(20_000)))).contains("nests too deeply"));
    assert!(refusal(&json!({ "kind": ":not(".repeat(5_000) })).contains("too many parts"));
    let circle = json!({ "rule": { "matches": "a" }, "utils": { "a": { "has": { "inside": { "matches": "a" } } } } });
    assert!(refusal(&circle).contains("refers to itself"));
}

#[test]
fn size_and_time_are_limited() {
    let language = Language::JavaScript;
    assert_eq!(Tree::parse(language, &" ".repeat(tree::MAX_BYTES + 1)).err(), Some(Error::TooLarge));
    let source = "a();\n".repeat(1_000);
    assert_eq!(tree::parse_within(language, &source, tree::MAX_DEPTH, Duration::ZERO).err(), Some(Error::TooSlow));
    let rule = Rule::compile(language, r#""a()""#).unwrap();
    assert_eq!(Tree::parse(language, &source).unwrap().find(&rule, Duration::ZERO), Err(Error::OutOfTime));
    let nested = format!("{}'{}'{}", "[".repeat(400), "a".repeat(50_000), "]".repeat(400));
    assert_eq!(try_find("a.js", &nested, &json!({ "kind": "array" })), Err(Error::TooManyMatches));
}

#[test]
fn threads_share_a_tree_and_a_rule() {
    let tree = Tree::parse(Language::Rust, "fn a() { b.unwrap(); }").unwrap();
    let rule = Rule::compile(Language::Rust, r#""$A.unwrap()""#).unwrap();
    let count = || tree.find(&rule, Duration::from_mins(10)).unwrap().len();
    std::thread::scope(|scope| assert_eq!((scope.spawn(count).join().unwrap(), count()), (1, 1)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_match_in_any_text_lies_on_the_lines_that_it_names(
        path in prop::sample::select(vec!["a.ts", "a.py", "a.rs", "a.go", "a.rb", "a.cs", "a.java", "a.dart"]),
        source in r#"[a-cé(){}"'/#=;. \n]{0,60}"#,
    ) {
        let lines: Vec<_> = source.split_inclusive('\n').collect();
        for found in find(path, &source, &json!({ "regex": "." })) {
            let named = lines[found.line as usize - 1..found.end_line as usize].concat();
            prop_assert!(named.contains(&found.text), "{found:?}");
        }
    }
}

//! Parses a command within limits. The parser recurses and backtracks, so deep nesting would overflow the stack or
//! take for ever.

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token};

const MAX_BYTES: usize = 1 << 20;
/// Of groups, loops and conditions.
const MAX_DEPTH: usize = 24;
/// The parser tries each parenthesis and `case` in several ways, so its time is exponential in their depth.
const MAX_RETRIED: usize = 6;
/// Of `$(`, `${` and `$[` in a command. Only the tokenizer knows which of them nest, so each counts as if it did.
const MAX_EXPANSIONS: usize = 2048;
/// So many nested expansions or test operators fit into any thread's stack.
const SHALLOW: usize = 24;
const STACK_PER_LEVEL: usize = 64 << 10;

/// The command's syntax tree, unless it has none or is past a limit.
pub(super) fn parse(command: &str) -> Option<Program> {
    let bytes = command.as_bytes();
    let opens = |at: &usize| matches!(bytes.get(at + 1), Some(b'(' | b'{' | b'['));
    let expansions = memchr::memchr_iter(b'$', bytes).filter(opens).count();
    if bytes.len() > MAX_BYTES || expansions > MAX_EXPANSIONS {
        return None;
    }
    let options = ParserOptions::default();
    // The parser panics on some input, such as a file descriptor too large for its type.
    let tokenize = || brush_parser::uncached_tokenize_str(command, &options.tokenizer_options()).ok();
    let tokens = if expansions <= SHALLOW {
        std::panic::catch_unwind(tokenize).ok()??
    } else {
        let thread = std::thread::Builder::new().stack_size(expansions * STACK_PER_LEVEL);
        std::thread::scope(|scope| thread.spawn_scoped(scope, tokenize).ok()?.join().ok())??
    };
    is_shallow(&tokens)
        .then(|| std::panic::catch_unwind(|| brush_parser::parse_tokens(&tokens, &options).ok()).ok())??
}

fn is_shallow(tokens: &[Token]) -> bool {
    // The word that closes each construct that is open.
    let mut open: Vec<&str> = Vec::new();
    // Within `[[ … ]]` each operator is one more level of the tree.
    let mut test_operators = None;
    let mut may_close = false;
    for token in tokens {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        let closes = open.last() == Some(&text) && (may_close || is_operator);
        match text {
            _ if closes => drop(open.pop()),
            "(" => open.push(")"),
            "{" => open.push("}"),
            "if" => open.push("fi"),
            "case" => open.push("esac"),
            "for" | "while" | "until" => open.push("done"),
            "coproc" => open.push(""),
            "[[" => test_operators = test_operators.or(Some(0)),
            "]]" => test_operators = None,
            "!" | "&&" | "||" => test_operators = test_operators.map(|count| count + 1),
            _ => {}
        }
        may_close = closes || (is_operator && matches!(text, ";" | ";;" | "&" | "\n"));
        let retried = open.iter().filter(|closer| matches!(**closer, ")" | "esac")).count();
        if open.len() > MAX_DEPTH || retried > MAX_RETRIED || test_operators > Some(SHALLOW) {
            return false;
        }
    }
    true
}

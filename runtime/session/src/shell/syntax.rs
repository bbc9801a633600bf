//! Parses a command within limits. The parser recurses and backtracks, so deep nesting would overflow the stack or
//! take for ever.

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token};

const MAX_BYTES: usize = 1 << 20;
/// Of groups, loops and conditions.
const MAX_DEPTH: usize = 24;
/// The parser tries each open parenthesis in several ways, so its time is exponential in their depth.
const MAX_PARENTHESES: usize = 6;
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
    let (mut depth, mut parentheses, mut prefixes) = (0_usize, 0_usize, 0);
    // Within `[[ … ]]` each operator is one more level of the tree.
    let mut test_operators = None;
    let mut starts_command = true;
    for token in tokens {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        match text {
            "(" if is_operator => parentheses += 1,
            ")" if is_operator => parentheses = parentheses.saturating_sub(1),
            "{" | "if" | "case" | "do" | "while" | "until" => depth += 1,
            "}" | "fi" | "esac" if starts_command => depth = depth.saturating_sub(1),
            "done" if starts_command => depth = depth.saturating_sub(2),
            "for" => depth += 1,
            "coproc" => prefixes += 1,
            "[[" => test_operators = test_operators.or(Some(0)),
            "]]" => test_operators = None,
            "!" | "&&" | "||" => test_operators = test_operators.map(|count| count + 1),
            _ => {}
        }
        starts_command = is_operator;
        if depth + prefixes > MAX_DEPTH || parentheses > MAX_PARENTHESES || test_operators > Some(SHALLOW) {
            return false;
        }
    }
    true
}

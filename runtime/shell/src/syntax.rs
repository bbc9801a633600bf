//! Parses a command within limits. The parser recurses and backtracks, so deep nesting would overflow the stack or
//! take for ever.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token};
use parking_lot::Mutex;

const MAX_BYTES: usize = 1 << 20;
/// Of a command's tokens times its bytes. Following it may copy or search all the rest for each word.
const MAX_WORK: usize = 1 << 28;
/// Of groups, loops and conditions.
const MAX_DEPTH: usize = 24;
/// The parser tries each parenthesis and `case` in several ways, so its time is exponential in their depth.
const MAX_RETRIED: usize = 6;
/// The same goes for the brackets in a word that starts like an element of an array.
const MAX_SUBSCRIPT_BRACKETS: usize = 8;
/// Of those, a `${` is tried in dozens of ways.
const MAX_SUBSCRIPT_BRACES: usize = 2;
/// Of `$(`, `${` and `$[` in a command. Only the tokenizer knows which of them nest, so each counts as if it did.
const MAX_EXPANSIONS: usize = 2048;
/// So many nested expansions or test operators fit into any thread's stack.
const SHALLOW: usize = 24;
const STACK_PER_LEVEL: usize = 64 << 10;
/// The trees of the latest commands are kept until those come to this size, or this number.
const RECENT_BYTES: usize = 256 << 10;
const RECENT_COMMANDS: usize = 512;

/// The guard, the scan, the history and the detectors each ask about the same command.
#[derive(Default)]
struct Recent {
    trees: HashMap<String, Option<Arc<Program>>>,
    bytes: usize,
}

/// The command's syntax tree, unless it has none or is past a limit.
pub(super) fn parse(command: &str) -> Option<Arc<Program>> {
    static RECENT: LazyLock<Mutex<Recent>> = LazyLock::new(Mutex::default);
    if let Some(known) = RECENT.lock().trees.get(command) {
        return known.clone();
    }
    let (tree, mut recent) = (parse_anew(command).map(Arc::new), RECENT.lock());
    if recent.bytes > RECENT_BYTES || recent.trees.len() >= RECENT_COMMANDS {
        *recent = Recent::default();
    }
    recent.bytes += command.len();
    recent.trees.insert(command.to_owned(), tree.clone());
    tree
}

fn parse_anew(command: &str) -> Option<Program> {
    let bytes = command.as_bytes();
    let opens = |at: &usize| matches!(bytes.get(at + 1), Some(b'(' | b'{' | b'['));
    let expansions = memchr::memchr_iter(b'$', bytes).filter(opens).count();
    if bytes.len() > MAX_BYTES || expansions > MAX_EXPANSIONS {
        return None;
    }
    let options = ParserOptions::default();
    // The tokenizer never returns if the text ends on the line of `<<''`. A backslash may take the first newline.
    let command = if command.contains("<<") { Cow::Owned(format!("{command}\n\n")) } else { command.into() };
    hush_panics();
    let tokenize = || brush_parser::uncached_tokenize_str(&command, &options.tokenizer_options()).ok();
    let tokens = if expansions <= SHALLOW {
        std::panic::catch_unwind(tokenize).ok()??
    } else {
        let thread = std::thread::Builder::new().stack_size(expansions * STACK_PER_LEVEL);
        std::thread::scope(|scope| thread.spawn_scoped(scope, tokenize).ok()?.join().ok())??
    };
    (tokens.len() * bytes.len() <= MAX_WORK && is_shallow(&tokens) && has_safe_words(&tokens))
        .then(|| std::panic::catch_unwind(|| brush_parser::parse_tokens(&tokens, &options).ok()).ok())??
}

/// The parser unwraps in many places, so its panics count as syntax errors, and are not reported.
fn hush_panics() {
    static HUSHED: std::sync::Once = std::sync::Once::new();
    HUSHED.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|place| place.file().contains("brush-parser")) {
                report(panic);
            }
        }));
    });
}

/// Whether nothing nests too deeply. Where a word may or may not close a construct, the construct stays open.
fn is_shallow(tokens: &[Token]) -> bool {
    // The word that closes each construct that is open.
    let mut open: Vec<&str> = Vec::new();
    // Within `[[ … ]]` each operator is one more level of the tree.
    let mut test_operators = 0;
    let (mut ends_command, mut ends_operand) = (false, false);
    for (at, token) in tokens.iter().enumerate() {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        let closes = open.last() == Some(&text)
            && match text {
                "]]" => ends_operand,
                // The parser lets it be a pattern too.
                "esac" => ends_command && tokens.get(at + 1).is_none_or(|next| !matches!(next.to_str(), ")" | "|")),
                _ => ends_command || is_operator,
            };
        match text {
            _ if closes => drop(open.pop()),
            "(" => open.push(")"),
            "{" => open.push("}"),
            "if" => open.push("fi"),
            "case" => open.push("esac"),
            "for" | "while" | "until" => open.push("done"),
            "coproc" => open.push(""),
            "[[" => open.push("]]"),
            "!" | "&&" | "||" => test_operators += 1,
            _ => {}
        }
        if !open.contains(&"]]") {
            test_operators = 0;
        }
        ends_command = closes || (is_operator && matches!(text, ";" | ";;" | "&" | "\n"));
        ends_operand = text == ")" || !(is_operator || text == "[[" || text.starts_with(['-', '=', '!']));
        let retried = open.iter().filter(|closer| matches!(**closer, ")" | "esac")).count();
        if open.len() > MAX_DEPTH || retried > MAX_RETRIED || test_operators > SHALLOW {
            return false;
        }
    }
    true
}

/// Whether no word is a subscript past its limit, or a file descriptor so large that the parser would panic.
fn has_safe_words(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().all(|(at, token)| {
        let text = token.to_str();
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if rest.starts_with('[') && rest.len() < text.len() {
            let is_document = at >= 2 && matches!(tokens[at - 2].to_str(), "<<" | "<<-");
            return is_document
                || (rest.matches(['[', '(', '{']).count() <= MAX_SUBSCRIPT_BRACKETS
                    && rest.matches("${").count() <= MAX_SUBSCRIPT_BRACES);
        }
        let is_descriptor = text.bytes().all(|c| c.is_ascii_digit())
            && tokens.get(at + 1).is_some_and(|next| {
                next.to_str().starts_with(['<', '>']) && next.location().start.index == token.location().end.index
            });
        !is_descriptor || text.parse::<i32>().is_ok()
    })
}

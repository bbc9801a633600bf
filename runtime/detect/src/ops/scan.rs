//! Finds a pattern's matches in a long text, some ten times faster than QuickJS does.
//!
//! The patterns come from `build/linear.rs`. They name only ASCII, so all that matters of any other UTF-16 unit is
//! whether it breaks a line or is a space.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use regex::bytes::{Regex, RegexBuilder};

use super::is_js_space;

const OTHER: u8 = 0x80;
pub(crate) const SPACE: u8 = 0x81;
pub(crate) const LINE_BREAK: u8 = 0x82;

/// QuickJS searches about this much text in the time that it takes to compile a pattern.
const WORTH_COMPILING: usize = 4096;
const LARGEST_PROGRAM: usize = 64 * 1024;
/// The store starts over at this size.
const MOST_PATTERNS: usize = 256;
/// Finding all matches can take quadratic time. Such work goes back to the engine, which can be interrupted.
pub(super) const PATIENCE: Duration = Duration::from_millis(20);

enum Pattern {
    /// With how much text it has been wanted for.
    Waiting(usize),
    Compiled(Option<Rc<Regex>>),
}

/// One byte for each UTF-16 unit.
pub(crate) fn project(text: &str) -> Vec<u8> {
    let (mut units, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
        units.extend(&rest.as_bytes()[..at]);
        let mut chars = rest[at..].chars();
        units.extend(chars.next().map_or(&[][..], |c| match c {
            '\u{2028}' | '\u{2029}' => &[LINE_BREAK],
            _ if is_js_space(c) => &[SPACE],
            _ => &[OTHER; 2][..c.len_utf16()],
        }));
        rest = chars.as_str();
    }
    units.extend(rest.as_bytes());
    units
}

pub(crate) fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).size_limit(LARGEST_PROGRAM).build().ok()
}

/// The compiled pattern, once it has been wanted for enough text.
pub(super) fn compiled(pattern: &str, bytes: usize) -> Option<Rc<Regex>> {
    thread_local!(static PATTERNS: RefCell<HashMap<String, Pattern>> = RefCell::default());
    PATTERNS.with_borrow_mut(|patterns| {
        if patterns.len() >= MOST_PATTERNS {
            patterns.clear();
        }
        let known = patterns.entry(pattern.to_owned()).or_insert(Pattern::Waiting(0));
        if let Pattern::Waiting(wanted) = known {
            *wanted += bytes;
            if *wanted >= WORTH_COMPILING {
                *known = Pattern::Compiled(compile(pattern).map(Rc::new));
            }
        }
        if let Pattern::Compiled(regex) = known { regex.clone() } else { None }
    })
}

/// Where each match starts and ends, in turn, unless that takes too long.
pub(crate) fn find(regex: &Regex, units: &[u8], patience: Duration) -> Option<Vec<u32>> {
    let (started, mut spans) = (Instant::now(), Vec::new());
    for found in regex.find_iter(units) {
        if started.elapsed() > patience {
            return None;
        }
        spans.extend([u32::try_from(found.start()).ok()?, u32::try_from(found.end()).ok()?]);
    }
    Some(spans)
}

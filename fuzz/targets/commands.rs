//! Any command is listed in words that a finding can quote, and any output is judged. The output follows a form feed.

use backseat_model::history::Outcome;
use backseat_shell::{CheckResult, checks, commands};

pub fn run(text: &str) {
    let (line, output) = text.split_once('\x0c').unwrap_or((text, ""));
    for (at, command) in commands(line).iter().enumerate() {
        assert!(line.contains(&command.text));
        assert!(command.inner.iter().chain(&command.piped).all(|source| *source < at));
    }
    for (code, outcome) in [(Some(0), Outcome::Ok), (Some(1), Outcome::Failed), (None, Outcome::Unknown)] {
        for check in checks(line, output, code, outcome) {
            assert!(line.contains(&check.text));
            assert!(check.started || check.result == CheckResult::Empty);
        }
    }
}

//! Shares the lines of an output out among the commands that may have printed them.

use std::ops::Range;

use super::codes::Ending;
use super::echoes::Echo;
use super::named::{Named, What};
use super::output::{Output, fits};
use super::shapes::{NOT_THERE, TASK_FAILED, TASKS_PASSED};
use super::signs::{self, Shows, Sign};
use super::view::{self, View};
use crate::Command;
use crate::commands::Line;
use crate::wrappers::is_among;

/// A command that runs checks, with what the output shows of it.
pub(super) struct Claim {
    pub named: Named,
    /// Those that are surely its own.
    pub signs: Vec<Sign>,
    pub view: View,
    /// Whether a failure is shown that may be its own or another's.
    pub is_suspect: bool,
    /// Whether it printed nothing but its runner's announcements.
    pub is_silent: bool,
    /// Whether its program or task does not exist.
    pub is_missing: bool,
    /// Whether its task runner says that all passed, or that something failed.
    pub runner_passed: Option<bool>,
    pub ending: Ending,
    /// The lines between the `echo`s around it.
    window: Range<usize>,
}

pub(super) fn share(line: &Line, named: Vec<Named>, echoes: &[Option<Echo>], output: &Output) -> Vec<Claim> {
    let signs = if view::prints_a_log(line) { Vec::new() } else { signs::find(output, &named) };
    // The lines that tell of no trouble.
    let mut calm: Vec<bool> = output.lines.iter().map(|line| is_announcement(line)).collect();
    for sign in &signs {
        calm[sign.line] = !sign.is_failure();
    }
    let echo_lines: Vec<usize> = printed_lines(echoes).collect();
    for line in &echo_lines {
        calm[*line] = true;
    }

    let mut claims: Vec<_> = named.into_iter().map(|named| Claim::new(named, line, echoes, &calm, output)).collect();
    // The signs that the same commands may have printed.
    let mut groups: Vec<(Vec<usize>, Vec<Sign>)> = Vec::new();
    for sign in signs.iter().filter(|sign| !echo_lines.contains(&sign.line)) {
        let owners = owners(&claims, sign, &signs);
        match groups.iter_mut().find(|(each, _)| *each == owners) {
            Some((_, group)) => group.push(sign.clone()),
            None => groups.push((owners, vec![sign.clone()])),
        }
    }
    for (owners, group) in groups {
        deal(&mut claims, &owners, group, line.flow.stops_at_a_failure());
    }
    if !view::prints_a_log(line) {
        read_runners(&mut claims, line, output);
    }
    claims
}

impl Claim {
    fn new(named: Named, line: &Line, echoes: &[Option<Echo>], calm: &[bool], output: &Output) -> Self {
        let command = &line.commands[named.at];
        let start = printed_lines(&echoes[..named.at]).next_back().map_or(0, |line| line + 1);
        let end = printed_lines(&echoes[named.at..]).next().unwrap_or(calm.len());
        let window = if start <= end { start..end } else { 0..calm.len() };
        // Some hosts put all errors after all other output.
        let own = if command.text.contains("2>&1") { window.clone() } else { 0..calm.len() };
        let mut view = View::of(line, named.at, window.len(), output);
        let mut is_silent = calm[own].iter().all(|is_calm| *is_calm);
        if named.prints("gofmt") || named.prints("gofumpt") {
            // All that these print is the names of files, or differences.
            let is_listed = |line: &String| {
                ["*.go:*", "*stat *: *"].iter().any(|each| fits(each, line))
                    || (fits("*.go", line) && !line.contains(' '))
            };
            is_silent = !output.lines[window.clone()].iter().any(|line| is_listed(line) || line.starts_with("diff "));
        } else if view == View::End
            && named.prints("go test")
            && !command.text.contains("...")
            && command.args.iter().filter(|word| word.starts_with("./")).count() < 2
        {
            // The last line says all of one package.
            view = View::Whole;
        }
        Self {
            view,
            is_silent,
            is_missing: output.lines.iter().any(|line| says_missing(line, command, &named)),
            signs: Vec::new(),
            is_suspect: false,
            runner_passed: None,
            ending: Ending::default(),
            window,
            named,
        }
    }
}

fn printed_lines(echoes: &[Option<Echo>]) -> impl DoubleEndedIterator<Item = usize> {
    echoes.iter().filter_map(|echo| if let Some(Echo::Printed { line, .. }) = echo { Some(*line) } else { None })
}

fn is_announcement(line: &str) -> bool {
    let bare = signs::without_label(line);
    bare.is_empty()
        || signs::echoed(line).is_some()
        || ["Done", "Done in #*", "Exited with code 0", "Finished in #*", "yarn run v*"]
            .iter()
            .any(|each| fits(each, bare))
}

fn says_missing(line: &str, command: &Command, named: &Named) -> bool {
    if !NOT_THERE.iter().any(|words| line.contains(words)) {
        return line.ends_with(&format!("/{}: No such file or directory", command.name))
            || (line.contains("no such file or directory: ") && line.ends_with(&format!("/{}", command.name)));
    }
    // The runner's own name starts its every complaint.
    let is_about_a_program =
        line.contains("ommand not found") || line.contains(": not found") || line.contains("recognized");
    let mut words = line.split([' ', '"', '\'', '`', '/']).map(|word| word.trim_end_matches([':', '.', ',']));
    words.any(|word| match &named.what {
        _ if is_about_a_program && (word == command.name || command.wrappers.iter().any(|name| name == word)) => true,
        // An import that fails is named in quotes.
        What::Tool(tool) => tool.name.rsplit(' ').next() == Some(word) && !line.contains("Error: "),
        What::Tasks(tasks) => !is_about_a_program && tasks.iter().any(|task| !word.is_empty() && task.name == word),
        What::Hook => false,
    })
}

/// The claims that may have printed `sign`: the first of these groups that has any.
fn owners(claims: &[Claim], sign: &Sign, all: &[Sign]) -> Vec<usize> {
    let is_task = |named: &Named| matches!(&named.what, What::Tasks(tasks) if !tasks.is_empty());
    let is_vague = |named: &Named| matches!(&named.what, What::Tasks(tasks) if tasks.iter().any(|task| task.is_vague));
    // Go's test runner says so when it is its own build that failed.
    let is_of_go_test =
        sign.tool == "go build" && all.iter().rev().take(64).any(|each| each.tool == "go test" && each.is_failure());
    // A compiler that fails after each build has passed was started by a test runner.
    let builds = claims.iter().filter(|claim| claim.named.prints(sign.tool)).count();
    let passes =
        all.iter().filter(|each| each.line < sign.line && each.tool == sign.tool && each.shows == Shows::Passed);
    let is_after_builds = sign.is_failure() && builds > 0 && passes.count() >= builds;
    let is_printed = sign.shows != Shows::Started;
    let groups: [&dyn Fn(&Named) -> bool; 6] = [
        &|named| (is_of_go_test && named.prints("go test")) || (is_after_builds && named.may_print(sign.tool)),
        &|named| (is_printed && named.prints(sign.tool)) || (is_task(named) && named.has_kind(sign.kind)),
        &|named| sign.is_failure() && named.may_print(sign.tool),
        &is_vague,
        &is_task,
        &|named| !matches!(named.what, What::Tool(_)),
    ];
    let members = |test: &dyn Fn(&Named) -> bool| -> Vec<usize> {
        (0..claims.len()).filter(|at| !claims[*at].is_missing && test(&claims[*at].named)).collect()
    };
    let mut owners = groups.into_iter().map(members).find(|owners| !owners.is_empty()).unwrap_or_default();
    if owners.iter().any(|at| claims[*at].window.contains(&sign.line)) {
        owners.retain(|at| claims[*at].window.contains(&sign.line));
    }
    // A task whose tool is not known yields to the tool itself.
    if owners.iter().any(|at| claims[*at].named.prints(sign.tool)) && !is_announced(sign.tool, all) {
        let count = all.iter().filter(|each| each.tool == sign.tool && each.is_summary()).take(2).count();
        owners.retain(|at| count > 1 || claims[*at].named.prints(sign.tool));
    }
    owners
}

fn is_announced(tool: &str, all: &[Sign]) -> bool {
    all.iter().any(|sign| sign.shows == Shows::Started && sign.tool == tool)
}

/// Gives `signs` to their `owners`. Several owners get one run each, if the summaries tell the runs apart.
fn deal(claims: &mut [Claim], owners: &[usize], mut signs: Vec<Sign>, stops_at_a_failure: bool) {
    if let [owner] = owners {
        claims[*owner].signs.extend(signs);
        return claims[*owner].signs.sort_by_key(|sign| sign.line);
    }
    signs.retain(|sign| sign.shows != Shows::Started);
    let mut runs: Vec<&[Sign]> = signs.split_inclusive(Sign::is_summary).collect();
    let is_summed_up = runs.iter().all(|run| run.last().is_some_and(Sign::is_summary));
    let first_failure = runs.iter().position(|run| run.iter().any(Sign::is_failure));
    // The owners after a failure never started.
    let stopped = first_failure.filter(|at| stops_at_a_failure && *at < owners.len());
    runs.truncate(stopped.map_or(runs.len(), |at| at + 1));
    if is_summed_up && (runs.len() == owners.len() || stopped.is_some()) {
        owners.iter().zip(runs).for_each(|(owner, run)| claims[*owner].signs.extend_from_slice(run));
    } else if first_failure.is_some() {
        for owner in owners {
            claims[*owner].is_suspect = true;
        }
    } else if signs.len() >= owners.len() && signs.iter().all(|sign| sign.shows == Shows::PartPassed) {
        for owner in owners {
            claims[*owner].signs.extend_from_slice(&signs);
        }
    }
}

/// Notes what task runners say of their tasks as a whole.
fn read_runners(claims: &mut [Claim], line: &Line, output: &Output) {
    for (table, passed) in [(TASKS_PASSED, true), (TASK_FAILED, false)] {
        for (runners, patterns) in table {
            let has_runner = |at: &usize| {
                let command = &line.commands[claims[*at].named.at];
                // A package's script often starts one of these.
                is_among(runners, &command.name)
                    || (is_among("turbo nx", runners) && is_among("npm pnpm yarn bun", &command.name))
            };
            let users: Vec<usize> = (0..claims.len()).filter(has_runner).collect();
            let said = output
                .lines
                .iter()
                .enumerate()
                .filter(|(_, text)| !users.is_empty() && patterns.iter().any(|each| fits(each, text)));
            for (at, text) in said.take(super::MAX_CHECKS) {
                let names_it = |claim: &Claim| {
                    let mut words = text.split([' ', '"', '`', '[', ']']);
                    matches!(&claim.named.what, What::Tasks(tasks) if words.any(|word| tasks.iter().any(|task| !word.is_empty() && task.name == word)))
                };
                let mut owners = users.clone();
                let tests: [&dyn Fn(&Claim) -> bool; 3] =
                    [&names_it, &|claim| claim.window.contains(&at), &|claim| claim.signs.iter().any(Sign::is_failure)];
                for test in tests {
                    if owners.iter().any(|owner| test(&claims[*owner])) {
                        owners.retain(|owner| test(&claims[*owner]));
                    }
                }
                match owners[..] {
                    [owner] => claims[owner].runner_passed = Some(passed),
                    _ => owners.iter().for_each(|owner| claims[*owner].is_suspect |= !passed),
                }
            }
        }
    }
}

//! Works out which programs of a command line started and succeeded, from its exit code and what its output shows.

use super::claims::Claim;
use super::echoes::{Code, Echo};
use super::named::What;
use super::output::Output;
use super::signs::Sign;
use crate::commands::{Flow, Line, Link};
use crate::wrappers::is_among;

/// These as good as never fail.
const SAFE: &str = ": echo export printf pwd set sleep true unset";
/// Nor do these at the end of a pipe.
const FILTERS: &str = "cat cut head sed sort tail tee tr uniq wc";
/// These say so when they fail.
const VOCAL: &str = ". cd mkdir pushd source";

/// What is known of one command's run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ending {
    pub started: Option<bool>,
    /// Whether its exit code was zero.
    pub succeeded: Option<bool>,
}

struct Solver<'a> {
    echoes: &'a [Option<Echo>],
    /// Whether each command succeeds if it starts, going by its nature or by the output.
    would_succeed: Vec<Option<bool>>,
    endings: Vec<Ending>,
}

/// The ending of each command.
pub(super) fn endings(line: &Line, claims: &[Claim], echoes: &[Option<Echo>], output: &Output) -> Vec<Ending> {
    let complaints = ["o such file or directory", "can't cd", "ot a directory", "ermission denied", "annot find path"];
    let complaints: Vec<_> =
        output.lines.iter().filter(|line| complaints.iter().any(|each| line.contains(each))).take(64).collect();
    let would_succeed = line.commands.iter().map(|command| {
        let name = &*command.name;
        if is_among(VOCAL, name) {
            let is_named =
                |line: &&&String| command.args.last().is_some_and(|file| line.contains(file.trim_start_matches('~')));
            return match complaints.iter().find(is_named) {
                Some(line) => (line.contains(&format!("{name}:")) || name == "source").then_some(false),
                None => Some(true),
            };
        }
        let is_filter = command.piped.is_some() && is_among(FILTERS, name);
        (is_among(SAFE, name) || is_filter || (name.is_empty() && command.inner.is_empty())).then_some(true)
    });
    let mut solver = Solver {
        echoes,
        would_succeed: would_succeed.collect(),
        endings: vec![Ending::default(); line.commands.len()],
    };
    for (at, echo) in echoes.iter().enumerate() {
        solver.endings[at].started = echo.map(|echo| echo != Echo::Absent);
    }
    for claim in claims {
        let at = claim.named.at;
        if claim.is_missing || claim.runner_passed.is_some() || !claim.signs.is_empty() {
            solver.endings[at].started = Some(true);
        }
        let shows_failure = claim.signs.iter().any(Sign::is_failure) && !matches!(claim.named.what, What::Hook);
        solver.would_succeed[at] = if claim.is_missing || shows_failure { Some(false) } else { claim.runner_passed };
    }
    solver.settle(&line.flow, Some(true), output.succeeded);
    solver.endings
}

impl Solver<'_> {
    /// Notes what follows for the commands of `flow` from what is known of it as a whole. Returns whether it succeeded.
    fn settle(&mut self, flow: &Flow, started: Option<bool>, succeeded: Option<bool>) -> Option<bool> {
        match flow {
            Flow::Run(at) => {
                let ending = &mut self.endings[*at];
                ending.started = ending.started.or(started);
                ending.succeeded = ending.succeeded.or(succeeded);
                ending.succeeded.or(self.would_succeed[*at])
            }
            Flow::Pipe { stages, pipefail } => {
                let fallible = stages.iter().filter(|stage| !self.is_safe(stage)).count();
                let mut results = Vec::new();
                for (stage, nth) in stages.iter().zip(1..) {
                    let is_cause = fallible == 1 && !self.is_safe(stage);
                    let decides = if *pipefail { succeeded == Some(true) || is_cause } else { nth == stages.len() };
                    results.push(self.settle(stage, started, succeeded.filter(|_| decides)));
                }
                let worst = results.iter().find(|result| *pipefail && **result != Some(true));
                succeeded.or(*worst.or(results.last())?)
            }
            Flow::Chain(parts) => self.chain(parts, started, succeeded),
            Flow::Opaque => succeeded,
        }
    }

    fn chain(&mut self, parts: &[(Link, Flow)], started: Option<bool>, succeeded: Option<bool>) -> Option<bool> {
        // An `echo` that is absent from a chain that never began tells nothing of its commands.
        let began = started == Some(true) || parts.iter().any(|(_, part)| self.has_started(part));
        let (started, after) =
            if began { (Some(true), self.look_back(parts, succeeded)) } else { (started, vec![None; parts.len()]) };
        let mut so_far = None;
        for ((link, part), after) in parts.iter().zip(after) {
            let runs = match link {
                _ if started == Some(false) => started,
                Link::Then => started,
                Link::And => so_far.filter(|ok| !ok || started.is_some()),
                Link::Or => so_far.map(|ok: bool| !ok).filter(|runs| !runs || started.is_some()),
                Link::Perhaps => started.filter(|_| after == Some(true)),
            };
            let runs = if self.has_started(part) { Some(true) } else { runs };
            let own = self.settle(part, runs, after.filter(|_| runs == Some(true)));
            so_far = after.or(match runs {
                Some(true) => own,
                Some(false) => so_far,
                None => own.filter(|ok| (*link, *ok) == (Link::And, false) || (*link, *ok) == (Link::Or, true)),
            });
        }
        so_far
    }

    /// Whether the exit code was zero after each of `parts`, as far as what came later tells.
    fn look_back(&mut self, parts: &[(Link, Flow)], succeeded: Option<bool>) -> Vec<Option<bool>> {
        let mut after = vec![succeeded; parts.len()];
        for at in (1..parts.len()).rev() {
            let (link, part) = &parts[at];
            let started = if let Flow::Run(command) = part { self.endings[*command].started } else { None };
            let started = started.or(self.has_started(part).then_some(true));
            after[at - 1] = match (link, self.printed_code(part)) {
                (_, Some(code)) if !code.of_first_stage => Some(code.is_zero),
                (Link::And, _) if after[at] == Some(true) => Some(true),
                (Link::And, _) if after[at] == Some(false) && self.is_safe(part) => started.or(Some(false)),
                (Link::And, _) => started,
                (Link::Or, _) if after[at] == Some(false) => Some(false),
                (Link::Or, _) => started.map(|started| !started),
                (Link::Then | Link::Perhaps, _) => None,
            };
            if let Some(code) = self.printed_code(part).filter(|code| code.of_first_stage)
                && let Some(first) = first_stage(&parts[at - 1].1)
                && (code.is_zero || self.endings[first].started == Some(true))
            {
                self.endings[first].succeeded = Some(code.is_zero);
            }
        }
        after
    }

    fn printed_code(&self, flow: &Flow) -> Option<Code> {
        let Flow::Run(at) = flow else { return None };
        if let Some(Echo::Printed { code, .. }) = self.echoes[*at] { code } else { None }
    }

    fn has_started(&self, flow: &Flow) -> bool {
        flow.any(&|at| self.endings[at].started == Some(true))
    }

    /// Whether it succeeds whenever it starts.
    fn is_safe(&self, flow: &Flow) -> bool {
        match flow {
            Flow::Run(at) => self.would_succeed[*at] == Some(true),
            Flow::Pipe { stages, pipefail: false } => stages.last().is_some_and(|last| self.is_safe(last)),
            Flow::Opaque => false,
            _ => flow.parts().all(|part| self.is_safe(part)),
        }
    }
}

/// The first command of the pipeline that ends `flow`.
fn first_stage(flow: &Flow) -> Option<usize> {
    match flow {
        Flow::Run(at) => Some(*at),
        Flow::Pipe { stages, .. } => first_stage(stages.first()?),
        Flow::Chain(parts) => first_stage(&parts.last()?.1),
        Flow::Opaque => None,
    }
}
